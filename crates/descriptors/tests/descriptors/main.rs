//! The descriptors' contracts, and their values against outside truth.

mod contracts;
mod outside;
mod surface;
mod values;
