//! How a surface lies in space, by its moments.

use isoshape_geometry::{TriMesh, vec3};
use isoshape_numerics::linalg::symmetric_eigenvalues;
use ndarray::Array2;

use crate::Error;

/// Moments about the centroid, which no rigid motion, mirror or scale changes.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Spread {
    /// The spread along the principal axes, and the same with far parts weighted more, over the
    /// root mean square radius.
    pub axes: [f64; 6],
    /// How lopsided it is: the length of the mean of |d|² d, for the offsets d in that radius.
    pub skew: f64,
    /// That radius, over the root of the area.
    pub radius: f64,
}

impl Spread {
    /// About what each of the `axes` is for a sphere or a ball.
    pub const ROUND: f64 = 0.6;

    /// It fails for a mesh without area.
    pub fn of(mesh: &TriMesh) -> Result<Self, Error> {
        // Edge midpoints integrate a quadratic exactly, so coarse and fine meshes agree.
        let areas: Vec<f64> = mesh.face_areas().collect();
        let total: f64 = areas.iter().sum();
        let points = || {
            areas.iter().enumerate().flat_map(|(face, area)| {
                let [a, b, c] = mesh.corners(face);
                let middle = |(p, q)| (vec3::scale(vec3::add(p, q), 0.5), area / total / 3.0);
                [(a, b), (b, c), (c, a)].map(middle)
            })
        };
        let centre = points().fold([0.0; 3], |sum, (p, share)| {
            vec3::add(sum, vec3::scale(p, share))
        });
        let (mut second, mut third, mut fourth) = ([0.0; 9], [0.0; 3], [0.0; 9]);
        for (p, share) in points() {
            let d = vec3::scale(vec3::sub(p, centre), total.sqrt().recip());
            let far_share = share * vec3::dot(d, d);
            third = vec3::add(third, vec3::scale(d, far_share));
            for at in 0..9 {
                second[at] += share * d[at / 3] * d[at % 3];
                fourth[at] += far_share * d[at / 3] * d[at % 3];
            }
        }
        let square = second[0] + second[4] + second[8];
        let mut axes = [0.0; 6];
        let moments = [(second, square), (fourth, square * square)];
        for ((moment, unit), axes) in moments.into_iter().zip(axes.chunks_mut(3)) {
            let matrix = Array2::from_shape_fn((3, 3), |(i, j)| moment[3 * i + j] / unit);
            for (axis, spread) in axes.iter_mut().zip(symmetric_eigenvalues(matrix.view())?) {
                *axis = spread.max(0.0).sqrt();
            }
        }
        Ok(Self {
            axes,
            skew: vec3::norm(third) / square.powf(1.5),
            radius: square.sqrt(),
        })
    }
}
