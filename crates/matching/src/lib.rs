//! Two shapes against each other.
//!
//! [`align`] lays one surface on another, measures how far they differ, and tells their
//! [`Relation`]. [`Moments`] find the pairs of a collection that are worth aligning.
//! [`correspondence`] maps each vertex of one shape to the other, across poses and individuals.

mod alignment;
pub mod correspondence;
mod error;

pub use alignment::{
    Alignment, Moments, Relation, Tolerance, Transform, align, distances_to, unit_change,
};
pub use error::Error;
