/// Why a mesh cannot be repaired or simplified.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Every face is a point or a line.
    #[error(
        "it has no area: each of its {faces} faces is a point or a line; export it as a surface"
    )]
    NoArea {
        /// How many faces there are.
        faces: usize,
    },
    /// Areas would overflow or underflow.
    #[error("it is about {width:.0e} units wide, outside 1e-60 to 1e60; rescale it")]
    Scale {
        /// How far it reaches from its first vertex along an axis.
        width: f64,
    },
    /// Too few vertices were asked for.
    #[error("a budget of {vertices} vertices is too small; ask for at least 4")]
    Budget {
        /// The rejected budget.
        vertices: usize,
    },
}
