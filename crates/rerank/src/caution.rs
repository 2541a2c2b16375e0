//! Backing off where the data has no clusters.
//!
//! In a continuum of m dimensions, the distance to the k-th neighbour grows as k^(1/m), at the same
//! rate at every k. Gaps and hubs there are chance, and acting on them only loses true neighbours.
//! Clusters show in one of two ways: distances jump where a class ends, or walks stay apart
//! although there are enough dimensions for them to mix at once.

use isoshape_numerics::Neighbor;
use ndarray::{Array2, Axis};

use crate::patch::Patch;

/// Growth is measured from each of these ranks to the next.
const RANKS: [usize; 6] = [1, 4, 8, 16, 32, 64];
const BANDS: usize = RANKS.len() - 1;
/// Lists that reach fewer bands, as those of 32 items or fewer do, cannot show a continuum.
const LEAST_BANDS: usize = 4;
/// Each band's Σ 1/k, which is m times the expected growth of ln distance across it.
const HARMONIC_SUMS: [f32; BANDS] = [1.833, 0.760, 0.725, 0.709, 0.701];
/// Copies would make the growth infinite, and ties would make it 0.
const GROWTH_LIMITS: (f32, f32) = (1e-4, 2.0);
/// One band that grows this much faster than a later one, beyond chance, is sure to be a jump.
const CLEAR_JUMP: f32 = 0.1;
/// Walks cross a continuum the sooner, the more dimensions it has: (1 - mean overlap) · m³ stays
/// below the first of these there, and is above the second even among faint clusters.
const SEPARATION: (f32, f32) = (30.0, 50.0);
/// Chance alone lowers the overlap of near items to about this times m, and to the second at most.
const CHANCE_OVERLAP_PER_DIMENSION: f32 = 0.2;
const HIGHEST_CHANCE_OVERLAP: f32 = 0.9;

/// How fast the distances in one item's list grow: an estimate of 1/m for each band that it reaches.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Growth {
    rates: [f32; BANDS],
    bands: usize,
}

impl Growth {
    pub fn of(list: &[Neighbor]) -> Self {
        let bands = RANKS[1..].partition_point(|&rank| rank <= list.len());
        let distance = |end: usize| list[RANKS[end] - 1].distance.max(f32::MIN_POSITIVE);
        let mut rates = [0.0; BANDS];
        for band in 0..bands {
            let rate = (distance(band + 1) / distance(band)).ln() / HARMONIC_SUMS[band];
            rates[band] = rate.max(GROWTH_LIMITS.0).min(GROWTH_LIMITS.1);
        }
        Self { rates, bands }
    }
}

/// Raises the `overlaps` of a patch's first nodes as far as chance could have lowered them. Returns
/// how sure it is that the patch has clusters, from 0 to 1, which is the power to give to hubness.
pub(crate) fn temper(patch: &Patch, overlaps: &mut Array2<f32>) -> f32 {
    let bands = patch.growth.iter().map(|growth| growth.bands).min();
    let Some(bands @ LEAST_BANDS..) = bands else {
        return 1.0;
    };
    let items = patch.growth.len() as f32;
    let mean_rate = |band: usize| {
        let rates = patch.growth.iter().map(|growth| growth.rates[band]);
        rates.sum::<f32>() / items
    };
    let rates = Vec::from_iter((0..bands).map(mean_rate));
    let dimensions = bands as f32 / rates.iter().sum::<f32>();

    let fall =
        |band: usize| rates[..band].iter().fold(0.0, |most, rate| rate.max(most)) / rates[band];
    let steepest_fall = (1..bands).map(fall).fold(0.0, f32::max);
    let jump = (steepest_fall - 1.0 - items.sqrt().recip()) / CLEAR_JUMP;

    let inside = overlaps.slice_axis(Axis(1), (..patch.outside()).into());
    let apart = 1.0
        - inside
            .iter()
            .map(|&overlap| f64::from(overlap))
            .sum::<f64>()
            / inside.len() as f64;
    let separation =
        (apart as f32 * dimensions.powi(3) - SEPARATION.0) / (SEPARATION.1 - SEPARATION.0);

    let sureness = jump.max(separation).clamp(0.0, 1.0);
    if sureness < 1.0 {
        let by_chance = (CHANCE_OVERLAP_PER_DIMENSION * dimensions).min(HIGHEST_CHANCE_OVERLAP);
        let full = by_chance + sureness * (1.0 - by_chance);
        overlaps.mapv_inplace(|overlap| (overlap / full).min(1.0));
    }
    sureness
}
