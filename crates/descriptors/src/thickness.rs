use isoshape_numerics::simd::vectorized;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::descriptor::built_in;
use crate::surface::OrientedPoints;
use crate::{Signature, Surface};

/// The radius of the sphere of unit area, which nothing closed exceeds.
const THICKEST: f32 = 0.282;

/// Thickness.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Thickness {}

impl Thickness {
    /// n x 2.
    pub fn compute(&self, surface: &Surface) -> Array2<f32> {
        let points = surface.oriented_points();
        let rows = (0..points.positions[0].len())
            .map(|i| [0.0, -0.8].map(|c| inscribed_radius(&points, i, c).ln()));
        rows.collect::<Vec<_>>().into()
    }
}

fn inscribed_radius(points: &OrientedPoints, i: usize, facing: f32) -> f32 {
    let ([cx, cy, cz], [cu, cv, cw]) = points.get(i);
    let n = points.positions[0].len();
    let [xs, ys, zs] = points.positions.each_ref().map(|axis| &axis[..n]);
    let [us, vs, ws] = points.normals.each_ref().map(|axis| &axis[..n]);
    let smallest = vectorized(
        #[inline(always)]
        || {
            // Positive floats order like their bits, and an integer minimum vectorises.
            let mut smallest = THICKEST.to_bits();
            for j in 0..n {
                let (x, y, z) = (cx - xs[j], cy - ys[j], cz - zs[j]);
                let depth = x * cu + y * cv + z * cw;
                let opposite = cu * us[j] + cv * vs[j] + cw * ws[j] < facing;
                let radius = (x * x + y * y + z * z) / (2.0 * depth);
                let radius = if opposite & (depth > 0.0) {
                    radius
                } else {
                    THICKEST
                };
                smallest = smallest.min(radius.to_bits());
            }
            smallest
        },
    );
    f32::from_bits(smallest) + 0.002
}

built_in!(Thickness, "thickness", 1, |self| 0, |surface| {
    Signature::PerVertex(self.compute(surface))
});
