//! Triangle meshes, and readers for OFF, OBJ, PLY, STL and glTF.

mod error;
mod format;
mod mesh;
mod read;
pub mod vec3;
mod walk;

pub use error::{Cause, Error, Place};
pub use format::Format;
pub use mesh::{MeshError, Pieces, TriMesh};
pub use read::{read, read_bytes};
pub use walk::{Listing, MeshFile, find_meshes, natural_order};
