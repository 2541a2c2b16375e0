//! The choice of method, and the three ways to apply one.

use std::borrow::Cow;

use isoshape_numerics::{DistanceMatrix, Neighbor, Neighbors, nearest};
use ndarray::{Array2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::caution::temper;
use crate::error::check_restart;
use crate::node::{Node, QUERY, Rule};
use crate::patch::{Patch, pieces};
use crate::{Diffusion, Error, NeighborSet, neighbor_set, reciprocal};

/// The nodes that one query works on.
const QUERY_PATCH: usize = 256;
/// The nodes that each item of a large piece works on, when only its list is re-ranked.
const LIST_PATCH: usize = 128;
/// Lists are re-ranked from their whole piece if it has at most this many items.
const WHOLE_PIECE: usize = 2048;

/// Smaller overlaps count as this one, so that between unrelated items the distance decides.
const LEAST_OVERLAP: f32 = 1e-3;
/// An overlap o stretches a distance by (1 - slope · ln o)^power. That is gentle near 1, where
/// overlaps differ by chance: 1.7 at o = 0.9, 11 at 0.5, and 2,200 at the least.
const STRETCH_SLOPE: f32 = 1.75;
const STRETCH_POWER: i32 = 3;

/// A re-ranking method with its settings. The default is [`Diffusion::default`].
///
/// It parses from, and displays as, `reciprocal`, `diffusion` or `neighbor-set`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reranker {
    /// The parameter-free distance mapping of Kuang, Li, Liu and Zou (2016), reconstructed.
    Reciprocal,
    /// Diffusion on the neighbour graph.
    Diffusion(Diffusion),
    /// The overlap of reciprocal neighbour sets: the mildest of the three.
    NeighborSet(NeighborSet),
}

impl Default for Reranker {
    fn default() -> Self {
        Self::Diffusion(Diffusion::default())
    }
}

impl std::fmt::Display for Reranker {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(match self {
            Self::Reciprocal => "reciprocal",
            Self::Diffusion(_) => "diffusion",
            Self::NeighborSet(_) => "neighbor-set",
        })
    }
}

impl std::str::FromStr for Reranker {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::all().find(|m| m.to_string() == name);
        found.ok_or_else(|| Error::UnknownMethod(name.to_owned()))
    }
}

impl Reranker {
    /// Every method, with its default settings.
    pub fn all() -> impl Iterator<Item = Self> {
        let sets = Self::NeighborSet(NeighborSet::default());
        [Self::Reciprocal, Self::default(), sets].into_iter()
    }

    /// How many neighbours of each item the method reads. Shorter lists work, less well.
    pub fn neighbors_needed(&self) -> usize {
        self.rule().neighbors_needed()
    }

    /// Re-ranks all items against all, in time and memory that are quadratic in their number.
    ///
    /// A symmetric matrix stays symmetric.
    pub fn rerank(&self, distances: &DistanceMatrix) -> Result<DistanceMatrix, Error> {
        let nodes = self.nodes(&unitless_graph(distances, self.neighbors_needed())?)?;
        let solved = pieces(&nodes)
            .par_iter()
            .map(|piece| self.solve(&nodes, piece))
            .collect::<Result<Vec<_>, _>>()?;
        let (mut homes, mut hubness) = (vec![(0, 0); nodes.len()], vec![1.0; nodes.len()]);
        for (
            piece,
            Solved {
                patch, sureness, ..
            },
        ) in solved.iter().enumerate()
        {
            for (item, position) in patch.members() {
                homes[item as usize] = (piece, position);
                hubness[item as usize] = patch.hubness[position].powf(*sureness);
            }
        }
        let apart = self.stretch(0.0);
        let mut out = distances.view().to_owned();
        let rows = out.axis_iter_mut(Axis(0)).into_par_iter().enumerate();
        rows.for_each(|(i, mut row)| {
            let (home, a) = homes[i];
            let overlaps = &solved[home].overlaps;
            for ((distance, &(piece, b)), other) in row.iter_mut().zip(&homes).zip(&hubness) {
                let stretch = if piece == home {
                    self.stretch((overlaps[[a, b]] + overlaps[[b, a]]) / 2.0)
                } else {
                    apart
                };
                let factor = stretch * (hubness[i] * other);
                *distance = (*distance * f64::from(factor)).min(f64::MAX);
            }
        });
        Ok(DistanceMatrix::new(out)?)
    }

