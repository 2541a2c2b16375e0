/// Why no correspondence could be found or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mesh could not be repaired or resampled.
    #[error(transparent)]
    Mesh(#[from] isoshape_mesh_ops::Error),
    /// A mesh could not be brought to unit area.
    #[error(transparent)]
    Geometry(#[from] isoshape_geometry::MeshError),
    /// A mesh has no spectrum, or a caller's spectrum is not of the first mesh.
    #[error(transparent)]
    Spectral(#[from] isoshape_spectral::Error),
    /// A mesh is far longer than any shape of its area.
    #[error(
        "a mesh extends over {extent:.1e} times the root of its area, which is too thin or too scattered to match"
    )]
    Scattered {
        /// The distance from its centre to its farthest vertex, over the root of its area.
        extent: f64,
    },
    /// A landmark names a vertex that its mesh lacks.
    #[error(
        "the landmark {} {} names vertex {} of the {} mesh, whose vertices are numbered from 0 to {}",
        landmark[0], landmark[1], landmark[*side], ["first", "second"][*side], vertices - 1
    )]
    LandmarkOutOfRange {
        /// Its vertex on each mesh.
        landmark: [usize; 2],
        /// 0 for the first mesh, 1 for the second.
        side: usize,
        /// How many vertices that mesh has.
        vertices: usize,
    },
    /// Two landmarks give one vertex different images.
    #[error("the landmarks send vertex {vertex} of the first mesh to both {} and {}", images[0], images[1])]
    LandmarkConflict {
        /// Of the first mesh.
        vertex: usize,
        /// Its vertices on the second.
        images: [usize; 2],
    },
    /// The values to transfer are not those of the second mesh.
    #[error("there are values for {rows} vertices, but the second mesh has {vertices}")]
    ValueCount {
        /// How many vertices have values.
        rows: usize,
        /// How many the second mesh has.
        vertices: usize,
    },
}
