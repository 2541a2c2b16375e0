//! Adding, labelling and removing shapes.

pub mod add;
mod batches;
mod edit;
mod insert;
pub mod record;

use isoshape_pipeline::Skipped;
use serde::Serialize;

/// What a job did to a library.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Changes {
    /// How many shapes are new.
    pub added: usize,
    /// How many were described again, because their meshes had changed.
    pub replaced: usize,
    /// How many files were as they had been.
    pub unchanged: usize,
    /// How many stored shapes got another label, or lost theirs.
    pub relabeled: usize,
    /// The ids of the folder's shapes whose files are gone.
    pub gone: Vec<String>,
    /// How many of those were removed.
    pub removed: usize,
    /// What could not be used, and why. A stored shape of such an id stays as it was.
    pub skipped: Vec<Skipped>,
    /// How many tiny loose pieces were dropped from the added and replaced shapes.
    pub specks: usize,
    /// Whether the model was fitted again.
    pub refitted: bool,
    /// How many stored shapes were first described again, for another recipe or in an upgrade.
    pub described: usize,
    /// The ids of those among them that still stand as their stored, simplified meshes.
    pub simplified: Vec<String>,
    /// How many unchanged files were described, because simplified meshes had stood in for them.
    pub mended: usize,
}
