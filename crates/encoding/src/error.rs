/// Why points, weights, settings or a model were refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to fit or encode.
    #[error("there is nothing to encode: give at least one column, and a point of positive weight")]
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
    /// A setting, or a part of a model, is out of range.
    #[error("{name} is {value}, but must be {rule}")]
    Setting {
        /// Its name.
        name: &'static str,
        /// The rejected value.
        value: f64,
        /// The values allowed.
        rule: &'static str,
    },
    /// An array holds a NaN or an infinity.
    #[error(transparent)]
    Numerics(#[from] isoshape_numerics::Error),
}

impl Error {
    pub(crate) fn check_size(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        let error = Self::Size {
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
    ) -> Result<(), Self> {
        let error = Self::Setting { name, value, rule };
        allowed.contains(&value).then_some(()).ok_or(error)
    }

    pub(crate) fn check_count(name: &'static str, count: usize) -> Result<(), Self> {
        Self::check_setting(name, count as f64, 1.0..=65_536.0, "from 1 to 65,536")
    }
}
