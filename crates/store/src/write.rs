//! Adding and removing shapes.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use isoshape_geometry::TriMesh;
use isoshape_pipeline::backend::{self, Features};
use isoshape_pipeline::{self as pipeline, Collection, Entry, Model, Skipped, Stage, Vectors};
use rayon::prelude::*;
use serde::Serialize;

use crate::error::{Cause, Result};
use crate::rows::{self, BY_SHAPE, FEATURES, FILES, MESHES, ORIGINALS, Origin, VECTORS};
use crate::state::State;
use crate::{Error, Library, blob};

/// A batch takes on new shapes for this long. It bounds the work that a kill can undo.
const BATCH: Duration = Duration::from_millis(250);
/// Removing one shape costs about as much as finding the neighbours of this many.
const REMOVAL: usize = 64;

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
}

/// A described shape, ready to be written.
pub(crate) struct Record {
    pub id: String,
    /// Without one, a replaced shape keeps its own.
    pub label: Option<String>,
    pub origin: Option<Origin>,
    features: Features,
    vector: Vec<f32>,
    mesh: Vec<u8>,
    original: Option<Vec<u8>>,
}

pub(crate) type Outcome = Result<Record, pipeline::Error>;

impl Record {
    fn new(model: &Model, id: &str, features: Features, mesh: &TriMesh) -> Outcome {
        Ok(Self {
            id: id.into(),
            label: None,
            origin: None,
            vector: backend::embed(model, &features)?,
            features,
            mesh: blob::pack_mesh(mesh)?,
            original: None,
        })
    }

    pub fn describe(model: &Model, id: &str, mesh: &TriMesh, vectors: &Vectors) -> Outcome {
        let shape = backend::extract(model, mesh, vectors)?;
        Self::new(model, id, shape.features, &shape.prepared)
    }
}

fn widths(features: &Features) -> Vec<usize> {
    let views = features.views.iter().map(|view| view.len());
    views.chain([features.fingerprint.values().len()]).collect()
}

