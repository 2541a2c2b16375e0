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
    #[error(transparent)]
    BadInput(#[from] InputFault),
    /// The job is past a stated limit.
    #[error("{0}; simplify the mesh or ask for fewer eigenpairs")]
    TooLarge(Limit),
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

/// What is wrong with a caller's input.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum InputFault {
    /// No eigenpair was asked for.
    #[error("ask for at least one eigenpair")]
    NoPairs,
    /// The tolerance is out of range.
    #[error("the tolerance {0:e} must be between 1e-12 and 0.1")]
    Tolerance(f64),
    /// A time of diffusion is negative or not finite.
    #[error("the time {0} must be finite and not negative")]
    Time(f64),
    /// Geodesics were asked of a caller's own matrices.
    #[error("geodesics need a Laplacian made from a mesh")]
    NoMesh,
    /// A source of distances is not a vertex.
    #[error("the source {vertex} (from 0) is not among the {vertices} vertices")]
    Source {
        /// The rejected index.
        vertex: usize,
        /// How many vertices there are.
        vertices: usize,
    },
    /// An array does not have a row for each vertex or eigenpair.
    #[error("the array has {rows} rows, but there are {expected} {what}")]
    Rows {
        /// How many it has.
        rows: usize,
        /// How many it should have.
        expected: usize,
        /// What a row stands for.
        what: &'static str,
    },
    /// The row starts of a sparse matrix do not divide its entries.
    #[error(
        "the row starts of the {matrix} must rise from 0 to its {entries} entries, for one row or more"
    )]
    RowStarts {
        /// The stiffness or the mass.
        matrix: &'static str,
        /// How many entries it has.
        entries: usize,
    },
    /// A sparse matrix does not have a column for each value.
    #[error("the {matrix} has {columns} columns for {values} values")]
    EntryCount {
        /// The stiffness or the mass.
        matrix: &'static str,
        /// How many column indices it has.
        columns: usize,
        /// How many values it has.
        values: usize,
    },
    /// An entry is not finite, or lies outside its matrix.
    #[error("row {row} of the {size} x {size} {matrix} has the value {value} in column {column}")]
    Entry {
        /// The stiffness or the mass.
        matrix: &'static str,
        /// How many rows it has.
        size: usize,
        /// The entry's row.
        row: usize,
        /// Its column.
        column: usize,
        /// Its value.
        value: f64,
    },
    /// An entry differs from its mirror image.
    #[error("the {matrix} is not symmetric at row {row}, column {column}; store both triangles")]
    Asymmetric {
        /// The stiffness or the mass.
        matrix: &'static str,
        /// The entry's row.
        row: usize,
        /// Its column.
        column: usize,
    },
    /// The two matrices differ in size.
    #[error("the stiffness has {stiffness} rows, but the mass has {mass}")]
    MatrixSizes {
        /// The rows of the stiffness.
        stiffness: usize,
        /// The rows of the mass.
        mass: usize,
    },
    /// A row that takes part has no positive mass.
    #[error("row {row} of the mass has the diagonal {value}, which must be positive")]
    MassDiagonal {
        /// The row.
        row: usize,
        /// Its entry on the diagonal.
        value: f64,
    },
    /// No row has mass.
    #[error("the mass is zero")]
    ZeroMass,
    /// The arrays of a spectrum do not fit each other.
    #[error(
        "{rows} x {columns} eigenvectors do not go with {masses} masses, {eigenvalues} eigenvalues and {zero_modes} zero modes"
    )]
    SpectrumSizes {
        /// The rows of the eigenvectors.
        rows: usize,
        /// Their columns.
        columns: usize,
        /// How many masses there are.
        masses: usize,
        /// How many eigenvalues there are.
        eigenvalues: usize,
        /// How many of those are said to be zero.
        zero_modes: usize,
    },
    /// A vertex mass is negative or not finite.
    #[error("every mass must be finite and not negative")]
    Masses,
    /// Eigenvalues are out of order or out of range.
    #[error(
        "after the {zero_modes} zero modes, eigenvalues must be finite, positive and ascending"
    )]
    Eigenvalues {
        /// How many are said to be zero.
        zero_modes: usize,
    },
    /// An eigenvector is not normalised.
    #[error(
        "eigenvector {column} has the squared norm {squared_norm} under the masses; scale it to 1"
    )]
    Norm {
        /// Its column.
        column: usize,
        /// Its squared norm under the masses.
        squared_norm: f64,
    },
    /// Too many distances were asked for at once.
    #[error(
        "{sources} sources on {vertices} vertices are past the limit of {MOST_VALUES} distances; ask for fewer at a time"
    )]
    TooManySources {
        /// How many sources were given.
        sources: usize,
        /// How many vertices there are.
        vertices: usize,
    },
}

/// The limit that a job is past.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// The size of a mesh or a matrix.
    #[error("{0} vertices or faces are more than the limit of {MOST_ELEMENTS}")]
    Elements(usize),
    /// The size of a spectrum.
    #[error(
        "{pairs} eigenpairs of {vertices} vertices are past the limit of {MOST_PAIRS} pairs or {MOST_VALUES} values"
    )]
    Eigenpairs {
        /// How many were asked for.
        pairs: usize,
        /// How many vertices there are.
        vertices: usize,
    },
    /// The cost of a sparse factorisation.
    #[error(
        "factorising {vertices} vertices takes over {MOST_ENTRIES:e} entries or {MOST_PRODUCTS:e} products"
    )]
    Factor {
        /// How many vertices the piece has.
        vertices: usize,
    },
}

/// The most vertices or faces that 32-bit indices can serve.
pub(crate) const MOST_ELEMENTS: usize = 100_000_000;
/// The projected problem is dense, so its cost grows with the cube of the number of pairs.
pub(crate) const MOST_PAIRS: usize = 10_000;
/// 4 GB of factor. A surface of a million vertices has an eighth of this.
pub(crate) const MOST_ENTRIES: f64 = 5e8;
/// The multiplications of one factorisation, which would take many minutes.
pub(crate) const MOST_PRODUCTS: f64 = 2e12;
/// The size of the largest array of eigenvectors or distances: 8 GB.
pub(crate) const MOST_VALUES: usize = 1_000_000_000;
