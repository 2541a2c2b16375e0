use isoshape_geometry::Size;
use isoshape_matching::Moments;
use isoshape_numerics::{Metric, Neighbor, NeighborGraph, Neighbors, VectorSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::features::StoredSize;
use super::format::{self, Format};
use crate::search::gallery::Gallery;
use crate::{Entry, Error, Fingerprint, Index, Model, Skipped};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Index")]
struct StoredIndex {
    format: Format,
    model: Model,
    entries: Vec<StoredEntry>,
    graph: Option<StoredGraph>,
    skipped: Vec<StoredSkipped>,
    #[serde(default)]
    extras: Vec<Extra>,
}

/// A value for each shape is a list in their order.
#[derive(Serialize, Deserialize)]
enum Extra {
    Moments(Vec<Option<Moments>>),
}

#[derive(Serialize, Deserialize)]
struct StoredEntry {
    id: String,
    label: Option<String>,
    hash: [u8; 32],
    #[serde(with = "StoredSize")]
    size: Size,
    fingerprint: StoredFingerprint,
}

#[derive(Serialize, Deserialize)]
struct StoredFingerprint(Vec<f32>);

#[derive(Serialize, Deserialize)]
struct StoredGraph {
    vectors: StoredVectors,
    neighbors: StoredNeighbors,
    k: usize,
}

#[derive(Serialize, Deserialize)]
struct StoredVectors {
    values: Vec<f32>,
    dimensions: usize,
    metric: Metric,
}

#[derive(Serialize, Deserialize)]
struct StoredNeighbors(Vec<Vec<StoredNeighbor>>);

#[derive(Serialize, Deserialize)]
struct StoredNeighbor {
    index: u32,
    distance: f32,
}

#[derive(Serialize, Deserialize)]
struct StoredSkipped {
    id: String,
    cause: String,
}

impl StoredIndex {
    fn new(index: &Index) -> Self {
        let skipped = index.skipped().iter().cloned();
        let moments = index.entries().iter().map(|entry| entry.moments);
        Self {
            format: Format::CURRENT,
            model: index.model().clone(),
            entries: index.entries().iter().map(StoredEntry::new).collect(),
            graph: index.graph().map(StoredGraph::new),
            skipped: skipped
                .map(|Skipped { id, cause }| StoredSkipped { id, cause })
                .collect(),
            extras: vec![Extra::Moments(moments.collect())],
        }
    }

    fn load(self) -> Result<Index, Error> {
        let entries = self.entries.into_iter().map(StoredEntry::load);
        let mut entries: Vec<Entry> = entries.collect::<Result<_, _>>()?;
        for Extra::Moments(all) in self.extras {
            for (entry, moments) in entries.iter_mut().zip(all) {
                entry.moments = moments;
            }
        }
        let graph = self.graph.map(StoredGraph::load).transpose()?;
        let mut index = Index::from_parts(self.model, entries, graph)?;
        for StoredSkipped { id, cause } in self.skipped {
            index.skipped.push(Skipped { id, cause });
        }
        Ok(index)
    }
}

impl StoredEntry {
    fn new(entry: &Entry) -> Self {
        Self {
            id: entry.id.clone(),
            label: entry.label.clone(),
            hash: entry.hash,
            size: entry.size,
            fingerprint: StoredFingerprint(entry.fingerprint.values().to_vec()),
        }
    }

    fn load(self) -> Result<Entry, Error> {
        let StoredFingerprint(values) = self.fingerprint;
        Ok(Entry {
            id: self.id,
            label: self.label,
            hash: self.hash,
            size: self.size,
            fingerprint: Fingerprint::from_values(values)?,
            moments: None,
        })
    }
}

impl StoredGraph {
    fn new(graph: &NeighborGraph) -> Self {
        let vectors = graph.vectors();
        let store = |&Neighbor { index, distance }| StoredNeighbor { index, distance };
        let row = |position| graph.neighbors().row(position).iter().map(store).collect();
        Self {
            vectors: StoredVectors {
                values: vectors.view().iter().copied().collect(),
                dimensions: vectors.dimensions(),
                metric: vectors.metric(),
            },
            neighbors: StoredNeighbors((0..vectors.len()).map(row).collect()),
            k: graph.k(),
        }
    }

    fn load(self) -> Result<NeighborGraph, Error> {
        let stored = self.vectors;
        let vectors = VectorSet::new(stored.values, stored.dimensions, stored.metric)?;
        let StoredNeighbors(rows) = self.neighbors;
        let load = |StoredNeighbor { index, distance }| Neighbor { index, distance };
        let rows = rows
            .into_iter()
            .map(|row| row.into_iter().map(load).collect());
        let neighbors = Neighbors::new(rows.collect())?;
        Ok(NeighborGraph::from_parts(vectors, neighbors, self.k)?)
    }
}

impl Serialize for Index {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredIndex::new(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Index {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = &["format", "model", "entries", "graph", "skipped", "extras"];
        let stored: StoredIndex = format::read(deserializer, "Index", fields)?;
        stored.load().map_err(de::Error::custom)
    }
}
