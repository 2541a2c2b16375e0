//! The descriptors' contracts, and their values against outside truth.

mod contracts;
mod surface;
mod values;
