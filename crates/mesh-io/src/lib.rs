//! The files of triangle meshes: OFF, OBJ, PLY, STL and glTF.
//!
//! A [`TriMesh`] is positions and triangles. [`read`], [`read_bytes`] and [`read_from`] give the
//! mesh as its file has it: vertices in the file's order, polygons split, nothing welded or
//! dropped. A bad file is an [`Error`] that names the file, the [`Place`] and the [`Cause`].
//! [`write()`] saves a mesh, and [`write_with`] adds [`VertexData`]. [`find_meshes`] lists a folder.
//!
//! ```
//! use isoshape_mesh_io::{Format, read_bytes};
//!
//! // One concave hexagon, in the shape of an L.
//! let file = "OFF\n6 1 0\n2 0 0\n2 1 0\n1 1 0\n1 2 0\n0 2 0\n0 0 0\n6 0 1 2 3 4 5\n";
//! let mesh = read_bytes(file.as_bytes(), Format::Off)?;
//! assert_eq!((mesh.faces().len(), mesh.area()), (4, 3.0));
//!
//! let error = read_bytes(b"v 0 0 0\nv 1 inf 0\n", Format::Obj).unwrap_err();
//! assert_eq!(error.to_string(), "line 2: vertex 1 (from 0) has the coordinate inf");
//! # Ok::<(), isoshape_mesh_io::Error>(())
//! ```
//!
//! Each format is a Cargo feature, on by default: `off`, `obj`, `ply`, `stl` and `gltf`.

#![forbid(unsafe_code)]
// The formats share their helpers, and none uses them all.
#![cfg_attr(
    not(all(
        feature = "gltf",
        feature = "obj",
        feature = "off",
        feature = "ply",
        feature = "stl"
    )),
    allow(unused)
)]

mod binary;
mod builder;
mod error;
mod format;
#[cfg(feature = "gltf")]
mod gltf;
pub mod limits;
#[cfg(feature = "obj")]
mod obj;
#[cfg(feature = "off")]
mod off;
#[cfg(feature = "ply")]
mod ply;
mod polygon;
mod read;
mod sniff;
#[cfg(feature = "stl")]
mod stl;
mod text;
mod walk;
mod write;

pub use error::{Cause, Error, Place, VertexDataFault};
pub use format::Format;
pub use isoshape_geometry::{MeshError, Pieces, TriMesh};
pub use read::{read, read_bytes, read_from};
pub use walk::{Listing, MeshFile, find_meshes};
pub use write::{VertexData, color_scale, to_bytes, write, write_with};
