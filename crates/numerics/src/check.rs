//! The checks that every stage makes of its arguments.

use std::ops::RangeBounds;

use crate::Error;

/// Refuses a count of `what` that is not the one expected.
pub fn check_size(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected != found {
        return Err(Error::Size {
            what,
            expected,
            found,
        });
    }
    Ok(())
}

/// Refuses a setting outside `allowed`, and NaN. `rule` puts that range in words.
pub fn check_setting(
    name: &'static str,
    value: f64,
    allowed: impl RangeBounds<f64>,
    rule: impl ToString,
) -> Result<(), Error> {
    if allowed.contains(&value) {
        Ok(())
    } else {
        Err(Error::Setting {
            name,
            value,
            rule: rule.to_string(),
        })
    }
}
