//! How a folder differs from what a library has of it. Nothing here writes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use isoshape_mesh_io::MeshFile;
use isoshape_numerics::natural_order;
use isoshape_pipeline::{self as pipeline, Skipped, backend};
use rayon::prelude::*;

use crate::Folder;
use crate::error::{Cause, Result};
use crate::folder::{digest, stamp};
use crate::rows::{self, Origin};
use crate::state::State;

/// What would bring a library up to date with a folder. Shapes are given by position.
#[derive(Default)]
pub(crate) struct Plan<'a> {
    /// The files to describe.
    pub work: Vec<File<'a>>,
    /// The ids among those that have a shape already.
    pub replacing: HashSet<String>,
    /// Shapes whose files were moved or touched, but are the same.
    pub origins: Vec<(usize, Origin)>,
    pub labels: Vec<(usize, Option<&'a str>)>,
    pub unchanged: usize,
    pub skipped: Vec<Skipped>,
    /// In natural order.
    pub gone: Vec<String>,
}

/// What the library has under an id.
pub(crate) struct Stored {
    position: usize,
    label: Option<String>,
    hash: [u8; 32],
    origin: Option<Origin>,
}

/// A file of the folder.
pub(crate) struct File<'a> {
    pub file: &'a MeshFile,
    pub id: String,
    pub label: Option<&'a str>,
    /// Its origin as it is now, if its content is what the library has under its id.
    same: Option<Origin>,
}

impl Folder {
    /// The stamp is taken first, so that a change while the file is read shows in the next run.
    pub(crate) fn origin(
        &self,
        file: &MeshFile,
        known: Option<&Origin>,
    ) -> Result<Origin, pipeline::Error> {
        let stamp = stamp(&file.path);
        let digest = match known.filter(|known| stamp.is_some() && known.stamp == stamp) {
            Some(known) => known.digest,
            None => digest(&file.path)?,
        };
        Ok(Origin {
            folder: self.root.clone(),
            name: file.id.clone(),
            stamp,
            digest,
        })
    }

    fn same(&self, file: &MeshFile, stored: &Stored) -> Option<Origin> {
        let known = stored.origin.as_ref();
        let now = self.origin(file, known).ok()?;
        let same_mesh = || isoshape_mesh_io::read(&file.path).map(|it| backend::content_hash(&it));
        (known.is_some_and(|known| known.digest == now.digest) || same_mesh().ok()? == stored.hash)
            .then_some(now)
    }

    fn owns(&self, stored: &Stored) -> bool {
        (stored.origin.as_ref()).is_some_and(|origin| origin.folder == self.root)
    }

    /// The prefix that the folder's shapes have, or are to get.
    fn settled_prefix(&self, stored: &HashMap<String, Stored>) -> Result<String> {
        let mut own = stored.iter().filter(|(_, shape)| self.owns(shape));
        let old = own.find_map(|(id, shape)| id.strip_suffix(&shape.origin.as_ref()?.name));
        match (old, self.prefix.as_deref()) {
            (Some(old), Some(new)) if old != new => Err(Cause::Mismatch(format!(
                "the shapes of {} have the prefix {old:?}, not {new:?}: remove them first",
                self.root
            ))),
            (old, new) => Ok(old
                .or(new)
                .or_else(|| self.prefix_before_move(stored))
                .unwrap_or_default()
                .into()),
        }
    }

    /// The prefix of a folder that is no longer where it was, and most of whose files are here.
    fn prefix_before_move<'a>(&self, stored: &'a HashMap<String, Stored>) -> Option<&'a str> {
        let files: HashMap<_, _> = self.listing.files.iter().map(|it| (&it.id, it)).collect();
        let mut folders = BTreeMap::<_, Vec<_>>::new();
        for (id, shape) in stored {
            if let Some(origin) = &shape.origin {
                let key = (&origin.folder, id.strip_suffix(&origin.name));
                folders
                    .entry(key)
                    .or_default()
                    .push((files.get(&origin.name), shape));
            }
        }
        folders.retain(|(folder, _), _| !Path::new(folder).exists());
        let is_here = |(file, shape): &&(Option<&&MeshFile>, &Stored)| {
            file.is_some_and(|file| self.same(file, shape).is_some())
        };
        let found = folders
            .into_iter()
            .find(|(_, shapes)| 2 * shapes.iter().filter(is_here).count() > shapes.len());
        found?.0.1
    }
}

