use serde::{Deserialize, Serialize};

use crate::{Error, Neighbor, Neighbors, VectorSet};

/// A [`VectorSet`] with the `k` nearest others of each vector, kept exact as it changes.
///
/// After any changes it equals a graph built afresh. Each change returns the rows that it may have
/// altered, in ascending order, so that a store need save only those. An insertion costs two scans
/// of the set; a removal or replacement one more for each row that held the old vector.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct NeighborGraph {
    vectors: VectorSet,
    neighbors: Neighbors,
    k: usize,
    /// The distance within which a vector can enter each row.
    #[serde(skip)]
    radii: Vec<f32>,
}

#[derive(Deserialize)]
struct Stored {
    vectors: VectorSet,
    neighbors: Neighbors,
    k: usize,
}

impl TryFrom<Stored> for NeighborGraph {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        Self::from_parts(
            stored.vectors,
            Neighbors::new(stored.neighbors.0)?,
            stored.k,
        )
    }
}

impl NeighborGraph {
    /// Finds every vector's neighbours, in parallel and with no n x n matrix.
    pub fn new(vectors: VectorSet, k: usize) -> Self {
        let neighbors = Neighbors(vectors.neighbors_of(&Vec::from_iter(0..vectors.len()), k));
        let radii = neighbors.0.iter().map(|row| radius(row, k)).collect();
        Self {
            vectors,
            neighbors,
            k,
            radii,
        }
    }

    /// Puts a saved graph together again. Its sizes are checked and its distances trusted.
    pub fn from_parts(vectors: VectorSet, neighbors: Neighbors, k: usize) -> Result<Self, Error> {
        let (items, each) = (vectors.len(), k.min(vectors.len().saturating_sub(1)));
        if neighbors.len() != items || neighbors.0.iter().any(|row| row.len() != each) {
            return Err(Error::GraphSize { items, each });
        }
        let radii = neighbors.0.iter().map(|row| radius(row, k)).collect();
        Ok(Self {
            vectors,
            neighbors,
            k,
            radii,
        })
    }

    /// The vectors, to search.
    pub fn vectors(&self) -> &VectorSet {
        &self.vectors
    }

    /// The neighbours of each.
    pub fn neighbors(&self) -> &Neighbors {
        &self.neighbors
    }

    /// The length of a row, once there are enough vectors.
    pub fn k(&self) -> usize {
        self.k
    }

    /// Adds a vector at the end, and returns the changed rows; the last is its own.
    pub fn push(&mut self, vector: &[f32]) -> Result<Vec<usize>, Error> {
        let index = self.vectors.push(vector)?;
        self.neighbors.0.push(Vec::new());
        self.radii.push(0.0);
        let changed = self.offer(index, index);
        Ok(self.refill(vec![index], changed))
    }

    /// Overwrites a vector, and returns the changed rows. Panics if there is no such index.
    pub fn replace(&mut self, index: usize, vector: &[f32]) -> Result<Vec<usize>, Error> {
        let mut stale = self.holders(index);
        self.vectors.replace(index, vector)?;
        stale.push(index);
        let changed = self.offer(index, index);
        Ok(self.refill(stale, changed))
    }

    /// Removes a vector, whose index the last one takes, and returns the changed rows by their new
    /// indices. Panics if there is no such index.
    pub fn swap_remove(&mut self, index: usize) -> Vec<usize> {
        let mut stale = self.holders(index);
        self.vectors.swap_remove(index);
        self.neighbors.0.swap_remove(index);
        self.radii.swap_remove(index);
        let last = self.vectors.len();
        let mut changed = Vec::new();
        if index < last {
            stale
                .iter_mut()
                .filter(|row| **row == last)
                .for_each(|row| *row = index);
            // Under its lower index the moved vector may also win ties that it used to lose.
            changed = self.offer(index, last);
            changed.push(index);
        }
        self.refill(stale, changed)
    }

    /// The other rows within whose radius vector `index` lies, with its distance from each.
    fn reach(&self, index: usize) -> impl Iterator<Item = (usize, f32)> + use<> {
        let found = match self.k {
            0 => Ok(Vec::new()),
            _ => self
                .vectors
                .reverse_search(self.vectors.vector(index), &self.radii),
        };
        let rows = found.expect("a stored vector is a valid query").into_iter();
        rows.map(|row| (row.index as usize, row.distance))
            .filter(move |&(row, _)| row != index)
    }

    /// The rows that list `index`.
    fn holders(&self, index: usize) -> Vec<usize> {
        let lists = |&row: &usize| {
            self.neighbors
                .row(row)
                .iter()
                .any(|entry| entry.index as usize == index)
        };
        self.reach(index)
            .map(|(row, _)| row)
            .filter(lists)
            .collect()
    }

    /// Enters vector `index`, known until now as `former`, in the rows where it ranks, and returns them.
    fn offer(&mut self, index: usize, former: usize) -> Vec<usize> {
        let mut changed = Vec::new();
        for (row, distance) in self.reach(index) {
            let (list, entry) = (
                &mut self.neighbors.0[row],
                Neighbor {
                    index: index as u32,
                    distance,
                },
            );
            list.retain(|other| other.index as usize != former);
            let rank = list.partition_point(|other| other.rank_order(&entry).is_lt());
            if rank < self.k {
                list.truncate(self.k - 1);
                list.insert(rank, entry);
                self.radii[row] = radius(list, self.k);
                changed.push(row);
            }
        }
        changed
    }

    /// Searches anew for the `stale` rows, and returns them merged with `changed`.
    fn refill(&mut self, stale: Vec<usize>, mut changed: Vec<usize>) -> Vec<usize> {
        for (&row, list) in stale.iter().zip(self.vectors.neighbors_of(&stale, self.k)) {
            self.radii[row] = radius(&list, self.k);
            self.neighbors.0[row] = list;
        }
        changed.extend(stale);
        changed.sort_unstable();
        changed.dedup();
        changed
    }
}

fn radius(row: &[Neighbor], k: usize) -> f32 {
    if row.len() < k {
        f32::INFINITY
    } else {
        row.last().map_or(0.0, |last| last.distance)
    }
}
