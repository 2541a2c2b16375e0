/// Why a Laplacian, a spectrum or a distance could not be computed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The mesh has no surface, or one that `f64` cannot measure.
    #[error(
        "the mesh has the area {0:e}; it needs faces with area, at a scale that f64 can square"
    )]
    NoArea(f64),
    /// The caller's matrices, arrays, indices or settings cannot be used.
    #[error("{0}")]
    BadInput(String),
    /// The job is past a stated limit.
    #[error("{0}; simplify the mesh or ask for fewer eigenpairs")]
    TooLarge(String),
    /// A caller's stiffness has a negative eigenvalue, or the mass one that is not positive.
    #[error("the {0}; check its sign")]
    Indefinite(&'static str),
    /// Every attempt failed a check.
    #[error(
        "the eigensolver did not converge to the tolerance {tolerance:e} ({cause}); \
         use the Delaunay Laplacian or a looser tolerance"
    )]
    NoConvergence {
        /// The tolerance that was asked for.
        tolerance: f64,
        /// The last check that failed.
        cause: String,
    },
}

/// The size of the largest array of eigenvectors or distances: 8 GB.
pub(crate) const MOST_VALUES: usize = 1_000_000_000;

/// Returns [`Error::BadInput`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::BadInput(format!($($message)+)));
        }
    };
}
pub(crate) use require;
