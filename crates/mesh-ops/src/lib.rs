//! Repair, simplification, sampling and generation of triangle meshes.

#![forbid(unsafe_code)]

mod error;
mod orient;
pub mod perturb;
mod refine;
mod repair;
mod rotation;
mod sample;
pub mod shapes;
mod size;
mod topology;
mod weld;

pub use error::Error;
pub use orient::{orient, vertex_normals};
pub use refine::subdivide;
pub use repair::{RepairReport, Repaired, drop_specks, repair};
pub use sample::{SurfacePoint, sample_surface};
pub use size::Size;
