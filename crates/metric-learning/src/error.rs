use ndarray::ArrayView2;

/// Why items, labels, settings or a map were refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to fit.
    #[error("there is nothing to fit: give at least one item with at least one column")]
    Empty,
    /// A learner's square matrix would be too large.
    #[error("the items have {found} columns, and the limit is {limit}: reduce them with PCA first")]
    TooWide {
        /// Their column count.
        found: usize,
        /// The most allowed.
        limit: usize,
    },
    /// A position is beyond the items.
    #[error("there is no item {position}, counting from 0, among {items}")]
    NoSuchItem {
        /// The position.
        position: usize,
        /// How many items there are.
        items: usize,
    },
    /// A size, a setting or a value cannot be used, or a factorisation failed.
    #[error(transparent)]
    Numerics(#[from] isoshape_numerics::Error),
}

/// The squares of larger values could not be summed.
pub(crate) const LARGEST: f64 = 1e140;

/// Refuses values that are not finite, or too large.
pub(crate) fn check_values(items: ArrayView2<f64>) -> Result<(), Error> {
    let usable = |x: &f64| x.abs() <= LARGEST;
    if items.fold(true, |all, x| all & usable(x)) {
        return Ok(());
    }
    let bad = items.indexed_iter().find(|(_, x)| !usable(x));
    bad.map_or(Ok(()), |((row, column), &value)| {
        let cause = "every value must be finite, and within ±1e140";
        Err(isoshape_numerics::Error::BadEntry {
            row,
            column,
            value,
            cause,
        }
        .into())
    })
}
