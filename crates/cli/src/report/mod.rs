//! Self-contained HTML reports. The templates escape every name.

pub mod curves;
pub mod evaluation;
mod picture;
pub mod query;
mod render;
mod tiles;
