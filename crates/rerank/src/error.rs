use serde::{Deserialize, Deserializer};

/// Why re-ranking was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No re-ranker has this name.
    #[error("there is no re-ranker {0:?}; use reciprocal, diffusion or neighbor-set")]
    UnknownMethod(String),
    /// [`Diffusion::restart`](crate::Diffusion::restart) is out of range.
    #[error("the restart of diffusion is {0}; give a share from 0 to 1")]
    BadRestart(f64),
    /// A candidate's distance is negative or not a number.
    #[error("a candidate is at the distance {0}; give distances of 0 or more, not similarities")]
    BadCandidate(f32),
    /// A numerical step failed.
    #[error(transparent)]
    Numerics(#[from] isoshape_numerics::Error),
}

pub(crate) fn check_restart(restart: f64) -> Result<(), Error> {
    if (0.0..=1.0).contains(&restart) {
        Ok(())
    } else {
        Err(Error::BadRestart(restart))
    }
}

pub(crate) fn restart<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    let restart = f64::deserialize(input)?;
    check_restart(restart).map_err(serde::de::Error::custom)?;
    Ok(restart)
}
