use ndarray::ArrayView2;

/// Why items, labels, settings or a map were refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to fit.
    #[error("there is nothing to fit: give at least one item with at least one column")]
    Empty,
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
    /// A learner's square matrix would be too large.
    #[error("the items have {found} columns, and the limit is {limit}: reduce them with PCA first")]
    TooWide {
        /// Their column count.
        found: usize,
        /// The most allowed.
        limit: usize,
    },
    /// A setting is out of range.
    #[error("{name} is {value}, but must be {rule}")]
    Setting {
        /// Its name.
        name: &'static str,
        /// The rejected value.
        value: f64,
        /// The values allowed.
        rule: &'static str,
    },
    /// A value cannot be used, or a factorisation failed.
    #[error(transparent)]
    Numerics(#[from] isoshape_numerics::Error),
}

pub(crate) fn check_size(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    let error = Error::Size {
        what,
        expected,
        found,
    };
    (expected == found).then_some(()).ok_or(error)
}

pub(crate) fn check_setting(
    name: &'static str,
    value: f64,
    allowed: impl std::ops::RangeBounds<f64>,
    rule: &'static str,
) -> Result<(), Error> {
    let error = Error::Setting { name, value, rule };
    allowed.contains(&value).then_some(()).ok_or(error)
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
