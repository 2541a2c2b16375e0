//! Weighted k-means and k-medians.

use isoshape_numerics::Metric;
use isoshape_numerics::simd::vectorized;
use ndarray::{Array2, ArrayView1, ArrayView2};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::check_count;
use crate::kernel::{Table, lowest, take_lowest};
use crate::points::{Frame, Points, row, weighted_median};
use crate::scan::{TASK, scan};
use crate::seeding::{coreset, plus_plus};
use crate::{Codebook, Error};

/// Settings for fitting a [`Codebook`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct KMeans {
    /// The number of words. If there are fewer distinct points, some words repeat.
    pub words: usize,
    /// `Euclidean` words are means, and minimise squared distances; `Manhattan` words are
    /// medians, and minimise distances.
    pub metric: Metric,
    /// The most passes over the points. Fitting stops sooner once the words settle.
    pub iterations: usize,
    /// Seeds the start.
    pub seed: u64,
}

impl Default for KMeans {
    fn default() -> Self {
        Self {
            words: 64,
            metric: Metric::Euclidean,
            iterations: 100,
            seed: 0,
        }
    }
}

impl KMeans {
    /// Clusters `points` (n x d) under `weights` (n).
    pub fn fit(
        &self,
        points: ArrayView2<f32>,
        weights: ArrayView1<f32>,
    ) -> Result<Codebook, Error> {
        check_count("words", self.words)?;
        let points = Points::for_fitting(points, weights)?;
        let (words, owners) = self.cluster(&points)?;
        let mut distances: Vec<_> = owners
            .iter()
            .zip(&points.weights)
            .enumerate()
            .map(|(i, (&owner, &weight))| {
                (self.distance(points.row(i), row(&words, owner)), weight)
            })
            .filter(|&(distance, _)| distance > 0.0)
            .collect();
        let width = if distances.is_empty() {
            0.0
        } else {
            weighted_median(&mut distances)
        };
        Codebook::new(words, self.metric, width)
    }

    /// The words, and the word of each point.
    pub(crate) fn cluster(&self, points: &Points) -> Result<(Array2<f32>, Vec<usize>), Error> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let frame = Frame::around(points.rows.view());
        // Seeding and the first, long moves need only a sample.
        let count = (32 * self.words).max(1024);
        let words = if points.len() > 2 * count {
            let sample = coreset(points, &frame, count, &mut rng);
            let words = plus_plus(&sample, &frame, self.words, self.metric, &mut rng);
            Lloyd::new(&sample, &frame, self.metric, words)
                .run(self.iterations)?
                .words
        } else {
            plus_plus(points, &frame, self.words, self.metric, &mut rng)
        };
        let done = Lloyd::new(points, &frame, self.metric, words).run(self.iterations)?;
        let owners = done.bounds.iter().map(|bound| bound.word).collect();
        Ok((done.words / &frame.gain + &frame.origin, owners))
    }

    /// Free of overflow and underflow in any units.
    fn distance(&self, a: &[f32], b: &[f32]) -> f32 {
        let distance = self.metric.distance(a, b);
        if self.metric == Metric::Manhattan || (1e-15..1e15).contains(&distance) {
            return distance;
        }
        let squares = a.iter().zip(b).map(|(a, b)| f64::from(a - b).powi(2));
        squares.sum::<f64>().sqrt() as f32
    }
}

/// Fitting stops when a pass removes less than this share of the objective.
const TOLERANCE: f64 = 2e-4;

const NO_WORD: usize = usize::MAX;

/// A point whose word is surely nearer than any other is not scored again (Hamerly 2010).
#[derive(Clone, Copy)]
struct Bound {
    word: usize,
    /// At least the distance to its word.
    own: f32,
    /// At most the distance to any other.
    other: f32,
}

/// Lloyd's iteration, in the frame.
struct Lloyd<'a, 'p> {
    points: &'a Points<'p>,
    frame: &'a Frame,
    metric: Metric,
    words: Array2<f32>,
    bounds: Vec<Bound>,
    /// For each word: its points, their weight, and their weighted sum.
    counts: Vec<usize>,
    masses: Vec<f64>,
    sums: Vec<f64>,
}

impl<'a, 'p> Lloyd<'a, 'p> {
    fn new(points: &'a Points<'p>, frame: &'a Frame, metric: Metric, words: Array2<f32>) -> Self {
        let bound = Bound {
            word: NO_WORD,
            own: f32::INFINITY,
            other: 0.0,
        };
        Self {
            points,
            frame,
            metric,
            bounds: vec![bound; points.len()],
            counts: vec![0; words.nrows()],
            masses: vec![0.0; words.nrows()],
            sums: vec![0.0; words.len()],
            words,
        }
    }

    fn run(mut self, iterations: usize) -> Result<Self, Error> {
        let mut refills = 0;
        let mut centres = self.words.clone();
        for pass in 0..iterations.max(1) {
            let changed = self.assign()?;
            self.update(&mut centres, &changed);
            let refilled = refills < 5 && self.refill(&mut centres);
            refills += usize::from(refilled);
            if !refilled && self.progress(&centres) <= TOLERANCE {
                break;
            }
            // Words drift one way for many passes, so overshooting pays. Up to twice the step
            // still lowers a sum of squares.
            let overshoot = self.metric == Metric::Euclidean && !refilled && pass > 0;
            let factor = if overshoot { 0.8 } else { 0.0 };
            self.move_to((&centres - &self.words) * factor + &centres);
        }
        self.words = centres;
        Ok(self)
    }

