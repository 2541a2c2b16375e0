//! Triangle meshes, and readers for OFF, OBJ, PLY, STL and glTF.

mod mesh;
pub mod vec3;

pub use mesh::{MeshError, Pieces, TriMesh};
