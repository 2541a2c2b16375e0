//! Finding the shapes that are like a query, or like each other.

pub mod gallery;
pub mod groups;
pub mod index;
pub mod query;
