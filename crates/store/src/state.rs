//! A connection, with what it has loaded of the library so far.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use isoshape_numerics::{NeighborGraph, Neighbors, VectorSet};
use isoshape_pipeline::backend::{self, Reporter};
use isoshape_pipeline::{self as pipeline, Entry, Model, Recipe, Vectors, ViewProblem, ViewSource};
use rusqlite::Connection;
use tempfile::TempDir;

use crate::disk::header::Header;
use crate::disk::lock::Lock;
use crate::disk::table::{MODEL, NEIGHBORS, OWN_VECTORS, SIMPLIFIED, VECTORS};
use crate::disk::{blob, entries, file, format1};
use crate::error::{Cause, Result};

/// A writer's page cache. A transaction that fits it keeps readers out only while it commits.
const WRITER_CACHE_KIB: i64 = 65_536;

pub(crate) struct State {
    pub path: PathBuf,
    pub db: Connection,
    pub header: Header,
    pub loaded: Loaded,
    /// The code of every custom view that the program has given.
    code: Vec<ViewSource>,
    pub reporter: Reporter,
    /// Set once the shapes could not be described again, so that no search repeats that work.
    pub upgrade_failed: bool,
    /// Holds the file if that is a private copy, which stands in for a read-only library.
    pub private_folder: Option<TempDir>,
}

/// Valid for the header's generation.
#[derive(Default)]
pub(crate) struct Loaded {
    pub model: OnceCell<Option<Model>>,
    pub graph: OnceCell<Option<NeighborGraph>>,
    pub entries: OnceCell<Vec<Entry>>,
}

fn once<T>(cell: &OnceCell<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = load()?;
    Ok(cell.get_or_init(|| value))
}

impl State {
    pub fn open(path: &Path) -> Result<Self> {
        let db = file::open(path)?;
        // Another process may convert the file between our reading its format and its header.
        let snapshot = db.unchecked_transaction()?;
        let header = Header::read(&db)?;
        drop(snapshot);
        Ok(Self {
            path: std::path::absolute(path)?,
            db,
            header,
            loaded: Loaded::default(),
            code: Vec::new(),
            reporter: Reporter::default(),
            upgrade_failed: false,
            private_folder: None,
        })
    }

    /// Forgets what was loaded if the library has changed since.
    fn refresh(&mut self) -> Result<()> {
        let header = Header::read(&self.db)?;
        if header != self.header {
            self.header = header;
            self.loaded = Loaded::default();
        }
        Ok(())
    }

    /// Runs `job` on one generation of the library: the latest.
    pub fn read<T>(&mut self, job: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        self.transaction("BEGIN", |state| {
            state.refresh()?;
            job(state)
        })
    }

    /// Runs `job` as the only writer. It may [`commit`](Self::commit) many times.
    pub fn write<T>(&mut self, job: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.private_folder.is_some() {
            return Err(Cause::ReadOnly);
        }
        let _lock = Lock::take(&self.path)?;
        // SQLite takes a negative size for KiB.
        self.db
            .pragma_update(None, "cache_size", -WRITER_CACHE_KIB)?;
        self.refresh()?;
        self.header.versions.check()?;
        job(self)
    }

    /// Writes what `job` writes and the header, all or nothing, as the next generation. Within
    /// another commit, it is a part of that one.
    pub fn commit<T>(&mut self, job: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let write = |state: &mut Self| {
            if state.header.is_format_1() {
                state.check_format_1()?;
                format1::convert(&state.db, &mut state.header)?;
            }
            state.header.generation += 1;
            let value = job(state)?;
            state.loaded.entries.take();
            state.header.write(&state.db)?;
            Ok(value)
        };
        if !self.db.is_autocommit() {
            return write(self);
        }
        let before = self.header.clone();
        // Asking for the lock first makes SQLite wait for it, where it would give up after a read.
        let outcome = self.transaction("BEGIN IMMEDIATE", write);
        if outcome.is_err() {
            self.header = before;
            self.loaded = Loaded::default();
        }
        outcome
    }

    fn transaction<T>(
        &mut self,
        begin: &str,
        job: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.db.execute_batch(begin)?;
        let outcome = job(self).and_then(|value| {
            self.db.execute_batch("COMMIT")?;
            Ok(value)
        });
        // SQLite ends a transaction by itself after some errors.
        if !self.db.is_autocommit() {
            let _ = self.db.execute_batch("ROLLBACK");
        }
        outcome
    }

    /// Format 1 has no checksum on its recipe, but its model has one, and a copy of the recipe.
    pub fn check_format_1(&self) -> Result<()> {
        let recipe = self.header.recipe().map_err(Cause::unreadable)?;
        match self.model_if_any() {
            Ok(Some(model)) if *model.recipe() != recipe => Err(Header::damage()),
            Ok(_) | Err(Cause::Outdated) => Ok(()),
            Err(cause) => Err(cause),
        }
    }

