//! The mean loss of like pairs plus that of unlike pairs, and its gradient, as matrix products.

use isoshape_numerics::linalg::{matmul, matmul_add, matmul_into};
use isoshape_numerics::simd::vectorized;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::algebra::squared_norms;
use crate::training::Training;

/// Up to this many labelled items, every pair counts.
const ALL_PAIRS: usize = 1500;
/// Rows of the distance matrix held at once.
const STRIP: usize = 48;

/// A penalty on the squared distance of a pair.
pub(crate) trait PairLoss: Sync {
    /// The loss and its derivative. `sign` is 1 for a like pair and -1 for an unlike one.
    /// Should be `#[inline(always)]` and free of branches.
    fn at(&self, squared_distance: f32, sign: f32) -> (f32, f32);
}

/// Items all of whose pairs count, class by class.
struct Group {
    items: Array2<f64>,
    /// For each item, the row after the last of its class.
    ends: Vec<usize>,
}

/// The pairs of labelled items that a learner sees.
pub(crate) struct Pairs {
    groups: Vec<Group>,
    /// The number of like pairs, and of unlike pairs.
    counts: [f64; 2],
}

impl Pairs {
    /// Many items are dealt into groups, a few classmates at a time, so that the number of pairs
    /// grows only as fast as that of items. The deal depends on the labels and `seed` alone.
    pub fn new(training: &Training, seed: u64) -> Self {
        const CLASSMATES: usize = 8;
        let n = training.items.nrows();
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut hands: Vec<Vec<(usize, usize)>> = Vec::new();
        for (class, rows) in training.classes.iter().enumerate() {
            let mut rows: Vec<_> = rows.clone().map(|row| (class, row)).collect();
            rows.shuffle(&mut rng);
            hands.extend(rows.chunks(CLASSMATES).map(<[_]>::to_vec));
        }
        hands.shuffle(&mut rng);
        let size = (ALL_PAIRS * ALL_PAIRS / n.max(1)).max(128);
        let mut counts = [0.0; 2];
        let group = |hands: &[Vec<(usize, usize)>]| {
            let mut members = hands.concat();
            members.sort_unstable();
            let end = |&(class, _): &(usize, usize)| members.partition_point(|m| m.0 <= class);
            let ends: Vec<usize> = members.iter().map(end).collect();
            for (i, &end) in ends.iter().enumerate() {
                counts[0] += (end - i - 1) as f64;
                counts[1] += (ends.len() - end) as f64;
            }
            let rows: Vec<usize> = members.iter().map(|member| member.1).collect();
            Group {
                items: training.items.select(Axis(0), &rows),
                ends,
            }
        };
        let hands_each = hands.len().div_ceil(n.div_ceil(size).max(1)).max(1);
        Self {
            groups: hands.chunks(hands_each).map(group).collect(),
            counts,
        }
    }

    /// The loss under `map` (L, k x d), and its gradient 2 L Σ loss′ u uᵀ, where u = xᵢ - xⱼ.
    pub fn evaluate(&self, map: ArrayView2<f64>, loss: &impl PairLoss) -> (f64, Array2<f64>) {
        let weights = self.counts.map(|count| 1.0 / count.max(1.0));
        let d = map.ncols();
        // A fixed split keeps the sum the same at any thread count.
        let parts = self
            .groups
            .par_chunks(self.groups.len().div_ceil(16).max(1))
            .map(|groups| {
                let mut half = Array2::zeros((d, d));
                let values = groups
                    .iter()
                    .map(|group| group.add(map, loss, weights, &mut half));
                (values.sum::<f64>(), half)
            });
        let (mut value, mut half) = (0.0, Array2::<f64>::zeros((d, d)));
        for part in parts.collect::<Vec<_>>() {
            value += part.0;
            half += &part.1;
        }
        (value, matmul(map, ((&half + &half.t()) * 2.0).view()))
    }
}

impl Group {
    /// Returns the loss, and adds Xᵀ(D/2 - U)X to `half`. U holds loss′ for i < j and D the
    /// degrees, so that with its transpose this is the graph Laplacian form Σ loss′ u uᵀ.
    fn add(
        &self,
        map: ArrayView2<f64>,
        loss: &impl PairLoss,
        weights: [f64; 2],
        half: &mut Array2<f64>,
    ) -> f64 {
        let n = self.ends.len();
        let mapped = matmul(map, self.items.t());
        let norms = squared_norms(mapped.t()).to_vec();
        let (mut value, mut degrees) = (0.0, vec![0.0; n]);
        let mut pulls = Array2::zeros(self.items.dim());
        let mut buffer = Array1::zeros(STRIP * n);
        let (mut losses, mut slopes) = (vec![0.0; n], vec![0.0; n]);
        for start in (0..n).step_by(STRIP) {
            let end = n.min(start + STRIP);
            let shape = (end - start, n - start);
            let strip = buffer.slice_mut(s![..shape.0 * shape.1]);
            let mut strip = strip.into_shape_with_order(shape).expect("contiguous");
            matmul_into(
                strip.view_mut(),
                mapped.slice(s![.., start..end]).t(),
                mapped.slice(s![.., start..]),
            );
            vectorized(
                #[inline(always)]
                || {
                    for (i, row) in (start..).zip(strip.rows_mut()) {
                        let row = row.into_slice().expect("contiguous");
                        row[..=i - start].fill(0.0);
                        let sides = [(i + 1..self.ends[i], 1.0), (self.ends[i]..n, -1.0)];
                        for ((others, sign), weight) in sides.into_iter().zip(weights) {
                            let row = &mut row[others.start - start..others.end - start];
                            let (losses, slopes) =
                                (&mut losses[..row.len()], &mut slopes[..row.len()]);
                            let (own, norms) = (norms[i], &norms[others.clone()]);
                            for j in 0..row.len() {
                                let squared = (own + norms[j] - 2.0 * row[j]) as f32;
                                (losses[j], slopes[j]) = loss.at(squared, sign);
                            }
                            for ((entry, degree), &slope) in
                                row.iter_mut().zip(&mut degrees[others]).zip(&*slopes)
                            {
                                *entry = weight * f64::from(slope);
                                *degree += *entry;
                            }
                            value += weight * sum(losses);
                            degrees[i] += weight * sum(slopes);
                        }
                    }
                },
            );
            matmul_into(
                pulls.slice_mut(s![start..end, ..]),
                strip.view(),
                self.items.slice(s![start.., ..]),
            );
        }
        for ((mut pull, item), degree) in pulls
            .rows_mut()
            .into_iter()
            .zip(self.items.rows())
            .zip(degrees)
        {
            pull.scaled_add(-0.5 * degree, &item);
        }
        matmul_add(half.view_mut(), -1.0, self.items.t(), pulls.view());
        value
    }
}

/// In `f64`, so that the order of the items barely shows.
#[inline(always)]
fn sum(values: &[f32]) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for chunk in chunks {
        for lane in 0..8 {
            lanes[lane] += f64::from(chunk[lane]);
        }
    }
    lanes.iter().sum::<f64>() + rest.iter().map(|&x| f64::from(x)).sum::<f64>()
}
