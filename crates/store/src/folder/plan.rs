//! How a folder differs from what a library has of it. Nothing here writes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use isoshape_mesh_io::MeshFile;
use isoshape_numerics::natural_order;
use isoshape_pipeline::Skipped;
use rayon::prelude::*;

use super::Folder;
use super::stored::{Stored, StoredShapes, stored_shapes};
use crate::disk::origin::Origin;
use crate::error::Result;
use crate::state::State;

/// What would bring a library up to date with a folder. Shapes are given by position.
#[derive(Default)]
pub(crate) struct Plan<'a> {
    /// The files to describe.
    pub work: Vec<File<'a>>,
    /// The ids among those that have a shape already.
    pub replacing: HashSet<String>,
    /// The ids among those whose files are unchanged, but had a simplified mesh stand in for them.
    pub mending: HashSet<String>,
    /// Shapes whose files were moved or touched.
    pub origins: BTreeMap<usize, Origin>,
    pub labels: BTreeMap<usize, Option<&'a str>>,
    pub unchanged: usize,
    pub skipped: Vec<Skipped>,
    /// In natural order.
    pub gone: Vec<String>,
}

/// A file of the folder.
pub(crate) struct File<'a> {
    pub file: &'a MeshFile,
    pub id: String,
    pub label: Option<&'a str>,
    /// Its origin as it is now, if its content is what the library has under its id.
    same: Option<Origin>,
}

impl<'a> Plan<'a> {
    pub fn new(state: &State, folder: &'a Folder) -> Result<Self> {
        let (mut plan, mut stored) = (Self::default(), stored_shapes(state)?);
        let identity = folder.identify(&stored)?;
        for shape in stored.values_mut() {
            if let Some(origin) = &mut shape.origin
                && identity.former_paths.contains(&origin.folder)
            {
                origin.folder.clone_from(&folder.root);
                origin.raw_path = None;
                plan.origins.insert(shape.position, origin.clone());
            }
        }

        let shard = state.header.shard;
        let takes = |name: &str| shard.is_none_or(|shard| shard.takes(name));
        let examine = |(number, file): (usize, &'a MeshFile)| {
            let id = format!("{}{}", identity.prefix, file.id);
            File {
                file,
                same: stored
                    .get(&id)
                    .and_then(|shape| folder.origin_if_same(file, shape)),
                label: folder
                    .labels
                    .as_ref()
                    .and_then(|labels| labels.name(number)),
                id,
            }
        };
        let listed = folder.listing.files.par_iter().enumerate();
        let files: Vec<File> = listed
            .filter(|(_, file)| takes(&file.id))
            .map(examine)
            .collect();

        plan.gone = gone(folder, &files, &stored);
        plan.skipped = folder.skipped();
        plan.skipped.retain(|skipped| takes(&skipped.id));
        let foreign = foreign_paths(folder, &stored);
        for file in files {
            match (stored.get(&file.id), foreign.get(&file.file.path)) {
                (Some(shape), _) if folder.owns(shape) => plan.keep_up(folder, file, shape),
                (Some(_), _) if file.same.is_some() => plan.unchanged += 1,
                (Some(shape), _) => plan.skipped.push(taken(&file.id, shape)),
                (None, Some(other_id)) => plan.skipped.push(twice(&file.id, other_id)),
                (None, None) => plan.work.push(file),
            }
        }
        Ok(plan)
    }

    /// Decides what `shape` needs, which came from this `file`.
    fn keep_up(&mut self, folder: &Folder, file: File<'a>, shape: &Stored) {
        if folder.labels.is_some() && shape.label.as_deref() != file.label {
            self.labels.insert(shape.position, file.label);
        }
        if let Some(now) = &file.same {
            self.unchanged += 1;
            if shape.origin != file.same {
                self.origins.insert(shape.position, now.clone());
            }
            if !shape.is_simplified {
                return;
            }
            self.mending.insert(file.id.clone());
        }
        self.replacing.insert(file.id.clone());
        self.work.push(file);
    }
}

/// The ids of the shapes from other folders, by path. One folder may lie inside another.
fn foreign_paths<'a>(folder: &Folder, stored: &'a StoredShapes) -> HashMap<PathBuf, &'a String> {
    let foreign = stored.iter().filter(|(_, shape)| !folder.owns(shape));
    foreign
        .filter_map(|(id, shape)| Some((shape.origin.as_ref()?.path(), id)))
        .collect()
}

/// The ids of the folder's shapes that are not among its `files`.
fn gone(folder: &Folder, files: &[File], stored: &StoredShapes) -> Vec<String> {
    // A file below a folder that cannot be listed is not known to be gone.
    let unlisted = folder.listing.skipped.iter();
    let unlisted: HashSet<&Path> = unlisted.map(|(file, _)| file.id.as_ref()).collect();
    let is_hidden = |name: &str| {
        Path::new(name)
            .ancestors()
            .any(|above| unlisted.contains(above))
    };
    let present: HashSet<&String> = files.iter().map(|file| &file.id).collect();
    let absent = stored.iter().filter(|(id, shape)| {
        let name = shape.origin.as_ref().map_or("", |origin| &origin.name);
        folder.owns(shape) && !present.contains(id) && !is_hidden(name)
    });
    let mut ids = Vec::from_iter(absent.map(|(id, _)| id.clone()));
    ids.sort_by(|a, b| natural_order(a, b));
    ids
}

fn taken(id: &str, shape: &Stored) -> Skipped {
    let source = shape
        .origin
        .as_ref()
        .map_or("memory", |origin| &origin.folder);
    Skipped {
        id: id.into(),
        cause: format!(
            "another shape, from {source}, has this id: give this folder a prefix, or remove that shape"
        ),
    }
}

fn twice(id: &str, other: &str) -> Skipped {
    Skipped {
        id: id.into(),
        cause: format!(
            "this file is the shape {other:?} already: index the folder that it came from, or remove that shape"
        ),
    }
}
