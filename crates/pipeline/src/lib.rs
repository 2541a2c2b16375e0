//! From meshes to rankings.
//!
//! A [`Collection`] holds shapes and a [`Recipe`] says what to compute. Fitting one to the other
//! gives a [`Model`], which turns any mesh into a vector, and an [`Index`], which searches them.
//! An [`Experiment`] scores recipes against labels, and [`compare`] needs no fitting at all.
//! [`backend`] is for keeping the shapes in a database of your own.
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

pub mod backend;
mod compare;
mod describe;
mod duplicates;
mod error;
mod experiment;
mod fit;
mod input;
mod recipe;
mod search;
mod statistics;
mod stored;

pub use compare::{Comparison, compare, compare_within};
pub use describe::encoding::Encoding;
pub use describe::fingerprint::Fingerprint;
pub use describe::prepare::{MeshFacts, Preparation};
pub use describe::source::{CustomDescriptor, ViewSource, signature};
pub use duplicates::{DuplicateGroup, Relative};
pub use error::{Error, Flaw, RecipeProblem, ViewProblem};
pub use experiment::matrix::Distances;
pub use experiment::run::{Experiment, Findings, FitScope, RecipeResult, Training};
pub use fit::described::DescribedCollection;
pub use fit::fusion::Learning;
pub use fit::model::{Description, Model, ModelId};
pub use fit::pose_aware::PoseAware;
pub use input::collection::{Collection, Vectors};
pub use input::progress::{Progress, Stage};
pub use input::skipped::Skipped;
pub use recipe::{Recipe, VectorLength, View};
pub use search::index::Index;
pub use search::query::{Entry, Hit, Hits, Query, Search};