    /// Keeps the code of the custom views of `recipe`, for as long as this handle lives.
    pub fn keep_code(&mut self, recipe: &Recipe) {
        for source in recipe.views.iter().map(|view| &view.descriptor) {
            if matches!(source, ViewSource::Custom(_)) && source.descriptor().is_some() {
                self.code.retain(|known| known != source);
                self.code.push(source.clone());
                self.loaded.model.take();
                self.upgrade_failed = false;
            }
        }
    }

    /// `recipe`, with the code that the program has given for its custom views.
    pub fn with_code(&self, mut recipe: Recipe) -> Recipe {
        recipe.attach_from(&self.code);
        recipe
    }

    pub fn model_with_code(&self, mut model: Model) -> Model {
        model.attach_from(&self.code);
        model
    }

    pub fn recipe(&self) -> Result<Recipe> {
        Ok(self.with_code(self.header.recipe()?))
    }

    /// There is none until the recipe's codebooks have had shapes to be fitted to.
    pub fn model_if_any(&self) -> Result<Option<&Model>> {
        let load = || {
            let Some(bytes) = MODEL.find(&self.db, 0)? else {
                return Ok(None);
            };
            match Model::from_bytes(&bytes) {
                Ok(model) => Ok(Some(self.model_with_code(model))),
                Err(pipeline::Error::View {
                    problem: ViewProblem::OtherVersion { .. },
                    ..
                }) => Err(Cause::Outdated),
                Err(error) => Err(error.into()),
            }
        };
        Ok(once(&self.loaded.model, load)?.as_ref())
    }

    pub fn model(&self) -> Result<&Model> {
        self.model_if_any()?.ok_or(Cause::Empty)
    }

    pub fn put_model(&mut self, model: Model) -> Result<()> {
        MODEL.put(&self.db, 0, &model.to_bytes())?;
        self.header.recipe = model.recipe().to_toml();
        self.loaded.model = Some(model).into();
        Ok(())
    }

    pub fn count(&self) -> Result<usize> {
        entries::count(&self.db)
    }

    /// All vectors, one after another. They have one length.
    pub fn vectors(&self) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        let lengths = VECTORS.scan(&self.db, |bytes| {
            values.extend(blob::floats(bytes));
            bytes.len()
        })?;
        if lengths.len() != self.count()? || lengths.iter().any(|&length| length != lengths[0]) {
            return Err(VECTORS.damage());
        }
        Ok(values)
    }

    pub fn graph(&self) -> Result<Option<&NeighborGraph>> {
        let load = || {
            let (values, count) = (self.vectors()?, self.count()?);
            if count == 0 {
                return Ok(None);
            }
            let (model, dimensions) = (self.model()?, values.len() / count);
            let rows = NEIGHBORS.scan(&self.db, blob::neighbors)?;
            let assemble = || {
                let vectors = VectorSet::new(values, dimensions, model.metric())?;
                let k = backend::neighbors_needed(model);
                NeighborGraph::from_parts(vectors, Neighbors::new(rows)?, k)
            };
            assemble().map(Some).map_err(Cause::unreadable)
        };
        Ok(once(&self.loaded.graph, load)?.as_ref())
    }

    /// The graph, to change and then put back in `loaded`.
    pub fn take_graph(&mut self) -> Result<Option<NeighborGraph>> {
        self.graph()?;
        Ok(self.loaded.graph.take().flatten())
    }

    pub fn entries(&self) -> Result<&[Entry]> {
        Ok(once(&self.loaded.entries, || entries::all(&self.db))?)
    }

    /// The caller's own vectors of each shape, as given.
    pub fn own_vectors(&self) -> Result<Vec<Vectors>> {
        if self.header.is_format_1() {
            return format1::own_vectors(&self.db, &self.header);
        }
        let mut all = vec![Vectors::new(); self.count()?];
        for position in OWN_VECTORS.positions(&self.db)? {
            let vectors = all.get_mut(position).ok_or_else(|| OWN_VECTORS.damage())?;
            *vectors = blob::unpack(&OWN_VECTORS.get(&self.db, position)?)?;
        }
        Ok(all)
    }

    /// The ids of the shapes that were last described from their stored meshes, in natural order.
    pub fn simplified(&self) -> Result<Vec<String>> {
        if self.header.is_format_1() {
            return Ok(Vec::new());
        }
        let mut ids = SIMPLIFIED.scan(&self.db, |id| String::from_utf8_lossy(id).into_owned())?;
        ids.sort_by(|a, b| isoshape_numerics::natural_order(a, b));
        Ok(ids)
    }
}
