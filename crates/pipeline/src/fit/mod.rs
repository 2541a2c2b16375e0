//! Fitting a recipe to a collection: first its codebooks, then the fusion of its views.

pub mod described;
pub mod fusion;
pub mod model;
