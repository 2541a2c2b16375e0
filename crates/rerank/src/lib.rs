//! Better retrieval distances from the neighbour graph.
#![forbid(unsafe_code)]

use std::collections::HashMap;

use isoshape_numerics::{DistanceMatrix, Neighbor, Neighbors, linalg::matmul};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

/// Why re-ranking was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No re-ranker has this name.
    #[error("there is no re-ranker {0:?}; use reciprocal, diffusion or neighbor-set")]
    UnknownMethod(String),
    /// A numerical step failed.
    #[error(transparent)]
    Numerics(#[from] isoshape_numerics::Error),
}

/// Settings of diffusion on the neighbour graph.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Diffusion {}

/// Settings of the overlap of reciprocal neighbour sets.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NeighborSet {}

/// A re-ranking method with its settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "kebab-case")]
pub enum Reranker {
    /// Kuang et al.'s distance mapping.
    Reciprocal,
    /// Diffusion on the neighbour graph.
    Diffusion(Diffusion),
    /// Overlap of reciprocal neighbour sets.
    NeighborSet(NeighborSet),
}

impl Default for Reranker {
    fn default() -> Self {
        Self::Diffusion(Diffusion::default())
    }
}

impl std::str::FromStr for Reranker {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "reciprocal" => Ok(Self::Reciprocal),
            "diffusion" => Ok(Self::default()),
            "neighbor-set" => Ok(Self::NeighborSet(NeighborSet::default())),
            _ => Err(Error::UnknownMethod(name.to_owned())),
        }
    }
}

impl Reranker {
    /// How many neighbours of each item the method reads.
    pub fn neighbors_needed(&self) -> usize {
        64
    }

    /// Re-ranks all items against all.
    pub fn rerank(&self, distances: &DistanceMatrix) -> Result<DistanceMatrix, Error> {
        let graph = Neighbors::from_matrix(distances, 12);
        let rows: Vec<_> = (0..graph.len()).map(|i| graph.row(i).to_vec()).collect();
        let mut out = diffuse(&rows);
        let largest = distances.view().fold(f64::MIN_POSITIVE, |m, &d| m.max(d));
        out.zip_mut_with(&distances.view(), |o, &d| *o = blend(*o, d / largest));
        Ok(DistanceMatrix::new(out)?)
    }

    /// Re-ranks each item's list.
    pub fn rerank_neighbors(&self, graph: &Neighbors) -> Result<Neighbors, Error> {
        let rows = (0..graph.len()).map(|i| self.query(graph, graph.row(i)));
        Ok(Neighbors::new(rows.collect())?)
    }

    /// Re-ranks a new query's nearest items, given in rank order, against a fixed collection.
    pub fn query(&self, graph: &Neighbors, candidates: &[Neighbor]) -> Vec<Neighbor> {
        let near = &candidates[..candidates.len().min(128)];
        let local: HashMap<u32, u32> = near.iter().map(|c| c.index).zip(0..).collect();
        let inside = |row: &[Neighbor]| -> Vec<Neighbor> {
            let renumber = |n: &Neighbor| {
                let index = *local.get(&n.index)?;
                Some(Neighbor { index, ..*n })
            };
            row.iter().take(12).filter_map(renumber).collect()
        };
        let rows: Vec<_> = (near.iter().map(|c| inside(graph.row(c.index as usize)))).collect();
        let apart = diffuse(&rows);
        let largest = (near.iter()).fold(f32::MIN_POSITIVE, |m, c| m.max(c.distance));
        let mut hits = candidates.to_vec();
        for (j, hit) in hits.iter_mut().enumerate() {
            let borrowed = (0..near.len().min(3)).map(|i| apart.get((i, j)).unwrap_or(&1.0));
            let mean = borrowed.sum::<f64>() / near.len().min(3) as f64;
            hit.distance = blend(mean, (hit.distance / largest).into()) as f32;
        }
        hits.sort_by(Neighbor::rank_order);
        hits
    }
}

fn blend(apart: f64, plain: f64) -> f64 {
    if plain == 0.0 {
        0.0
    } else {
        apart + 0.1 * plain
    }
}

/// One less the cosine of the square roots of the diffused rows of the reciprocal graph.
fn diffuse(rows: &[Vec<Neighbor>]) -> Array2<f64> {
    let scale = |i: usize| rows[i].last().map_or(0.0, |n| f64::from(n.distance));
    let mut walk = Array2::<f64>::eye(rows.len());
    for (i, row) in rows.iter().enumerate() {
        for (rank, n) in row.iter().enumerate() {
            let j = n.index as usize;
            let share = match rows[j].iter().any(|m| m.index as usize == i) {
                true => 1.0,
                false if rank < 2 => 0.1,
                false => 0.0,
            };
            let width = (scale(i) * scale(j)).max(f64::MIN_POSITIVE);
            walk[[i, j]] = share * (-2.0 * f64::from(n.distance).powi(2) / width).exp();
        }
    }
    for mut row in walk.outer_iter_mut() {
        row /= row.sum();
    }
    for _ in 0..4 {
        walk = matmul(walk.view(), walk.view());
    }
    walk.mapv_inplace(f64::sqrt);
    matmul(walk.view(), walk.t()).mapv(|cosine| (1.0 - cosine).max(0.0))
}
