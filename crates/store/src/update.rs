//! Bringing a library up to date with a folder.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use isoshape_mesh_io::MeshFile;
use isoshape_numerics::natural_order;
use isoshape_pipeline::{self as pipeline, Collection, Model, Skipped, Vectors, storage};
use rayon::prelude::*;

use crate::error::{Cause, Result};
use crate::folder::{digest, stamp};
use crate::rows::{self, Origin};
use crate::state::State;
use crate::write::{Record, skipped};
use crate::{Changes, Error, Folder, Library};

/// What the library has under an id.
struct Stored {
    position: usize,
    label: Option<String>,
    hash: [u8; 32],
    origin: Option<Origin>,
}

/// A file of the folder.
struct File<'a> {
    file: &'a MeshFile,
    id: String,
    label: Option<&'a str>,
    /// Its origin as it is now, if its content is what the library has under its id.
    same: Option<Origin>,
}

impl Folder {
    /// The stamp is taken first, so that a change while the file is read shows in the next run.
    fn origin(&self, file: &MeshFile, known: Option<&Origin>) -> Result<Origin, pipeline::Error> {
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
        let same_mesh = || isoshape_mesh_io::read(&file.path).map(|it| storage::hash(&it));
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

    fn describe(&self, model: &Model, it: &File) -> Result<Record, pipeline::Error> {
        let origin = self.origin(it.file, None)?;
        let mesh = isoshape_mesh_io::read(&it.file.path)?;
        let mut record = Record::describe(model, &it.id, &mesh, &Vectors::new())?;
        (record.label, record.origin) = (it.label.map(String::from), Some(origin));
        Ok(record)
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

    fn update(&mut self, folder: &Folder) -> Result<Changes> {
        self.model_if_any()?;
        let (mut stored, shard) = (self.stored()?, self.header.shard);
        let prefix = folder.settled_prefix(&stored)?;
        let takes = |name: &str| shard.is_none_or(|shard| shard.takes(name));
        let listed = folder.listing.files.par_iter().enumerate();
        let examine = |(at, file): (usize, _)| {
            let file: &MeshFile = file;
            let id = format!("{prefix}{}", file.id);
            File {
                file,
                same: stored.get(&id).and_then(|shape| folder.same(file, shape)),
                label: folder.labels.as_ref().and_then(|labels| labels.name(at)),
                id,
            }
        };
        let files: Vec<File> = listed.filter(|it| takes(&it.1.id)).map(examine).collect();

        let mut changes = Changes::default();
        let (mut origins, mut labels, mut work) = (Vec::new(), Vec::new(), Vec::new());
        let moved = moved(&files, &stored);
        for shape in stored.values_mut() {
            if let Some(origin) = (shape.origin.as_mut()).filter(|it| moved.contains(&it.folder)) {
                origin.folder.clone_from(&folder.root);
                origins.push((shape.position, origin.clone()));
            }
        }
        // One folder may lie inside another.
        let elsewhere = stored.iter().filter(|(_, shape)| !folder.owns(shape));
        let elsewhere: HashMap<_, _> = elsewhere
            .filter_map(|(id, shape)| Some((shape.origin.as_ref()?.path(), id)))
            .collect();
        for it in &files {
            let Some(shape) = stored.get(&it.id) else {
                match elsewhere.get(&it.file.path) {
                    Some(other) => changes.skipped.push(twice(&it.id, other)),
                    None => work.push(it),
                }
                continue;
            };
            match &it.same {
                Some(now) if folder.owns(shape) && shape.origin != it.same => {
                    origins.push((shape.position, now.clone()));
                }
                Some(_) => {}
                None if folder.owns(shape) => work.push(it),
                None => {
                    changes.skipped.push(taken(&it.id, shape));
                    continue;
                }
            }
            changes.unchanged += usize::from(it.same.is_some());
            if folder.labels.is_some() && folder.owns(shape) && shape.label.as_deref() != it.label {
                labels.push((shape.position, it.label));
            }
        }
        changes.relabeled = labels.len();

        let unlisted = folder.skipped();
        (changes.skipped).extend(unlisted.iter().filter(|it| takes(&it.id)).cloned());
        // A file below a folder that cannot be listed is not known to be gone.
        let unlisted: HashSet<&Path> = unlisted.iter().map(|it| it.id.as_ref()).collect();
        let hidden = |name: &str| Path::new(name).ancestors().any(|it| unlisted.contains(it));
        let present: HashSet<&String> = files.iter().map(|it| &it.id).collect();
        let absent = stored.iter().filter(|(id, shape)| {
            let name = shape.origin.as_ref().map_or("", |origin| &origin.name);
            folder.owns(shape) && !present.contains(id) && !hidden(name)
        });
        changes.gone = absent.map(|(id, _)| id.clone()).collect();
        changes.gone.sort_by(|a, b| natural_order(a, b));

        if !(origins.is_empty() && labels.is_empty() && work.is_empty()) {
            self.commit(|Self { db, header, .. }| {
                header.finished = false;
                if !labels.is_empty() {
                    // New labels are always learned from at once.
                    header.changes = header.changes.max(header.fitted).max(1);
                }
                (origins.iter()).try_for_each(|(at, origin)| origin.put(db, *at))?;
                (labels.iter()).try_for_each(|&(at, label)| rows::put_label(db, at, label))
            })?;
        }
        if !work.is_empty() {
            let mut shapes = Collection::new();
            (work.iter()).for_each(|it| shapes.insert_file(&it.id, &it.file.path));
            self.start(shapes)?;
            let describe = |model: &Model, it: &File| (it.id.clone(), folder.describe(model, it));
            for mut failure in skipped(self.add(work.into_iter(), describe, &mut changes)?) {
                if stored.contains_key(&failure.id) {
                    failure.cause += "; the library keeps the shape that it had";
                }
                changes.skipped.push(failure);
            }
        }
        if folder.prunes && !changes.gone.is_empty() {
            if folder.is_empty() {
                return Err(Cause::Mismatch(format!(
                    "{} has no meshes, so nothing was pruned: check that it is mounted, or use `remove`",
                    folder.root
                )));
            }
            self.remove(&BTreeSet::from_iter(
                changes.gone.iter().map(String::as_str),
            ))?;
            changes.removed = changes.gone.len();
        }
        changes.refitted = self.refit_if_due()?;
        if !self.header.finished {
            self.header.finished = true;
            self.commit(|_| Ok(()))?;
        }
        changes.skipped.sort_by(|a, b| natural_order(&a.id, &b.id));
        Ok(changes)
    }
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

impl Library {
    /// Describes the folder's new and changed files, in parallel, and reports those that are gone.
    ///
    /// It saves as it goes. Cut short and run again, it ends as an unbroken run would. Shapes from
    /// memory or from another folder are never replaced, and never count as gone.
    pub fn update(&mut self, folder: &Folder) -> Result<Changes, Error> {
        self.write(|state| state.update(folder))
    }
}
