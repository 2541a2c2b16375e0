//! Mesh Laplacians and a fast, self-checking sparse eigensolver.
