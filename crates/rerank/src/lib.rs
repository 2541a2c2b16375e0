//! Better retrieval distances from the neighbour graph, for any kind of item and without labels.
//!
//! Two items of one class may be far apart, but the items around them are much the same. A
//! [`Reranker`] measures how much the surroundings of two items overlap, and stretches their
//! distance where they do not. Distances keep their units, and 0 stays 0.
//!
//! | Given | Call |
//! | --- | --- |
//! | all distances | [`Reranker::rerank`] |
//! | the nearest neighbours of each item of a large collection | [`Reranker::rerank_neighbors`] |
//! | those lists, and one new query's nearest items | [`Reranker::rerank_query`] |
//!
//! The defaults need no tuning. [`Diffusion`] and [`NeighborSet`] hold the settings.
//!
//! ```
//! use isoshape_rerank::{DistanceMatrix, Metric, Reranker, ndarray};
//!
//! // Two parallel lines of 30 points, 8 apart.
//! let points = ndarray::Array2::from_shape_fn((60, 2), |(i, axis)| match axis {
//!     0 => (i % 30) as f32,
//!     _ => (i / 30 * 8) as f32,
//! });
//! let plain = DistanceMatrix::from_vectors(points.view(), Metric::Euclidean)?;
//! let better = Reranker::default().rerank(&plain)?;
//!
//! // Point 10 is on the same line as point 0, and point 30 is on the other.
//! assert!(plain.row(0)[10] > plain.row(0)[30]);
//! assert!(better.row(0)[10] < better.row(0)[30]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod caution;
mod diffusion;
mod error;
mod neighbor_set;
mod node;
mod patch;
mod reciprocal;
mod reranker;
mod walk;

pub use diffusion::{Diffusion, DiffusionGraph, DiffusionStart, DiffusionUpdate};
pub use error::Error;
pub use isoshape_numerics::{DistanceMatrix, Metric, Neighbor, Neighbors, VectorSet};
pub use ndarray;
pub use neighbor_set::NeighborSet;
pub use reranker::Reranker;
