//! Opening a library, and reading it.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use isoshape_descriptors::Descriptor;
use isoshape_geometry::TriMesh;
use isoshape_pipeline::backend::{self, Gallery, Reporter};
use isoshape_pipeline::{Collection, Entry, Hits, Index, Model, Progress, Query, Recipe, Search};

use crate::disk::header::Header;
use crate::disk::table::{MESHES, MODEL};
use crate::disk::{blob, entries, file};
use crate::error::Result;
use crate::gallery::Shapes;
use crate::state::State;
use crate::{Error, Shard};

/// Shapes in one SQLite file, to search.
///
/// Each call sees the library as it is then, also while another process changes it. The first
/// search loads the vectors, and later ones reuse them. A handle serves one thread at a time; to
/// search from many, open several or share [`to_index`](Self::to_index).
///
/// A library of an earlier release is [`upgrade`](Self::upgrade)d by the first call that needs its
/// vectors or changes it.
pub struct Library {
    path: PathBuf,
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

impl From<Recipe> for ModelSource {
    fn from(recipe: Recipe) -> Self {
        Self::Recipe(recipe)
    }
}

impl ModelSource {
    pub(crate) fn recipe(&self) -> &Recipe {
        match self {
            Self::Recipe(recipe) => recipe,
            Self::Model { model, .. } => model.recipe(),
        }
    }

    fn create(&self, path: &Path) -> Result<()> {
        let mut header = Header::new(self.recipe());
        let model = match self {
            Self::Recipe(recipe) => model_without_shapes(recipe)?,
            Self::Model { model, shard } => {
                header.fixed = true;
                header.shard = *shard;
                // A shard that has not seen its folder yet must not be merged.
                header.finished = shard.is_none();
                Some(model.clone())
            }
        };
        file::create(path, |db| {
            MODEL.set(db, 0, model.map(|model| model.to_bytes()).as_deref())?;
            header.write(db)
        })
    }
}

/// The model of an empty library. Codebooks need shapes, so a recipe with them has none yet.
pub(crate) fn model_without_shapes(recipe: &Recipe) -> Result<Option<Model>> {
    // Reading it back checks it, and shows that the library will open again.
    Recipe::from_toml(&recipe.to_toml())?;
    if recipe.has_codebooks() {
        return Ok(None);
    }
    Ok(Some(backend::start(recipe, &Collection::new())?))
}

impl Library {
    /// Makes an empty library. It never overwrites a file.
    pub fn create(path: impl AsRef<Path>, source: impl Into<ModelSource>) -> Result<Self, Error> {
        let (path, source) = (path.as_ref(), source.into());
        source.create(path).map_err(|cause| cause.at(path))?;
        let mut library = Self::open(path)?;
        library.state.get_mut().keep_code(source.recipe());
        Ok(library)
    }

    /// Opens a library, which may be read-only. It never makes or changes one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let state = State::open(path).map_err(|cause| cause.at(path))?;
        Ok(Self {
            path: path.into(),
            state: RefCell::new(state),
        })
    }

    /// Runs `job`, and names this library in its error.
    pub(crate) fn with<T>(&self, job: impl FnOnce(&mut State) -> Result<T>) -> Result<T, Error> {
        job(&mut self.state.borrow_mut()).map_err(|cause| cause.at(&self.path))
    }

    /// Reads the library as it is stored.
    pub(crate) fn read<T>(&self, job: impl FnOnce(&State) -> Result<T>) -> Result<T, Error> {
        self.with(|state| state.read(job))
    }

    /// Reads the library, once its shapes are described as this release describes them if they
    /// can be.
    pub(crate) fn read_upgraded<T>(
        &self,
        job: impl FnOnce(&State) -> Result<T>,
    ) -> Result<T, Error> {
        self.with(|state| {
            state.upgrade_if_possible()?;
            state.read(job)
        })
    }

    /// [`read_upgraded`](Self::read_upgraded), for the only writer.
    pub(crate) fn write_upgraded<T>(
        &mut self,
        job: impl FnOnce(&mut State) -> Result<T>,
    ) -> Result<T, Error> {
        self.with(|state| {
            state.upgrade_if_possible()?;
            state.write(job)
        })
    }

    /// Supplies the code of a custom view after opening; see [`Model::attach`].
    pub fn attach(&mut self, descriptor: impl Descriptor + 'static) -> Result<(), Error> {
        self.with(|state| {
            let mut recipe = state.read(State::recipe)?;
            recipe.attach(descriptor)?;
            state.keep_code(&recipe);
            Ok(())
        })
    }

    /// Has every long job report to `callback`, from any of its threads. Returning `Break` ends
    /// the job, which keeps what it had finished.
    pub fn on_progress(
        &mut self,
        callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) {
        self.state.get_mut().reporter = Reporter::new(callback);
    }

    /// The recipe.
    pub fn recipe(&self) -> Result<Recipe, Error> {
        self.read(State::recipe)
    }

    /// The model that searches use now. Until the first run has finished, its metric is not fitted.
    pub fn model(&self) -> Result<Model, Error> {
        self.read_upgraded(|state| state.model().cloned())
    }

    /// [`model`](Self::model), without upgrading the library first. Processes that each take the
    /// model for a shard then all get the same one.
    pub fn stored_model(&self) -> Result<Model, Error> {
        self.read(|state| state.model().cloned())
    }

    /// The number of shapes.
    pub fn len(&self) -> Result<usize, Error> {
        self.read(State::count)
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
        let (query, options) = (query.into(), search.into());
        let model = self.read_upgraded(|state| Ok(state.model_if_any()?.cloned()))?;
        // Describing takes long, so it is done outside the transaction, and keeps no writer waiting.
        let early = match (query, model) {
            (Query::Mesh(_), None) => return Ok(Hits::default()),
            (Query::Mesh(mesh), Some(model)) => Some(model.describe(mesh)),
            _ => None,
        };
        self.read(|state| {
            let shapes = Shapes::new(state)?;
            match &early.transpose()? {
                Some(described) if described.model == shapes.model().id() => {
                    backend::search(&shapes, described.into(), &options)
                }
                _ => backend::search(&shapes, query, &options),
            }
        })
    }

    /// All shapes.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        self.read(|state| entries::all(&state.db))
    }

    /// The shape of that id.
    pub fn get(&self, id: &str) -> Result<Option<Entry>, Error> {
        self.read(|state| {
            let position = entries::position(&state.db, id)?;
            position
                .map(|position| entries::get(&state.db, position))
                .transpose()
        })
    }

    /// A shape's stored mesh: repaired, of at most 1,200 vertices, and in its own units.
    pub fn mesh(&self, id: &str) -> Result<TriMesh, Error> {
        self.read(|state| {
            let position = entries::known_position(&state.db, id)?;
            blob::mesh(&MESHES.get(&state.db, position)?)
        })
    }

    /// A copy in memory, which many threads can search at once.
    pub fn to_index(&self) -> Result<Index, Error> {
        self.read_upgraded(|state| {
            let (model, graph) = (state.model()?.clone(), state.graph()?.cloned());
            let (entries, meshes) = state.given_meshes()?;
            let mut index = Index::from_parts(model, entries, graph)?;
            index.set_meshes(meshes);
            Ok(index)
        })
    }
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Library").field(&self.path).finish()
    }
}