    /// Re-ranks each item's list, in time and memory that are linear in the number of items.
    ///
    /// Every list keeps its items, so make the lists longer than the results that are wanted.
    pub fn rerank_neighbors(&self, graph: &Neighbors) -> Result<Neighbors, Error> {
        let nodes = self.nodes(graph)?;
        let node = |item: u32| Cow::Borrowed(&nodes[item as usize]);
        let hubness = |item: u32| nodes[item as usize].hubness;
        let local = |&item: &u32| {
            let list = graph.row(item as usize);
            let patch = Patch::around((item, node(item)), list.iter().copied(), LIST_PATCH, node);
            let solved = self.solve_first(patch);
            (item, self.reorder(list, &solved, 0, hubness))
        };
        let lists_of = |piece: &Vec<u32>| -> Result<Vec<_>, Error> {
            if piece.len() > WHOLE_PIECE {
                return Ok(piece.par_iter().map(local).collect());
            }
            let solved = self.solve(&nodes, piece)?;
            let list = |(position, &item): (usize, &u32)| {
                let list = graph.row(item as usize);
                (item, self.reorder(list, &solved, position, hubness))
            };
            Ok(piece.iter().enumerate().map(list).collect())
        };
        let lists: Result<Vec<_>, _> = pieces(&nodes).par_iter().map(lists_of).collect();
        let mut rows = vec![Vec::new(); graph.len()];
        for (item, list) in lists?.into_iter().flatten() {
            rows[item as usize] = list;
        }
        Ok(Neighbors::new(rows)?)
    }

    /// Re-ranks one query's `candidates` against a fixed collection, and returns the same items.
    ///
    /// `graph` holds the collection's plain neighbour lists, and `candidates` the query's nearest
    /// items in rank order with plain distances: [`neighbors_needed`](Self::neighbors_needed) or
    /// any number more. A query at distance 0 from an item is taken to be that item. A fixed
    /// number of lists is read, whatever the collection's size. Candidates that are newer than
    /// `graph` are kept, as items with no neighbours.
    pub fn rerank_query(
        &self,
        graph: &Neighbors,
        candidates: &[Neighbor],
    ) -> Result<Vec<Neighbor>, Error> {
        self.check()?;
        if let Some(bad) = candidates
            .iter()
            .find(|n| n.distance.is_nan() || n.distance < 0.0)
        {
            return Err(Error::BadCandidate(bad.distance));
        }
        let rule = self.rule();
        let node = |item: u32| Cow::Owned(rule.node(graph, item, graph.row(item as usize)));
        let known = |n: &Neighbor| (n.index as usize) < graph.len();
        let count = rule.neighbors_needed().max(QUERY_PATCH);
        let near = nearest(candidates.iter().copied().filter(known).take(count), count);
        let centre = match near.first() {
            Some(first) if first.distance == 0.0 => (first.index, node(first.index)),
            _ => (QUERY, Cow::Owned(rule.node(graph, QUERY, &near))),
        };
        let patch = Patch::around(centre, near.into_iter(), QUERY_PATCH, node);
        let solved = self.solve_first(patch);
        let hubness = |item: u32| solved.patch.hubness[solved.patch.position(item)];
        Ok(self.reorder(candidates, &solved, 0, hubness))
    }

    fn rule(&self) -> Rule {
        match self {
            Self::Reciprocal => Rule::Reciprocal,
            Self::Diffusion(diffusion) => diffusion.rule(),
            Self::NeighborSet(_) => Rule::Set,
        }
    }

    fn check(&self) -> Result<(), Error> {
        match self {
            Self::Diffusion(diffusion) => check_restart(diffusion.restart),
            _ => Ok(()),
        }
    }

    fn nodes(&self, graph: &Neighbors) -> Result<Vec<Node>, Error> {
        self.check()?;
        let node = |i: usize| self.rule().node(graph, i as u32, graph.row(i));
        Ok((0..graph.len()).into_par_iter().map(node).collect())
    }

