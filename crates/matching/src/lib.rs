//! Two shapes against each other.
//!
//! [`align`] lays one surface on another, measures how far they differ, and tells their
//! [`Relation`]. [`Moments`] find the pairs of a collection that are worth aligning.

#![forbid(unsafe_code)]

mod alignment;
mod error;

pub use alignment::{
    Alignment, Moments, Relation, Tolerance, Transform, align, distances_to, unit_change,
};
pub use error::Error;
