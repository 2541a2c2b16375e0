//! Fitting a recipe to a collection: first its codebooks, then the fusion of its views.

pub mod codebooks;
pub mod described;
pub mod fusion;
pub mod model;
pub mod sample;
