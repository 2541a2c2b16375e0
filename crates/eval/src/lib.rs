//! Retrieval measures, protocols, and label and matrix files, for items of any kind.
//!
//! [`score`] turns distances and labels into [`Scores`], the [`Measures`] of the Princeton Shape
//! Benchmark. For a method that learns, draw a [`Split`], let a [`Protocol`] score each run, and
//! take the [`Summary`]. A [`LabelSource`] reads classes from a `.cla` file, a CSV or folder names.
//! [`MatrixFile`] reads and writes distances, and [`LabeledMatrix`] reads them with their labels.
//!
//! ```
//! use isoshape_eval::{DistanceMatrix, Labels, Metric, Protocol, Split, TrainSize, ndarray, score};
//!
//! let points = ndarray::Array2::from_shape_fn((12, 1), |(i, _)| (i + 100 * (i / 6)) as f32);
//! let distances = DistanceMatrix::from_vectors(points.view(), Metric::Euclidean)?;
//! let labels = Labels::new((0..12).map(|i| i / 6));
//! assert_eq!(score(&distances, &labels)?.micro_average.ft, 1.0);
//!
//! let splits = Split::stratified(&labels, TrainSize::Fraction(0.5), 1, 7)?;
//! let run = Protocol::HeldOut.evaluate(&distances, &labels, &splits[0])?;
//! assert!(run.statement().starts_with("6 queries in a gallery of 6 items"));
//! # Ok::<(), isoshape_eval::Error>(())
//! ```

#![forbid(unsafe_code)]

mod alignment;
mod cla;
mod error;
mod folders;
mod hit_ranks;
mod label_source;
mod label_table;
mod matching;
mod matrix_file;
mod matrix_text;
mod measures;
mod protocol;
mod ranking;
mod scores;
mod split;
mod table;

pub use alignment::{LabeledMatrix, RowOrder};
pub use error::{Error, SplitFault};
pub use isoshape_numerics::{DistanceMatrix, Labels, Metric};
pub use label_source::{LabelSource, LabelWarning, Labeling};
pub use matrix_file::{MatrixFile, RowIdentity};
pub use measures::{Curve, Measures};
pub use ndarray;
pub use protocol::{Evaluation, Protocol, Summary};
pub use ranking::{Tier, TierImage, ranking};
pub use scores::{
    ClassScores, QueryScores, Scores, TieRange, classification_accuracy, score, score_queries,
};
pub use split::{Split, TrainSize};
pub use table::write_csv;
