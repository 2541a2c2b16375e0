//! Following a folder of mesh files.

mod moves;
pub mod plan;
pub mod shard;
pub mod stamp;
mod stored;
mod update;

use std::path::Path;

use isoshape_eval::{LabelSource, LabelWarning};
use isoshape_mesh_io::{Listing, find_meshes};
use isoshape_numerics::{Labels, natural_order};
use isoshape_pipeline::Skipped;

use crate::Error;

/// The mesh files below a folder, for [`Library::update`](crate::Library::update).
#[derive(Debug, Clone)]
pub struct Folder {
    /// The real path, by which a library knows the folder.
    root: String,
    listing: Listing,
    labels: Option<Labels>,
    prefix: Option<String>,
    prunes: bool,
}

impl Folder {
    /// Lists the mesh files at any depth below `dir`. Their ids are their paths below it.
    pub fn scan(dir: impl AsRef<Path>) -> Result<Self, Error> {
        let dir = dir.as_ref().canonicalize().unwrap_or(dir.as_ref().into());
        let mut listing = find_meshes(&dir)?;
        listing.files.sort_by(|a, b| natural_order(&a.id, &b.id));
        Ok(Self {
            listing,
            root: dir.to_string_lossy().into(),
            labels: None,
            prefix: None,
            prunes: false,
        })
    }

    /// Whether there are no mesh files.
    pub fn is_empty(&self) -> bool {
        self.listing.files.is_empty()
    }

    /// What could not be listed, such as 3D files of other formats.
    pub fn skipped(&self) -> Vec<Skipped> {
        Skipped::from_listing(&self.listing)
    }

    /// Labels the files from `source`, and returns what did not fit. These labels replace the
    /// stored ones of this folder's shapes, which otherwise stay.
    pub fn read_labels(&mut self, source: &LabelSource) -> Result<Vec<LabelWarning>, Error> {
        let ids = Vec::from_iter(self.listing.files.iter().map(|file| &file.id));
        let labelling = source.read(&ids)?;
        self.labels = Some(labelling.labels);
        Ok(labelling.warnings)
    }

    /// Puts `prefix` before each id, to keep them apart from those of another folder. A library
    /// remembers it.
    #[must_use]
    pub fn with_prefix(mut self, prefix: impl Into<String>) -> Self {
        self.prefix = Some(prefix.into());
        self
    }

    /// Has the update remove this folder's shapes whose files are gone, and not only report them.
    #[must_use]
    pub fn with_pruning(mut self) -> Self {
        self.prunes = true;
        self
    }
}
