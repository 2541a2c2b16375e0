//! What several isoshape stages need and that knows nothing of shapes.
//!
//! A [`DistanceMatrix`] holds all pairwise distances of a small collection, [`Neighbors`] holds
//! only the nearest few of a large one, and [`Labels`] gives items their classes.
//! A [`VectorSet`] answers exact nearest-neighbour queries, and a [`NeighborGraph`] keeps the
//! neighbours of all its vectors up to date as they come and go.
//! The stages also share [`linalg`], [`simd`] and the [`check`]s of their arguments.
//!
//! ```
//! use isoshape_numerics::{DistanceMatrix, Metric, Neighbors};
//!
//! let points = ndarray::array![[0.0_f32, 0.0], [3.0, 4.0], [0.0, 1.0]];
//! let distances = DistanceMatrix::from_vectors(points.view(), Metric::Euclidean)?;
//! assert_eq!(distances.row(0)[1], 5.0);
//! assert_eq!(Neighbors::from_matrix(&distances, 1).row(0)[0].index, 2);
//! # Ok::<(), isoshape_numerics::Error>(())
//! ```

pub mod check;
mod codes;
mod distance_matrix;
mod error;
mod labels;
pub mod linalg;
mod metric;
mod neighbor_graph;
mod neighbors;
mod order;
pub mod simd;
mod vector_set;

pub use distance_matrix::DistanceMatrix;
pub use error::Error;
pub use labels::Labels;
pub use linalg::Real;
pub use metric::Metric;
pub use ndarray;
pub use neighbor_graph::NeighborGraph;
pub use neighbors::{Neighbor, Neighbors, nearest};
pub use order::natural_order;
pub use vector_set::VectorSet;
