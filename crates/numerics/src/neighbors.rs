use ndarray::ArrayView2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::check::check_setting;
use crate::metric::narrowed;
use crate::{DistanceMatrix, Metric, Real, VectorSet};

/// An item, and its distance from a query.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Neighbor {
    /// The item's position in its collection.
    pub index: u32,
    /// Its distance.
    pub distance: f32,
}

impl Neighbor {
    /// The order of every ranking: nearer first, ties to the lower index.
    pub fn rank_order(&self, other: &Self) -> std::cmp::Ordering {
        self.distance
            .total_cmp(&other.distance)
            .then(self.index.cmp(&other.index))
    }
}

/// The `k` nearest of `candidates` in rank order, or all of them if there are fewer.
pub fn nearest(candidates: impl IntoIterator<Item = Neighbor>, k: usize) -> Vec<Neighbor> {
    let mut kept = Vec::new();
    let mut bound = f32::INFINITY;
    for candidate in candidates {
        if candidate.distance <= bound {
            kept.push(candidate);
            // Pruning at 2k makes the cost per candidate constant.
            if kept.len() > k.saturating_mul(2) {
                bound = kept
                    .select_nth_unstable_by(k, Neighbor::rank_order)
                    .1
                    .distance;
                kept.truncate(k);
            }
        }
    }
    kept.sort_unstable_by(Neighbor::rank_order);
    kept.truncate(k);
    kept.shrink_to_fit();
    kept
}

/// For each of n items, its nearest other items in rank order. An item is not its own neighbour.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Neighbors(pub(crate) Vec<Vec<Neighbor>>);

impl Neighbors {
    /// From one list per item, in any order, as a search library returns them. An item's entry
    /// for itself is dropped.
    pub fn new(mut rows: Vec<Vec<Neighbor>>) -> Result<Self, crate::Error> {
        let n = rows.len();
        for (row, list) in rows.iter_mut().enumerate() {
            if is_tidy(list, row, n) {
                continue;
            }
            list.retain(|neighbor| neighbor.index as usize != row);
            for (column, neighbor) in list.iter().enumerate() {
                let (value, cause) = if neighbor.index as usize >= n {
                    (neighbor.index.into(), "there is no such item")
                } else if !(0.0..f32::INFINITY).contains(&neighbor.distance) {
                    let cause = "a distance must be finite and not negative";
                    (neighbor.distance.into(), cause)
                } else {
                    continue;
                };
                return Err(crate::Error::BadEntry {
                    row,
                    column,
                    value,
                    cause,
                });
            }
            list.sort_unstable_by(Neighbor::rank_order);
        }
        Ok(Self(rows))
    }

    /// The `k` nearest others of each item of a full matrix, after rounding its distances to `f32`.
    pub fn from_matrix(distances: &DistanceMatrix, k: usize) -> Self {
        let row = |i: usize| {
            let others = (0..)
                .zip(distances.row(i))
                .filter(|(j, _)| *j as usize != i);
            let neighbor = |(index, &d): (u32, &f64)| Neighbor {
                index,
                distance: (d as f32).min(f32::MAX),
            };
            nearest(others.map(neighbor), k)
        };
        Self((0..distances.len()).into_par_iter().map(row).collect())
    }

    /// The `k` nearest others of each row of `vectors` (n x d): exact, computed in parallel, and
    /// with no n x n matrix.
    pub fn from_vectors<T: Real>(
        vectors: ArrayView2<T>,
        metric: Metric,
        k: usize,
    ) -> Result<Self, crate::Error> {
        let (values, unit) = narrowed(vectors)?;
        let set = VectorSet::new(values, vectors.ncols(), metric)?;
        let mut rows = set.neighbors_of(&Vec::from_iter(0..set.len()), k);
        for neighbor in rows.iter_mut().flatten().filter(|it| it.distance > 0.0) {
            let distance = unit * f64::from(neighbor.distance);
            let fits = f64::from(f32::MIN_POSITIVE)..=f64::from(f32::MAX);
            check_setting(
                "a distance",
                distance,
                fits,
                "from 1e-38 to 1e38: rescale the vectors",
            )?;
            neighbor.distance = distance as f32;
        }
        Ok(Self(rows))
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The neighbours of item `i`, nearest first. Panics if there is no such item.
    pub fn row(&self, i: usize) -> &[Neighbor] {
        &self.0[i]
    }
}

/// Whether `list` needs nothing done, as a saved one does. It makes one pass, with no branch.
fn is_tidy(list: &[Neighbor], row: usize, n: usize) -> bool {
    // The bits of distances sort as the distances do, and those of negative ones and NaN last.
    let step = |(tidy, last): (bool, u64), neighbor: &Neighbor| {
        let key = u64::from(neighbor.distance.to_bits()) << 32 | u64::from(neighbor.index);
        let index = neighbor.index as usize;
        (tidy & (last <= key) & (index < n) & (index != row), key)
    };
    let (tidy, last) = list.iter().fold((true, 0), step);
    tidy && last >> 32 < u64::from(f32::INFINITY.to_bits())
}
