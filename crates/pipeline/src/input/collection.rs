use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use isoshape_geometry::TriMesh;
use isoshape_numerics::{Labels, natural_order};
use rayon::prelude::*;

use super::progress::Reporter;
use crate::{Error, Progress, Skipped, Stage};

/// A shape's plain vectors, by the name of their view.
pub type Vectors = BTreeMap<String, Vec<f32>>;

type Loader = dyn Fn() -> Result<TriMesh, Box<dyn std::error::Error + Send + Sync>> + Send + Sync;

/// Shapes under ids, from files or from memory, with labels if there are any.
///
/// Files are read only when needed, and not kept. Labels that are set here are learned from.
#[derive(Clone, Default)]
pub struct Collection {
    pub(crate) items: Vec<Item>,
    positions: HashMap<String, usize>,
    skipped: Vec<Skipped>,
    reporter: Reporter,
}

#[derive(Clone)]
pub(crate) struct Item {
    pub id: String,
    pub label: Option<String>,
    pub vectors: Vectors,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    File(PathBuf),
    Memory(Arc<TriMesh>),
    Loader(Arc<Loader>),
}

impl Item {
    pub fn mesh(&self) -> Result<Cow<'_, TriMesh>, Error> {
        Ok(match &self.origin {
            Origin::File(path) => Cow::Owned(isoshape_mesh_io::read(path)?),
            Origin::Memory(mesh) => Cow::Borrowed(mesh),
            Origin::Loader(load) => Cow::Owned(load().map_err(Error::Load)?),
        })
    }
}

impl Collection {
    /// An empty collection.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every mesh file below `dir`, in natural order (`T2` before `T10`), under its path below `dir`.
    pub fn from_dir(dir: impl AsRef<Path>) -> Result<Self, Error> {
        let mut listing = isoshape_mesh_io::find_meshes(dir)?;
        listing.files.sort_by(|a, b| natural_order(&a.id, &b.id));
        let mut shapes = Self::new();
        shapes.skipped = Skipped::from_listing(&listing);
        for file in listing.files {
            shapes.insert_file(file.id, file.path);
        }
        Ok(shapes)
    }

    /// Adds a mesh at the end, or replaces the mesh of that id.
    pub fn insert(&mut self, id: impl Into<String>, mesh: TriMesh) {
        self.put(id.into(), Origin::Memory(Arc::new(mesh)));
    }

    /// Like [`insert`](Self::insert), for a file that is read when it is needed.
    pub fn insert_file(&mut self, id: impl Into<String>, path: impl Into<PathBuf>) {
        self.put(id.into(), Origin::File(path.into()));
    }

    /// Like [`insert`](Self::insert), for a mesh that `load` makes whenever it is needed.
    pub fn insert_with(
        &mut self,
        id: impl Into<String>,
        load: impl Fn() -> Result<TriMesh, Box<dyn std::error::Error + Send + Sync>>
        + Send
        + Sync
        + 'static,
    ) {
        self.put(id.into(), Origin::Loader(Arc::new(load)));
    }

    fn put(&mut self, id: String, origin: Origin) {
        match self.positions.get(&id) {
            Some(&position) => self.items[position].origin = origin,
            None => self.push(Item {
                id,
                label: None,
                vectors: Vectors::new(),
                origin,
            }),
        }
    }

    fn push(&mut self, item: Item) {
        self.positions.insert(item.id.clone(), self.items.len());
        self.items.push(item);
    }

    fn position(&self, id: &str) -> Result<usize, Error> {
        self.positions
            .get(id)
            .copied()
            .ok_or_else(|| Error::UnknownId(id.into()))
    }

    /// Gives a shape its values for the view [`View::vectors`](crate::View::vectors) of that name.
    pub fn set_vector(&mut self, id: &str, view: &str, values: Vec<f32>) -> Result<(), Error> {
        let position = self.position(id)?;
        self.items[position].vectors.insert(view.into(), values);
        Ok(())
    }

