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
    /// A small dense problem failed.
    #[error(transparent)]
    Numerics(#[from] isoshape_numerics::Error),
    /// Every eigenpair is a zero mode, of which each connected piece has one.
    #[error(
        "all {0} eigenvalues are zero, one for each piece: weld loose triangles with `isoshape_mesh_ops::repair`, or compute more pairs than there are pieces"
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
    /// A setting is out of range.
    #[error("{name} is {value}, but must be from {min} to {max}")]
    Setting {
        /// The setting.
        name: &'static str,
        /// The rejected value.
        value: f64,
        /// The smallest allowed.
        min: f64,
        /// The largest allowed.
        max: f64,
    },
    /// A failure in a descriptor from outside this crate.
    #[error(transparent)]
    Other(#[from] Box<dyn std::error::Error + Send + Sync>),
}

/// Refuses a setting outside `min..=max`, and NaN.
pub(crate) fn check(name: &'static str, value: f64, min: f64, max: f64) -> Result<(), Error> {
    match (min..=max).contains(&value) {
        true => Ok(()),
        false => Err(Error::Setting {
            name,
            value,
            min,
            max,
        }),
    }
}

/// Refuses a count below `min`, or so large that it can only be a slip.
pub(crate) fn check_count(name: &'static str, value: usize, min: usize) -> Result<(), Error> {
    check(name, value as f64, min as f64, 4096.0)
}

/// Refuses radii at unit area that are missing or far from any shape's size.
pub(crate) fn check_radii(radii: &[f32]) -> Result<(), Error> {
    check_count("the number of radii", radii.len(), 1)?;
    (radii.iter()).try_for_each(|&radius| check("a radius", radius.into(), 1e-3, 1e3))
}
