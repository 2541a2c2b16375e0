//! What a search takes and gives.

use std::borrow::Cow;

use isoshape_geometry::{Size, TriMesh};
use isoshape_matching::Moments;
use serde::{Deserialize, Serialize};

use crate::{Description, Fingerprint, MeshFacts};

/// Where a search starts. A `&TriMesh`, a `&Description` and a `&str` each convert to one.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Query<'a> {
    /// A mesh as read.
    Mesh(&'a TriMesh),
    /// A mesh that the same model has described.
    Description(&'a Description),
    /// The id of a stored shape, which is itself left out of the hits.
    Stored(&'a str),
}

/// How many hits are wanted, and which shapes may be among them. A number converts to one.
pub struct Search<'a> {
    pub(crate) count: usize,
    pub(crate) cutoff: Option<f32>,
    pub(crate) filter: Option<Box<Filter<'a>>>,
    pub(crate) folds: bool,
}

type Filter<'a> = dyn Fn(&str) -> bool + Send + Sync + 'a;

/// What is kept of a shape beside its vector.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Its id.
    pub id: String,
    /// Its class, if it has one.
    pub label: Option<String>,
    /// A hash of its vertices and faces as given.
    pub hash: [u8; 32],
    /// Its size in its own units.
    pub size: Size,
    /// Its fingerprint.
    pub fingerprint: Fingerprint,
    /// The moments of its triangles as given, unless release 0.1.0 described it.
    #[serde(default)]
    pub moments: Option<Moments>,
}

/// A stored shape that is like the query.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// Its id.
    pub id: String,
    /// What the hits are ordered by. It is 0 for a copy, and otherwise has no fixed scale: it
    /// depends on the model and on the other stored shapes.
    pub distance: f32,
    /// The distance between the two fingerprints, which depends on no other shape: below 0.02 for
    /// one surface, up to 0.2 for another pose, and up to 2 or so for another object.
    pub fingerprint_distance: f32,
    /// How many times longer it is than the query: the root of the ratio of their areas.
    pub scale_ratio: f64,
    /// Its class, if it has one.
    pub label: Option<String>,
    /// Whether it is no nearer than stored shapes that have nothing to do with each other. It is
    /// then a hit only because nothing is more similar.
    pub unrelated: bool,
    /// The ids that [`Search::fold_copies`] has folded into it.
    pub copies: Vec<String>,
}

/// The hits of a search, best first. It works as a slice, and in a `for` loop.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Hits {
    pub(crate) hits: Vec<Hit>,
    pub(crate) class: Option<String>,
    pub(crate) confidence: Option<f32>,
}

impl Entry {
    /// The entry of a shape, from its [`Description`] or its features.
    pub fn new(
        id: String,
        label: Option<String>,
        facts: &MeshFacts,
        fingerprint: Fingerprint,
    ) -> Self {
        Self {
            id,
            label,
            hash: facts.hash,
            size: facts.size,
            moments: facts.moments,
            fingerprint,
        }
    }
}

impl<'a> Search<'a> {
    /// The best `count` shapes, or all if there are fewer.
    pub fn top(count: usize) -> Self {
        Self {
            count,
            cutoff: None,
            filter: None,
            folds: false,
        }
    }

    /// Considers only shapes whose [`Hit::fingerprint_distance`] is at most `cutoff`.
    pub fn max_fingerprint_distance(mut self, cutoff: f32) -> Self {
        self.cutoff = Some(cutoff);
        self
    }

    /// Considers only shapes whose id passes `filter`.
    pub fn only(mut self, filter: impl Fn(&str) -> bool + Send + Sync + 'a) -> Self {
        self.filter = Some(Box::new(filter));
        self
    }

    /// Makes one hit of each shape and its copies, also turned, rescaled or tessellated otherwise.
    ///
    /// Copies are known by their moments and fingerprints, and are not aligned. So parts that differ
    /// in a tiny detail fold too, and only [`compare`](crate::compare) says what is safe to delete.
    pub fn fold_copies(mut self) -> Self {
        self.folds = true;
        self
    }

    /// Whether `shape` passes the filter and the cutoff.
    pub(crate) fn admits(&self, shape: &Entry, query: &Entry) -> bool {
        let is_near = |cutoff| query.fingerprint.distance(&shape.fingerprint) <= cutoff;
        self.passes_filter(shape) && self.cutoff.is_none_or(is_near)
    }

    pub(crate) fn passes_filter(&self, shape: &Entry) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter(&shape.id))
    }
}

impl Hits {
    /// The class of the best labelled shape that passes the filter, even if it is not a hit. A
    /// cutoff does not change it.
    ///
    /// There is none if the query is like no class: if it is far from that class by the class's own
    /// spread, or about as near to another. Only the nearest 256 shapes or so are asked.
    pub fn likely_class(&self) -> Option<&str> {
        self.class.as_deref()
    }

    /// How clearly the query is of its [`likely_class`](Self::likely_class), from 0.5 to 1.
    pub fn confidence(&self) -> Option<f32> {
        self.confidence
    }
}

impl std::fmt::Debug for Search<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Search")
            .field("count", &self.count)
            .field("cutoff", &self.cutoff)
            .field("folds", &self.folds)
            .finish_non_exhaustive()
    }
}

impl From<usize> for Search<'_> {
    fn from(count: usize) -> Self {
        Self::top(count)
    }
}

impl<'a> From<&'a TriMesh> for Query<'a> {
    fn from(mesh: &'a TriMesh) -> Self {
        Self::Mesh(mesh)
    }
}

impl<'a> From<&'a Description> for Query<'a> {
    fn from(description: &'a Description) -> Self {
        Self::Description(description)
    }
}

impl<'a> From<&'a str> for Query<'a> {
    fn from(id: &'a str) -> Self {
        Self::Stored(id)
    }
}

impl<'a> From<&'a Cow<'_, TriMesh>> for Query<'a> {
    fn from(mesh: &'a Cow<TriMesh>) -> Self {
        Self::Mesh(mesh)
    }
}

impl<'a> From<&'a String> for Query<'a> {
    fn from(id: &'a String) -> Self {
        Self::Stored(id)
    }
}

impl std::ops::Deref for Hits {
    type Target = [Hit];

    fn deref(&self) -> &[Hit] {
        &self.hits
    }
}

impl IntoIterator for Hits {
    type Item = Hit;
    type IntoIter = std::vec::IntoIter<Hit>;

    fn into_iter(self) -> Self::IntoIter {
        self.hits.into_iter()
    }
}

impl<'a> IntoIterator for &'a Hits {
    type Item = &'a Hit;
    type IntoIter = std::slice::Iter<'a, Hit>;

    fn into_iter(self) -> Self::IntoIter {
        self.hits.iter()
    }
}
