/// Why two shapes could not be set against each other.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mesh could not be repaired or resampled.
    #[error(transparent)]
    Mesh(#[from] isoshape_mesh_ops::Error),
    /// Areas would overflow or underflow.
    #[error("its coordinates are too large or too small to measure; rescale it")]
    Scale,
    /// A setting is out of range, or a small dense problem failed.
    #[error(transparent)]
    Numerics(#[from] isoshape_numerics::Error),
}
