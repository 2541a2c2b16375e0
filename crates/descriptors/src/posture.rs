use serde::{Deserialize, Serialize};

use crate::{Descriptor, Error, Signature, Spread, Surface};

/// The [`Spread::axes`] of a shape.
///
/// No rigid motion, mirror or scale changes these six values, and nearly any bending does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Posture {}

impl Descriptor for Posture {
    fn name(&self) -> &str {
        "posture"
    }

    fn version(&self) -> u32 {
        1
    }

    fn changes_with_pose(&self) -> bool {
        true
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        let axes = Spread::of(surface.mesh())?.axes;
        Ok(Signature::PerShape(
            axes.iter().map(|&axis| axis as f32).collect(),
        ))
    }
}
