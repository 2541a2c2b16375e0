use serde::{Deserialize, Serialize};

use crate::Signature;
use crate::descriptor::built_in;

/// ln √area in the mesh's own units: the view to add when a small nut and a large one differ.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LogSize {}

built_in!(LogSize, "size", 1, |self| 0, |surface| Signature::PerShape(
    ndarray::array![(0.5 * surface.spectrum().area().ln()) as f32]
));
