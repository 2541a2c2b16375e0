//! From meshes to rankings.

mod collection;
mod described;
mod encoding;
mod error;
mod experiment;
mod extractor;
mod fingerprint;
mod fusion;
mod index;
mod model;
mod prepare;
mod progress;
mod recipe;
mod search;
mod shared;
mod source;
pub mod storage;

pub use collection::{Collection, Skipped, Vectors};
pub use described::Described;
pub use encoding::Encoding;
pub use error::Error;
pub use experiment::{Experiment, Findings, RecipeResult, Scope, Training};
pub use fingerprint::{Comparison, Fingerprint, compare};
pub use fusion::Learning;
pub use index::Index;
pub use model::{Description, Model, ModelId};
pub use prepare::{Facts, Preparation};
pub use progress::{Progress, Stage};
pub use recipe::{Length, Recipe, View};
pub use search::{Entry, Hit, Hits, Query, Search};
pub use source::{Custom, Source, signature};
