//! Repair, simplification, sampling and generation of triangle meshes.
//!
//! [`repair`] makes a mesh as read fit for analysis, and says what it changed. For retrieval,
//! [`drop_specks`] and [`close_holes`] then remove a scanner's dirt, and [`resample`] brings the
//! mesh to a fixed number of vertices, or [`resample_within`] to as many as its shape needs.
//! [`orient`], [`vertex_normals`], [`sample_surface`] and
//! [`Size`] measure a surface. [`Creature`], [`shapes`] and [`perturb`] make test data.
//!
//! ```
//! use isoshape_mesh_ops::{Creature, Size, Species, perturb, repair, resample};
//!
//! // Every triangle on its own, as in an STL file.
//! let soup = perturb::soup(&Creature::new(Species::Octopus).pose(3).mesh(4000));
//! let repaired = repair(&soup)?;
//! assert_eq!(repaired.report.to_string(), "welded 19988 vertices");
//!
//! let coarse = resample(&repaired.mesh, 1000)?;
//! assert_eq!(coarse.vertices().len(), 1000);
//! let size = Size::of(&coarse);
//! assert!(size.volume.is_some() && (size.area / soup.area() - 1.0).abs() < 0.02);
//! # Ok::<(), isoshape_mesh_ops::Error>(())
//! ```

#![forbid(unsafe_code)]

mod budget;
mod creature;
mod error;
mod holes;
mod orient;
pub mod perturb;
mod pieces;
mod refine;
pub mod render;
mod repair;
mod resample;
mod rotation;
mod sample;
pub mod shapes;
mod simplify;
mod topology;

pub use creature::{Creature, Species};
pub use error::Error;
pub use holes::close_holes;
pub use isoshape_geometry::Size;
pub use ndarray;
pub use orient::{orient, vertex_normals};
pub use pieces::{drop_specks, largest_pieces};
pub use refine::{refine, subdivide};
pub use repair::{RepairReport, Repaired, repair};
pub use resample::{resample, resample_within};
pub use sample::{SurfacePoint, sample_surface};
pub use simplify::simplify;
