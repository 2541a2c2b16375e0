//! Straight links between the pieces of a mesh.
