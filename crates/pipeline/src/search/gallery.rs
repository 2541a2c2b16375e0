//! The search itself, over shapes wherever they are kept.

use std::borrow::Cow;
use std::cmp::Ordering;

use isoshape_numerics::{Neighbor, NeighborGraph, natural_order};

use super::class::{Point, confidence};
use crate::duplicates::is_likely_copy;
use crate::{Entry, Error, Hit, Hits, Model, Query, Search, ViewSource};

/// Re-ranking chooses the hits from at least this many nearest shapes.
const CANDIDATES: usize = 256;
/// Up to this fingerprint distance, a hit may be the query in another pose, and is never unrelated.
const OTHER_POSE: f32 = 0.2;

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

    /// The shape at a position. A search asks for its hits, and for a few hundred to find a class.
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
    let mut ranked = rank(gallery, graph, &probe, options)?;
    let mut found = Hits::default();
    if gallery.has_labels()? {
        (found.class, found.confidence) = find_class(gallery, graph, &ranked, &probe)?.unzip();
    }
    if options.cutoff.is_some() {
        let entries = gallery.entries()?;
        ranked.retain(|other| options.admits(&entries[other.index as usize], &probe.entry));
    }
    found.hits = read_hits(gallery, graph, &ranked, &probe, options)?;
    Ok(found)
}

/// A query, described.
struct Probe<'a> {
    vector: &'a [f32],
    entry: Entry,
    /// Its own position, if it is a stored shape.
    position: Option<usize>,
}

/// The nearest shapes that pass the filter, and those that also pass the cutoff, best first.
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
            && (!is_narrowed || options.passes_filter(&entries[position]))
    };
    let admits =
        |position: usize| allows(position) && options.admits(&entries[position], &query.entry);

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
    if candidates.len() == count {
        let among = |test: &(dyn Fn(usize) -> bool + Sync)| {
            vectors
                .search_where(vector, count, f32::INFINITY, test)
                .map_err(Error::from)
        };
        if options.filter.is_some() {
            candidates.extend(among(&allows)?);
        }
        if options.cutoff.is_some() {
            candidates.extend(among(&admits)?);
        }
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
struct Tied<'a> {
    entry: Cow<'a, Entry>,
    is_copy: bool,
    hit: Hit,
}

impl<'a> Tied<'a> {
    /// `is_far` says whether the model puts it as far away as unrelated shapes, or cannot tell.
    fn new(entry: Cow<'a, Entry>, distance: f32, is_far: bool, query: &Entry) -> Self {
        let fingerprint_distance = query.fingerprint.distance(&entry.fingerprint);
        Self {
            is_copy: entry.hash == query.hash,
            hit: Hit {
                id: entry.id.clone(),
                distance,
                fingerprint_distance,
                scale_ratio: (entry.size.area / query.size.area).sqrt(),
                label: entry.label.clone(),
                unrelated: is_far && fingerprint_distance > OTHER_POSE,
                copies: Vec::new(),
            },
            entry,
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

/// The first of `ranked` as hits.
fn read_hits<G: Gallery>(
    gallery: &G,
    graph: &NeighborGraph,
    ranked: &[Neighbor],
    query: &Probe,
    options: &Search,
) -> Result<Vec<Hit>, G::Error> {
    let model = gallery.model();
    let mut kept = Vec::<Tied>::new();
    for equals in ranked.chunk_by(|a, b| a.distance == b.distance) {
        // A shape's other copies may come later.
        if kept.len() >= options.count && !options.folds {
            break;
        }
        let mut tied = Vec::new();
        for candidate in equals {
            let position = candidate.index as usize;
            let plain = model
                .metric()
                .distance(query.vector, graph.vectors().vector(position));
            let is_far = model
                .unrelated_distance()
                .is_none_or(|limit| plain >= limit);
            let entry = gallery.entry(position)?;
            tied.push(Tied::new(entry, candidate.distance, is_far, &query.entry));
        }
        tied.sort_by(Tied::order);
        for next in tied {
            let is_original = |first: &&mut Tied| is_likely_copy(&first.entry, &next.entry);
            let original = options.folds.then(|| kept.iter_mut().find(is_original));
            if let Some(original) = original.flatten() {
                original.hit.copies.push(next.hit.id);
            } else if kept.len() < options.count {
                kept.push(next);
            }
        }
    }
    Ok(kept.into_iter().map(|tied| tied.hit).collect())
}

/// The class of the best labelled shape of `ranked` with its confidence, if the query is like it.
fn find_class<G: Gallery>(
    gallery: &G,
    graph: &NeighborGraph,
    ranked: &[Neighbor],
    query: &Probe,
) -> Result<Option<(String, f32)>, G::Error> {
    let mut labelled = Vec::new();
    for candidate in ranked.iter().take(CANDIDATES) {
        let entry = gallery.entry(candidate.index as usize)?;
        if entry.label.is_some() {
            labelled.push((graph.vectors().vector(candidate.index as usize), entry));
        }
    }
    let class = labelled.first().and_then(|(_, best)| best.label.as_ref());
    let Some(class) = class else {
        return Ok(None);
    };
    let (mut members, mut rivals) = (Vec::new(), Vec::new());
    for (vector, entry) in &labelled {
        let is_member = entry.label.as_ref() == Some(class);
        let side = if is_member { &mut members } else { &mut rivals };
        side.push(Point {
            vector,
            fingerprint: &entry.fingerprint,
        });
    }
    let query = Point {
        vector: query.vector,
        fingerprint: &query.entry.fingerprint,
    };
    let confidence = confidence(query, &members, &rivals, gallery.model().metric());
    Ok(confidence.map(|confidence| (class.clone(), confidence)))
}
