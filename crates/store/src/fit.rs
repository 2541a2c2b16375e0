//! Fitting the model again: its metric from the stored features, its codebooks from the meshes.

use std::sync::{Arc, Mutex};

use isoshape_numerics::{NeighborGraph, natural_order};
use isoshape_pipeline::backend::{self, Features};
use isoshape_pipeline::{self as pipeline, Collection, Model, Recipe, Skipped, Stage, ViewSource};
use rayon::prelude::*;
use serde::Serialize;

use crate::error::{Cause, Result};
use crate::rows::{self, FEATURES, MESHES, ORIGINALS, Origin, Table};
use crate::state::State;
use crate::{Error, Library, ModelSource, blob, file, folder};

/// Up to this size a library is fitted again when a fortieth of it has changed. Beyond it, the
/// fit has settled and costs more, so a quarter must change.
const SMALL: usize = 4096;
/// Up to this size a dozen shapes can move the first tier by a point, and a fit is quick, so every
/// change brings one.
const TINY: usize = 512;
/// Codebooks follow a library's growth until their sample was drawn from this many shapes.
const SETTLED_CODEBOOKS: usize = 1000;
/// Shapes that are held at once while they get their vectors.
const CHUNK: usize = 1024;
/// New features wait here, outside the library, until all are ready.
const STAGED: Table = Table("temp.staged");

/// What [`Library::refit`] or [`Library::set_model_source`] did.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Refit {
    /// How many shapes were described again. For a new metric alone, none need be.
    pub described: usize,
    /// The shapes that were described from their stored, simplified meshes, because the meshes
    /// as given are no longer at hand.
    pub simplified: Vec<String>,
}

/// Every shape's best mesh, in order of position, and the ids of those that are not as given.
struct Sources {
    shapes: Collection,
    simplified: Vec<String>,
}

impl State {
    /// Fits codebooks to the first `shapes` that come, unless there is a model, which must be usable.
    pub fn start(&mut self, mut shapes: Collection) -> Result<()> {
        if self.model_if_any()?.is_none() {
            shapes.set_reporter(self.progress.clone());
            let model = backend::start(&self.recipe()?, &shapes)?;
            self.header.sampled = shapes.len();
            self.commit(|state| state.put_model(model))?;
        }
        Ok(self.model()?.recipe().check_attached()?)
    }

    /// Beyond a tiny library, each fit waits for a fixed share of changes, so all fits together cost
    /// a multiple of the last.
    pub fn refit_if_due(&mut self) -> Result<bool> {
        let (header, count) = (&self.header, rows::count(&self.db)?);
        let due = match header.fitted {
            fitted if fitted <= TINY => 1,
            fitted if fitted <= SMALL => fitted / 40,
            fitted => fitted / 4,
        };
        if header.fixed || count == 0 || header.changes < due {
            return Ok(false);
        }
        match header.sampled < SETTLED_CODEBOOKS && 2 * count >= 3 * header.sampled {
            true => self.refit_all().map(drop)?,
            false => self.refit_metric()?,
        }
        Ok(true)
    }

    /// Codebooks change only if every shape can be encoded again from its mesh as given.
    fn refit_all(&mut self) -> Result<Refit> {
        let recipe = self.recipe()?;
        if recipe.has_codebooks() {
            let sources = self.sources(&recipe)?;
            if sources.simplified.is_empty() {
                return self.rebuild(&recipe, sources);
            }
        }
        self.refit_metric().map(|()| Refit::default())
    }

    fn refit_metric(&mut self) -> Result<()> {
        let (model, graph) = self.learn(self.model()?, FEATURES)?;
        self.commit(|state| state.publish(model, graph))
    }

