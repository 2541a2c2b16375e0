//! Shapes as plain values, and what can be measured on them without changing them.
//!
//! A [`TriMesh`] is positions and triangles. It has a [`Size`], an outward [`Winding`] and
//! connected [`Pieces`]. A [`PointTree`] finds nearest points. Algorithms on meshes build on
//! [`vec3`], [`connectivity`] and [`DisjointSets`].
//!
//! ```
//! use isoshape_geometry::{Size, TriMesh};
//!
//! let corners = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]];
//! let tetrahedron = TriMesh::new(corners, vec![[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]])?;
//! assert_eq!(tetrahedron.pieces().count, 1);
//! assert!(Size::of(&tetrahedron).volume.is_some_and(|volume| (volume - 1.0).abs() < 1e-12));
//! # Ok::<(), isoshape_geometry::MeshError>(())
//! ```

#![forbid(unsafe_code)]

mod cavities;
pub mod connectivity;
mod disjoint_sets;
mod mesh;
mod point_tree;
mod size;
pub mod vec3;
mod winding;

pub use disjoint_sets::DisjointSets;
pub use mesh::{MeshError, Pieces, TriMesh};
pub use point_tree::{Link, PointTree};
pub use size::Size;
pub use winding::Winding;