    /// Sets or clears the label of one shape.
    pub fn set_label(&mut self, id: &str, label: Option<&str>) -> Result<(), Error> {
        let position = self.position(id)?;
        self.items[position].label = label.map(String::from);
        Ok(())
    }

    /// Sets all labels: one for each id, in order.
    pub fn set_labels(&mut self, labels: &Labels) -> Result<(), Error> {
        if labels.len() != self.len() {
            return Err(Error::LabelCount {
                labels: labels.len(),
                shapes: self.len(),
            });
        }
        for (position, item) in self.items.iter_mut().enumerate() {
            item.label = labels.name(position).map(String::from);
        }
        Ok(())
    }

    /// Has every job over this collection report to `callback`, from any of its threads. Returning
    /// `Break` ends the job with [`Error::Cancelled`].
    pub fn on_progress(
        &mut self,
        callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) {
        self.set_reporter(Reporter::new(callback));
    }

    /// What jobs over this collection report to.
    pub fn reporter(&self) -> &Reporter {
        &self.reporter
    }

    /// [`on_progress`](Self::on_progress), for a backend that passes on its own callbacks.
    pub fn set_reporter(&mut self, reporter: Reporter) {
        self.reporter = reporter;
    }

    /// The number of shapes.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there are no shapes.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The ids, in order.
    pub fn ids(&self) -> Vec<&str> {
        self.items.iter().map(|item| item.id.as_str()).collect()
    }

    /// The labels, in order.
    pub fn labels(&self) -> Labels {
        Labels::partial(self.items.iter().map(|item| item.label.as_deref()))
    }

    /// The mesh of a shape, as given.
    pub fn mesh(&self, id: &str) -> Result<Cow<'_, TriMesh>, Error> {
        self.items[self.position(id)?].mesh()
    }

    /// The file that the shape of that id is read from, if there is such a shape and file.
    pub(crate) fn file(&self, id: &str) -> Option<&Path> {
        match &self.items[*self.positions.get(id)?].origin {
            Origin::File(path) => Some(path),
            _ => None,
        }
    }

    /// The plain vectors of a shape.
    pub fn vectors(&self, id: &str) -> Result<&Vectors, Error> {
        Ok(&self.items[self.position(id)?].vectors)
    }

    /// What [`from_dir`](Self::from_dir) could not list, such as 3D files of other formats.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// The shapes at `positions`, with the same callback.
    pub(crate) fn select(&self, positions: &[usize]) -> Self {
        let mut chosen = Self {
            reporter: self.reporter.clone(),
            ..Self::new()
        };
        for &position in positions {
            chosen.push(self.items[position].clone());
        }
        chosen
    }

    /// Runs `step` on all `inputs` in parallel, as one stage of progress.
    pub(crate) fn run<I: Send, T: Send>(
        &self,
        stage: Stage,
        inputs: Vec<I>,
        step: impl Fn(I) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let (total, finished) = (inputs.len(), AtomicUsize::new(0));
        self.reporter.report(stage, 0, total)?;
        // Meshes differ a thousandfold in cost, so each is a task of its own.
        let steps = inputs.into_par_iter().with_max_len(1).map(|input| {
            let output = step(input);
            let done = finished.fetch_add(1, Ordering::Relaxed) + 1;
            self.reporter.report(stage, done, total)?;
            Ok(output)
        });
        steps.collect()
    }
}

impl<S: Into<String>> FromIterator<(S, TriMesh)> for Collection {
    fn from_iter<I: IntoIterator<Item = (S, TriMesh)>>(meshes: I) -> Self {
        let mut shapes = Self::new();
        for (id, mesh) in meshes {
            shapes.insert(id, mesh);
        }
        shapes
    }
}

impl std::fmt::Debug for Collection {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Collection")
            .field("ids", &self.ids())
            .finish_non_exhaustive()
    }
}
