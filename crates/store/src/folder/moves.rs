//! Recognising a folder that was indexed under another path.

use std::collections::{BTreeMap, HashMap};

use isoshape_mesh_io::MeshFile;
use rayon::prelude::*;

use super::Folder;
use super::stored::{Stored, StoredShapes};
use crate::error::{Cause, Result};

/// What a library knows of a folder, whatever its path is now.
pub(super) struct Identity {
    /// What its shapes' ids begin with, or are to begin with.
    pub prefix: String,
    /// The paths under which the library has it, and from which it has moved.
    pub former_paths: Vec<String>,
}

impl Folder {
    pub(super) fn identify(&self, stored: &StoredShapes) -> Result<Identity> {
        let mut prefix = self.known_prefix(stored)?;
        let mut others = BTreeMap::<(&str, &str), Vec<&Stored>>::new();
        for (id, shape) in stored.iter().filter(|(_, shape)| !self.owns(shape)) {
            if let (Some(origin), Some(prefix)) = (&shape.origin, shape.prefix(id)) {
                others
                    .entry((&origin.folder, prefix))
                    .or_default()
                    .push(shape);
            }
        }
        let mut former_paths = Vec::new();
        for ((path, their_prefix), shapes) in others {
            let prefix_fits = prefix.is_none_or(|prefix| prefix == their_prefix);
            if prefix_fits && is_vacated(&shapes) && self.holds_most_of(&shapes) {
                prefix = Some(their_prefix);
                former_paths.push(path.into());
            }
        }
        Ok(Identity {
            prefix: prefix.unwrap_or_default().into(),
            former_paths,
        })
    }

    /// The prefix that the folder's shapes have, or else the one that it was given.
    fn known_prefix<'a>(&'a self, stored: &'a StoredShapes) -> Result<Option<&'a str>> {
        let mut own = stored.iter().filter(|(_, shape)| self.owns(shape));
        let stored = own.find_map(|(id, shape)| shape.prefix(id));
        match (stored, self.prefix.as_deref()) {
            (Some(stored), Some(given)) if stored != given => Err(Cause::OtherPrefix {
                folder: self.root.clone(),
                stored: stored.into(),
                given: given.into(),
            }),
            (stored, given) => Ok(stored.or(given)),
        }
    }

    /// Whether more than half of `shapes` are here, unchanged and under their names.
    fn holds_most_of(&self, shapes: &[&Stored]) -> bool {
        let files = self.listing.files.iter();
        let by_name: HashMap<&String, &MeshFile> = files.map(|file| (&file.id, file)).collect();
        let find = |&shape: &&Stored| {
            let file = by_name.get(&shape.origin.as_ref()?.name)?;
            self.origin_if_same(file, shape)
        };
        let found = shapes.par_iter().filter_map(find).count();
        2 * found > shapes.len()
    }
}

/// Whether none of the shapes' files is where it was. Their folder may be, as an empty mount point.
fn is_vacated(shapes: &[&Stored]) -> bool {
    let mut origins = shapes.iter().filter_map(|shape| shape.origin.as_ref());
    !origins.any(|origin| origin.path().exists())
}
