use serde::{Deserialize, Serialize};

use crate::{Descriptor, Error, Signature, Surface};

/// ln √area in the mesh's own units: the view to add when a small nut and a large one differ.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LogSize {}

impl Descriptor for LogSize {
    fn name(&self) -> &str {
        "size"
    }

    fn version(&self) -> u32 {
        1
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        let size = 0.5 * surface.masses()?.sum().ln();
        Ok(Signature::PerShape(ndarray::array![size as f32]))
    }
}
