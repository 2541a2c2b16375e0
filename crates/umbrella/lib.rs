//! Find the same 3D shape in any pose.

pub use isoshape_descriptors as descriptors;
pub use isoshape_encoding as encoding;
pub use isoshape_eval as eval;
pub use isoshape_mesh_io as mesh_io;
pub use isoshape_mesh_ops as mesh_ops;
pub use isoshape_metric_learning as metric_learning;
pub use isoshape_numerics as numerics;
pub use isoshape_pipeline::*;
pub use isoshape_rerank as rerank;
pub use isoshape_spectral as spectral;
#[cfg(feature = "store")]
pub use isoshape_store as store;
pub use ndarray;
