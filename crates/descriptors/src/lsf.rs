use isoshape_geometry::{Size, TriMesh, vec3};
use isoshape_mesh_ops::{orient, sample_surface};
use isoshape_numerics::simd::vectorized;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::error::check;
use crate::points::OrientedPoints;
use crate::{Descriptor, Error, Signature, Surface};

/// Five bins for each of a pair's distance and three angles.
const BINS: usize = 625;
/// Pairs outside the ball go to spare bins: several, so that no count waits for the one before.
const SPARE: usize = 16;
/// Multiples of the golden ratio spread the radii evenly over any run of neighbouring centers.
const GOLDEN: f64 = 0.618_033_988_749_895;

/// Local statistical features: around sample points, a joint histogram of the distance and three
/// angles to the other samples in a ball (Ohkita, Ohishi, Furuya and Ohbuchi 2012).
///
/// It reads positions and normals alone, so topology does not matter to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lsf {
    /// How many points are drawn on the surface.
    pub samples: usize,
    /// How many of them get a histogram.
    pub centers: usize,
    /// The least and greatest radius, in diameters of the shape. Each centre has one between them.
    pub radii: [f64; 2],
    /// Seeds the points.
    pub seed: u64,
}

impl Default for Lsf {
    fn default() -> Self {
        Self {
            samples: 5000,
            centers: 5000,
            radii: [0.01, 0.15],
            seed: 0,
        }
    }
}

impl Lsf {
    /// `centers` x 625, for a repaired mesh: the square roots of each histogram's frequencies, or
    /// zeros where a ball holds no other sample.
    pub fn compute(&self, mesh: &TriMesh) -> Result<Array2<f32>, Error> {
        self.check()?;
        let [least, greatest] = self.radii;
        let points = self.sorted_samples(mesh);
        let along = &points.positions[0];
        let mut histograms = Array2::zeros((self.centers, BINS));
        let mut bins = vec![0; self.samples];
        for (c, mut histogram) in histograms.rows_mut().into_iter().enumerate() {
            let centre = c * self.samples / self.centers;
            let radius = (least + (greatest - least) * (c as f64 * GOLDEN).fract()) as f32;
            let first = along.partition_point(|&x| x < along[centre] - radius);
            let end = along.partition_point(|&x| x <= along[centre] + radius);
            let bins = &mut bins[..end - first];
            bin_pairs(&points, centre, radius, first, bins);
            let mut counts = [0_u32; BINS + SPARE];
            for &bin in &*bins {
                counts[bin as usize] += 1;
            }
            let histogram = histogram.as_slice_mut().expect("rows are contiguous");
            vectorized(
                #[inline(always)]
                || {
                    let share = 1.0 / counts[..BINS].iter().sum::<u32>().max(1) as f32;
                    for (out, &count) in histogram.iter_mut().zip(&counts) {
                        *out = (count as f32 * share).sqrt();
                    }
                },
            );
        }
        Ok(histograms)
    }

    /// The samples at unit diameter, with the longest axis first and in order along it: a ball
    /// then lies within one short run of them.
    fn sorted_samples(&self, mesh: &TriMesh) -> OrientedPoints {
        let mut samples = sample_surface(&orient(mesh), self.samples, self.seed);
        let origin = samples[0].position;
        let scale = Size::of(mesh).extent.max(f64::MIN_POSITIVE).recip();
        for sample in &mut samples {
            sample.position = vec3::scale(vec3::sub(sample.position, origin), scale);
        }
        let spreads = [0, 1, 2].map(|axis| {
            let values: ndarray::Array1<f64> = samples.iter().map(|s| s.position[axis]).collect();
            values.var(0.0)
        });
        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| spreads[b].total_cmp(&spreads[a]));
        samples.sort_by(|a, b| a.position[axes[0]].total_cmp(&b.position[axes[0]]));
        OrientedPoints {
            positions: axes.map(|a| samples.iter().map(|s| s.position[a] as f32).collect()),
            areas: vec![1.0 / self.samples as f32; self.samples],
            normals: axes.map(|a| samples.iter().map(|s| s.normal[a] as f32).collect()),
        }
    }
}

/// The bin of the pair that `centre` makes with each point from `first` on.
///
/// With u the centre's normal, d the direction to the point and n its normal, the frame is u,
/// w = d less its part along u, and v = u × w. The angles are γ = u·d, α = atan2(w·n, u·n) and
/// β = |v·n|, whose sign would tell a shape from its mirror image.
fn bin_pairs(points: &OrientedPoints, centre: usize, radius: f32, first: usize, bins: &mut [u32]) {
    // cos 36° and cos 108°: the edges of five equal sectors.
    const SECTORS: [f32; 2] = [0.809_017, -0.309_017];
    let ([cx, cy, cz], [cu, cv, cw]) = points.get(centre);
    let n = bins.len();
    let [xs, ys, zs] = points.positions.each_ref().map(|axis| &axis[first..][..n]);
    let [us, vs, ws] = points.normals.each_ref().map(|axis| &axis[first..][..n]);
    vectorized(
        #[inline(always)]
        || {
            let passed = |x: f32, edges: [f32; 4]| {
                let [a, b, c, d] = edges.map(|edge| u32::from(x > edge));
                a + b + c + d
            };
            let shells = [0.2, 0.4, 0.6, 0.8].map(|edge| edge * radius);
            for j in 0..n {
                let (x, y, z) = (xs[j] - cx, ys[j] - cy, zs[j] - cz);
                let distance = (x * x + y * y + z * z).sqrt();
                let inverse = 1.0 / distance;
                let gamma = (x * cu + y * cv + z * cw) * inverse;
                let un = cu * us[j] + cv * vs[j] + cw * ws[j];
                let dn = (x * us[j] + y * vs[j] + z * ws[j]) * inverse;
                // Squares, with their signs, spare two roots.
                let wn = dn - gamma * un;
                let planar = un * un + wn * wn / (1.000_001 - gamma * gamma);
                let [near, far] = SECTORS.map(|c| u32::from(un * un.abs() < c * c.abs() * planar));
                let alpha = if wn < 0.0 {
                    2 - near - far
                } else {
                    2 + near + far
                };
                let beta = passed(1.0 - planar, [0.04, 0.16, 0.36, 0.64]);
                let gamma = passed(gamma, [-0.6, -0.2, 0.2, 0.6]);
                let bin = ((passed(distance, shells) * 5 + alpha) * 5 + beta) * 5 + gamma;
                let inside = (distance > 0.0) & (distance < radius);
                bins[j] = if inside {
                    bin
                } else {
                    (BINS + j % SPARE) as u32
                };
            }
        },
    );
}

impl Descriptor for Lsf {
    fn name(&self) -> &str {
        "lsf"
    }

    fn version(&self) -> u32 {
        1
    }

    fn check(&self) -> Result<(), Error> {
        check("samples", self.samples as f64, 2.0, 50_000.0)?;
        check("centers", self.centers as f64, 1.0, self.samples as f64)?;
        let [least, greatest] = self.radii;
        check("the least radius", least, 1e-4, 1.0)?;
        check("the greatest radius", greatest, least, 1.0)
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        self.compute(surface.mesh()).map(Signature::PerPoint)
    }
}
