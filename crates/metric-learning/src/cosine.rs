//! A metric for long vectors that are compared by their cosine, learned with no labels.

use isoshape_numerics::check::check_size;
use isoshape_numerics::linalg::matmul;
use isoshape_numerics::{Metric, Neighbors, Real};
use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::algebra::{checked_mean, squared_norms};
use crate::stand_ins::{
    basis, check_settings, is_telling, neighbors_among, scatter, shrinking_map,
};
use crate::{Error, Labels, LinearMap};

/// Few items are given this many outputs. With more, a new item would lie mostly in directions that
/// no fitted one has, equally far from them all.
const LEAST_OUTPUTS: usize = 32;

/// Reduces items by PCA, then shrinks the directions in which near neighbours differ. It needs no
/// labels, and uses those that there are.
///
/// Neighbours are found by the cosine, so scale the mapped items to unit length too. It suits
/// encoded vectors such as VLAD's, whose columns should keep their own variances.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct CosineWhitening {
    /// The most outputs.
    pub dimensions: usize,
    /// How many neighbours of an item stand in for its classmates; one for every 24 items at most.
    pub neighbors: usize,
    /// How often neighbours are found and whitened.
    pub rounds: usize,
    /// What is added to the neighbours' variance in every direction, as a share of its typical
    /// value. Larger is more cautious.
    pub shrinkage: f64,
}

impl Default for CosineWhitening {
    fn default() -> Self {
        Self {
            dimensions: 128,
            neighbors: 6,
            rounds: 2,
            shrinkage: 0.1,
        }
    }
}

impl CosineWhitening {
    /// Refuses settings that are out of range, as fitting would.
    pub fn check(&self) -> Result<(), Error> {
        check_settings(self.dimensions, self.neighbors, self.rounds, self.shrinkage)
    }

    /// Fits to `items` (n x d). `labels` has n entries, of which any or all may be missing.
    pub fn fit<T: Real>(&self, items: ArrayView2<T>, labels: &Labels) -> Result<LinearMap, Error> {
        self.check()?;
        check_size("labels", items.nrows(), labels.len())?;
        let items = T::widen(items);
        let mean = checked_mean(items.view())?;
        let least = LEAST_OUTPUTS.min(self.dimensions);
        let reduction = LinearMap::new(mean, basis(items.view(), least, self.dimensions)?)?;
        let reduced = reduction.apply(items.view())?;

        let k = neighbors_among(self.neighbors, items.nrows());
        let weights = vec![1.0; items.nrows()];
        let mut map = Array2::eye(reduced.ncols());
        for _ in 0..self.rounds {
            let mapped = matmul(reduced.view(), map.view());
            let lengths = squared_norms(mapped.view()).mapv(|square| square.sqrt().max(1e-100));
            let directions = mapped / lengths.insert_axis(Axis(1));
            let graph = Neighbors::from_vectors(directions.view(), Metric::Euclidean, k)?;
            let scatter = scatter(reduced.view(), &graph, k, labels, &weights);
            if !is_telling(&scatter, reduced.view()) {
                break;
            }
            map = shrinking_map(&scatter, self.shrinkage)?;
        }
        let matrix = matmul(map.t(), reduction.matrix());
        LinearMap::new(reduction.mean().to_owned(), matrix)
    }
}
