//! Opening a library, and reading it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use isoshape_descriptors::Descriptor;
use isoshape_geometry::TriMesh;
use isoshape_pipeline::backend::{self, Gallery};
use isoshape_pipeline::{Collection, Entry, Hits, Index, Model, Progress, Query, Recipe, Search};
use serde::Serialize;

use crate::error::{Cause, Result};
use crate::file::{self, Lock};
use crate::rows::{self, FEATURES, Header, MESHES, MODEL, NEIGHBORS, ORIGINALS, VECTORS};
use crate::state::{Loaded, State};
use crate::{Error, Shard, blob};

/// Shapes in one SQLite file, to search.
///
/// Each call sees the library as it is then, also while another process changes it. The first
/// search loads the vectors, and later ones reuse them. A handle serves one thread at a time; to
/// search from many, open several or share [`to_index`](Self::to_index).
pub struct Library {
    pub(crate) path: PathBuf,
    state: RefCell<State>,
}

/// Where a library's model comes from. A [`Recipe`] converts to one.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum ModelSource {
    /// It is fitted to the library's shapes, and again as they change.
    Recipe(Recipe),
    /// It is this one, until [`Library::refit`] is called.
    Model {
        /// The model.
        model: Model,
        /// The part of each folder that this library takes, if not all.
        shard: Option<Shard>,
    },
}

/// A summary of a library.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The format version.
    pub format: u32,
    /// The number of shapes.
    pub shapes: usize,
    /// The number of shapes in each class.
    pub classes: BTreeMap<String, usize>,
    /// The number of shapes from each folder. The others came from memory.
    pub folders: BTreeMap<String, usize>,
    /// The recipe's name.
    pub recipe: String,
    /// The model's identity, once its metric is fitted.
    pub model: Option<String>,
    /// Whether the model came from elsewhere, and so is not fitted again unasked.
    pub fixed: bool,
    /// How many values a vector has.
    pub dimensions: usize,
    /// How many shapes were added, changed or removed since the model was fitted.
    pub changes: usize,
    /// The part of each folder that it takes, if not all.
    pub shard: Option<Shard>,
    /// False while a folder is being indexed, and if that was cut short.
    pub finished: bool,
}

impl From<Recipe> for ModelSource {
    fn from(recipe: Recipe) -> Self {
        Self::Recipe(recipe)
    }
}

impl Library {
    /// Makes an empty library. It never overwrites a file.
    pub fn create(path: impl AsRef<Path>, source: impl Into<ModelSource>) -> Result<Self, Error> {
        let (path, mut header) = (path.as_ref(), Header::default());
        let (recipe, model) = match source.into() {
            ModelSource::Recipe(recipe) if recipe.has_codebooks() => (recipe, None),
            ModelSource::Recipe(recipe) => {
                let model = backend::start(&recipe, &Collection::new());
                (recipe, Some(model.map_err(|it| Cause::from(it).at(path))?))
            }
            ModelSource::Model { model, shard } => {
                (header.fixed, header.shard) = (true, shard);
                (model.recipe().clone(), Some(model))
            }
        };
        (header.recipe, header.finished) = (recipe.to_toml(), header.shard.is_none());
        let made = file::create(path, |db| {
            header.recipe()?;
            (model.iter()).try_for_each(|model| MODEL.put(db, 0, &blob::pack(model)))?;
            header.write(db)
        });
        made.map_err(|cause| cause.at(path))?;
        let mut library = Self::open(path)?;
        library.state.get_mut().code = Some(recipe);
        Ok(library)
    }

