//! Repair, simplification, sampling and generation of triangle meshes.

#![forbid(unsafe_code)]

mod creature;
mod error;
mod orient;
pub mod perturb;
mod refine;
mod repair;
mod rotation;
mod sample;
pub mod shapes;
mod simplify;
mod size;
mod topology;
mod weld;

pub use creature::{Creature, Species};
pub use error::Error;
pub use orient::{orient, vertex_normals};
pub use refine::{resample, subdivide};
pub use repair::{RepairReport, Repaired, drop_specks, repair};
pub use sample::{SurfacePoint, sample_surface};
pub use simplify::simplify;
pub use size::Size;
