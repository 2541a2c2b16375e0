use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use crate::error::{check, check_count};
use crate::mft::leading_moduli;
use crate::{Descriptor, Error, Signature, Surface};

/// SD-GDM: the leading eigenvalues, in modulus, of the area-weighted matrix of geodesic distances
/// between 192 farthest-point samples, at unit area (Smeets et al. 2009).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SdGdm {
    /// How many eigenvalues.
    pub count: usize,
    /// The power to which they are raised; below 1, the small ones count for more.
    pub power: f64,
}

impl Default for SdGdm {
    fn default() -> Self {
        Self {
            count: 30,
            power: 0.25,
        }
    }
}

impl SdGdm {
    /// The `count` values.
    pub fn compute(&self, surface: &Surface) -> Result<Array1<f32>, Error> {
        self.check()?;
        let landmarks = surface.landmarks()?;
        let (vertices, weights) = (&landmarks.vertices, &landmarks.weights);
        let distance = |i: usize, j: usize| f64::from(landmarks.distances[[i, vertices[j]]]);
        let matrix = Array2::from_shape_fn((vertices.len(), vertices.len()), |(i, j)| {
            0.5 * (distance(i, j) + distance(j, i)) * (weights[i] * weights[j]).sqrt()
        });
        let moduli = leading_moduli(matrix.view(), self.count)?;
        Ok(moduli
            .iter()
            .map(|modulus| modulus.powf(self.power) as f32)
            .collect())
    }
}

impl Descriptor for SdGdm {
    fn name(&self) -> &str {
        "sd-gdm"
    }

    fn version(&self) -> u32 {
        1
    }

    fn check(&self) -> Result<(), Error> {
        check_count("count", self.count, 1)?;
        check("power", self.power, 0.01, 2.0)
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        self.compute(surface).map(Signature::PerShape)
    }
}
