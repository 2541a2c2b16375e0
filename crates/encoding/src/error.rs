use isoshape_numerics::check::check_setting;

/// Why points, weights, settings or a model were refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to fit or encode.
    #[error("there is nothing to encode: give at least one column, and a point of positive weight")]
    Empty,
    /// A weight cannot be used.
    #[error("weight {index} (from 0) is {value}: weights must be finite and not negative")]
    Weight {
        /// Its position.
        index: usize,
        /// The rejected value.
        value: f32,
    },
    /// A point is so far from the rest that its distances overflow.
    #[error("point {0} (from 0) is out of all scale with the model: check its values and units")]
    TooFar(usize),
    /// A size or a setting is wrong, or an array holds a NaN or an infinity.
    #[error(transparent)]
    Numerics(#[from] isoshape_numerics::Error),
}

/// Refuses a count of zero, or one so large that it can only be a slip.
pub(crate) fn check_count(name: &'static str, count: usize) -> Result<(), Error> {
    Ok(check_setting(
        name,
        count as f64,
        1.0..=65_536.0,
        "from 1 to 65,536",
    )?)
}
