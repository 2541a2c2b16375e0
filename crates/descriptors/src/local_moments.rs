use isoshape_geometry::vec3;
use isoshape_numerics::linalg::matmul_into;
use isoshape_numerics::simd::{exp, vectorized};
use ndarray::{Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::error::check_radii;
use crate::points::OrientedPoints;
use crate::{Descriptor, Error, Signature, Surface};

/// 1, p (3), n (3), ppᵀ (6), nnᵀ (6) and p·n.
const MONOMIALS: usize = 20;
const INVARIANTS: usize = 10;
const BLOCK: usize = 48;

/// The shape of the surface in space around each vertex: ten invariants of the positions and
/// normals in a Gaussian window of radius r.
///
/// It ignores connectivity, so glued parts, cuts and holes change it only nearby. Bending changes
/// it too, the more the larger r is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LocalMoments {
    /// The radii r at unit area, where a person's thigh has a radius of about 0.05.
    pub radii: Vec<f32>,
}

impl Default for LocalMoments {
    fn default() -> Self {
        Self {
            radii: vec![0.04, 0.08],
        }
    }
}

impl LocalMoments {
    /// n x (10 · radii).
    pub fn compute(&self, surface: &Surface) -> Result<Array2<f32>, Error> {
        self.check()?;
        let points = surface.points()?;
        let (centres, points) = (&points.vertices, points.bounded());
        let monomials = monomials(points);
        let n = monomials.nrows();
        let mut out = Array2::zeros((centres.len(), INVARIANTS * self.radii.len()));
        let mut window = vec![0.0; BLOCK * n];
        let mut moments = Array2::zeros((BLOCK, MONOMIALS));
        for (r, &radius) in self.radii.iter().enumerate() {
            let mut out = out.slice_mut(s![.., r * INVARIANTS..(r + 1) * INVARIANTS]);
            for (block, mut out) in out.axis_chunks_iter_mut(Axis(0), BLOCK).enumerate() {
                let (first, rows) = (block * BLOCK, out.nrows());
                for (i, window) in (first..first + rows).zip(window.chunks_mut(n)) {
                    gaussian_window(points, centres.get(i).0, radius, window);
                }
                let window = ArrayView2::from_shape((BLOCK, n), &window).expect("sized above");
                matmul_into(moments.view_mut(), window, monomials.view());
                for (i, mut out) in out.outer_iter_mut().enumerate() {
                    let moments = std::array::from_fn(|m| moments[[i, m]].into());
                    let centre = centres.get(first + i).0.map(f64::from);
                    let values = invariants(moments, centre, radius.into());
                    out.iter_mut()
                        .zip(values)
                        .for_each(|(out, value)| *out = value as f32);
                }
            }
        }
        Ok(out)
    }
}

fn monomials(points: &OrientedPoints) -> Array2<f32> {
    let rows = points.areas.iter().enumerate().map(|(i, weight)| {
        let ([x, y, z], [u, v, w]) = points.get(i);
        #[rustfmt::skip]
        let row: [f32; MONOMIALS] = [
            1.0, x, y, z, u, v, w,
            x * x, y * y, z * z, x * y, x * z, y * z,
            u * u, v * v, w * w, u * v, u * w, v * w,
            x * u + y * v + z * w,
        ];
        row.map(|monomial| monomial * weight)
    });
    rows.collect::<Vec<_>>().into()
}

fn gaussian_window(
    points: &OrientedPoints,
    [cx, cy, cz]: [f32; 3],
    radius: f32,
    window: &mut [f32],
) {
    let [xs, ys, zs] = &points.positions;
    let rate = -0.5 / (radius * radius);
    vectorized(
        #[inline(always)]
        || {
            for (((out, x), y), z) in window.iter_mut().zip(xs).zip(ys).zip(zs) {
                let (x, y, z) = (x - cx, y - cy, z - cz);
                *out = exp(rate * (x * x + y * y + z * z));
            }
        },
    );
}

/// What rotation and mirroring leave of the moments in a window about `centre`.
fn invariants(moments: [f64; MONOMIALS], centre: [f64; 3], radius: f64) -> [f64; INVARIANTS] {
    let area = moments[0].max(1e-12);
    let m = moments.map(|moment| moment / area);
    let (p @ [x, y, z], normal) = ([m[1], m[2], m[3]], [m[4], m[5], m[6]]);
    let products = [x * x, y * y, z * z, x * y, x * z, y * z];
    let spread = eigenvalues(std::array::from_fn(|i| m[7 + i] - products[i]));
    let turn = eigenvalues(std::array::from_fn(|i| m[13 + i]));
    let offset = vec3::scale(vec3::sub(p, centre), 1.0 / radius);
    // The offset keeps the root's slope finite on flat patches, where rounding decides.
    let root = |square: f64| (square.max(0.0) + 1e-3).sqrt();
    [
        0.5 * (area / (std::f64::consts::TAU * radius * radius)).ln(),
        vec3::norm(offset),
        root(spread[0] / (radius * radius)),
        root(spread[1] / (radius * radius)),
        root(spread[2] / (radius * radius)),
        vec3::norm(normal),
        root(turn[0]),
        root(turn[1]),
        (m[19] - vec3::dot(p, normal)) / radius,
        vec3::dot(offset, normal),
    ]
}

/// The ascending eigenvalues of the symmetric matrix (xx, yy, zz, xy, xz, yz), in closed form.
fn eigenvalues([xx, yy, zz, xy, xz, yz]: [f64; 6]) -> [f64; 3] {
    let mean = (xx + yy + zz) / 3.0;
    let (a, b, c) = (xx - mean, yy - mean, zz - mean);
    let p = ((a * a + b * b + c * c + 2.0 * (xy * xy + xz * xz + yz * yz)) / 6.0).sqrt();
    let determinant = vec3::dot([a, xy, xz], vec3::cross([xy, b, yz], [xz, yz, c]));
    let cosine = determinant / (2.0 * p * p * p).max(f64::MIN_POSITIVE);
    let (sin, cos) = (cosine.clamp(-1.0, 1.0).acos() / 3.0).sin_cos();
    let split = 3.0_f64.sqrt() * sin;
    [-cos - split, -cos + split, 2.0 * cos].map(|root| mean + p * root)
}

impl Descriptor for LocalMoments {
    fn name(&self) -> &str {
        "local-moments"
    }

    fn version(&self) -> u32 {
        1
    }

    fn check(&self) -> Result<(), Error> {
        check_radii(&self.radii)
    }

    fn changes_with_pose(&self) -> bool {
        true
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        self.compute(surface).map(Signature::PerVertex)
    }
}
