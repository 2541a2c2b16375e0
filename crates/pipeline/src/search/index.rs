use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use isoshape_descriptors::Descriptor;
use isoshape_geometry::TriMesh;
use isoshape_matching::Tolerance;
use isoshape_numerics::NeighborGraph;

use super::gallery::{self, Gallery};
use super::graph::{build_graph, place};
use crate::DuplicateGroup;
use crate::backend::Reporter;
use crate::duplicates::duplicates;
use crate::{
    Collection, DescribedCollection, Description, Entry, Error, Flaw, Hits, Model, Query, Recipe,
    Search, Skipped,
};

/// Shapes in memory, to search. Made by [`Recipe::index`], or empty from a [`Model`].
///
/// Its model never changes. `Index::default()` has nothing fitted and searches on fingerprints.
/// It serialises whole, in any serde format, and what an earlier release stored loads as its
/// [`Model`] does. To keep a shared index unlocked while a mesh is described,
/// give a clone of its [`model`](Self::model) that job and pass in the [`Description`].
///
/// ```
/// use isoshape_mesh_ops::{Creature, Species};
/// use isoshape_pipeline::{Index, Search};
///
/// let mut index = Index::default();
/// for species in Species::ALL {
///     index.insert(format!("{species:?}"), &Creature::new(species).pose(1).mesh(600))?;
/// }
/// let query = Creature::new(Species::Octopus).pose(2).mesh(600);
/// assert_eq!(index.search(&query, 3)?[0].id, "Octopus");
/// let others = index.search(&query, Search::top(3).only(|id| id != "Octopus"))?;
/// assert!(others.len() == 3 && others.iter().all(|hit| hit.id != "Octopus"));
/// # Ok::<(), isoshape_pipeline::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Index {
    model: Model,
    entries: Vec<Entry>,
    graph: Option<NeighborGraph>,
    pub(crate) skipped: Vec<Skipped>,
    positions: HashMap<String, usize>,
    /// The hash and the position of each shape.
    hashes: BTreeSet<([u8; 32], usize)>,
    meshes: Meshes,
}

/// Where the meshes as given are. It is no part of an index's value.
#[derive(Debug, Clone, Default)]
struct Meshes(Collection);

impl PartialEq for Meshes {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Recipe {
    /// [`fit`](Self::fit)s a model to `shapes` and indexes them. Shapes that fail are left out,
    /// and listed by [`Index::skipped`].
    pub fn index(&self, shapes: &Collection) -> Result<Index, Error> {
        let mut index = Index::try_from(self.fit(shapes)?)?;
        let mut meshes = shapes.clone();
        meshes.set_reporter(Reporter::default());
        index.set_meshes(meshes);
        Ok(index)
    }
}

impl Index {
    /// An empty index for the vectors of `model`.
    pub fn new(model: Model) -> Self {
        Self::from_parts(model, Vec::new(), None).expect("no shapes need no graph")
    }

    /// Puts an index together from what a [`Gallery`] holds: `graph` has the vector that `model`
    /// gave each of `entries`, in their order.
    pub fn from_parts(
        model: Model,
        entries: Vec<Entry>,
        graph: Option<NeighborGraph>,
    ) -> Result<Self, Error> {
        let shapes = entries.len();
        let vectors = graph.as_ref().map_or(0, |graph| graph.vectors().len());
        if vectors != shapes {
            return Err(Flaw::VectorCount { vectors, shapes }.into());
        }
        let mut positions = HashMap::new();
        for (position, entry) in entries.iter().enumerate() {
            if positions.insert(entry.id.clone(), position).is_some() {
                return Err(Flaw::RepeatedId(entry.id.clone()).into());
            }
        }
        Ok(Self {
            model,
            hashes: entries.iter().map(|entry| entry.hash).zip(0..).collect(),
            entries,
            graph: graph.filter(|_| vectors > 0),
            skipped: Vec::new(),
            positions,
            meshes: Meshes::default(),
        })
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Supplies the code of a custom view after loading; see [`Model::attach`].
    pub fn attach(&mut self, descriptor: impl Descriptor + 'static) -> Result<(), Error> {
        self.model.attach(descriptor)
    }

    /// The number of shapes.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no shapes.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The shapes, in the order in which they came, until one is removed.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The shape of that id.
    pub fn get(&self, id: &str) -> Option<&Entry> {
        self.positions
            .get(id)
            .map(|&position| &self.entries[position])
    }

    /// What was left out when the index was built, and why.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// Adds a mesh, or replaces the shape of that id, which keeps its label.
    pub fn insert(&mut self, id: impl Into<String>, mesh: &TriMesh) -> Result<(), Error> {
        self.insert_described(id, self.model.describe(mesh)?)
    }

    /// [`insert`](Self::insert), for a mesh that this index's model has described.
    pub fn insert_described(
        &mut self,
        id: impl Into<String>,
        description: Description,
    ) -> Result<(), Error> {
        self.model.check(&description)?;
        let mut entry = Entry::new(id.into(), None, &description.facts, description.fingerprint);
        let position = self.positions.get(&entry.id).copied().unwrap_or(self.len());
        place(&self.model, &mut self.graph, position, &description.vector)?;
        if let Some(old) = self.entries.get_mut(position) {
            self.hashes.remove(&(old.hash, position));
            entry.label = old.label.take();
            *old = entry;
        } else {
            self.entries.push(entry);
        }
        self.register(position);
        Ok(())
    }

    /// Sets or clears a shape's label. The model does not learn from it.
    pub fn set_label(&mut self, id: &str, label: Option<&str>) -> Result<(), Error> {
        let position = self
            .positions
            .get(id)
            .ok_or_else(|| Error::UnknownId(id.into()))?;
        self.entries[*position].label = label.map(String::from);
        Ok(())
    }

    /// Removes a shape and returns it.
    pub fn remove(&mut self, id: &str) -> Result<Entry, Error> {
        let position = self
            .positions
            .remove(id)
            .ok_or_else(|| Error::UnknownId(id.into()))?;
        let entry = self.entries.swap_remove(position);
        self.hashes.remove(&(entry.hash, position));
        if let Some(moved) = self.entries.get(position) {
            self.hashes.remove(&(moved.hash, self.entries.len()));
            self.register(position);
        }
        if self.entries.is_empty() {
            self.graph = None;
        } else if let Some(graph) = &mut self.graph {
            graph.swap_remove(position);
        }
        Ok(entry)
    }

    fn register(&mut self, position: usize) {
        self.positions
            .insert(self.entries[position].id.clone(), position);
        self.hashes.insert((self.entries[position].hash, position));
    }

    /// The shapes most like a mesh, a [`Description`] or a stored id, re-ranked as the recipe says.
    /// `search` is a number of hits, or a [`Search`] with a cutoff or a filter.
    ///
    /// An exact copy of the query is always the first hit.
    pub fn search<'a>(
        &self,
        query: impl Into<Query<'a>>,
        search: impl Into<Search<'a>>,
    ) -> Result<Hits, Error> {
        gallery::search(self, query.into(), &search.into())
    }