    /// `model` with a metric fitted to the features in `table`, and the graph of its vectors.
    fn learn(&self, model: &Model, table: Table) -> Result<(Model, Option<NeighborGraph>)> {
        let (db, count) = (&self.db, rows::count(&self.db)?);
        // The steps are the shapes' vectors, and one for the graph.
        let progress = |done| self.progress.report(Stage::Learning, done, count + 1);
        progress(0)?;
        let features = |at: usize| Ok::<_, Cause>(Features::from_bytes(&table.get(db, at)?)?);
        let model = backend::fit_metric(model, self.entries()?, features)?;

        let mut values = Vec::new();
        for first in (0..count).step_by(CHUNK) {
            let end = count.min(first + CHUNK);
            let shapes = (first..end).map(features).collect::<Result<Vec<_>>>()?;
            let vectors = shapes.par_iter().map(|it| backend::embed(&model, it));
            values.extend(vectors.collect::<Result<Vec<_>, _>>()?.concat());
            progress(end)?;
        }
        let graph = backend::build_graph(&model, values, count)?;
        progress(count + 1)?;
        Ok((model, graph))
    }

    fn publish(&mut self, model: Model, graph: Option<NeighborGraph>) -> Result<()> {
        rows::put_graph(&self.db, graph.as_ref())?;
        self.loaded.graph = graph.into();
        let header = &mut self.header;
        (header.fitted, header.changes, header.fixed) = (rows::count(&self.db)?, 0, false);
        self.put_model(model)
    }

    fn sources(&self, recipe: &Recipe) -> Result<Sources> {
        let intact = |origin: Option<Origin>| {
            let origin = origin?;
            (folder::digest(&origin.path()).ok()? == origin.digest).then(|| origin.path())
        };
        let files: Vec<_> = Origin::all(&self.db)?.into_par_iter().map(intact).collect();
        let originals = rows::column(&self.db, "SELECT position FROM originals ORDER BY 1", [])?;
        let db = Arc::new(Mutex::new(file::open(&self.path)?));
        let (mut shapes, mut simplified) = (Collection::new(), Vec::new());
        for (at, (entry, file)) in rows::entries(&self.db)?.into_iter().zip(files).enumerate() {
            let (db, is_original) = (db.clone(), originals.binary_search(&at).is_ok());
            match file {
                Some(path) => shapes.insert_file(&entry.id, path),
                None => {
                    simplified.extend((!is_original).then(|| entry.id.clone()));
                    shapes.insert_with(&entry.id, move || {
                        let db = db.lock().expect("no thread panicked");
                        Ok(match is_original {
                            true => blob::original(&ORIGINALS.get(&db, at)?)?,
                            false => blob::mesh(&MESHES.get(&db, at)?)?,
                        })
                    });
                }
            }
        }
        let is_plain = |source: &ViewSource| matches!(source, ViewSource::Vectors { .. });
        if recipe.views.iter().any(|view| is_plain(&view.descriptor)) {
            // Plain vectors are their own features.
            let old = self.header.recipe()?;
            for (at, entry) in self.entries()?.iter().enumerate() {
                let features = Features::from_bytes(&FEATURES.get(&self.db, at)?)?;
                let views = old.views.iter().zip(features.views);
                for (view, values) in views.filter(|(view, _)| is_plain(&view.descriptor)) {
                    shapes.set_vector(&entry.id, view.descriptor.name(), values.to_vec())?;
                }
            }
        }
        shapes.set_reporter(self.progress.clone());
        simplified.sort_by(|a, b| natural_order(a, b));
        Ok(Sources { shapes, simplified })
    }

