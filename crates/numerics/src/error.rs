/// Why an array or a setting was refused or a factorisation failed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A matrix that must be square is not.
    #[error("the matrix must be square, but has {rows} rows and {columns} columns")]
    NotSquare {
        /// Its row count.
        rows: usize,
        /// Its column count.
        columns: usize,
    },
    /// A matrix holds similarities.
    #[error(
        "each row is largest on the diagonal, as similarities are; give distances, with 0 on the diagonal"
    )]
    Similarities,
    /// Two sizes that must agree do not.
    #[error("expected {expected} {what}, but got {found}")]
    Size {
        /// What was counted.
        what: &'static str,
        /// The count that would fit.
        expected: usize,
        /// The count given.
        found: usize,
    },
    /// A setting is out of range.
    #[error("{name} is {value}, but must be {rule}")]
    Setting {
        /// Its name.
        name: &'static str,
        /// The rejected value.
        value: f64,
        /// The values allowed.
        rule: String,
    },
    /// An entry cannot be used.
    #[error("row {row}, column {column} (from 0) is {value}: {cause}")]
    BadEntry {
        /// Its row.
        row: usize,
        /// Its column.
        column: usize,
        /// The rejected value.
        value: f64,
        /// The rule that it breaks.
        cause: &'static str,
    },
    /// Values do not make vectors of the expected length.
    #[error(
        "got {values} values for vectors of {dimensions} dimensions; all vectors need one length, above 0"
    )]
    Length {
        /// How many values were given.
        values: usize,
        /// The length of a vector.
        dimensions: usize,
    },
    /// A saved neighbour graph does not fit its vectors.
    #[error("the neighbour graph must have {items} rows of {each} neighbours; build it again")]
    GraphSize {
        /// The number of vectors.
        items: usize,
        /// The length that each row should have.
        each: usize,
    },
    /// The dense eigensolver ran out of iterations.
    #[error("the dense eigensolver did not converge: rescale the values, or remove extreme ones")]
    NoConvergence,
    /// A Cholesky factorisation met a pivot that is not positive.
    #[error("the matrix is not positive definite")]
    NotPositiveDefinite,
}