/// The folders that are no longer where they were, and most of whose shapes are among `files`.
fn moved(files: &[File], stored: &HashMap<String, Stored>) -> HashSet<String> {
    let mut balance = HashMap::<&str, isize>::new();
    let found = files.iter().filter(|it| it.same.is_some());
    let votes = (found.map(|it| (&stored[&it.id], 2))).chain(stored.values().map(|it| (it, -1)));
    for (shape, vote) in votes {
        if let Some(origin) = &shape.origin {
            *balance.entry(&origin.folder).or_default() += vote;
        }
    }
    balance.retain(|folder, balance| *balance > 0 && !Path::new(folder).exists());
    balance.into_keys().map(String::from).collect()
}

impl State {
    fn stored(&self) -> Result<HashMap<String, Stored>> {
        let mut origins = Origin::all(&self.db)?;
        let sql = "SELECT position, id, label, hash FROM shapes";
        let shapes = rows::select(&self.db, sql, [], |row| {
            let position = row.get(0)?;
            let shape = Stored {
                position,
                label: row.get(2)?,
                hash: row.get(3)?,
                origin: origins.get_mut(position).and_then(Option::take),
            };
            Ok((row.get(1)?, shape))
        })?;
        Ok(shapes.into_iter().collect())
    }
}

impl<'a> Plan<'a> {
    pub fn new(state: &State, folder: &'a Folder) -> Result<Self> {
        let (mut plan, mut stored) = (Self::default(), state.stored()?);
        let prefix = folder.settled_prefix(&stored)?;
        let shard = state.header.shard;
        let takes = |name: &str| shard.is_none_or(|shard| shard.takes(name));
        let examine = |(at, file): (usize, &'a MeshFile)| {
            let id = format!("{prefix}{}", file.id);
            File {
                file,
                same: stored.get(&id).and_then(|shape| folder.same(file, shape)),
                label: folder.labels.as_ref().and_then(|labels| labels.name(at)),
                id,
            }
        };
        let listed = folder.listing.files.par_iter().enumerate();
        let files: Vec<File> = listed.filter(|it| takes(&it.1.id)).map(examine).collect();

        let moved = moved(&files, &stored);
        for shape in stored.values_mut() {
            if let Some(origin) = (shape.origin.as_mut()).filter(|it| moved.contains(&it.folder)) {
                origin.folder.clone_from(&folder.root);
                plan.origins.push((shape.position, origin.clone()));
            }
        }
        plan.gone = gone(folder, &files, &stored);
        plan.skipped = folder.skipped();
        plan.skipped.retain(|it| takes(&it.id));
        plan.sort(folder, files, &stored);
        Ok(plan)
    }

    /// Decides what each file needs.
    fn sort(&mut self, folder: &Folder, files: Vec<File<'a>>, stored: &HashMap<String, Stored>) {
        // One folder may lie inside another.
        let elsewhere = stored.iter().filter(|(_, shape)| !folder.owns(shape));
        let elsewhere: HashMap<_, _> = elsewhere
            .filter_map(|(id, shape)| Some((shape.origin.as_ref()?.path(), id)))
            .collect();
        for it in files {
            let Some(shape) = stored.get(&it.id) else {
                match elsewhere.get(&it.file.path) {
                    Some(other) => self.skipped.push(twice(&it.id, other)),
                    None => self.work.push(it),
                }
                continue;
            };
            let is_own = folder.owns(shape);
            if is_own && folder.labels.is_some() && shape.label.as_deref() != it.label {
                self.labels.push((shape.position, it.label));
            }
            match &it.same {
                Some(now) => {
                    self.unchanged += 1;
                    if is_own && shape.origin != it.same {
                        self.origins.push((shape.position, now.clone()));
                    }
                }
                None if is_own => {
                    self.replacing.insert(it.id.clone());
                    self.work.push(it);
                }
                None => self.skipped.push(taken(&it.id, shape)),
            }
        }
    }
}

/// The ids of the folder's shapes that are not among its `files`.
fn gone(folder: &Folder, files: &[File], stored: &HashMap<String, Stored>) -> Vec<String> {
    // A file below a folder that cannot be listed is not known to be gone.
    let unlisted = folder.listing.skipped.iter();
    let unlisted: HashSet<&Path> = unlisted.map(|(file, _)| file.id.as_ref()).collect();
    let hidden = |name: &str| Path::new(name).ancestors().any(|it| unlisted.contains(it));
    let present: HashSet<&String> = files.iter().map(|it| &it.id).collect();
    let absent = stored.iter().filter(|(id, shape)| {
        let name = shape.origin.as_ref().map_or("", |origin| &origin.name);
        folder.owns(shape) && !present.contains(id) && !hidden(name)
    });
    let mut ids = Vec::from_iter(absent.map(|(id, _)| id.clone()));
    ids.sort_by(|a, b| natural_order(a, b));
    ids
}

fn taken(id: &str, shape: &Stored) -> Skipped {
    let source = shape.origin.as_ref().map_or("memory", |it| &it.folder);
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