    /// Says where the meshes of the shapes are, by id, so that duplicates can be verified.
    ///
    /// [`Recipe::index`] does this with its collection. An index does not serialise them, and
    /// keeps no mesh that is [`insert`](Self::insert)ed. One that is not the mesh that was
    /// described is passed over.
    pub fn set_meshes(&mut self, meshes: Collection) {
        self.meshes = Meshes(meshes);
    }

    /// The groups of shapes that are one surface, size and hand, with their relatives, in natural
    /// order. The time is about linear in the number of shapes.
    ///
    /// Shapes are aligned by their [meshes](Self::set_meshes). One that has none is a duplicate
    /// only of equal vertices and faces, and one whose file is gone of nothing. Their likely
    /// copies are listed as unverified. It fails only if the meshes' progress callback cancels.
    pub fn duplicate_groups(&self, tolerance: Tolerance) -> Result<Vec<DuplicateGroup>, Error> {
        duplicates(&self.entries, &self.meshes.0, tolerance)
    }

    /// The ids of the [`duplicate_groups`](Self::duplicate_groups) that have two or more, at the
    /// default tolerance. It reports no progress.
    pub fn duplicates(&self) -> Vec<Vec<String>> {
        let mut meshes = self.meshes.0.clone();
        meshes.set_reporter(Reporter::default());
        let groups = duplicates(&self.entries, &meshes, Tolerance::default());
        DuplicateGroup::ids_of(groups.expect("there is no callback to cancel it"))
    }
}

impl Gallery for Index {
    type Error = Error;

    fn model(&self) -> &Model {
        &self.model
    }

    fn graph(&self) -> Option<&NeighborGraph> {
        self.graph.as_ref()
    }

    fn entry(&self, position: usize) -> Result<Cow<'_, Entry>, Error> {
        Ok(Cow::Borrowed(&self.entries[position]))
    }

    fn entries(&self) -> Result<&[Entry], Error> {
        Ok(&self.entries)
    }

    fn position(&self, id: &str) -> Result<Option<usize>, Error> {
        Ok(self.positions.get(id).copied())
    }

    fn copies(&self, hash: &[u8; 32]) -> Result<Vec<usize>, Error> {
        let copies = self.hashes.range((*hash, 0)..=(*hash, usize::MAX));
        Ok(copies.map(|&(_, position)| position).collect())
    }
}

impl Default for Index {
    fn default() -> Self {
        Self::new(Model::default())
    }
}

impl TryFrom<DescribedCollection> for Index {
    type Error = Error;

    fn try_from(shapes: DescribedCollection) -> Result<Self, Error> {
        let model = shapes.model;
        let (mut values, mut entries) = (Vec::new(), Vec::new());
        for (id, description) in shapes.ids.into_iter().zip(shapes.descriptions) {
            model.check(&description)?;
            values.extend(&description.vector);
            let label = shapes.labels.name(entries.len()).map(String::from);
            entries.push(Entry::new(
                id,
                label,
                &description.facts,
                description.fingerprint,
            ));
        }
        let graph = build_graph(&model, values, entries.len())?;
        Ok(Self {
            skipped: shapes.skipped,
            ..Self::from_parts(model, entries, graph)?
        })
    }
}
