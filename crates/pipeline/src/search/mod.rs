//! Finding the shapes that are like a query, or like each other.

mod class;
pub mod duplicates;
pub mod gallery;
pub mod graph;
mod groups;
pub mod index;
pub mod query;
