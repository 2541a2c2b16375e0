//! Mesh Laplacians and a fast, self-checking sparse eigensolver.
//!
//! A [`Laplacian`] is a stiffness and a mass matrix, from a mesh or from your own [`Csr`] slices.
//! The [`Eigensolver`] turns it into a [`Spectrum`]: its lowest eigenpairs, with the [`Evidence`]
//! that they are right. [`HeatGeodesics`] measures distances along the surface.
//!
//! ```
//! use isoshape_spectral::Spectrum;
//!
//! let sphere = isoshape_mesh_ops::shapes::icosphere(3);
//! let spectrum = Spectrum::compute(&sphere, 9)?;
//! // The unit sphere has the eigenvalue l(l + 1), 2l + 1 times.
//! for (value, truth) in spectrum.eigenvalues().iter().zip([0, 2, 2, 2, 6, 6, 6, 6, 6]) {
//!     assert!((value - f64::from(truth)).abs() < 0.1);
//! }
//! # Ok::<(), isoshape_spectral::Error>(())
//! ```

mod bridges;
mod delaunay;
mod eigen;
mod element;
mod error;
mod factor;
mod geodesics;
mod laplacian;
mod simd;
mod sparse;
mod spectrum;
mod threads;

pub use eigen::{Eigensolver, Phase};
pub use error::{Error, InputFault, Limit};
pub use geodesics::HeatGeodesics;
pub use isoshape_geometry::{MeshError, TriMesh};
pub use laplacian::{Discretization, Laplacian, Mass};
pub use ndarray;
pub use sparse::Csr;
pub use spectrum::{Evidence, SpectralDistance, Spectrum};
