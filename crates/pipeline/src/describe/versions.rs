use crate::{Error, Fingerprint, Preparation};

/// The versions of the steps that every recipe shares. Each descriptor has its own besides.
///
/// Values from before and after such a step changed are alike, but not equal. So an old model
/// still answers queries, and a backend that has the meshes should describe them again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Versions {
    /// Of repair and resampling.
    pub preparation: u32,
    /// Of the [`Fingerprint`].
    pub fingerprint: u32,
}

impl Versions {
    /// This program's.
    pub const CURRENT: Self = Self {
        preparation: Preparation::VERSION,
        fingerprint: Fingerprint::VERSION,
    };

    /// Those of everything stored in format 1, which did not record them.
    pub const FORMAT_1: Self = Self {
        preparation: 1,
        fingerprint: 1,
    };

    /// Refuses the versions of a later release.
    pub fn check(self) -> Result<(), Error> {
        for (step, stored, ours) in [
            ("preparation", self.preparation, Self::CURRENT.preparation),
            ("fingerprint", self.fingerprint, Self::CURRENT.fingerprint),
        ] {
            if stored > ours {
                return Err(Error::NewerStep { step, stored, ours });
            }
        }
        Ok(())
    }
}
