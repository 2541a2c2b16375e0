//! Two shapes against each other.

#![forbid(unsafe_code)]

mod error;

pub use error::Error;
