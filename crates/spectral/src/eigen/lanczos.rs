//! One run of shift-invert block Lanczos.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis, s};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::Failure;
use super::band::Band;
use super::basis::{Basis, Reach, Step};
use super::block::Square;
use super::cutoff::Job;
use super::meter::Stage;
use super::piece::Piece;
use crate::factor::Factor;
use crate::simd::{Pack, Quad};

/// Approximate eigenvalues, ascending, and their vectors as columns; zero columns may follow.
pub(super) struct Pairs<T> {
    pub values: Vec<f64>,
    pub vectors: Array2<T>,
}

/// Lanczos on ceiling (A - shift B)⁻¹ B, whose eigenvalues are θ = ceiling / (λ - shift).
pub(super) struct Run<'a> {
    pub piece: &'a Piece,
    /// Of A - shift B.
    pub factor: &'a Factor,
    pub shift: f64,
    /// The eigenvectors that are already known.
    pub locked: ArrayView2<'a, f64>,
    /// What is still missing.
    pub job: Job,
    /// The reach of every second step; the others orthogonalise against all.
    pub reach: Reach,
}

/// Ritz values, their weights as rows, and each residual over what is allowed for it.
struct Ritz {
    values: Vec<f64>,
    weights: Array2<f64>,
    excess: Vec<f64>,
}

impl Ritz {
    fn converged(&self) -> Vec<usize> {
        (0..self.values.len())
            .filter(|&i| self.excess[i] <= 1.0)
            .collect()
    }

    fn worst(&self) -> f64 {
        self.excess.iter().copied().fold(0.0, f64::max)
    }
}

/// The operator's dimension must exceed this for `wanted` pairs to be worth a Krylov space.
pub(super) fn least_rows(wanted: usize) -> usize {
    7 * wanted / 4 + 32
}

