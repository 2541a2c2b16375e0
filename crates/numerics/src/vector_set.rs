use std::ops::Range;

use ndarray::ArrayView2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::codes::{Codes, LANES, STRETCH, Visitor};
use crate::simd::vectorized;
use crate::{Error, Metric, Neighbor};

/// Sums of squares of values up to this fit an f32.
const LARGEST: f32 = 1e15;
/// This many queries share each stretch of blocks while it is in the cache.
const BATCH: usize = 32;

/// Vectors of one length that can be changed, and searched exactly.
///
/// A search gives what comparing the query with every vector by [`Metric::distance`] would give.
/// It rules most of them out from a copy at one byte a coordinate, which adds a quarter to the
/// memory and needs no training. It runs on the calling thread.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct VectorSet {
    values: Vec<f32>,
    dimensions: usize,
    metric: Metric,
    #[serde(skip)]
    codes: Codes,
    /// Changes left until the codes are fitted again: as many as there were vectors last time.
    #[serde(skip)]
    patience: usize,
}

#[derive(Deserialize)]
struct Stored {
    values: Vec<f32>,
    dimensions: usize,
    metric: Metric,
}

impl TryFrom<Stored> for VectorSet {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        Self::new(stored.values, stored.dimensions, stored.metric)
    }
}

impl PartialEq for VectorSet {
    fn eq(&self, other: &Self) -> bool {
        self.metric == other.metric && self.view() == other.view()
    }
}

impl VectorSet {
    /// Takes n vectors of `dimensions` values each, one after another; n may be 0.
    /// Every value, here and in later calls, must lie within ±1e15.
    pub fn new(values: Vec<f32>, dimensions: usize, metric: Metric) -> Result<Self, Error> {
        if dimensions == 0 || !values.len().is_multiple_of(dimensions) {
            return Err(Error::Length {
                values: values.len(),
                dimensions,
            });
        }
        check_range(&values, dimensions)?;
        let (codes, patience) = (
            Codes::new(&values, dimensions, metric),
            values.len() / dimensions,
        );
        Ok(Self {
            values,
            dimensions,
            metric,
            codes,
            patience,
        })
    }

    /// The number of vectors.
    pub fn len(&self) -> usize {
        self.values.len() / self.dimensions
    }

    /// Whether there are no vectors.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// How vectors are compared.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// One vector. Panics if there is no such index.
    pub fn vector(&self, index: usize) -> &[f32] {
        &self.values[self.span(index)]
    }

    /// All vectors, n x `dimensions`.
    pub fn view(&self) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape((self.len(), self.dimensions), &self.values).expect("whole vectors")
    }

    /// Adds a vector at the end and returns its index.
    pub fn push(&mut self, vector: &[f32]) -> Result<usize, Error> {
        self.check(vector)?;
        let index = self.len();
        self.values.extend_from_slice(vector);
        self.recode(index);
        Ok(index)
    }

    /// Overwrites a vector. Panics if there is no such index.
    pub fn replace(&mut self, index: usize, vector: &[f32]) -> Result<(), Error> {
        self.check(vector)?;
        let span = self.span(index);
        self.values[span].copy_from_slice(vector);
        self.recode(index);
        Ok(())
    }

    /// Removes a vector; the last one takes its index. Panics if there is no such index.
    pub fn swap_remove(&mut self, index: usize) {
        assert!(index < self.len(), "there is no vector {index}");
        let last = self.span(self.len() - 1);
        self.values
            .copy_within(last.clone(), index * self.dimensions);
        self.values.truncate(last.start);
        if index < self.len() {
            self.recode(index);
        }
    }

    /// The `k` vectors nearest to `query`, in rank order.
    pub fn search(&self, query: &[f32], k: usize) -> Result<Vec<Neighbor>, Error> {
        self.search_where(query, k, f32::INFINITY, |_| true)
    }

    /// The `k` nearest among the vectors that are no farther than `cutoff` and whose index passes
    /// `filter`, in rank order.
    pub fn search_where(
        &self,
        query: &[f32],
        k: usize,
        cutoff: f32,
        filter: impl Fn(usize) -> bool,
    ) -> Result<Vec<Neighbor>, Error> {
        self.check(query)?;
        let mut search = Nearest::new(self, query, k, cutoff, filter);
        self.codes
            .scan(&self.codes.probe(query), self.blocks(), &mut search);
        Ok(search.finish())
    }

    /// Each vector i that is no farther from `query` than `radii[i]`, by ascending index.
    ///
    /// With the distances to their last neighbours as radii, these are the only rows of a
    /// neighbour graph that `query` can enter. Panics unless there is a radius for each vector.
    pub(crate) fn reverse_search(
        &self,
        query: &[f32],
        radii: &[f32],
    ) -> Result<Vec<Neighbor>, Error> {
        assert_eq!(radii.len(), self.len(), "each vector needs a radius");
        self.check(query)?;
        let mut search = Reached {
            set: self,
            query,
            radii,
            found: Vec::new(),
        };
        self.codes
            .scan(&self.codes.probe(query), self.blocks(), &mut search);
        Ok(search.found)
    }

    /// The `k` nearest others of each of `items`, in parallel.
    pub(crate) fn neighbors_of(&self, items: &[usize], k: usize) -> Vec<Vec<Neighbor>> {
        if k == 0 {
            return vec![Vec::new(); items.len()];
        }
        let batch = |items: &[usize]| {
            let start = |&item: &usize| {
                let query = self.vector(item);
                (
                    self.codes.probe(query),
                    Nearest::new(self, query, k, f32::INFINITY, move |i| i != item),
                )
            };
            let mut searches: Vec<_> = items.iter().map(start).collect();
            for first in self.blocks().step_by(STRETCH) {
                for (probe, search) in &mut searches {
                    self.codes
                        .scan(probe, first..self.blocks().end.min(first + STRETCH), search);
                }
            }
            searches.into_iter().map(|(_, search)| search.finish())
        };
        items.par_chunks(BATCH).flat_map_iter(batch).collect()
    }

    fn blocks(&self) -> Range<usize> {
        0..self.len().div_ceil(LANES)
    }

    fn span(&self, index: usize) -> Range<usize> {
        index * self.dimensions..(index + 1) * self.dimensions
    }

    fn neighbor(&self, query: &[f32], index: usize) -> Neighbor {
        let distance = self.metric.distance(query, self.vector(index));
        Neighbor {
            index: index as u32,
            distance,
        }
    }

    fn check(&self, vector: &[f32]) -> Result<(), Error> {
        if vector.len() == self.dimensions {
            check_range(vector, self.dimensions)
        } else {
            Err(Error::Length {
                values: vector.len(),
                dimensions: self.dimensions,
            })
        }
    }

    fn recode(&mut self, index: usize) {
        if self.patience == 0 {
            self.codes = Codes::new(&self.values, self.dimensions, self.metric);
            self.patience = self.len();
        } else {
            self.patience -= 1;
            let span = self.span(index);
            self.codes.set(index, &self.values[span]);
        }
    }
}

