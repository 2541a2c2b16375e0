//! Words, and the votes that points give them.

use std::ops::Range;

use isoshape_numerics::check::{check_setting, check_size};
use isoshape_numerics::linalg::check_finite;
use isoshape_numerics::{Metric, simd::exp};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::check_count;
use crate::kernel::{Table, Term, soften, take_lowest};
use crate::points::{Frame, Points};
use crate::scan::{TASK, scan, sum_tasks};

/// How a point shares its one vote among the words.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Assignment {
    /// All to the nearest word.
    Hard,
    /// In proportion to exp(-d²/2σ²), for a word at distance d and the codebook's width σ.
    #[default]
    Soft,
    /// As `Soft`, but among the nearest few words only.
    Partial {
        /// How many words share the vote.
        nearest: usize,
    },
}

/// k words of d dimensions, with the metric and the width that assign points to them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Codebook {
    words: Array2<f32>,
    metric: Metric,
    width: f32,
}

impl Codebook {
    /// From `words` (k x d) found elsewhere, and the `width` of soft votes.
    pub fn new(words: Array2<f32>, metric: Metric, width: f32) -> Result<Self, Error> {
        let codebook = Self {
            words,
            metric,
            width,
        };
        codebook.check().map(|()| codebook)
    }

    /// The words (k x d).
    pub fn words(&self) -> ArrayView2<'_, f32> {
        self.words.view()
    }

    /// How points are compared with words.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The σ of soft votes. Fitting makes it the median distance to the nearest word.
    pub fn width(&self) -> f32 {
        self.width
    }

    /// The weighted mean (k) of the votes of `points` (n x d). It sums to 1.
    pub fn bag(
        &self,
        points: ArrayView2<f32>,
        weights: ArrayView1<f32>,
        assignment: Assignment,
    ) -> Result<Array1<f32>, Error> {
        let ballot = Ballot::new(self, points.ncols(), assignment)?;
        let points = Points::new(points, weights)?;
        let bag = sum_tasks(points.len(), self.words.nrows(), |range, bag| {
            ballot.cast(&points, range, bag, 0, |i| points.weights[i])
        })?;
        Ok(bag.into_iter().map(|votes| votes as f32).collect())
    }

    /// The votes (n x k) of `points` (n x d). Each row sums to 1.
    pub fn assign(
        &self,
        points: ArrayView2<f32>,
        assignment: Assignment,
    ) -> Result<Array2<f32>, Error> {
        let ballot = Ballot::new(self, points.ncols(), assignment)?;
        let (n, k) = (points.nrows(), self.words.nrows());
        let mut votes = Array2::zeros((n, k));
        if n > 0 {
            let points = Points::new(points, Array1::ones(n).view())?;
            let tasks = votes.axis_chunks_iter_mut(Axis(0), TASK).into_par_iter();
            let outcomes = tasks.enumerate().map(|(task, votes)| {
                let range = task * TASK..task * TASK + votes.nrows();
                ballot.cast(
                    &points,
                    range,
                    votes.into_slice().expect("contiguous"),
                    k,
                    |_| 1.0,
                )
            });
            outcomes
                .collect::<Vec<_>>()
                .into_iter()
                .collect::<Result<(), _>>()?;
        }
        Ok(votes)
    }

    /// Runs at each use too, since a deserialised codebook has not been through [`Self::new`].
    fn check(&self) -> Result<(), Error> {
        check_count("the number of words", self.words.nrows())?;
        let rule = "finite and not negative";
        check_setting("width", self.width.into(), 0.0..f64::INFINITY, rule)?;
        Ok(check_finite(self.words())?)
    }
}

/// A codebook made ready for voting.
struct Ballot {
    frame: Frame,
    table: Table,
    words: usize,
    /// How many words share a vote.
    nearest: usize,
    /// 1/2σ², in the frame.
    gain: f32,
}

impl Ballot {
    fn new(codebook: &Codebook, columns: usize, assignment: Assignment) -> Result<Self, Error> {
        codebook.check()?;
        let (words, dimensions) = codebook.words.dim();
        check_size("columns, as in the codebook", dimensions, columns)?;
        if columns == 0 {
            return Err(Error::Empty);
        }
        let nearest = match assignment {
            Assignment::Hard => 1,
            Assignment::Soft => words,
            Assignment::Partial { nearest } => nearest.min(words),
        };
        check_count("nearest", nearest)?;
        let frame = Frame::around(codebook.words());
        Ok(Self {
            table: Table::of_words(frame.place_all(codebook.words()).view(), codebook.metric),
            gain: (0.5 / (codebook.width * frame.gain[0]).powi(2)).clamp(1e-30, 1e30),
            frame,
            words,
            nearest,
        })
    }

    /// Adds the weighted votes of each point to `out`, moving on by `step` after each.
    fn cast(
        &self,
        points: &Points,
        range: Range<usize>,
        out: &mut [f32],
        step: usize,
        weight: impl Fn(usize) -> f32,
    ) -> Result<(), Error> {
        let start = range.start;
        let mut chosen = vec![(0, 0.0); self.nearest];
        scan(
            points,
            range,
            &self.frame,
            &self.table,
            #[inline(always)]
            |scored| {
                let out = &mut out[(scored.index - start) * step..][..self.words];
                let (costs, weight) = (scored.costs, weight(scored.index));
                if self.table.term == Term::Difference {
                    for cost in costs.iter_mut() {
                        *cost *= *cost;
                    }
                }
                if self.nearest == self.words {
                    let share = weight / soften(costs, self.gain).1;
                    for (out, vote) in out.iter_mut().zip(costs) {
                        *out += share * *vote;
                    }
                    return;
                }
                for choice in &mut chosen {
                    *choice = take_lowest(costs);
                }
                let (least, mut sum) = (chosen[0].1, 0.0);
                for (_, cost) in &mut chosen {
                    *cost = exp(self.gain * (least - *cost));
                    sum += *cost;
                }
                for &(word, vote) in &chosen {
                    out[word] += weight * vote / sum;
                }
            },
        )
    }
}
