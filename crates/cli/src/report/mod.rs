//! Self-contained HTML reports. The templates escape every name.

mod camera;
pub mod comparison;
pub mod correspondence;
pub mod curves;
pub mod duplicates;
pub mod evaluation;
mod pair;
mod picture;
pub mod query;
mod render;
mod tiles;
