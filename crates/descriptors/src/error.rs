use isoshape_numerics::check::check_setting;

/// Why a signature could not be computed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The Laplacian, its spectrum or the geodesics failed.
    #[error(transparent)]
    Spectral(#[from] isoshape_spectral::Error),
    /// A coarser copy of the mesh could not be made.
    #[error(transparent)]
    Simplify(#[from] isoshape_mesh_ops::Error),
    /// A setting is out of range, or a small dense problem failed.
    #[error(transparent)]
    Numerics(#[from] isoshape_numerics::Error),
    /// Every eigenpair is a zero mode, of which each connected piece has one.
    #[error(
        "all {0} eigenvalues are zero, one for each piece: repair the mesh to weld loose triangles, or compute more pairs than there are pieces"
    )]
    OnlyZeroModes(usize),
    /// The spectrum is shorter than the settings need, and the mesh has more eigenpairs.
    #[error(
        "the spectrum has {found} eigenpairs, and these settings need {needed}: compute more, or lower the settings"
    )]
    TooFewEigenpairs {
        /// How many are needed.
        needed: usize,
        /// How many there are.
        found: usize,
    },
    /// The descriptor needs an enclosed volume.
    #[error("the mesh is not closed, so it has no volume: normalise by area instead")]
    NoVolume,
    /// A failure in a descriptor from outside this crate.
    #[error(transparent)]
    Other(#[from] Box<dyn std::error::Error + Send + Sync>),
}

/// Refuses a setting outside `min..=max`, and NaN.
pub(crate) fn check(name: &'static str, value: f64, min: f64, max: f64) -> Result<(), Error> {
    Ok(check_setting(
        name,
        value,
        min..=max,
        format_args!("from {min} to {max}"),
    )?)
}

/// Refuses a count below `min`, or so large that it can only be a slip.
pub(crate) fn check_count(name: &'static str, value: usize, min: usize) -> Result<(), Error> {
    check(name, value as f64, min as f64, 4096.0)
}

/// Refuses radii at unit area that are missing or far from any shape's size.
pub(crate) fn check_radii(radii: &[f32]) -> Result<(), Error> {
    check_count("the number of radii", radii.len(), 1)?;
    radii
        .iter()
        .try_for_each(|&radius| check("a radius", radius.into(), 1e-3, 1e3))
}
