//! Bends the first shape onto the second, rigidly within each small patch.
//!
//! A patch may turn but not reflect. That is what tells left from right and front from back, and
//! how a limb is twisted, none of which distances along the surface can.

use isoshape_geometry::connectivity::Buckets;
use isoshape_geometry::vec3::{add, dot, scale, sub, unit};
use isoshape_numerics::linalg::matmul;
use isoshape_numerics::simd::{exp, vectorized};
use ndarray::{Array1, Array2, ArrayView1, Axis, s};

use super::given::Point;
use super::motion::{Motion, Slide};
use super::proxy::Proxy;

/// The length that a unit change of normal counts for in a fit, as a share of the patch's reach.
const NORMAL_LEVER: f32 = 0.5;
/// Gives weights also to a sample that is far from every patch.
const LEAST_WEIGHT: f32 = 1e-12;
/// Samples of less weight than this are left out when a patch slides.
const SLIDING_WEIGHT: f32 = 0.03;

/// A patch that is free to turn follows those within this many times its reach.
const SURROUNDINGS: f32 = 2.0;

/// A sample of each shape, and the share of the area that they stand for.
pub(super) struct Pair {
    pub first: usize,
    pub second: usize,
    pub weight: f32,
}

/// How a vertex of `first` stands off the surface of `second` after a `motion`, judged at a vertex
/// there. It is along the mean of their normals, so two points of one round limb give zero.
pub(super) fn rise(
    motion: &Motion,
    first: &Proxy,
    second: &Proxy,
    [from, to]: [usize; 2],
) -> Point {
    let miss = sub(motion.position(first.positions[from]), second.positions[to]);
    let normal = unit(add(motion.normal(first.normals[from]), second.normals[to]));
    scale(normal, dot(miss, normal))
}

/// Overlapping patches about the nodes of the first shape.
pub(super) struct Patches<'a> {
    first: &'a Proxy,
    second: &'a Proxy,
    reach: f32,
    /// How much each sample counts in the fit of each patch: patches x samples.
    fit: Array2<f32>,
    /// How much each patch moves each sample: samples x patches, in rows that sum to 1.
    blend: Array2<f32>,
    sliding: Option<Sliding>,
}

/// What patches need in order to [`Slide`].
struct Sliding {
    /// The samples of each patch.
    members: Vec<Vec<usize>>,
    /// How much each patch follows the turn of each other, in rows that sum to 1.
    surroundings: Array2<f32>,
}

impl<'a> Patches<'a> {
    /// Bells of deviation `reach` about the first `count` vertices, over the first `samples`.
    pub fn new(
        first: &'a Proxy,
        second: &'a Proxy,
        count: usize,
        samples: usize,
        reach: f32,
    ) -> Self {
        let fit = bells(first, count.min(first.nodes()), samples, reach);
        Self {
            first,
            second,
            reach,
            // Squared bells are narrower, so a sample follows the patches that it is well inside.
            blend: shares(&fit * &fit),
            fit,
            sliding: None,
        }
    }

    /// Lets the patches slide. That pays once the map is roughly right.
    pub fn sliding(self) -> Self {
        let members = |weights: ArrayView1<f32>| {
            (0..weights.len())
                .filter(|&sample| weights[sample] > SLIDING_WEIGHT)
                .collect()
        };
        let count = self.fit.nrows();
        let sliding = Sliding {
            members: self.fit.outer_iter().map(members).collect(),
            surroundings: shares(bells(self.first, count, count, SURROUNDINGS * self.reach)),
        };
        Self {
            sliding: Some(sliding),
            ..self
        }
    }

    /// The motion of each sample that best carries the `pairs` onto each other.
    pub fn motions(&self, pairs: &[Pair]) -> Vec<Motion> {
        let lever = f64::from(NORMAL_LEVER * self.reach);
        let means = self.means(pairs, |pair| moments(self.first, self.second, pair, lever));
        let mut motions = Vec::from_iter(means.outer_iter().map(best_motion));
        if let Some(sliding) = &self.sliding {
            motions = self.slide(sliding, &motions, pairs);
        }
        blend(&self.blend, &motions)
    }

    fn slide(&self, sliding: &Sliding, motions: &[Motion], pairs: &[Pair]) -> Vec<Motion> {
        let (first, second) = (self.first, self.second);
        let by_sample = pairs
            .iter()
            .enumerate()
            .map(|(at, pair)| (pair.first as u32, at));
        let by_sample = Buckets::new(self.fit.ncols(), by_sample);
        let around = blend(&sliding.surroundings, motions);
        let middles = self.means(pairs, |pair| {
            first.positions[pair.first].map(|at| at as f32)
        });
        let slide_patch = |patch: usize| {
            let middle = [0, 1, 2].map(|axis| f64::from(middles[[patch, axis]]));
            let mut slide = Slide::new(motions[patch], middle);
            vectorized(
                #[inline(always)]
                || {
                    for &sample in &sliding.members[patch] {
                        let source = [first.positions[sample], first.normals[sample]];
                        for pair in by_sample.of(sample as u32).iter().map(|&at| &pairs[at]) {
                            let target =
                                [second.positions[pair.second], second.normals[pair.second]];
                            slide.add(pair.weight * self.fit[[patch, sample]], source, target);
                        }
                    }
                },
            );
            slide.solve(&around[patch])
        };
        (0..motions.len()).map(slide_patch).collect()
    }

