//! Finding the shapes that are like a query, or like each other.

mod class;
pub mod gallery;
pub mod graph;
pub mod index;
pub mod query;
