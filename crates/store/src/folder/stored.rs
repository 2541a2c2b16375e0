//! What a library has of its shapes' files, and whether a file is still that.

use std::collections::HashMap;

use isoshape_mesh_io::MeshFile;
use isoshape_pipeline as pipeline;

use super::Folder;
use super::stamp::{digest, mesh_hash, stamp};
use crate::disk::entries;
use crate::disk::origin::Origin;
use crate::error::Result;
use crate::state::State;

/// Every shape of a library, by id.
pub(super) type StoredShapes = HashMap<String, Stored>;

/// What the library has under an id.
pub(super) struct Stored {
    pub position: usize,
    pub label: Option<String>,
    pub hash: [u8; 32],
    pub origin: Option<Origin>,
    /// Whether it was last described from its stored mesh.
    pub is_simplified: bool,
}

impl Stored {
    /// What its `id` has before the name of its file.
    pub fn prefix<'a>(&self, id: &'a str) -> Option<&'a str> {
        id.strip_suffix(&self.origin.as_ref()?.name)
    }
}

pub(super) fn stored_shapes(state: &State) -> Result<StoredShapes> {
    let origins = Origin::all(&state.db, &state.header)?;
    let mut shapes = StoredShapes::new();
    for (position, (entry, origin)) in entries::all(&state.db)?
        .into_iter()
        .zip(origins)
        .enumerate()
    {
        let shape = Stored {
            position,
            label: entry.label,
            hash: entry.hash,
            origin,
            is_simplified: false,
        };
        shapes.insert(entry.id, shape);
    }
    for id in state.simplified()? {
        shapes
            .entry(id)
            .and_modify(|shape| shape.is_simplified = true);
    }
    Ok(shapes)
}

impl Folder {
    /// The origin of `file` as it is now. Its content is hashed unless it has the stamp of `known`.
    pub(super) fn origin(
        &self,
        file: &MeshFile,
        known: Option<&Origin>,
    ) -> Result<Origin, pipeline::Error> {
        // The stamp is taken first, so that a change while the file is read shows in the next run.
        let stamp = stamp(&file.path);
        let digest = match known {
            Some(known) if stamp.is_some() && known.stamp == stamp => known.digest,
            _ => digest(&file.path)?,
        };
        Ok(Origin {
            folder: self.root.clone(),
            name: file.id.clone(),
            stamp,
            digest,
            raw_path: Origin::raw_path(&file.path),
        })
    }

    /// The origin of `file` as it is now, if it holds the `stored` shape.
    pub(super) fn origin_if_same(&self, file: &MeshFile, stored: &Stored) -> Option<Origin> {
        let known = stored.origin.as_ref();
        let now = self.origin(file, known).ok()?;
        let is_same = known.is_some_and(|known| known.digest == now.digest)
            || mesh_hash(&file.path).is_ok_and(|hash| hash == stored.hash);
        is_same.then_some(now)
    }

    pub(super) fn owns(&self, stored: &Stored) -> bool {
        stored
            .origin
            .as_ref()
            .is_some_and(|origin| origin.folder == self.root)
    }
}