    /// Describes every shape again by `recipe`. If one fails, nothing changes.
    fn rebuild(&mut self, recipe: &Recipe, sources: Sources) -> Result<Refit> {
        let Sources { shapes, simplified } = sources;
        self.code = Some(recipe.clone());
        if shapes.is_empty() && recipe.has_codebooks() {
            self.header.recipe = recipe.to_toml();
            self.header.recipe()?;
            self.header.fixed = false;
            self.commit(|state| rows::MODEL.delete(&state.db, 0))?;
            self.loaded.model.take();
            return Ok(Refit::default());
        }
        let model = backend::start(recipe, &shapes)?;
        self.db.execute_batch(
            "DROP TABLE IF EXISTS temp.staged;
             CREATE TABLE temp.staged (position INTEGER PRIMARY KEY, data BLOB)",
        )?;
        let entries = rows::entries(&self.db)?;
        let describe = |(at, entry): (usize, &pipeline::Entry)| {
            let (id, failed) = (&entry.id, |error| Skipped::new(&entry.id, &error));
            let mesh = shapes.mesh(id).map_err(failed)?;
            let extracted = (shapes.vectors(id)).and_then(|it| backend::extract(&model, &mesh, it));
            let mut features = extracted.map_err(failed)?.features;
            // A simplified mesh stands in for the shape, and does not become it.
            (features.facts.hash, features.facts.size) = (entry.hash, entry.size);
            Ok((at, features.to_bytes()))
        };
        let stage = |state: &mut Self, batch: Vec<Result<(usize, Vec<u8>), Skipped>>| {
            batch.into_iter().try_for_each(|outcome| match outcome {
                Ok((at, bytes)) => STAGED.put(&state.db, at, &bytes),
                Err(failure) => Err(Cause::Mismatch(format!(
                    "nothing was changed, because the recipe fails on the shape {failure}"
                ))),
            })
        };
        self.in_batches(entries.iter().enumerate(), describe, stage)?;

        let (model, graph) = self.learn(&model, STAGED)?;
        self.commit(|state| {
            let db = &state.db;
            for (at, old) in entries.into_iter().enumerate() {
                let bytes = STAGED.get(db, at)?;
                FEATURES.put(db, at, &bytes)?;
                let features = Features::from_bytes(&bytes)?;
                let entry =
                    pipeline::Entry::new(old.id, old.label, &features.facts, features.fingerprint);
                rows::put_entry(db, at, &entry)?;
            }
            db.execute_batch("DROP TABLE temp.staged")?;
            state.header.sampled = shapes.len();
            state.publish(model, graph)
        })?;
        Ok(Refit {
            described: shapes.len(),
            simplified,
        })
    }

    /// Whether the library is on `recipe`, whatever its name, with a model that still loads.
    fn follows(&self, recipe: &Recipe) -> Result<bool> {
        let is_it = |stored: Recipe| {
            let name = recipe.name.clone();
            Recipe { name, ..stored } == *recipe
        };
        match self.model_if_any() {
            Err(Cause::Outdated) => Ok(false),
            loaded => loaded.map(|_| self.header.recipe().is_ok_and(is_it)),
        }
    }
}

impl Library {
    /// Fits the model to the shapes and labels as they are now, as if they had come at once.
    ///
    /// The metric needs no source file. Codebooks stay as they are unless every mesh is at hand.
    pub fn refit(&mut self) -> Result<Refit, Error> {
        self.write(|state| match rows::count(&state.db)? {
            0 => Ok(Refit::default()),
            _ => state.refit_all(),
        })
    }

    /// Makes sure that the library is on `source`. For another recipe it describes every shape
    /// again, all or nothing. Another fixed model or another shard is refused.
    pub fn set_model_source(&mut self, source: impl Into<ModelSource>) -> Result<Refit, Error> {
        self.write(|state| match source.into() {
            ModelSource::Recipe(recipe) if state.follows(&recipe)? => Ok(Refit::default()),
            ModelSource::Recipe(recipe) => state.rebuild(&recipe, state.sources(&recipe)?),
            ModelSource::Model { model, shard } => {
                let stored = state.model_if_any()?.map(Model::id);
                let problem = if stored != Some(model.id()) {
                    "it has another model: index into a new file".into()
                } else if shard.is_some() && shard != state.header.shard {
                    let ours = state.header.shard.map(|it| format!("shard {it}"));
                    let ours = ours.unwrap_or("whole folders".into());
                    format!("it takes {ours}: give each shard a file of its own")
                } else if state.header.fixed {
                    return Ok(Refit::default());
                } else {
                    state.header.fixed = true;
                    return state.commit(|_| Ok(Refit::default()));
                };
                Err(Cause::Mismatch(problem))
            }
        })
    }
}
