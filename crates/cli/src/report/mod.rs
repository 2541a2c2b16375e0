//! Self-contained HTML reports. The templates escape every name.

pub mod camera;
pub mod comparison;
pub mod curves;
pub mod duplicates;
pub mod evaluation;
mod picture;
pub mod query;
pub mod render;
mod tiles;