    /// Opens a library, which may be read-only. It never makes one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match State::open(path) {
            Ok(state) => Ok(Self {
                path: path.into(),
                state: RefCell::new(state),
            }),
            Err(cause) => Err(cause.at(path)),
        }
    }

    pub(crate) fn read<T>(&self, job: impl FnOnce(&State) -> Result<T>) -> Result<T, Error> {
        let outcome = self.state.borrow_mut().transaction(|state| {
            state.refresh()?;
            job(state)
        });
        outcome.map_err(|cause| cause.at(&self.path))
    }

    /// Runs `job` as the only writer.
    pub(crate) fn write<T>(
        &mut self,
        job: impl FnOnce(&mut State) -> Result<T>,
    ) -> Result<T, Error> {
        let state = self.state.get_mut();
        let outcome = Lock::take(&state.path).and_then(|_lock| {
            // A transaction that fits the cache keeps readers out only while it commits.
            state.db.pragma_update(None, "cache_size", -65_536)?;
            state.refresh()?;
            job(state).inspect_err(|_| state.loaded = Loaded::default())
        });
        outcome.map_err(|cause| cause.at(&self.path))
    }

    /// Supplies the code of a custom view after opening; see [`Model::attach`].
    pub fn attach(&mut self, descriptor: impl Descriptor + 'static) -> Result<(), Error> {
        let recipe = self.read(|state| {
            let mut recipe = state.recipe()?;
            recipe.attach(descriptor)?;
            Ok(recipe)
        })?;
        let state = self.state.get_mut();
        state.code = Some(recipe);
        state.loaded.model.take();
        Ok(())
    }

    /// Has every long job report to `callback`, from any of its threads. Returning `Break` ends
    /// the job, which keeps what it had finished.
    pub fn on_progress(
        &mut self,
        callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) {
        self.state.get_mut().progress = backend::Reporter::new(callback);
    }

    /// The recipe.
    pub fn recipe(&self) -> Result<Recipe, Error> {
        self.read(State::recipe)
    }

    /// The model as it is now. Until the first run has finished, its metric is not fitted.
    pub fn model(&self) -> Result<Model, Error> {
        self.read(|state| state.model().cloned())
    }

    /// The number of shapes.
    pub fn len(&self) -> Result<usize, Error> {
        self.read(|state| rows::count(&state.db))
    }

    /// Whether there are no shapes.
    pub fn is_empty(&self) -> Result<bool, Error> {
        Ok(self.len()? == 0)
    }

    /// False while a folder is being indexed, and if that was cut short.
    pub fn is_finished(&self) -> Result<bool, Error> {
        self.read(|state| Ok(state.header.finished))
    }

    /// Searches as [`Index::search`] does.
    pub fn search<'a>(
        &self,
        query: impl Into<Query<'a>>,
        search: impl Into<Search<'a>>,
    ) -> Result<Hits, Error> {
        let (query, search) = (query.into(), search.into());
        // Describing takes long, so it must not keep a writer waiting.
        let early = match (query, self.read(|it| Ok(it.model_if_any()?.cloned()))?) {
            (Query::Mesh(_), None) => return Ok(Hits::default()),
            (Query::Mesh(mesh), Some(model)) => model.describe(mesh).map(Some),
            _ => Ok(None),
        };
        self.read(|state| {
            let (early, shapes) = (early?, state.gallery()?);
            let current = early.as_ref().filter(|it| it.model == shapes.model().id());
            backend::search(&shapes, current.map_or(query, Query::from), &search)
        })
    }

    /// Groups shapes as [`Index::duplicates`] does.
    pub fn duplicates(&self) -> Result<Vec<Vec<String>>, Error> {
        let entries = self.entries()?;
        Ok(backend::duplicates(&entries))
    }

    /// All shapes.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        self.read(|state| rows::entries(&state.db))
    }

    /// The shape of that id.
    pub fn get(&self, id: &str) -> Result<Option<Entry>, Error> {
        self.read(|State { db, .. }| {
            (rows::position(db, id)?.map(|at| rows::entry(db, at))).transpose()
        })
    }

    /// A shape's stored mesh: repaired, of at most 1,200 vertices, and in its own units.
    pub fn mesh(&self, id: &str) -> Result<TriMesh, Error> {
        self.read(|State { db, .. }| blob::mesh(&MESHES.get(db, rows::known_position(db, id)?)?))
    }

    /// A copy in memory, which many threads can search at once.
    pub fn to_index(&self) -> Result<Index, Error> {
        self.read(|state| {
            let (model, graph) = (state.model()?.clone(), state.graph()?.cloned());
            Ok(Index::from_parts(model, rows::entries(&state.db)?, graph)?)
        })
    }

    /// A summary.
    pub fn info(&self) -> Result<Info, Error> {
        self.read(|state| {
            let (db, header) = (&state.db, &state.header);
            let counts = |sql| -> Result<BTreeMap<_, _>> {
                let rows = rows::select(db, sql, [], |row| Ok((row.get(0)?, row.get(1)?)))?;
                Ok(rows.into_iter().collect())
            };
            let model = state.model_if_any()?.filter(|model| model.is_fitted());
            let first = VECTORS.find(db, 0)?.unwrap_or_default();
            Ok(Info {
                format: file::FORMAT,
                shapes: rows::count(db)?,
                classes: counts(
                    "SELECT label, count(*) FROM shapes WHERE label NOT NULL GROUP BY 1",
                )?,
                folders: counts("SELECT folder, count(*) FROM files GROUP BY 1")?,
                recipe: header.recipe()?.name,
                model: model.map(|model| model.id().to_string()),
                fixed: header.fixed,
                dimensions: blob::floats(&first).len(),
                changes: header.changes,
                shard: header.shard,
                finished: header.finished,
            })
        })
    }

    /// Reads the whole file and fails on any damage. Other calls check only what they read.
    pub fn check(&self) -> Result<(), Error> {
        self.read(|state| {
            let db = &state.db;
            let verdict = rows::column::<String>(db, "PRAGMA integrity_check(1)", [])?.concat();
            if verdict != "ok" {
                return Err(Cause::Damaged(verdict.replace('\n', " ")));
            }
            state.graph()?;
            MODEL.scan(db, |_| ())?;
            ORIGINALS.scan(db, |_| ())?;
            let count = rows::entries(db)?.len();
            [VECTORS, NEIGHBORS, FEATURES, MESHES]
                .into_iter()
                .try_for_each(|table| {
                    let rows = table.scan(db, |_| ())?.len();
                    (rows == count).then_some(()).ok_or_else(|| table.damage())
                })
        })
    }
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Library").field(&self.path).finish()
    }
}
