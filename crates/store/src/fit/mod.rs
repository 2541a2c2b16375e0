//! Fitting the model again: its metric from the stored features, and all else from the meshes.

mod metric;
mod model_source;
mod rebuild;
mod schedule;
pub(crate) mod sources;
mod upgrade;

use serde::Serialize;

/// What a refit, a change of recipe or an upgrade did.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Refit {
    /// How many shapes were described again. For a new metric alone, none need be.
    pub described: usize,
    /// The shapes that were described from their stored, simplified meshes, because the meshes
    /// as given are no longer at hand. An update that finds their files mends them.
    pub simplified: Vec<String>,
}