    /// Gives each point its nearest word, and says which words gained or lost a point.
    fn assign(&mut self) -> Result<Vec<bool>, Error> {
        let (points, frame) = (self.points, self.frame);
        let table = Table::of_words(self.words.view(), self.metric);
        let tasks = self
            .bounds
            .par_chunks_mut(TASK)
            .enumerate()
            .map(|(task, bounds)| {
                let start = task * TASK;
                let doubtful = (start..).zip(&*bounds).filter(|(_, b)| b.own > b.other);
                let doubtful: Vec<usize> = doubtful.map(|(i, _)| i).collect();
                let mut moves = Vec::new();
                scan(
                    points,
                    doubtful,
                    frame,
                    &table,
                    #[inline(always)]
                    |scored| {
                        let (word, cost) = take_lowest(scored.costs);
                        let own = table.squared_distance(cost, scored.norm).sqrt();
                        let other = table
                            .squared_distance(lowest(scored.costs), scored.norm)
                            .sqrt();
                        let bound = &mut bounds[scored.index - start];
                        if bound.word != word {
                            moves.push((scored.index, bound.word, word));
                        }
                        *bound = Bound { word, own, other };
                    },
                )?;
                Ok(moves)
            });
        let moves: Vec<Vec<_>> = tasks.collect::<Result<_, Error>>()?;
        let d = points.dimensions();
        let (mut changed, mut placed) = (vec![false; self.counts.len()], vec![0.0; d]);
        vectorized(
            #[inline(always)]
            || {
                for &(i, from, to) in moves.iter().flatten() {
                    frame.place(points.row(i), &mut placed);
                    for (word, sign) in [(from, -1), (to, 1)] {
                        if word != NO_WORD {
                            let weight = sign as f64 * f64::from(points.weights[i]);
                            changed[word] = true;
                            self.counts[word] = self.counts[word].wrapping_add_signed(sign);
                            self.masses[word] += weight;
                            for (sum, &x) in self.sums[word * d..].iter_mut().zip(&placed) {
                                *sum += weight * f64::from(x);
                            }
                        }
                    }
                }
            },
        );
        Ok(changed)
    }

    /// Brings the mean or median of each word's points up to date.
    fn update(&self, centres: &mut Array2<f32>, changed: &[bool]) {
        let d = self.points.dimensions();
        let rows = centres.as_slice_mut().expect("contiguous");
        // A smaller mass may be only what rounding left of points that have gone.
        let stale =
            |word: usize| changed[word] && self.counts[word] > 0 && self.masses[word] > 1e-14;
        match self.metric {
            Metric::Euclidean => {
                for (word, out) in rows
                    .chunks_mut(d)
                    .enumerate()
                    .filter(|(word, _)| stale(*word))
                {
                    for (out, sum) in out.iter_mut().zip(&self.sums[word * d..]) {
                        *out = (sum / self.masses[word]) as f32;
                    }
                }
            }
            Metric::Manhattan => {
                let mut members = vec![Vec::new(); changed.len()];
                for (i, bound) in self.bounds.iter().enumerate() {
                    members[bound.word].push((self.points.row(i), self.points.weights[i]));
                }
                let words = rows.par_chunks_mut(d).enumerate();
                words
                    .filter(|(word, _)| stale(*word))
                    .for_each(|(word, out)| {
                        let mut column = Vec::new();
                        let medians = (0..d).map(|j| {
                            column.clear();
                            column.extend(members[word].iter().map(|&(point, w)| (point[j], w)));
                            weighted_median(&mut column)
                        });
                        self.frame.place(&medians.collect::<Vec<_>>(), out);
                    });
            }
        }
    }

    /// Puts words that have no points on the points that are served worst. Says if any moved.
    fn refill(&self, words: &mut Array2<f32>) -> bool {
        if !self.counts.contains(&0) {
            return false;
        }
        let mut placed = vec![0.0; self.points.dimensions()];
        let mut gap = |i: usize, word: &[f32]| {
            self.frame.place(self.points.row(i), &mut placed);
            self.metric.distance(&placed, word).powi(2) * self.points.weights[i]
        };
        let owners = self.bounds.iter().enumerate();
        let mut gaps: Vec<_> = owners
            .map(|(i, b)| (gap(i, row(words, b.word)), i))
            .collect();
        let mut refilled = false;
        for empty in (0..self.counts.len()).filter(|&word| self.counts[word] == 0) {
            gaps.retain(|&(gap, _)| gap > 1e-24);
            let Some(&(_, worst)) = gaps.iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            let word = words.row_mut(empty).into_slice().expect("contiguous");
            self.frame.place(self.points.row(worst), word);
            for (old, i) in &mut gaps {
                *old = old.min(gap(*i, word));
            }
            refilled = true;
        }
        refilled
    }

    /// How far each word is from its row of `words`.
    fn steps(&self, words: &Array2<f32>) -> Vec<f32> {
        let step = |word| {
            self.metric
                .distance(row(&self.words, word), row(words, word))
        };
        (0..words.nrows()).map(step).collect()
    }

    /// The mean squared step to `centres` over the mean squared distance of a point: under L2,
    /// the share of the objective that the step removes.
    fn progress(&self, centres: &Array2<f32>) -> f64 {
        let steps = self.steps(centres).into_iter().zip(&self.masses);
        let moved: f64 = steps
            .map(|(step, mass)| mass * f64::from(step * step))
            .sum();
        let bounds = self.bounds.iter().zip(&self.points.weights);
        let objective: f64 = bounds.map(|(b, w)| f64::from(w * b.own * b.own)).sum();
        moved / objective.max(f64::MIN_POSITIVE)
    }

    /// Moves the words, and loosens the bounds to match.
    fn move_to(&mut self, words: Array2<f32>) {
        let steps = self.steps(&words);
        let longest = steps.iter().copied().fold(0.0, f32::max);
        for bound in &mut self.bounds {
            bound.own += steps[bound.word];
            bound.other -= longest;
        }
        self.words = words;
    }
}
