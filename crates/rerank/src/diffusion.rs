//! Diffusion on the neighbour graph, in the framework of Donoser and Bischof.

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::node::Rule;
use crate::patch::Patch;
use crate::walk::{bhattacharyya, cells_for, dense, identity, profiles, propagate, transitions};

/// Settings of diffusion: a matrix A₀ is spread over the graph's transition matrix P.
///
/// The default adapts to the data. The constructors give published processes, which need a
/// neighbourhood size `k` that is somewhat below the size of a class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Diffusion {
    /// The graph that P is made from.
    pub graph: DiffusionGraph,
    /// The matrix A₀.
    pub start: DiffusionStart,
    /// One step.
    pub update: DiffusionUpdate,
    /// The number of steps. More of them join longer chains of items.
    pub steps: u8,
    /// The share of A₀ that is mixed back in at each step, from 0 to 1.
    #[serde(deserialize_with = "crate::error::restart")]
    pub restart: f64,
}

/// Which neighbours an item is linked to, and how strongly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DiffusionGraph {
    /// Mostly to its reciprocal neighbours, within a radius that each item finds for itself.
    Adaptive,
    /// To this many nearest, by a locally scaled Gaussian kernel.
    Nearest(u8),
}

/// The matrix that diffusion starts from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DiffusionStart {
    /// Each item is like itself alone.
    Identity,
    /// The graph's weights.
    Affinity,
    /// P, the weights scaled so that each row sums to 1.
    Transition,
}

/// One step of diffusion.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DiffusionUpdate {
    /// A ← P A. Row i is where a walk from item i ends, and rows are compared by their overlap.
    OneSided,
    /// A ← P A Pᵀ, a walk on pairs of items. A itself is the similarity.
    TwoSided,
}

impl Default for Diffusion {
    fn default() -> Self {
        Self {
            graph: DiffusionGraph::Adaptive,
            start: DiffusionStart::Identity,
            update: DiffusionUpdate::OneSided,
            steps: 32,
            restart: 0.0,
        }
    }
}

impl Diffusion {
    /// The best process of Donoser and Bischof (2013): A ← P A Pᵀ from P.
    pub fn donoser_bischof(k: u8) -> Self {
        Self {
            graph: DiffusionGraph::Nearest(k),
            start: DiffusionStart::Transition,
            update: DiffusionUpdate::TwoSided,
            steps: 8,
            restart: 0.0,
        }
    }

    /// The locally constrained process of Yang, Köknar-Tezel and Latecki (2009): A ← P A Pᵀ from
    /// the affinities.
    pub fn locally_constrained(k: u8) -> Self {
        Self {
            start: DiffusionStart::Affinity,
            ..Self::donoser_bischof(k)
        }
    }

    /// Diffusion on the tensor product graph, of Yang, Prasad and Latecki (2013):
    /// A ← α P A Pᵀ + (1 - α) I.
    pub fn tensor_product(k: u8) -> Self {
        Self {
            start: DiffusionStart::Identity,
            steps: 24,
            restart: 0.05,
            ..Self::donoser_bischof(k)
        }
    }

    pub(crate) fn rule(&self) -> Rule {
        match self.graph {
            DiffusionGraph::Adaptive => Rule::Adaptive,
            DiffusionGraph::Nearest(k) => Rule::Nearest(k.into()),
        }
    }

    /// The overlaps of the first `count` nodes with all.
    pub(crate) fn overlaps(&self, patch: &Patch, count: usize) -> Array2<f32> {
        let p = transitions(&patch.rows);
        let start = match self.start {
            DiffusionStart::Identity => &identity(p.len()),
            DiffusionStart::Affinity => &patch.rows,
            DiffusionStart::Transition => &p,
        };
        let restart = self.restart as f32;
        if self.update == DiffusionUpdate::OneSided {
            let walks = profiles(&p, start, &cells_for(&p, count), self.steps, restart);
            return bhattacharyya(walks, count);
        }
        let mut first = dense(start, &Vec::from_iter(0..p.len()));
        // As one node, the outside would outweigh all the others: what reaches it is lost.
        first.column_mut(patch.outside()).fill(0.0);
        let mut a = first.clone();
        for _ in 0..self.steps {
            propagate(&p, a.view_mut(), 1, 0.0);
            propagate(&p, a.view_mut().reversed_axes(), 1, 0.0);
            a.zip_mut_with(&first, |x, x0| *x += restart * (x0 - *x));
        }
        // Restarts pile up on the diagonal, so a row's largest other entry is its measure.
        let largest = |i: usize| {
            let row = a.row(i);
            let others = row.iter().enumerate().filter(|&(j, _)| j != i);
            others
                .fold(f32::MIN_POSITIVE, |most, (_, &x)| most.max(x))
                .sqrt()
        };
        let norms: Vec<f32> = (0..p.len()).map(largest).collect();
        let mut overlaps = a.slice_axis(Axis(0), (..count).into()).to_owned();
        for ((i, j), x) in overlaps.indexed_iter_mut() {
            *x = (*x / (norms[i] * norms[j])).min(1.0);
        }
        overlaps
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::{Edge, Node};
    use approx::assert_abs_diff_eq;

    /// A ring of 70 nodes, which spans two panels, with uneven weights, and its dense P.
    fn ring() -> (Patch, Array2<f32>) {
        let node = |i: u32| Node {
            edges: vec![
                Edge::new((i + 1) % 70, 1.0 + (i % 3) as f32),
                Edge::new((i + 67) % 70, 0.5),
            ],
            stay: 1.0,
            hubness: 1.0,
            growth: Default::default(),
        };
        let nodes: Vec<Node> = (0..70).map(node).collect();
        let patch = Patch::new((0..).zip(&nodes));
        let p = dense(&transitions(&patch.rows), &Vec::from_iter(0..71));
        (patch, p.slice_each_axis(|_| (..70).into()).to_owned())
    }

    #[test]
    fn one_sided_overlap_is_that_of_dense_matrix_powers() {
        let (patch, p) = ring();
        let mut a = Array2::eye(70);
        for _ in 0..32 {
            a = p.dot(&a) * 0.9 + Array2::<f32>::eye(70) * 0.1;
        }
        let roots = a.mapv(f32::sqrt);
        let settings = Diffusion {
            restart: 0.1,
            ..Diffusion::default()
        };
        let overlaps = settings.overlaps(&patch, 70);
        let expected = roots.dot(&roots.t());
        assert_abs_diff_eq!(
            overlaps.slice_axis(Axis(1), (..70).into()),
            expected,
            epsilon = 1e-4
        );
    }

    #[test]
    fn tensor_product_is_the_series_of_its_paper() {
        let (patch, p) = ring();
        let (mut power, mut a) = (Array2::<f32>::eye(70), Array2::<f32>::zeros((70, 70)));
        for t in 0..=24 {
            let share = if t < 24 { 0.05 } else { 1.0 };
            a.scaled_add(share * 0.95_f32.powi(t), &power.dot(&power.t()));
            power = p.dot(&power);
        }
        a.diag_mut().fill(0.0);
        let largest = |i: usize| a.row(i).fold(0.0_f32, |most, &x| most.max(x));
        let overlaps = Diffusion::tensor_product(2).overlaps(&patch, 70);
        for ((i, j), &x) in a.indexed_iter().filter(|((i, j), _)| i != j) {
            let expected = x / (largest(i) * largest(j)).sqrt();
            assert_abs_diff_eq!(overlaps[[i, j]], expected, epsilon = 1e-4);
        }
    }
}
