//! Pairs of items whose difference is known to matter.

use std::collections::HashSet;

use isoshape_numerics::Neighbor;
use isoshape_numerics::linalg::{matmul, symmetric_eigen};
use ndarray::{Array2, ArrayView2, Axis};

use crate::algebra::gram;
use crate::stand_ins::{RECIPROCAL_SHARE, typical_variance};
use crate::{Error, Labels};

/// The members weigh as much as all the items, but none weighs more than this many.
const MOST_WEIGHT: f64 = 6.0;
/// How much a direction is stretched, in variance, for each typical variance of the pairs along it.
const STRETCH: f64 = 2.0;
/// With a pair for every item, each has this many neighbours: they must reach into other conditions.
const NEIGHBORS: f64 = 8.0;
/// That many are used from this share of the items on.
const AMPLE_SHARE: f64 = 2.0 / 3.0;
/// With a pair for every item, the neighbours found are sure, and this much of the shrinkage goes.
const SURENESS: f64 = 0.8;

/// Items that come under shared conditions, such as several people who each take the same poses.
///
/// The nearest neighbours of such an item are then the others under its condition, and whitening
/// by them would remove just what tells them apart. [`AdaptiveFusion`](crate::AdaptiveFusion)
/// stretches the differences of these pairs instead.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Contrasts {
    /// The positions of all such items. Where they are few among many, they get more weight.
    pub members: Vec<usize>,
    /// For each member that has one: it, and another item under the same condition.
    pub pairs: Vec<[usize; 2]>,
}

/// [`Contrasts`], checked against n items.
pub(crate) struct Emphasis {
    /// One for each item.
    pub weights: Vec<f64>,
    pairs: Vec<[usize; 2]>,
    /// For each item, the first item that a chain of pairs links it to.
    conditions: Vec<usize>,
    /// The share of all weight that each pair has.
    pair_share: f64,
}

impl Emphasis {
    pub fn new(contrasts: &Contrasts, labels: &Labels) -> Result<Self, Error> {
        let items = labels.len();
        let mut named = contrasts
            .members
            .iter()
            .chain(contrasts.pairs.as_flattened());
        if let Some(&position) = named.find(|&&position| position >= items) {
            return Err(Error::NoSuchItem { position, items });
        }
        let weight = (items as f64 / contrasts.members.len() as f64).clamp(1.0, MOST_WEIGHT);
        let mut weights = vec![1.0; items];
        for &member in &contrasts.members {
            weights[member] = weight;
        }
        // Labels overrule: classmates differ in nothing that matters.
        let mut pairs = contrasts.pairs.clone();
        pairs.retain(|&[a, b]| labels.name(a).is_none() || labels.name(a) != labels.name(b));
        Ok(Self {
            pair_share: weight / weights.iter().sum::<f64>(),
            weights,
            conditions: linked_groups(items, &pairs),
            pairs,
        })
    }

    pub fn has_pairs(&self) -> bool {
        !self.pairs.is_empty()
    }

    /// Those of an item's nearest `candidates` that may be its classmates: none under its own
    /// condition, and only the nearest under each other one.
    pub fn plausible(&self, item: usize, candidates: &[Neighbor]) -> Vec<Neighbor> {
        let mut seen = HashSet::from([self.conditions[item]]);
        let is_first = |other: &Neighbor| seen.insert(self.conditions[other.index as usize]);
        candidates.iter().copied().filter(is_first).collect()
    }

    /// The share of the items that have a pair.
    fn share(&self) -> f64 {
        (self.pairs.len() as f64 / self.weights.len() as f64).min(1.0)
    }

    pub fn least_neighbors(&self) -> usize {
        let wanted = NEIGHBORS * (self.share() / AMPLE_SHARE).min(1.0);
        (wanted as usize).min(self.weights.len() - 1)
    }

    /// The factor on the shrinkage.
    pub fn doubt(&self) -> f64 {
        1.0 - SURENESS * self.share()
    }

    /// `map` (d x d), and then a stretch along the pairs' differences. `scatter` is that of the `k`
    /// neighbours of each of the `items`, and sets the unit.
    pub fn stretched(
        &self,
        map: Array2<f64>,
        items: ArrayView2<f64>,
        scatter: &Array2<f64>,
        k: usize,
    ) -> Result<Array2<f64>, Error> {
        if !self.has_pairs() {
            return Ok(map);
        }
        let ends = |end: usize| {
            let positions = Vec::from_iter(self.pairs.iter().map(|pair| pair[end]));
            items.select(Axis(0), &positions)
        };
        let differences = matmul((ends(0) - ends(1)).view(), map.view());
        let (spreads, axes) = symmetric_eigen(gram(differences.view()).view())?;
        let mapped_scatter = matmul(matmul(map.t(), scatter.view()).view(), map.view());
        let neighbor_pairs = self.weights.iter().sum::<f64>() * k as f64 * RECIPROCAL_SHARE / 2.0;
        let unit = typical_variance(&mapped_scatter) / neighbor_pairs;
        let stretch =
            |spread: f64| (1.0 + STRETCH * self.pair_share * spread.max(0.0) / unit).sqrt();
        Ok(matmul(map.view(), (axes * spreads.mapv(stretch)).view()))
    }
}

fn linked_groups(items: usize, pairs: &[[usize; 2]]) -> Vec<usize> {
    let mut groups = Vec::from_iter(0..items);
    // Chains of pairs are short, so this takes few passes.
    while pairs.iter().any(|&[a, b]| groups[a] != groups[b]) {
        for &[a, b] in pairs {
            let first = groups[a].min(groups[b]);
            (groups[a], groups[b]) = (first, first);
        }
    }
    groups
}
