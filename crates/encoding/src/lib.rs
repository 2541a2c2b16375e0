//! Turns a weighted set of vectors, of any size and in any order, into one vector.
//!
//! [`KMeans`] fits a [`Codebook`], which counts votes for its words in a bag; an [`Assignment`]
//! says how a point votes, and [`Cells`] keep votes apart by place and scale. It also gives VLAD.
//! [`GmmParams`] fits a [`Gmm`], which gives Fisher and super vectors.
//! [`quantiles`] needs no fitting.
//!
//! Points are the rows of an `f32` array. Each has a weight, such as the area around a vertex;
//! only the ratios of weights matter. The same seed gives the same result at any thread count.
//!
//! ```
//! use isoshape_encoding::{Assignment, KMeans};
//! use ndarray::array;
//!
//! let points = array![[0.0, 0.0], [0.0, 1.0], [9.0, 0.0], [9.0, 1.0]];
//! let weights = array![1.0, 1.0, 3.0, 3.0];
//! let codebook = KMeans { words: 2, ..KMeans::default() }.fit(points.view(), weights.view())?;
//! let mut bag = codebook.bag(points.view(), weights.view(), Assignment::Hard)?.to_vec();
//! bag.sort_by(f32::total_cmp);
//! assert_eq!(bag, [0.25, 0.75]);
//! # Ok::<(), isoshape_encoding::Error>(())
//! ```

mod codebook;
mod em;
mod error;
mod gmm;
mod kernel;
mod kmeans;
mod points;
mod pooling;
mod quantiles;
mod scan;
mod seeding;
mod vlad;

pub use codebook::{Assignment, Codebook};
pub use em::GmmParams;
pub use error::Error;
pub use gmm::Gmm;
pub use isoshape_numerics::Metric;
pub use kmeans::KMeans;
pub use ndarray;
pub use pooling::Cells;
pub use quantiles::quantiles;
