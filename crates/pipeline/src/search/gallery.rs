use std::borrow::Cow;

use isoshape_numerics::{Neighbor, NeighborGraph, natural_order};

use crate::search::groups::groups_within;
use crate::{Description, Entry, Error, Hit, Hits, Model, Query, Search, ViewSource};

/// Re-ranking chooses the hits from at least this many nearest shapes.
const CANDIDATES: usize = 256;

/// Shapes at the positions 0 to n - 1, wherever they are kept.
pub trait Gallery: Sized {
    /// Why reading can fail.
    type Error: From<Error>;

    /// The model of the vectors.
    fn model(&self) -> &Model;

    /// The vectors and their neighbours, if there are any.
    fn graph(&self) -> Option<&NeighborGraph>;

    /// The shape at a position.
    fn entry(&self, position: usize) -> Result<Cow<'_, Entry>, Self::Error>;

    /// All shapes, in order.
    fn entries(&self) -> Result<&[Entry], Self::Error>;

    /// The position of an id.
    fn position(&self, id: &str) -> Result<Option<usize>, Self::Error>;

    /// The positions of the shapes that have this hash, in ascending order.
    fn copies(&self, hash: &[u8; 32]) -> Result<Vec<usize>, Self::Error>;

    /// Whether any shape may have a label.
    fn has_labels(&self) -> Result<bool, Self::Error>;

    /// See [`Index::search`](crate::Index::search).
    fn find(&self, query: Query, search: &Search) -> Result<Hits, Self::Error> {
        if let Some(cutoff) = search.cutoff.filter(|it| it.is_nan() || *it < 0.0) {
            return Err(Error::Cutoff(cutoff).into());
        }
        match query {
            Query::Mesh(mesh) => self.find((&self.model().describe(mesh)?).into(), search),
            Query::Description(description) => {
                self.model().check(description)?;
                let entry = Entry::new(String::new(), None, description.clone());
                rank(self, &description.vector, &entry, None, search)
            }
            Query::Stored(id) => {
                let found = self.position(id)?.zip(self.graph());
                let (at, graph) = found.ok_or_else(|| Error::UnknownId(id.into()))?;
                let entry = self.entry(at)?;
                rank(self, graph.vectors().vector(at), &entry, Some(at), search)
            }
        }
    }
}

/// See [`Index::duplicates`](crate::Index::duplicates).
pub fn duplicates(entries: &[Entry]) -> Result<Vec<Vec<String>>, Error> {
    (entries.iter()).try_for_each(|entry| entry.check_like(&entries[0]))?;
    let ids = |group: Vec<usize>| {
        let mut ids = Vec::from_iter(group.iter().map(|&at| entries[at].id.clone()));
        ids.sort_by(|a, b| natural_order(a, b));
        ids
    };
    let apart = |a: usize, b: usize| (entries[a].fingerprint).unlikeness(&entries[b].fingerprint);
    let groups = groups_within(entries.len(), 1.0, apart);
    let mut groups = Vec::from_iter(groups.into_iter().map(ids));
    groups.sort_by(|a, b| natural_order(&a[0], &b[0]));
    Ok(groups)
}

impl Entry {
    pub(crate) fn new(id: String, label: Option<String>, description: Description) -> Self {
        Self {
            id,
            label,
            hash: description.facts.hash,
            size: description.facts.size,
            fingerprint: description.fingerprint,
        }
    }

    pub(crate) fn check_like(&self, other: &Self) -> Result<(), Error> {
        match self.fingerprint.values().len() == other.fingerprint.values().len() {
            true => Ok(()),
            false => Err(Error::Incompatible(
                "the fingerprints differ in length: describe the shapes again".into(),
            )),
        }
    }
}

fn rank<G: Gallery>(
    gallery: &G,
    vector: &[f32],
    query: &Entry,
    own: Option<usize>,
    search: &Search,
) -> Result<Hits, G::Error> {
    let Some(graph) = gallery.graph() else {
        return Ok(Hits::default());
    };
    query.check_like(&*gallery.entry(0)?)?;
    let (model, vectors) = (gallery.model(), graph.vectors());
    let narrowed = search.cutoff.is_some() || search.filter.is_some();
    let entries = if narrowed { gallery.entries()? } else { &[] };
    let allows = |at: usize| {
        let near = |cutoff| query.fingerprint.distance(&entries[at].fingerprint) <= cutoff;
        let passes = (search.filter.as_ref()).is_none_or(|filter| filter(&entries[at].id));
        own != Some(at) && passes && search.cutoff.is_none_or(near)
    };

    // A copy is at distance 0 even if another machine rounded its vector otherwise. But with plain
    // vectors as a view, the same mesh need not be the same shape.
    let mut views = model.recipe().views.iter();
    let copies = match views.any(|view| matches!(view.descriptor, ViewSource::Vectors { .. })) {
        true => Vec::new(),
        false => gallery.copies(&query.hash)?,
    };
    let vector = copies.first().map_or(vector, |&at| vectors.vector(at));

    // Re-ranking judges the query by its true neighbours, whether or not they may be hits.
    let count = (CANDIDATES.max(graph.k())).max(search.count.saturating_add(1));
    let mut candidates = vectors.search(vector, count).map_err(Error::from)?;
    if narrowed && candidates.len() == count {
        let allowed = vectors.search_where(vector, count, f32::INFINITY, allows);
        candidates.extend(allowed.map_err(Error::from)?);
    }
    candidates.retain(|it| copies.binary_search(&(it.index as usize)).is_err());
    candidates.extend(copies.iter().map(|&at| Neighbor {
        index: at as u32,
        distance: 0.0,
    }));
    candidates.sort_by(Neighbor::rank_order);
    candidates.dedup();
    if let Some(reranker) = model.reranker() {
        candidates =
            (reranker.rerank_query(graph.neighbors(), &candidates)).map_err(Error::from)?;
    }
    candidates.retain(|it| allows(it.index as usize));

    // Equal distances are ordered by what the shapes are, and not by when they came.
    let (mut found, seeks_class) = (Hits::default(), gallery.has_labels()?);
    for tied in candidates.chunk_by(|a, b| a.distance == b.distance) {
        if found.len() >= search.count && (found.class.is_some() || !seeks_class) {
            break;
        }
        let hit = |it: &Neighbor| {
            let entry = gallery.entry(it.index as usize)?;
            let hit = Hit {
                id: entry.id.clone(),
                distance: it.distance,
                fingerprint_distance: query.fingerprint.distance(&entry.fingerprint),
                scale_ratio: (entry.size.area / query.size.area).sqrt(),
                label: entry.label.clone(),
            };
            Ok((entry.hash != query.hash, hit))
        };
        let mut hits = (tied.iter().map(hit)).collect::<Result<Vec<_>, G::Error>>()?;
        hits.sort_by(|(a_differs, a), (b_differs, b)| {
            (a_differs.cmp(b_differs))
                .then(a.fingerprint_distance.total_cmp(&b.fingerprint_distance))
                .then_with(|| natural_order(&a.id, &b.id))
        });
        let class = || hits.iter().find_map(|(_, hit)| hit.label.clone());
        found.class = found.class.or_else(class);
        found.hits.extend(hits.into_iter().map(|(_, hit)| hit));
    }
    found.hits.truncate(search.count);
    Ok(found)
}
