//! All shapes against all, and the scores of recipes against labels.

pub mod matrix;
pub mod run;
mod shared;
