//! A connection, with what it has loaded of the library so far.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use isoshape_numerics::{NeighborGraph, Neighbors, VectorSet};
use isoshape_pipeline::backend::{self, Gallery, Reporter};
use isoshape_pipeline::{Entry, Model, Recipe};
use rusqlite::Connection;

use crate::error::{Cause, Result};
use crate::rows::{self, Header, MODEL, NEIGHBORS, VECTORS};
use crate::{blob, file};

pub(crate) struct State {
    pub path: PathBuf,
    pub db: Connection,
    pub header: Header,
    pub loaded: Loaded,
    /// The recipe as the program gave it, with the code of its custom views.
    pub code: Option<Recipe>,
    pub progress: Reporter,
}

/// Valid for the header's generation.
#[derive(Default)]
pub(crate) struct Loaded {
    pub model: OnceCell<Option<Model>>,
    pub graph: OnceCell<Option<NeighborGraph>>,
    pub entries: OnceCell<Vec<Entry>>,
}

fn once<T>(cell: &OnceCell<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => load().map(|value| cell.get_or_init(|| value)),
    }
}

impl State {
    pub fn open(path: &Path) -> Result<Self> {
        let db = file::open(path)?;
        Ok(Self {
            path: std::path::absolute(path)?,
            header: Header::read(&db)?,
            db,
            loaded: Loaded::default(),
            code: None,
            progress: Reporter::default(),
        })
    }

    /// Forgets what was loaded if the library has changed since.
    pub fn refresh(&mut self) -> Result<()> {
        let header = Header::read(&self.db)?;
        if header != self.header {
            (self.header, self.loaded) = (header, Loaded::default());
        }
        Ok(())
    }

    /// Runs `job` as one transaction. What it reads is of one generation.
    pub fn transaction<T>(&mut self, job: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.db.execute_batch("BEGIN")?;
        let outcome = job(self).and_then(|value| Ok((value, self.db.execute_batch("COMMIT")?).0));
        // SQLite ends a transaction by itself after some errors.
        if !self.db.is_autocommit() {
            drop(self.db.execute_batch("ROLLBACK"));
        }
        outcome
    }

    /// Writes what `job` writes and the header, all or nothing, as the next generation.
    pub fn commit<T>(&mut self, job: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.transaction(|state| {
            state.header.generation += 1;
            // Writing first makes SQLite wait for a lock, where it would give up after a read.
            state.header.write(&state.db)?;
            let value = job(state)?;
            state.loaded.entries.take();
            state.header.write(&state.db)?;
            Ok(value)
        })
    }

    pub fn recipe(&self) -> Result<Recipe> {
        let stored = self.header.recipe()?;
        let code = self.code.as_ref().filter(|&code| *code == stored);
        Ok(code.cloned().unwrap_or(stored))
    }

    /// There is none until the recipe's codebooks have had shapes to be fitted to.
    pub fn model_if_any(&self) -> Result<Option<&Model>> {
        let load = || {
            let Some(bytes) = MODEL.find(&self.db, 0)? else {
                return Ok(None);
            };
            // The checksum held, so the fault is not damage.
            let mut model = Model::from_bytes(&bytes).map_err(|_| Cause::Outdated)?;
            for view in self.code.iter().flat_map(|recipe| &recipe.views) {
                model.attach_from(std::slice::from_ref(&view.descriptor));
            }
            Ok(Some(model))
        };
        Ok(once(&self.loaded.model, load)?.as_ref())
    }

    pub fn model(&self) -> Result<&Model> {
        self.model_if_any()?.ok_or(Cause::Empty)
    }

    pub fn put_model(&mut self, model: Model) -> Result<()> {
        MODEL.put(&self.db, 0, &blob::pack(&model))?;
        self.header.recipe = model.recipe().to_toml();
        self.loaded.model = Some(model).into();
        Ok(())
    }

    /// All vectors one after another, and their number.
    pub fn vectors(&self) -> Result<(Vec<f32>, usize)> {
        let (count, mut values) = (rows::count(&self.db)?, Vec::new());
        let lengths = VECTORS.scan(&self.db, |bytes| {
            values.extend(blob::floats(bytes));
            bytes.len()
        })?;
        match lengths.len() == count && lengths.iter().all(|&length| length == lengths[0]) {
            true => Ok((values, count)),
            false => Err(VECTORS.damage()),
        }
    }

    pub fn graph(&self) -> Result<Option<&NeighborGraph>> {
        let load = || {
            let (values, count @ 1..) = self.vectors()? else {
                return Ok(None);
            };
            let (model, dimensions) = (self.model()?, values.len() / count);
            let rows = NEIGHBORS.scan(&self.db, blob::neighbors)?;
            let assemble = || {
                let vectors = VectorSet::new(values, dimensions, model.metric())?;
                let k = backend::neighbors_needed(model);
                NeighborGraph::from_parts(vectors, Neighbors::new(rows)?, k)
            };
            assemble().map(Some).map_err(Cause::damaged)
        };
        Ok(once(&self.loaded.graph, load)?.as_ref())
    }

    /// The graph, to change and then put back in `loaded`.
    pub fn take_graph(&mut self) -> Result<Option<NeighborGraph>> {
        self.graph()?;
        Ok(self.loaded.graph.take().flatten())
    }

    pub fn entries(&self) -> Result<&[Entry]> {
        Ok(once(&self.loaded.entries, || rows::entries(&self.db))?)
    }

    pub fn gallery(&self) -> Result<Shapes<'_>> {
        Ok(Shapes {
            state: self,
            model: self.model()?,
            graph: self.graph()?,
        })
    }
}

/// What a search reads. A plain one fetches only the entries of its hits.
pub(crate) struct Shapes<'a> {
    state: &'a State,
    model: &'a Model,
    graph: Option<&'a NeighborGraph>,
}

impl Shapes<'_> {
    fn checked(&self, position: usize) -> Result<usize> {
        let count = self.graph.map_or(0, |graph| graph.vectors().len());
        (position < count)
            .then_some(position)
            .ok_or_else(|| VECTORS.damage())
    }
}

impl Gallery for Shapes<'_> {
    type Error = Cause;

    fn model(&self) -> &Model {
        self.model
    }

    fn graph(&self) -> Option<&NeighborGraph> {
        self.graph
    }

    fn entry(&self, position: usize) -> Result<Cow<'_, Entry>> {
        match self.state.loaded.entries.get() {
            Some(entries) => Ok(Cow::Borrowed(&entries[position])),
            None => rows::entry(&self.state.db, position).map(Cow::Owned),
        }
    }

    fn entries(&self) -> Result<&[Entry]> {
        self.state.entries()
    }

    fn position(&self, id: &str) -> Result<Option<usize>> {
        let found = rows::position(&self.state.db, id)?;
        found.map(|at| self.checked(at)).transpose()
    }

    fn copies(&self, hash: &[u8; 32]) -> Result<Vec<usize>> {
        let sql = "SELECT position FROM shapes WHERE hash = ? ORDER BY position";
        rows::select(&self.state.db, sql, [hash], |row| self.checked(row.get(0)?))
    }

    fn has_labels(&self) -> Result<bool> {
        let sql = "SELECT 1 FROM shapes INDEXED BY labelled WHERE label IS NOT NULL LIMIT 1";
        Ok(self.state.db.prepare_cached(sql)?.exists([])?)
    }
}
