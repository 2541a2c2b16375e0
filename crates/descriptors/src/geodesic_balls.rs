use isoshape_numerics::simd::{exp, vectorized};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::error::check_radii;
use crate::modes::ln_in_place;
use crate::{Descriptor, Error, Signature, Surface};

/// How much surface lies within geodesic distance r of each vertex: ln ∫ exp(-d²/2r²) at unit
/// area. It is small on thin limbs and at their tips.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GeodesicBalls {
    /// The radii r at unit area, where a person is about 1.3 tall.
    pub radii: Vec<f32>,
}

impl Default for GeodesicBalls {
    fn default() -> Self {
        Self {
            radii: vec![0.06, 0.085, 0.12, 0.17, 0.24, 0.34, 0.48, 0.68],
        }
    }
}

impl GeodesicBalls {
    /// n x radii.
    pub fn compute(&self, surface: &Surface) -> Result<Array2<f32>, Error> {
        self.check()?;
        let landmarks = surface.landmarks()?;
        let n = landmarks.distances.ncols();
        // The floor stands for a vertex's own area, on a piece too small to hold a landmark.
        let mut areas = vec![1e-4; self.radii.len() * n];
        for (areas, &radius) in areas.chunks_mut(n).zip(&self.radii) {
            let rate = -0.5 / (radius * radius);
            for (distances, &weight) in landmarks.distances.outer_iter().zip(&landmarks.weights) {
                let distances = distances.as_standard_layout();
                let distances = distances.as_slice().expect("standard layout");
                vectorized(
                    #[inline(always)]
                    || {
                        for (area, d) in areas.iter_mut().zip(distances) {
                            *area += weight as f32 * exp(rate * d * d);
                        }
                    },
                );
            }
        }
        let mut areas = Array2::from_shape_fn((n, self.radii.len()), |(v, r)| areas[r * n + v]);
        ln_in_place(areas.view_mut());
        Ok(areas)
    }
}

impl Descriptor for GeodesicBalls {
    fn name(&self) -> &str {
        "geodesic-balls"
    }

    fn version(&self) -> u32 {
        1
    }

    fn check(&self) -> Result<(), Error> {
        check_radii(&self.radii)
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        self.compute(surface).map(Signature::PerVertex)
    }
}
