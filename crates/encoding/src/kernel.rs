//! The inner loops: the cost of every point at every word, and reductions of one row of costs.

use isoshape_numerics::Metric;
use isoshape_numerics::simd::exp;
use ndarray::ArrayView2;
use pulp::{Arch, Simd, WithSimd};

/// Points scored at once. With two registers of words each, they fill 12 of AVX2's 16 registers.
pub(crate) const TILE: usize = 6;
/// Rows of costs are padded with infinity to a multiple of this.
pub(crate) const LANES: usize = 8;

/// What a coordinate x and a table entry t add to a cost.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Term {
    /// x t
    Product,
    /// |x - t|
    Difference,
}

/// Words packed for scoring: cost(x, word) = bias(word) + Σⱼ term(xⱼ, entry(word, j)).
///
/// A general matrix product would pack them again for each block, and cannot do L1.
pub(crate) struct Table {
    /// Panels two registers wide: by panel, then coordinate, then word.
    entries: Vec<f32>,
    bias: Vec<f32>,
    pub depth: usize,
    pub term: Term,
}

impl Table {
    /// From `entries` (words x depth) and one bias for each word.
    pub fn new(entries: ArrayView2<f32>, mut bias: Vec<f32>, term: Term) -> Self {
        struct Width;
        impl WithSimd for Width {
            type Output = usize;
            fn with_simd<S: Simd>(self, _: S) -> usize {
                2 * S::F32_LANES
            }
        }
        let (width, depth) = (Arch::new().dispatch(Width), entries.ncols());
        bias.resize(bias.len().next_multiple_of(width.max(LANES)), f32::INFINITY);
        let mut packed = vec![0.0; bias.len() * depth];
        for (word, row) in entries.rows().into_iter().enumerate() {
            let start = word / width * width * depth + word % width;
            for (out, &entry) in packed[start..].iter_mut().step_by(width).zip(row) {
                *out = entry;
            }
        }
        Self {
            entries: packed,
            bias,
            depth,
            term,
        }
    }

    /// Costs are |x - word|² - |x|² under L2, and the distance under L1.
    pub fn of_words(words: ArrayView2<f32>, metric: Metric) -> Self {
        match metric {
            Metric::Euclidean => {
                let norms = words.rows().into_iter().map(|word| word.dot(&word));
                Self::new((&words * -2.0).view(), norms.collect(), Term::Product)
            }
            Metric::Manhattan => Self::new(words, vec![0.0; words.nrows()], Term::Difference),
        }
    }

    /// The squared distance behind a cost of [`Self::of_words`], for a point with |x|² = `norm`.
    #[inline(always)]
    pub fn squared_distance(&self, cost: f32, norm: f32) -> f32 {
        match self.term {
            Term::Product => (cost + norm).max(0.0),
            Term::Difference => cost * cost,
        }
    }

    /// The length of a padded row of costs.
    pub fn stride(&self) -> usize {
        self.bias.len()
    }

    /// Fills one row of `costs` for each row of `points`, whose count is a multiple of [`TILE`].
    pub fn score(&self, points: &[f32], costs: &mut [f32]) {
        struct Score<'a>(&'a Table, &'a [f32], &'a mut [f32]);
        impl WithSimd for Score<'_> {
            type Output = ();
            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) {
                let Self(table, points, costs) = self;
                match table.term {
                    Term::Product => table.tiles(
                        simd,
                        points,
                        costs,
                        #[inline(always)]
                        |x, t, sum| simd.mul_add_e_f32s(x, t, sum),
                    ),
                    Term::Difference => table.tiles(
                        simd,
                        points,
                        costs,
                        #[inline(always)]
                        |x, t, sum| simd.add_f32s(sum, simd.abs_f32s(simd.sub_f32s(x, t))),
                    ),
                }
            }
        }
        Arch::new().dispatch(Score(self, points, costs));
    }

    #[inline(always)]
    fn tiles<S: Simd>(
        &self,
        simd: S,
        points: &[f32],
        costs: &mut [f32],
        add: impl Fn(S::f32s, S::f32s, S::f32s) -> S::f32s,
    ) {
        let depth = self.depth;
        let entries = S::as_simd_f32s(&self.entries).0.as_chunks::<2>().0;
        let bias = S::as_simd_f32s(&self.bias).0.as_chunks::<2>().0;
        let costs = S::as_mut_simd_f32s(costs).0.as_chunks_mut::<2>().0;
        for (p, panel) in entries.chunks_exact(depth).enumerate() {
            for (t, tile) in points.chunks_exact(TILE * depth).enumerate() {
                let mut rows = [&tile[..depth]; TILE];
                for r in 1..TILE {
                    rows[r] = &tile[r * depth..][..depth];
                }
                let mut sums = [bias[p]; TILE];
                for j in 0..depth {
                    let [left, right] = panel[j];
                    for r in 0..TILE {
                        let x = simd.splat_f32s(rows[r][j]);
                        sums[r] = [add(x, left, sums[r][0]), add(x, right, sums[r][1])];
                    }
                }
                for r in 0..TILE {
                    costs[(t * TILE + r) * bias.len() + p] = sums[r];
                }
            }
        }
    }
}

/// Folds a padded row lane by lane, then across the lanes.
#[inline(always)]
fn reduce(row: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [start; LANES];
    for chunk in row.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            lanes[lane] = join(lanes[lane], chunk[lane]);
        }
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)))
}

/// The lowest of a padded row.
#[inline(always)]
pub(crate) fn lowest(costs: &[f32]) -> f32 {
    reduce(costs, f32::INFINITY, |a, b| if b < a { b } else { a })
}

/// The first position of the lowest of a padded row and its cost, which becomes infinite.
#[inline(always)]
pub(crate) fn take_lowest(costs: &mut [f32]) -> (usize, f32) {
    let least = lowest(costs);
    let mut first = u32::MAX;
    for (i, &cost) in costs.iter().enumerate() {
        first = first.min(if cost == least { i as u32 } else { u32::MAX });
    }
    costs[first as usize] = f32::INFINITY;
    (first as usize, least)
}

/// Replaces a padded row by exp(gain (least - cost)), and returns the least cost and the sum.
#[inline(always)]
pub(crate) fn soften(costs: &mut [f32], gain: f32) -> (f32, f32) {
    let least = lowest(costs);
    for cost in costs.iter_mut() {
        let x = gain * (least - *cost);
        // Dropping what cannot change the sum keeps weighted votes from being subnormal.
        *cost = if x < -30.0 { 0.0 } else { exp(x) };
    }
    (least, reduce(costs, 0.0, |a, b| a + b))
}