impl State {
    /// Runs `work` on all `items` in parallel, and gives `save` the results in order, in batches.
    pub fn in_batches<I: Send, T: Send>(
        &mut self,
        items: impl ExactSizeIterator<Item = I> + Send,
        work: impl Fn(I) -> T + Sync,
        mut save: impl FnMut(&mut Self, Vec<T>) -> Result<()>,
    ) -> Result<()> {
        let (mut items, mut span) = (items.enumerate(), BATCH);
        let (progress, total, done) = (self.progress.clone(), items.len(), AtomicUsize::new(0));
        progress.report(Stage::Describing, 0, total)?;
        while items.len() > 0 {
            let (end, cancelled) = (Instant::now() + span, std::sync::OnceLock::new());
            let open = || Instant::now() < end && cancelled.get().is_none();
            let batch = std::iter::from_fn(|| open().then(|| items.next())?);
            let step = |(number, item)| {
                let (result, done) = (work(item), done.fetch_add(1, Ordering::Relaxed) + 1);
                if let Err(cause) = progress.report(Stage::Describing, done, total) {
                    drop(cancelled.set(cause));
                }
                (number, result)
            };
            let mut results: Vec<(usize, T)> = batch.par_bridge().map(step).collect();
            results.sort_by_key(|(number, _)| *number);
            let start = Instant::now();
            save(self, results.into_iter().map(|it| it.1).collect())?;
            // On a slow disk, batches grow until saving is a small part of the time.
            span = (10 * start.elapsed()).clamp(BATCH, 20 * BATCH);
            cancelled.into_inner().map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// Describes and stores `items`, and returns the ids that failed.
    pub fn add<I: Send>(
        &mut self,
        items: impl ExactSizeIterator<Item = I> + Send,
        describe: impl Fn(&Model, I) -> (String, Outcome) + Sync,
        changes: &mut Changes,
    ) -> Result<Vec<(String, pipeline::Error)>> {
        let (model, mut failed) = (self.model()?.clone(), Vec::new());
        let save = |state: &mut Self, batch: Vec<(String, Outcome)>| {
            let (mut graph, mut stale) = (state.take_graph()?, BTreeSet::new());
            state.commit(|Self { db, header, .. }| {
                let first = FEATURES
                    .find(db, 0)?
                    .map(|bytes| Features::from_bytes(&bytes));
                let mut expected = first.transpose()?.as_ref().map(widths);
                for (id, outcome) in batch {
                    let (old, count) = (rows::position(db, &id)?, rows::count(db)?);
                    let at = old.unwrap_or(count);
                    let placed = outcome.and_then(|record| {
                        let found = widths(&record.features);
                        if *expected.get_or_insert_with(|| found.clone()) != found {
                            return Err(pipeline::Error::View {
                                view: "of this shape".into(),
                                problem: pipeline::ViewProblem::Uneven,
                            });
                        }
                        stale.extend(backend::place(&model, &mut graph, at, &record.vector)?);
                        Ok(record)
                    });
                    match placed {
                        Ok(record) => {
                            changes.specks += record.features.facts.specks;
                            put(db, at, old.is_some(), record)?;
                        }
                        Err(error) => {
                            failed.push((id, error));
                            continue;
                        }
                    }
                    header.changes += 1;
                    changes.added += usize::from(old.is_none());
                    changes.replaced += usize::from(old.is_some());
                }
                (graph.iter()).try_for_each(|it| rows::put_neighbors(db, it, stale.iter().copied()))
            })?;
            state.loaded.graph = graph.into();
            Ok(())
        };
        self.in_batches(items, |item| describe(&model, item), save)?;
        Ok(failed)
    }

    fn insert(&mut self, shapes: &Collection) -> Result<(Changes, Vec<(String, pipeline::Error)>)> {
        let (mut changes, labels) = (Changes::default(), shapes.labels());
        if shapes.is_empty() {
            return Ok((changes, Vec::new()));
        }
        self.start(shapes.clone())?;
        let keeps_meshes = self.model()?.recipe().has_codebooks() && !self.header.fixed;
        let describe = |model: &Model, (at, id): (usize, &str)| {
            let outcome = shapes.mesh(id).and_then(|mesh| {
                let mut record = Record::describe(model, id, &mesh, shapes.vectors(id)?)?;
                record.label = labels.name(at).map(String::from);
                record.original = keeps_meshes.then(|| blob::pack_original(&mesh));
                Ok(record)
            });
            (id.to_owned(), outcome)
        };
        let failed = self.add(shapes.ids().into_iter().enumerate(), describe, &mut changes)?;
        changes.refitted = self.refit_if_due()?;
        Ok((changes, failed))
    }

    /// The last shape takes the position of each that goes.
    pub fn remove(&mut self, ids: &BTreeSet<&str>) -> Result<()> {
        let positions = ids.iter().map(|id| rows::known_position(&self.db, id));
        let positions = positions.collect::<Result<BTreeSet<_>>>()?;
        let Some(mut graph) = self.take_graph()? else {
            return Ok(());
        };
        let (count, mut stale) = (graph.vectors().len(), BTreeSet::new());
        let (left, afresh) = (count - positions.len(), positions.len() * REMOVAL >= count);
        if afresh {
            let mut vectors = graph.vectors().clone();
            positions
                .iter()
                .rev()
                .for_each(|&at| vectors.swap_remove(at));
            graph = isoshape_numerics::NeighborGraph::new(vectors, graph.k());
            stale.extend(0..left);
        } else {
            (positions.iter().rev()).for_each(|&at| stale.extend(graph.swap_remove(at)));
        }
        self.commit(|Self { db, header, .. }| {
            for (&at, last) in positions.iter().rev().zip((0..count).rev()) {
                for table in BY_SHAPE {
                    table.delete(db, at)?;
                    let sql = format!("UPDATE {} SET position = ? WHERE position = ?", table.0);
                    rows::execute(db, &sql, [at, last])?;
                }
            }
            header.changes += positions.len();
            rows::put_neighbors(db, &graph, stale.range(..left).copied())
        })?;
        self.loaded.graph = (left > 0).then_some(graph).into();
        Ok(())
    }
}

fn put(db: &rusqlite::Connection, at: usize, replaces: bool, record: Record) -> Result<()> {
    let label = match record.label {
        None if replaces => rows::entry(db, at)?.label,
        label => label,
    };
    rows::put_entry(
        db,
        at,
        &Entry::new(
            record.id,
            label,
            &record.features.facts,
            record.features.fingerprint.clone(),
        ),
    )?;
    VECTORS.put(db, at, &blob::pack_floats(&record.vector))?;
    FEATURES.put(db, at, &record.features.to_bytes())?;
    MESHES.put(db, at, &record.mesh)?;
    match record.original {
        Some(bytes) => ORIGINALS.put(db, at, &bytes)?,
        None => ORIGINALS.delete(db, at)?,
    }
    match record.origin {
        Some(origin) => origin.put(db, at),
        None => FILES.delete(db, at),
    }
}

pub(crate) fn skipped(failed: Vec<(String, pipeline::Error)>) -> impl Iterator<Item = Skipped> {
    (failed.into_iter()).map(|(id, error)| Skipped::new(id, &error))
}

impl Library {
    /// Adds a mesh, or replaces the shape of that id, which keeps its label. No
    /// [`update`](Self::update) will count it as gone.
    pub fn insert(&mut self, id: &str, mesh: &TriMesh) -> Result<(), Error> {
        let shapes = Collection::from_iter([(id, mesh.clone())]);
        self.write(|state| (state.insert(&shapes)?.1.pop()).map_or(Ok(()), |it| Err(it.1.into())))
    }

    /// [`insert`](Self::insert)s many shapes in parallel, with their labels and plain vectors.
    pub fn insert_all(&mut self, shapes: &Collection) -> Result<Changes, Error> {
        let (mut changes, failed) = self.write(|state| {
            let own = state.progress.clone();
            state.progress = own.and(shapes.reporter());
            let outcome = state.insert(shapes);
            state.progress = own;
            outcome
        })?;
        changes.skipped = (shapes.skipped().iter().cloned().chain(skipped(failed))).collect();
        Ok(changes)
    }

    /// [`insert`](Self::insert)s shapes that were described elsewhere: each is an id with what
    /// [`backend::extract`] gave for a model of this library's recipe. With codebooks that would
    /// not be enough, so such recipes are refused.
    #[doc(hidden)]
    pub fn insert_features(
        &mut self,
        shapes: impl ExactSizeIterator<Item = (String, Features, TriMesh)> + Send,
    ) -> Result<Changes, Error> {
        self.write(|state| {
            if state.recipe()?.has_codebooks() {
                let problem = "its recipe has codebooks, which change: insert the meshes instead";
                return Err(Cause::Mismatch(problem.into()));
            }
            let mut changes = Changes::default();
            let record = |model: &Model, (id, features, mesh): (String, _, _)| {
                (id.clone(), Record::new(model, &id, features, &mesh))
            };
            changes.skipped = skipped(state.add(shapes, record, &mut changes)?).collect();
            changes.refitted = state.refit_if_due()?;
            Ok(changes)
        })
    }

    /// Sets or clears a shape's label. The model learns from it at its next fit.
    pub fn set_label(&mut self, id: &str, label: Option<&str>) -> Result<(), Error> {
        self.write(|state| {
            state.commit(|State { db, header, .. }| {
                header.changes += 1;
                rows::put_label(db, rows::known_position(db, id)?, label)
            })?;
            state.refit_if_due().map(drop)
        })
    }

    /// Removes the shape of that id.
    pub fn remove(&mut self, id: &str) -> Result<(), Error> {
        self.remove_many(&[id]).map(drop)
    }

    /// Removes shapes, and returns how many. If any id is unknown, it removes none.
    pub fn remove_many(&mut self, ids: &[impl AsRef<str>]) -> Result<usize, Error> {
        let ids = BTreeSet::from_iter(ids.iter().map(AsRef::as_ref));
        self.write(|state| {
            state.remove(&ids)?;
            state.refit_if_due()?;
            Ok(ids.len())
        })
    }
}

#[cfg(test)]
mod tests {
    use isoshape_mesh_ops::shapes::torus;
    use isoshape_pipeline::Recipe;

    use super::*;

    /// SQLite's limit on pages fails as a full disk does, and only this crate can set it.
    #[test]
    fn a_full_disk_loses_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let recipe = Recipe::named("shape-dna").unwrap();
        let mut library = Library::create(dir.path().join("db"), recipe).unwrap();
        let limit = |library: &Library, pages: u32| {
            library.read(|state| Ok(state.db.pragma_update(None, "max_page_count", pages)?))
        };
        let insert = |library: &mut Library, i: usize| {
            library.insert(&i.to_string(), &torus(1.0, 0.1 + 0.01 * i as f64, 14, 7))
        };
        limit(&library, 1).unwrap();
        let failure = |i| Some((i, insert(&mut library, i).err()?));
        let (count, error) = (0..50).find_map(failure).unwrap();
        assert!(count > 0 && matches!(error.cause(), Cause::Full));
        library.check().unwrap();
        assert_eq!(
            library.search("0", 50).unwrap().len() + 1,
            library.info().unwrap().shapes
        );

        limit(&library, 1000).unwrap();
        insert(&mut library, count).unwrap();
        assert_eq!(library.search("0", 50).unwrap().len(), count);
    }
}