fn check_range(values: &[f32], dimensions: usize) -> Result<(), Error> {
    let fits = |x: &f32| x.abs() <= LARGEST;
    if vectorized(
        #[inline(always)]
        || values.iter().fold(true, |all, x| all & fits(x)),
    ) {
        return Ok(());
    }
    let at = values.iter().take_while(|x| fits(x)).count();
    Err(Error::BadEntry {
        row: at / dimensions,
        column: at % dimensions,
        value: values[at].into(),
        cause: "every value must be finite and within ±1e15",
    })
}

/// A search for the k nearest, under way.
struct Nearest<'a, F> {
    set: &'a VectorSet,
    query: &'a [f32],
    k: usize,
    filter: F,
    /// A max-heap of (distance bits, index); the bits of distances sort as the distances do.
    kept: std::collections::BinaryHeap<(u32, u32)>,
    /// The largest distance that can still be kept.
    bound: f32,
}

impl<'a, F> Nearest<'a, F> {
    fn new(set: &'a VectorSet, query: &'a [f32], k: usize, cutoff: f32, filter: F) -> Self {
        let bound = if k == 0 { -1.0 } else { cutoff };
        Self {
            set,
            query,
            k,
            filter,
            kept: Default::default(),
            bound,
        }
    }

    fn finish(self) -> Vec<Neighbor> {
        let neighbor = |&(bits, index): &(u32, u32)| Neighbor {
            index,
            distance: f32::from_bits(bits),
        };
        self.kept.into_sorted_vec().iter().map(neighbor).collect()
    }
}

impl<F: Fn(usize) -> bool> Visitor for Nearest<'_, F> {
    #[inline(always)]
    fn bounds(&self, _: usize) -> [f32; LANES] {
        [self.bound; LANES]
    }

    fn vector(&self, index: usize) -> Option<&[f32]> {
        self.set.values.get(self.set.span(index))
    }

    #[inline(never)]
    fn visit(&mut self, index: usize) {
        if self.vector(index).is_none() || !(self.filter)(index) {
            return;
        }
        let Neighbor { index, distance } = self.set.neighbor(self.query, index);
        if distance <= self.bound {
            if self.kept.len() == self.k {
                self.kept.pop();
            }
            self.kept.push((distance.to_bits(), index));
            if let Some(&(last, _)) = self.kept.peek().filter(|_| self.kept.len() == self.k) {
                // Indices only rise from here, so a tie loses; k exact copies end the search.
                self.bound = if last == 0 {
                    -1.0
                } else {
                    f32::from_bits(last).next_down()
                };
            }
        }
    }
}

/// A reverse search, under way.
struct Reached<'a> {
    set: &'a VectorSet,
    query: &'a [f32],
    radii: &'a [f32],
    found: Vec<Neighbor>,
}

impl Visitor for Reached<'_> {
    #[inline(always)]
    fn bounds(&self, block: usize) -> [f32; LANES] {
        let radii = &self.radii[block * LANES..];
        let padded = || std::array::from_fn(|lane| radii.get(lane).copied().unwrap_or(-1.0));
        radii.first_chunk().copied().unwrap_or_else(padded)
    }

    fn vector(&self, index: usize) -> Option<&[f32]> {
        self.set.values.get(self.set.span(index))
    }

    fn visit(&mut self, index: usize) {
        let neighbor = self.set.neighbor(self.query, index);
        if neighbor.distance <= self.radii[index] {
            self.found.push(neighbor);
        }
    }
}
