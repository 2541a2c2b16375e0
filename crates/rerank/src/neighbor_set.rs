//! The overlap of reciprocal neighbour sets.

use isoshape_numerics::simd::vectorized;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::patch::Patch;
use crate::walk::{by_blocks, cells_for, profiles, transitions};

/// Sets that overlap this much belong to one cluster, and more tells nothing further.
const ENOUGH: f32 = 0.5;

/// Settings of the overlap of reciprocal neighbour sets.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct NeighborSet {
    /// How many times each set is replaced by the mean of its members' sets.
    pub expansions: u8,
}

impl Default for NeighborSet {
    fn default() -> Self {
        Self { expansions: 3 }
    }
}

impl NeighborSet {
    /// The Jaccard indices Σ min / Σ max of the first `count` nodes' sets with all.
    pub(crate) fn overlaps(&self, patch: &Patch, count: usize) -> Array2<f32> {
        let members = transitions(&patch.rows);
        // Sets are not smooth as walks are, so even one set is compared item by item.
        let cells = cells_for(&members, members.len());
        let mut sets = profiles(&members, &members, &cells, self.expansions, 0.0);
        // Two members that are both outside are seldom the same item.
        let outside = sets.ncols() - 1;
        sets.column_mut(outside).fill(0.0);
        let holders = sets.t().as_standard_layout().into_owned();
        by_blocks(count, sets.nrows(), |rows, mut out| {
            for (i, mut shared) in rows.zip(out.outer_iter_mut()) {
                let members = sets.row(i).into_iter().zip(holders.outer_iter());
                for (&own, theirs) in members.filter(|(own, _)| **own > 0.0) {
                    vectorized(
                        #[inline(always)]
                        || shared.zip_mut_with(&theirs, |sum, &x| *sum += x.min(own)),
                    );
                }
                // Each set sums to 1, so Σ max = 2 - Σ min.
                shared.mapv_inplace(|sum| sum / (2.0 - sum));
            }
        })
    }
}

/// The factor on a distance whose ends' sets have this Jaccard index: from 1 to e.
pub(crate) fn stretch(jaccard: f32) -> f32 {
    (1.0 - jaccard / ENOUGH).max(0.0).powi(2).exp()
}
