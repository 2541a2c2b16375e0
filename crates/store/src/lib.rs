//! A searchable library of 3D shapes in one SQLite file.
//!
//! A [`Library`] is made on a [`ModelSource`], mostly a recipe. It follows a [`Folder`] of mesh files, or
//! takes meshes from memory, and fits its model again as it grows. It searches exactly as an
//! [`Index`](isoshape_pipeline::Index) does. Whenever its process ends, it keeps what was finished.
//!
//! ```
//! use isoshape_mesh_ops::{Creature, Species};
//! use isoshape_pipeline::Recipe;
//! use isoshape_store::Library;
//!
//! # let dir = tempfile::tempdir()?;
//! # let path = dir.path().join("creatures.db");
//! let mut library = Library::create(&path, Recipe::default())?;
//! for species in Species::ALL {
//!     library.insert(&format!("{species:?}"), &Creature::new(species).mesh(600))?;
//! }
//!
//! let query = Creature::new(Species::Octopus).pose(2).mesh(600);
//! let hits = Library::open(&path)?.search(&query, 3)?;
//! assert_eq!(hits[0].id, "Octopus");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod change;
mod disk;
mod duplicates;
mod error;
mod export;
mod fit;
mod folder;
mod gallery;
mod info;
mod library;
mod merge;
mod state;

pub use change::Changes;
pub use disk::file::FORMAT;
pub use error::{Cause, Damage, Error};
pub use export::Export;
pub use fit::Refit;
pub use folder::Folder;
pub use folder::shard::{NotAShard, Shard};
pub use info::Info;
pub use library::{Library, ModelSource};