    /// A whole connected piece, with the overlaps of all its items.
    fn solve(&self, nodes: &[Node], piece: &[u32]) -> Result<Solved, Error> {
        let patch = Patch::new(piece.iter().map(|&item| (item, &nodes[item as usize])));
        let overlaps = match self {
            Self::Reciprocal => reciprocal::piece_overlaps(&patch)?,
            _ => self.overlaps(&patch, piece.len()),
        };
        Ok(self.tempered(patch, overlaps))
    }

    /// A patch with the overlaps of its centre.
    fn solve_first(&self, patch: Patch) -> Solved {
        let overlaps = self.overlaps(&patch, 1);
        self.tempered(patch, overlaps)
    }

    /// Only our own diffusion backs off. The published methods do as they are told.
    fn tempered(&self, patch: Patch, mut overlaps: Array2<f32>) -> Solved {
        let sureness = match self.rule() {
            Rule::Adaptive => temper(&patch, &mut overlaps),
            _ => 1.0,
        };
        Solved {
            patch,
            overlaps,
            sureness,
        }
    }

    /// How much the surroundings of the first `count` nodes overlap those of each node, up to 1.
    fn overlaps(&self, patch: &Patch, count: usize) -> Array2<f32> {
        match self {
            Self::Reciprocal => reciprocal::local_overlaps(patch, count),
            Self::Diffusion(diffusion) => diffusion.overlaps(patch, count),
            Self::NeighborSet(sets) => sets.overlaps(patch, count),
        }
    }

    /// The factor on a distance whose ends have this overlap.
    fn stretch(&self, overlap: f32) -> f32 {
        match self {
            Self::NeighborSet(_) => neighbor_set::stretch(overlap),
            _ => (1.0 - STRETCH_SLOPE * overlap.clamp(LEAST_OVERLAP, 1.0).ln()).powi(STRETCH_POWER),
        }
    }

    /// `list` with new distances and in their order. Its owner is the node `owner` of the patch.
    fn reorder(
        &self,
        list: &[Neighbor],
        solved: &Solved,
        owner: usize,
        hubness: impl Fn(u32) -> f32,
    ) -> Vec<Neighbor> {
        let (patch, overlaps) = (&solved.patch, solved.overlaps.row(owner));
        let outside = self.stretch(overlaps[patch.outside()]);
        let stretched = |&Neighbor { index, distance }: &Neighbor| {
            let stretch = match patch.position(index) {
                position if position == patch.outside() => outside,
                position => self.stretch(overlaps[position]),
            };
            let hubs = (patch.hubness[owner] * hubness(index)).powf(solved.sureness);
            let distance = (distance * (stretch * hubs)).min(f32::MAX);
            Neighbor { index, distance }
        };
        let mut list: Vec<Neighbor> = list.iter().map(stretched).collect();
        // The stable sort takes linear time on the long tail, which is still in order.
        list.sort_by(Neighbor::rank_order);
        list
    }
}

/// A patch, with the overlaps of its first nodes.
struct Solved {
    patch: Patch,
    overlaps: Array2<f32>,
    /// How sure it is that there are clusters, from 0 to 1.
    sureness: f32,
}

/// The `k` nearest of each item, in units of a typical distance, so that any scale fits in f32.
fn unitless_graph(distances: &DistanceMatrix, k: usize) -> Result<Neighbors, Error> {
    let items = || (0..distances.len()).into_par_iter();
    let least = |i: usize| {
        let positive = distances.row(i).iter().copied().filter(|&d| d > 0.0);
        positive.reduce(f64::min)
    };
    let mut gaps: Vec<f64> = items().filter_map(least).collect();
    gaps.sort_unstable_by(f64::total_cmp);
    let unit = gaps.get(gaps.len() / 2).copied().unwrap_or(1.0);
    let list = |i: usize| {
        let others = (0..)
            .zip(distances.row(i))
            .filter(|&(other, _)| other as usize != i);
        let neighbor = |(index, d): (u32, &f64)| Neighbor {
            index,
            distance: ((d / unit) as f32).min(f32::MAX),
        };
        nearest(others.map(neighbor), k)
    };
    Ok(Neighbors::new(items().map(list).collect())?)
}
