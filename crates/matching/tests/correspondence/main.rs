//! Dense correspondence, through its public API.

mod landmarks;
mod maps;
mod real_data;
mod truth;