impl Run<'_> {
    /// The converged pairs below the ceiling: all of the job's, or fewer if the rest cannot be
    /// reached from this start and this shift.
    pub fn pairs<P: Pack>(&self, rng: &mut ChaCha8Rng) -> Result<Pairs<P::Scalar>, Failure> {
        /// A block sees four copies of an eigenvalue. If the count stands still this long, the
        /// missing ones are further copies, and a new start finds them sooner than rounding does.
        const PATIENCE: usize = 8;
        /// Vectors that a later run is deflated by pass their errors on to its results.
        const LOCKING: f64 = 0.1;
        /// The most that one step has been seen to gain, as a factor on the residual.
        const FASTEST_GAIN: f64 = 6.0;
        let Self { piece, job, .. } = *self;
        let mut rows = vec![[Quad::ZERO]; piece.pattern.padded_rows()];
        let mut basis = self.start::<P>(&mut rows, rng)?;
        let room = (piece.len() - self.locked.ncols()) / 4;
        let steps = (job.wanted + 40).min(room.saturating_sub(1));
        let (mut band, mut coupling) = (Band::default(), [[0.0; 4]; 4]);
        let (mut reach, mut inside, mut last_rise, mut next_check) = (Reach::All, 0, 0, 0);
        for number in 1..=steps {
            piece
                .meter
                .time(Stage::Basis, || basis.weigh_last(&mut rows));
            let step = self.advance(&mut basis, &mut rows, reach, rng)?;
            band.push(&coupling, &step.along);
            coupling = step.upper;
            // After a clean block, the next inherits the errors of the one before without growth.
            let calm = reach == Reach::All && step.drift < (job.tolerance / 16.0).min(6e-6);
            reach = if calm { self.reach } else { Reach::All };

            let ends = [job.cutoff, job.ceiling].map(|value| self.offset(value));
            let [below, count] = band.count(self.offset(self.bottom()), ends);
            if count > job.wanted + 4 && !job.is_partial() {
                return Err("the eigenvalues disagree with the inertia count");
            }
            if count > inside {
                (inside, last_rise) = (count, number);
            }
            let complete = below >= job.below_cutoff && count >= job.wanted;
            let stalled = count > 0 && number >= last_rise + PATIENCE;
            if number < steps && (number < next_check || !(complete || stalled)) {
                continue;
            }
            let goal = if complete {
                Job {
                    tolerance: 0.9 * job.tolerance,
                    ..job
                }
            } else {
                Job {
                    tolerance: LOCKING * job.tolerance,
                    spare: 0,
                    ..job
                }
            };
            let ritz = if job.is_partial() || number == steps {
                self.ritz(&band, &coupling, self.bottom()..job.ceiling, &goal)?
            } else {
                self.ritz_by_ends(&band, &coupling, &goal)?
            };
            let good = ritz.converged();
            let enough = good.len() >= job.wanted
                && good.partition_point(|&i| ritz.values[i] < job.cutoff) >= job.below_cutoff;
            if ritz.worst() <= 1.0 || (enough && job.is_partial()) || number == steps {
                if good.is_empty() {
                    break;
                }
                return Ok(Pairs {
                    values: good.iter().map(|&i| ritz.values[i]).collect(),
                    vectors: piece.meter.time(Stage::Vectors, || {
                        basis.combine(ritz.weights.select(Axis(0), &good).view())
                    }),
                });
            }
            next_check = number + (ritz.worst().log(FASTEST_GAIN).ceil() as usize).min(PATIENCE);
        }
        Ok(Pairs {
            values: Vec::new(),
            vectors: Array2::zeros((piece.len(), 0)),
        })
    }

    /// A random block, smoothed twice so that no basis vector is spent on the highest frequencies.
    fn start<P: Pack>(
        &self,
        rows: &mut [[Quad; 1]],
        rng: &mut ChaCha8Rng,
    ) -> Result<Basis<'_, P>, Failure> {
        let mut basis = Basis::new(self.piece, self.locked, self.job.wanted / 2 + 16);
        for [row] in &mut rows[..self.piece.len()] {
            row.0 = rng.random::<[i16; 4]>().map(|x| f64::from(x) / 32768.0);
        }
        self.advance(&mut basis, rows, Reach::All, rng)?;
        basis.weigh_last(rows);
        basis.pop();
        self.advance(&mut basis, rows, Reach::All, rng)?;
        Ok(basis)
    }

    /// Solves for `rows` and appends the result.
    fn advance<P: Pack>(
        &self,
        basis: &mut Basis<P>,
        rows: &mut [[Quad; 1]],
        reach: Reach,
        rng: &mut ChaCha8Rng,
    ) -> Result<Step, Failure> {
        let meter = &self.piece.meter;
        meter.time(Stage::Solves, || {
            self.piece.solve(Stage::Solves, self.factor, rows)
        });
        meter.time(Stage::Basis, || {
            basis.append(self.job.ceiling, rows, reach, rng)
        })
    }

    /// 1/θ for the eigenvalue `value`.
    fn offset(&self, value: f64) -> f64 {
        (value - self.shift) / self.job.ceiling
    }

    /// Where the search starts: a little below zero, which rounding may cross.
    fn bottom(&self) -> f64 {
        -1e-4 * self.job.ceiling
    }

    /// All pairs, or only those at one end of the range if they have not converged. The ends
    /// converge last, so most checks stop there.
    fn ritz_by_ends(&self, band: &Band, coupling: &Square, goal: &Job) -> Result<Ritz, Failure> {
        let (bottom, top) = (self.bottom(), goal.ceiling);
        let width = |pairs: usize| top * pairs as f64 / (goal.wanted + 6) as f64;
        for end in [top - width(goal.spare + 6)..top, bottom..width(3)] {
            let ritz = self.ritz(band, coupling, end, goal)?;
            if ritz.worst() > 1.0 {
                return Ok(ritz);
            }
        }
        self.ritz(band, coupling, bottom..top, goal)
    }

    fn ritz(
        &self,
        band: &Band,
        coupling: &Square,
        range: Range<f64>,
        goal: &Job,
    ) -> Result<Ritz, Failure> {
        let (ceiling, accuracy) = (self.job.ceiling, (self.job.tolerance / 100.0).min(1e-9));
        let (offsets, weights) = self.piece.meter.time(Stage::Projected, || {
            band.pairs(self.offset(range.start), self.offset(range.end), accuracy)
        })?;
        // One elimination and two solves for each vector, at the least.
        self.piece
            .meter
            .count(Stage::Projected, 8 * weights.len(), 0);
        let values: Vec<f64> = offsets.iter().map(|u| self.shift + u * ceiling).collect();
        let spare = if range.end < ceiling { 0 } else { goal.spare };
        let kept = values
            .len()
            .checked_sub(spare + 1)
            .map_or(range.start, |i| values[i]);
        let excess = |i: usize| {
            // The relative residual is |coupling · last four weights| / |θ|.
            let last = weights.slice(s![i, -4..]);
            let squares = coupling.map(|row| ndarray::aview1(&row).dot(&last).powi(2));
            let residual = squares.iter().sum::<f64>().sqrt() * offsets[i].abs();
            let share = (values[i] / ceiling).clamp(0.0, 1.0);
            if values[i] > kept.min(goal.cutoff) {
                // The Rayleigh quotient exceeds the Ritz value by tens of ceiling residual², and has
                // to stay below the ceiling too.
                let inside = (0.05 * (1.0 - share).sqrt()).max(goal.tolerance);
                return residual / goal.allowance(values[i], kept).min(inside);
            }
            // By Temple's bound λ errs by up to (2 ceiling residual)² / (ceiling - λ). Near either
            // end of the range, a small relative error takes a smaller residual.
            let relative = 10.0 * goal.tolerance * (share * (1.0 - share)).sqrt();
            // At the upper end, it also errs by no more than 2 ceiling residual.
            let least = (share * goal.tolerance / 30.0).max(1e-9);
            residual / goal.tolerance.min(relative.max(least))
        };
        Ok(Ritz {
            excess: (0..values.len()).map(excess).collect(),
            values,
            weights,
        })
    }
}
