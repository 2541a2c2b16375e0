//! Find the same 3D shape in any pose: given a folder of meshes and a query, get the most similar
//! ones, however they are bent, scaled or remeshed.
//!
//! ```no_run
//! use isoshape::{Collection, Recipe};
//!
//! let shapes = Collection::from_dir("shapes")?;
//! let index = Recipe::default().index(&shapes)?;
//! for hit in index.search(&isoshape::mesh_io::read("query.off")?, 5)? {
//!     println!("{:.3} {}", hit.distance, hit.id);
//! }
//! # Ok::<(), isoshape::Error>(())
//! ```
//!
//! # The main types
//!
//! | type | is |
//! | --- | --- |
//! | [`Collection`] | shapes under ids, from a folder or from memory, with labels if you have any |
//! | [`Recipe`] | what to compute; the default needs no labels and no tuning |
//! | [`Model`] | a fitted recipe, which turns any mesh into a vector |
//! | [`Index`] | search in memory; it inserts, removes and serialises |
//! | [`Experiment`] | scores of recipes against labels |
//! | [`compare`] | how alike two meshes are, and whether they are the same, with nothing fitted |
//!
//! The feature `store` adds `store::Library`, an index in one SQLite file.
//!
//! Shapes from memory work the same way:
//!
//! ```
//! use isoshape::mesh_ops::{Creature, Species};
//! use isoshape::{Collection, Recipe};
//!
//! let mut shapes = Collection::new();
//! for species in [Species::Ant, Species::Hand, Species::Horse] {
//!     shapes.insert(species.to_string(), Creature::new(species).mesh(1000));
//! }
//! let index = Recipe::default().index(&shapes)?;
//! let bent = Creature::new(Species::Hand).pose(3).mesh(2500);
//! assert_eq!(index.search(&bent, 1)?[0].id, "hand");
//! # Ok::<(), isoshape::Error>(())
//! ```
//!
//! # The stages
//!
//! Each module is a crate, `isoshape-<name>`, that also works alone. From [`encoding`] on they
//! take plain arrays and know nothing of meshes.
//!
//! | stage | from | to |
//! | --- | --- | --- |
//! | [`geometry`] | positions and triangles | a checked mesh, its size and its pieces |
//! | [`mesh_io`] | a file | a triangle mesh |
//! | [`mesh_ops`] | a mesh | a repaired or simplified one |
//! | [`spectral`] | a mesh | its Laplacian, eigenpairs and geodesics |
//! | [`descriptors`] | eigenpairs | signatures |
//! | [`matching`] | two meshes | how they align, differ and correspond |
//! | [`encoding`] | a set of vectors | one vector |
//! | [`metric_learning`] | vectors, and perhaps labels | a better metric |
//! | [`rerank`] | distances | better distances |
//! | [`eval`] | distances and labels | scores |

#![forbid(unsafe_code)]

pub use isoshape_descriptors as descriptors;
pub use isoshape_encoding as encoding;
pub use isoshape_eval as eval;
pub use isoshape_geometry as geometry;
pub use isoshape_geometry::TriMesh;
pub use isoshape_matching as matching;
pub use isoshape_mesh_io as mesh_io;
pub use isoshape_mesh_ops as mesh_ops;
pub use isoshape_metric_learning as metric_learning;
pub use isoshape_numerics as numerics;
pub use isoshape_numerics::Labels;
pub use isoshape_pipeline::*;
pub use isoshape_rerank as rerank;
pub use isoshape_spectral as spectral;
#[cfg(feature = "store")]
pub use isoshape_store as store;
pub use ndarray;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
