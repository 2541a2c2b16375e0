//! The search itself, over shapes wherever they are kept.

use std::borrow::Cow;
use std::cmp::Ordering;

use isoshape_numerics::{Neighbor, NeighborGraph, natural_order};

use crate::{Entry, Error, Hit, Hits, Model, Query, Search, ViewSource};

/// Re-ranking chooses the hits from at least this many nearest shapes.
const CANDIDATES: usize = 256;

/// Shapes at the positions 0 to n - 1, wherever they are kept: what [`search`] reads.
///
/// The answers must not change during one search, and every position must be below n.
pub trait Gallery {
    /// Why reading can fail.
    type Error: From<Error>;

    /// The model of the vectors.
    fn model(&self) -> &Model;

    /// The n vectors and their neighbours, unless n is 0.
    fn graph(&self) -> Option<&NeighborGraph>;

    /// The shape at a position. A search asks for few besides its hits.
    fn entry(&self, position: usize) -> Result<Cow<'_, Entry>, Self::Error>;

    /// All n shapes, in order. Only a search with a cutoff or a filter asks for them.
    fn entries(&self) -> Result<&[Entry], Self::Error>;

    /// The position of an id.
    fn position(&self, id: &str) -> Result<Option<usize>, Self::Error>;

    /// The positions of the shapes that have this [`Entry::hash`], in ascending order.
    fn copies(&self, hash: &[u8; 32]) -> Result<Vec<usize>, Self::Error>;

    /// Whether any shape may have a label. If none does, a search need not look for the class.
    fn has_labels(&self) -> Result<bool, Self::Error> {
        Ok(true)
    }
}

/// Searches `gallery` as [`Index::search`](crate::Index::search) does.
pub fn search<G: Gallery>(gallery: &G, query: Query, options: &Search) -> Result<Hits, G::Error> {
    if let Some(cutoff) = options.cutoff
        && (cutoff.is_nan() || cutoff < 0.0)
    {
        return Err(Error::Cutoff(cutoff).into());
    }
    let probe = match query {
        Query::Mesh(mesh) => {
            let description = gallery.model().describe(mesh)?;
            return search(gallery, Query::Description(&description), options);
        }
        Query::Description(description) => {
            gallery.model().check(description)?;
            let fingerprint = description.fingerprint.clone();
            Probe {
                vector: &description.vector,
                entry: Entry::new(String::new(), None, &description.facts, fingerprint),
                position: None,
            }
        }
        Query::Stored(id) => {
            let (Some(position), Some(graph)) = (gallery.position(id)?, gallery.graph()) else {
                return Err(Error::UnknownId(id.into()).into());
            };
            Probe {
                vector: graph.vectors().vector(position),
                entry: gallery.entry(position)?.into_owned(),
                position: Some(position),
            }
        }
    };
    let Some(graph) = gallery.graph() else {
        return Ok(Hits::default());
    };
    let ranked = rank(gallery, graph, &probe, options)?;
    read_hits(gallery, &ranked, &probe.entry, options.count)
}

/// A query, described.
struct Probe<'a> {
    vector: &'a [f32],
    entry: Entry,
    /// Its own position, if it is a stored shape.
    position: Option<usize>,
}

/// The shapes that may be hits, best first.
fn rank<G: Gallery>(
    gallery: &G,
    graph: &NeighborGraph,
    query: &Probe,
    options: &Search,
) -> Result<Vec<Neighbor>, G::Error> {
    let is_narrowed = options.cutoff.is_some() || options.filter.is_some();
    let entries = if is_narrowed { gallery.entries()? } else { &[] };
    let allows = |position: usize| {
        query.position != Some(position)
            && (!is_narrowed || options.admits(&entries[position], &query.entry))
    };

    // A copy is at distance 0 even if another machine rounded its vector otherwise. But with plain
    // vectors as a view, the same mesh need not be the same shape.
    let (model, vectors) = (gallery.model(), graph.vectors());
    let mut sources = model.recipe().views.iter().map(|view| &view.descriptor);
    let copies = if sources.any(|source| matches!(source, ViewSource::Vectors { .. })) {
        Vec::new()
    } else {
        gallery.copies(&query.entry.hash)?
    };
    let vector = match copies.first() {
        Some(&copy) => vectors.vector(copy),
        None => query.vector,
    };

    // Re-ranking judges the query by its true neighbours, whether or not they may be hits.
    let hits_and_itself = options.count.saturating_add(1);
    let count = CANDIDATES.max(graph.k()).max(hits_and_itself);
    let mut candidates = vectors.search(vector, count).map_err(Error::from)?;
    if is_narrowed && candidates.len() == count {
        let allowed = vectors.search_where(vector, count, f32::INFINITY, allows);
        candidates.extend(allowed.map_err(Error::from)?);
    }
    candidates.retain(|candidate| copies.binary_search(&(candidate.index as usize)).is_err());
    candidates.extend(copies.iter().map(|&copy| Neighbor {
        index: copy as u32,
        distance: 0.0,
    }));
    candidates.sort_by(Neighbor::rank_order);
    candidates.dedup();
    if let Some(reranker) = model.reranker() {
        let reranked = reranker.rerank_query(graph.neighbors(), &candidates);
        candidates = reranked.map_err(Error::from)?;
    }
    candidates.retain(|candidate| allows(candidate.index as usize));
    Ok(candidates)
}

/// A hit among others at the same distance.
struct Tied {
    is_copy: bool,
    hit: Hit,
}

impl Tied {
    fn new(entry: &Entry, distance: f32, query: &Entry) -> Self {
        Self {
            is_copy: entry.hash == query.hash,
            hit: Hit {
                id: entry.id.clone(),
                distance,
                fingerprint_distance: query.fingerprint.distance(&entry.fingerprint),
                scale_ratio: (entry.size.area / query.size.area).sqrt(),
                label: entry.label.clone(),
            },
        }
    }

    /// By what the shapes are, and not by when they came.
    fn order(&self, other: &Self) -> Ordering {
        let (ours, theirs) = (&self.hit, &other.hit);
        let copies_first = other.is_copy.cmp(&self.is_copy);
        copies_first
            .then(
                ours.fingerprint_distance
                    .total_cmp(&theirs.fingerprint_distance),
            )
            .then_with(|| natural_order(&ours.id, &theirs.id))
    }
}

/// The first `count` of `ranked` as hits. It reads on past them only to find a class.
fn read_hits<G: Gallery>(
    gallery: &G,
    ranked: &[Neighbor],
    query: &Entry,
    count: usize,
) -> Result<Hits, G::Error> {
    let has_labels = gallery.has_labels()?;
    let mut found = Hits::default();
    for equals in ranked.chunk_by(|a, b| a.distance == b.distance) {
        let seeks_class = has_labels && found.class.is_none();
        if found.len() >= count && !seeks_class {
            break;
        }
        let mut tied = Vec::new();
        for candidate in equals {
            let entry = gallery.entry(candidate.index as usize)?;
            tied.push(Tied::new(&entry, candidate.distance, query));
        }
        tied.sort_by(Tied::order);
        for Tied { hit, .. } in tied {
            if found.class.is_none() {
                found.class.clone_from(&hit.label);
            }
            found.hits.push(hit);
        }
    }
    found.hits.truncate(count);
    Ok(found)
}
