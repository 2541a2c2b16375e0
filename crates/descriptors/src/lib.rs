//! Shape signatures that do not change with pose, size or meshing.
//!
//! Each descriptor is a small struct of settings with a `compute` method. The spectral ones need
//! only a [`Spectrum`]; the others take a [`Surface`], the prepared shape,
//! which computes what descriptors share when one first asks. All implement [`Descriptor`], and so can yours.
//!
//! | a row for each | descriptors |
//! | --- | --- |
//! | vertex | [`Hks`], [`Wks`], [`SiHks`], [`GeodesicBalls`], [`LocalMoments`], [`Thickness`] |
//! | keypoint or sample | [`Msc`], [`Lsf`], [`DepthPatches`] |
//! | shape | [`ShapeDna`], [`Mft`], [`SdGdm`], [`ThicknessProfile`], [`Posture`], [`LogSize`] |
//!
//! ```
//! use isoshape_descriptors::{Spectrum, Wks};
//!
//! let mesh = isoshape_mesh_ops::shapes::icosphere(3);
//! let wks = Wks::default().compute(&Spectrum::compute(&mesh, 100)?)?;
//! assert_eq!(wks.dim(), (mesh.vertices().len(), 100));
//! # Ok::<(), isoshape_descriptors::Error>(())
//! ```

mod depth_patches;
mod descriptor;
mod error;
mod geodesic_balls;
mod hks;
mod input_map;
mod landmarks;
mod local_moments;
mod log_size;
mod lsf;
mod mft;
mod modes;
mod msc;
mod points;
mod posture;
mod sd_gdm;
mod shape_dna;
mod sihks;
mod spread;
mod surface;
mod thickness;
mod value_scale;
mod wks;

pub use depth_patches::DepthPatches;
pub use descriptor::{Descriptor, Signature};
pub use error::Error;
pub use geodesic_balls::GeodesicBalls;
pub use hks::Hks;
pub use input_map::InputMap;
pub use isoshape_spectral::{Discretization, HeatGeodesics, Laplacian, Spectrum, TriMesh};
pub use local_moments::LocalMoments;
pub use log_size::LogSize;
pub use lsf::Lsf;
pub use mft::Mft;
pub use msc::{BallFeature, Msc};
pub use ndarray;
pub use posture::Posture;
pub use sd_gdm::SdGdm;
pub use shape_dna::{Normalization, ShapeDna};
pub use sihks::SiHks;
pub use spread::Spread;
pub use surface::Surface;
pub use thickness::{Thickness, ThicknessProfile};
pub use value_scale::ValueScale;
pub use wks::Wks;
