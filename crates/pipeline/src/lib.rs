//! From meshes to rankings.
//!
//! A [`Collection`] holds shapes and a [`Recipe`] says what to compute. Fitting one to the other
//! gives a [`Model`], which turns any mesh into a vector, and an [`Index`], which searches them.
//! An [`Experiment`] scores recipes against labels, and [`compare`] needs no fitting at all.
//!
//! ```
//! use isoshape_mesh_ops::{Creature, Species};
//! use isoshape_pipeline::{Collection, Recipe};
//!
//! let shapes: Collection = [("ant", Species::Ant), ("bird", Species::Bird)]
//!     .into_iter()
//!     .map(|(id, species)| (id, Creature::new(species).mesh(1000)))
//!     .collect();
//! let index = Recipe::default().index(&shapes)?;
//! let query = Creature::new(Species::Bird).pose(1).mesh(2000);
//! assert_eq!(index.search(&query, 1)?[0].id, "bird");
//! # Ok::<(), isoshape_pipeline::Error>(())
//! ```

mod collection;
mod described;
mod encoding;
mod error;
mod experiment;
mod extractor;
mod features;
mod fingerprint;
mod fusion;
mod groups;
mod index;
mod matrix;
mod model;
mod prepare;
mod progress;
mod recipe;
mod search;
mod shared;
mod source;
// For isoshape-store, which is released in step with this crate.
#[doc(hidden)]
pub mod storage;

pub use collection::{Collection, Skipped, Vectors};
pub use described::DescribedCollection;
pub use encoding::Encoding;
pub use error::Error;
pub use experiment::{Experiment, Findings, FitScope, RecipeResult, Training};
pub use fingerprint::{Comparison, Fingerprint, compare};
pub use fusion::Learning;
pub use index::Index;
pub use matrix::Distances;
pub use model::{Description, Model, ModelId};
pub use prepare::{MeshFacts, Preparation};
pub use progress::{Progress, Stage};
pub use recipe::{Recipe, VectorLength, View};
pub use search::{Entry, Hit, Hits, Query, Search};
pub use source::{CustomDescriptor, ViewSource, signature};
