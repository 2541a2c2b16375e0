//! The measures of one query, from the ranks of its classmates.

use std::array::from_fn;

use serde::Serialize;

/// The E-measure looks at one page of results.
const PAGE: usize = 32;
const RECALLS: usize = 20;

/// The measures of the Princeton Shape Benchmark, as fractions; 1 is best.
///
/// R is the number of the query's classmates, and hits(k) those among the first k results.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Measures {
    /// Nearest neighbour: hits(1).
    pub nn: f64,
    /// First tier: hits(R)/R.
    pub ft: f64,
    /// Second tier: hits(2R)/R.
    pub st: f64,
    /// E-measure: 2 hits(K)/(K + R), where K is 32 or the length of a shorter ranking.
    pub e: f64,
    /// Discounted cumulative gain over the ideal; rank 1 weighs 1, and rank i ≥ 2 weighs 1/log₂ i.
    pub dcg: f64,
    /// (Mean) average precision.
    pub map: f64,
}

impl Measures {
    /// The customary column titles, in the order of [`Self::values`].
    pub const NAMES: [&str; 6] = ["NN", "FT", "ST", "E", "DCG", "mAP"];

    /// The six values, in the order of [`Self::NAMES`].
    pub fn values(&self) -> [f64; 6] {
        [self.nn, self.ft, self.st, self.e, self.dcg, self.map]
    }

    pub(crate) fn from_values([nn, ft, st, e, dcg, map]: [f64; 6]) -> Self {
        Self {
            nn,
            ft,
            st,
            e,
            dcg,
            map,
        }
    }

    /// `ranks` ascend from 1; `gains` is [`gains`] of the ranking's length.
    pub(crate) fn from_ranks(ranks: &[usize], gains: &[f64]) -> Self {
        let (r, page) = (ranks.len(), PAGE.min(gains.len()));
        let hits = |k| ranks.partition_point(|&rank| rank <= k) as f64;
        // In one loop, the three chains of additions overlap.
        let (mut gain, mut ideal, mut precisions) = (0.0, 0.0, 0.0);
        for (hit, (rank, best)) in (1..).zip(ranks.iter().zip(gains)) {
            gain += gains[rank - 1];
            ideal += best;
            precisions += precision(ranks, hit);
        }
        Self {
            nn: hits(1),
            ft: hits(r) / r as f64,
            st: hits(2 * r) / r as f64,
            e: 2.0 * hits(page) / (page + r) as f64,
            dcg: gain / ideal,
            map: precisions / r as f64,
        }
    }

    pub(crate) fn mean(all: impl Iterator<Item = Self>) -> Self {
        Self::from_values(mean(all.map(|measures| measures.values())))
    }
}

/// A precision-recall curve, sampled at recall 0.05, 0.10, ... 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Curve(pub [f64; RECALLS]);

impl Curve {
    /// The (recall, precision) pairs.
    pub fn points(&self) -> [(f64, f64); RECALLS] {
        from_fn(|i| ((i + 1) as f64 / RECALLS as f64, self.0[i]))
    }

    /// Linear between hits, and level before the first.
    pub(crate) fn from_ranks(ranks: &[usize]) -> Self {
        Self(from_fn(|i| {
            let hit = (((i + 1) * ranks.len()) as f64 / RECALLS as f64).max(1.0);
            let [low, high] = [hit.floor(), hit.ceil()].map(|j| precision(ranks, j as usize));
            low + (high - low) * hit.fract()
        }))
    }

    pub(crate) fn mean(all: impl Iterator<Item = Self>) -> Self {
        Self(mean(all.map(|curve| curve.0)))
    }
}

/// The weight in DCG of each rank from 1 to `length`.
pub(crate) fn gains(length: usize) -> Vec<f64> {
    (1..=length)
        .map(|rank| 1.0 / (rank.max(2) as f64).log2())
        .collect()
}

fn precision(ranks: &[usize], hit: usize) -> f64 {
    hit as f64 / ranks[hit - 1] as f64
}

pub(crate) fn mean<const N: usize>(all: impl Iterator<Item = [f64; N]>) -> [f64; N] {
    let (sums, count) = all.fold(([0.0; N], 0.0), |(sums, count), values| {
        (from_fn(|i| sums[i] + values[i]), count + 1.0)
    });
    sums.map(|sum| sum / count)
}
