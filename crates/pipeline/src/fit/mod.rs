//! Fitting a recipe to a collection: first its codebooks, then the fusion of its views.

pub mod blend;
pub mod codebooks;
pub mod described;
pub mod families;
pub mod fusion;
pub mod kinship;
pub mod model;
pub mod pose_aware;
pub mod sample;