    /// For each sample, the radius of the image of its neighbourhood over that of the neighbourhood.
    pub fn scales(&self, pairs: &[Pair]) -> Vec<f64> {
        /// The square of a radius too small to measure on a proxy.
        const LEAST_SQUARE: f32 = 1e-5;
        let square_radii = |position: &dyn Fn(&Pair) -> Point| {
            let means = self.means(pairs, |pair| {
                let point @ [x, y, z] = position(pair);
                [x, y, z, dot(point, point)].map(|value| value as f32)
            });
            // E |x - E x|² = E |x|² - |E x|²
            means.map_axis(Axis(1), |mean| {
                let middle = mean.slice(s![..3]);
                (mean[3] - middle.dot(&middle)).max(LEAST_SQUARE)
            })
        };
        let before = square_radii(&|pair| self.first.positions[pair.first]);
        let after = square_radii(&|pair| self.second.positions[pair.second]);
        let logarithms = self.blend.dot(&(after / before).ln());
        logarithms
            .iter()
            .map(|&log| f64::from(0.5 * log).exp())
            .collect()
    }

    /// For each sample, the mean of the `value` of the `pairs` around it.
    pub fn smoothed(&self, pairs: &[Pair], value: impl Fn(&Pair) -> f32) -> Array1<f32> {
        let means = self.means(pairs, |pair| [value(pair)]);
        self.blend.dot(&means.column(0))
    }

    /// For each patch (a row each), the weighted mean of the `values` of the `pairs`.
    fn means<const N: usize>(
        &self,
        pairs: &[Pair],
        values: impl Fn(&Pair) -> [f32; N],
    ) -> Array2<f32> {
        let mut sums = vec![[0.0; N]; self.fit.ncols()];
        let mut weights = vec![0.0; self.fit.ncols()];
        for pair in pairs {
            weights[pair.first] += pair.weight;
            for (sum, value) in sums[pair.first].iter_mut().zip(values(pair)) {
                *sum += pair.weight * value;
            }
        }
        let totals = self.fit.dot(&ArrayView1::from(&weights));
        matmul(self.fit.view(), ndarray::aview2(&sums)) / totals.insert_axis(Axis(1))
    }
}

/// The one rigid motion that best carries all the `pairs` onto each other. Their weights sum to 1.
pub(super) fn overall_motion(first: &Proxy, second: &Proxy, pairs: &[Pair]) -> Motion {
    let mut means = Array1::zeros(16);
    for pair in pairs {
        means.scaled_add(
            pair.weight,
            &ArrayView1::from(&moments(first, second, pair, 0.0)),
        );
    }
    best_motion(means.view())
}

/// The 4 x 4 matrix [y 1]ᵀ [x 1] of a pair's positions, plus that of its normals made `lever` long.
fn moments(first: &Proxy, second: &Proxy, pair: &Pair, lever: f64) -> [f32; 16] {
    let lifted = |[x, y, z]: Point, last: f32| [x as f32, y as f32, z as f32, last];
    let from = lifted(first.positions[pair.first], 1.0);
    let to = lifted(second.positions[pair.second], 1.0);
    let from_normal = lifted(scale(first.normals[pair.first], lever), 0.0);
    let to_normal = lifted(scale(second.normals[pair.second], lever), 0.0);
    std::array::from_fn(|at| to[at / 4] * from[at % 4] + to_normal[at / 4] * from_normal[at % 4])
}

/// The rigid motion for the means of some [`moments`].
fn best_motion(means: ArrayView1<f32>) -> Motion {
    let row = |i: usize| [0, 1, 2].map(|j| f64::from(means[4 * i + j]));
    let (from, to) = (row(3), [0, 1, 2].map(|i| f64::from(means[4 * i + 3])));
    let covariance = [0, 1, 2].map(|i| sub(row(i), scale(from, to[i])));
    Motion::rigid(covariance, from, to)
}

/// For each row of `weights`, the weighted sum of the `motions`.
fn blend(weights: &Array2<f32>, motions: &[Motion]) -> Vec<Motion> {
    let entry = |(motion, at): (usize, usize)| motions[motion].0[at / 4][at % 4] as f32;
    let entries = Array2::from_shape_fn((motions.len(), 12), entry);
    let motion = |row: ArrayView1<f32>| {
        Motion([0, 4, 8].map(|start| [0, 1, 2, 3].map(|at| f64::from(row[start + at]))))
    };
    matmul(weights.view(), entries.view())
        .outer_iter()
        .map(motion)
        .collect()
}

/// A row for each of the first `nodes`, with a bell of deviation `reach` over the first `samples`.
fn bells(shape: &Proxy, nodes: usize, samples: usize, reach: f32) -> Array2<f32> {
    let distances = shape.distances.slice(s![..nodes, ..samples]);
    let mut bells = distances.as_standard_layout().into_owned();
    let weights = bells.as_slice_mut().expect("it has the standard layout");
    vectorized(
        #[inline(always)]
        || {
            for weight in weights {
                *weight = exp(-0.5 * (*weight / reach) * (*weight / reach)) + LEAST_WEIGHT;
            }
        },
    );
    bells
}

/// The columns of `weights` as rows that sum to 1.
fn shares(mut weights: Array2<f32>) -> Array2<f32> {
    weights /= &weights.sum_axis(Axis(0));
    weights.reversed_axes()
}
