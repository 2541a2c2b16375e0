//! Solves one piece: the fastest way first, and safer ones while a check fails.

use isoshape_numerics::linalg::Real;
use ndarray::{Array2, ArrayView2, Axis, concatenate, s};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::basis::Reach;
use super::cutoff::{Job, NARROW};
use super::lanczos::{Pairs, Run, least_rows};
use super::meter::Stage;
use super::piece::Piece;
use super::verify::{Checked, verify};
use super::{Failure, dense};
use crate::factor::Factor;
use crate::simd::{Oct, Pack, Quad};

/// The eigenvectors of a piece as columns, in the precision in which they were found.
pub(super) enum Vectors {
    Single(Array2<f32>),
    Double(Array2<f64>),
}

/// The pairs of a piece, without its zero mode.
pub(super) struct Solution {
    pub job: Job,
    pub pairs: Vec<Checked>,
    pub vectors: Vectors,
}

/// An f32 basis leaves residuals near 1e-7.
const LEAST_SINGLE_TOLERANCE: f64 = 1e-5;
/// On fewer rows it saves little, and its rounding does not average out in inner products.
const LEAST_SINGLE_ROWS: usize = 600;
/// The dense solver is the last resort up to this size, where it takes seconds.
const MOST_DENSE_ROWS: usize = 3000;

pub(super) fn solve(piece: &Piece, job: &Job, factor: &mut Factor) -> Result<Solution, Failure> {
    if job.wanted == 0 {
        let vectors = Vectors::Double(Array2::zeros((piece.len(), 0)));
        return Ok(Solution {
            job: *job,
            pairs: Vec::new(),
            vectors,
        });
    }
    let mut solver = Solver {
        piece,
        job,
        factor,
        rng: ChaCha8Rng::seed_from_u64(0),
    };
    if piece.len() < least_rows(job.wanted) {
        return solver.dense();
    }

    let loose = job.tolerance >= LEAST_SINGLE_TOLERANCE && !job.is_partial();
    let fastest = if loose && piece.len() >= LEAST_SINGLE_ROWS {
        solver.krylov::<Oct>(job.shift, Reach::Ends, Vectors::Single)
    } else {
        solver.krylov::<Quad>(job.shift, Reach::Ends, Vectors::Double)
    };
    fastest
        // The shift may have been too near an eigenvalue, or have met a tiny pivot.
        .or_else(|_| {
            solver.krylov::<Quad>(
                job.floor + 0.39 * (job.ceiling - job.floor),
                Reach::All,
                Vectors::Double,
            )
        })
        // Below zero the factorisation is stable, at the price of a larger basis.
        .or_else(|_| solver.krylov::<Quad>(-0.05 * job.ceiling, Reach::All, Vectors::Double))
        .or_else(|cause| {
            if piece.len() <= MOST_DENSE_ROWS {
                solver.dense()
            } else {
                Err(cause)
            }
        })
}

struct Solver<'a> {
    piece: &'a Piece,
    job: &'a Job,
    factor: &'a mut Factor,
    rng: ChaCha8Rng,
}

impl Solver<'_> {
    fn accept<T: Real>(
        &mut self,
        pairs: Pairs<T>,
        wrap: fn(Array2<T>) -> Vectors,
    ) -> Result<Solution, Failure> {
        let checked = self.piece.meter.time(Stage::Checks, || {
            verify(self.piece, self.job, &pairs, self.factor)
        })?;
        Ok(Solution {
            job: *self.job,
            pairs: checked,
            vectors: wrap(pairs.vectors),
        })
    }

    fn dense(&mut self) -> Result<Solution, Failure> {
        self.accept(
            dense::lowest_pairs(self.piece, self.job.wanted)?,
            Vectors::Double,
        )
    }

    /// One run, and then as many as it takes to find what the count says is missing.
    fn krylov<P: Pack>(
        &mut self,
        shift: f64,
        reach: Reach,
        wrap: fn(Array2<P::Scalar>) -> Vectors,
    ) -> Result<Solution, Failure> {
        let (piece, job) = (self.piece, *self.job);
        if self.factor.shift != Some(shift) {
            piece
                .factorize(shift, self.factor)
                .ok_or("a pivot is zero")?;
        }
        let run = Run {
            piece,
            factor: self.factor,
            shift,
            locked: piece.null.view(),
            job,
            reach,
        };
        let first = run.pairs::<P>(&mut self.rng)?;
        // Rounding mixes the lowest modes, and their relative error is the square of this ratio.
        let blurred = |&value: &f64| P::EPSILON * shift > 1e-3 * value;
        if P::LANES == Oct::LANES && first.values.first().is_none_or(blurred) {
            return Err("f32 cannot resolve the lowest eigenvalue");
        }
        if first.values.len() == job.wanted && self.missing(&first.values).is_none() {
            return self.accept(first, wrap);
        }

        let mut locked = lock(piece.null.view(), &first);
        let mut values = first.values;
        // Exact copies converge best from some way off, where rounding does not split them, but a
        // tight cluster only from very near. So the distance shrinks whenever a run gains little.
        let mut distance = job.tolerance.max(1e-5);
        while let Some(job) = self.missing(&values) {
            let shift = self.shift_among_missing(&values, &job, distance)?;
            let (factor, reach) = (&*self.factor, Reach::All);
            let run = Run {
                piece,
                factor,
                shift,
                locked: locked.view(),
                job,
                reach,
            };
            let more = run.pairs::<Quad>(&mut self.rng)?;
            if more.values.is_empty() && distance == NARROW {
                return Err("Lanczos reached no further eigenpair");
            }
            if 4 * more.values.len() < job.wanted {
                distance = NARROW;
            }
            locked = lock(locked.view(), &more);
            values.extend(more.values);
            if values.len() > 2 * self.job.wanted + 64 {
                return Err("the eigenvalues disagree with the inertia count");
            }
        }
        let found = locked
            .slice(s![.., piece.null.ncols()..])
            .as_standard_layout()
            .into_owned();
        self.accept(
            dense::best_pairs_within(piece, found.view(), job.wanted)?,
            Vectors::Double,
        )
    }

    /// The job that is left once `values` are known.
    fn missing(&self, values: &[f64]) -> Option<Job> {
        let below_cutoff = self
            .job
            .below_cutoff
            .saturating_sub(below(values, self.job.cutoff));
        let wanted = self
            .job
            .wanted
            .saturating_sub(values.len())
            .max(below_cutoff);
        // Leaves room for the errors that the locked vectors pass on.
        let tolerance = self.job.tolerance / 4.0;
        (wanted > 0).then_some(Job {
            below_cutoff,
            wanted,
            tolerance,
            spare: 0,
            ..*self.job
        })
    }

    /// Bisects towards the middle one of the missing eigenvalues, and leaves that shift factorised.
    /// It stays the relative `distance` away from a cluster that it cannot divide.
    fn shift_among_missing(
        &mut self,
        values: &[f64],
        rest: &Job,
        distance: f64,
    ) -> Result<f64, Failure> {
        let narrow = distance * rest.ceiling;
        let (mut low, mut high) = ((rest.floor, 0), (rest.ceiling, usize::MAX));
        let mut shift = (low.0 + high.0) / 2.0;
        while high.0 - low.0 > narrow && high.1 - low.1 > (rest.wanted / 2).max(4) {
            let count = self
                .piece
                .factorize(shift, self.factor)
                .ok_or("a pivot is zero")?;
            let missing = count
                .saturating_sub(below(values, shift))
                .clamp(low.1, high.1);
            *(if 2 * missing < rest.wanted {
                &mut low
            } else {
                &mut high
            }) = (shift, missing);
            shift = (low.0 + high.0) / 2.0;
        }
        if high.0 - low.0 <= narrow {
            shift = low.0 - narrow;
        }
        self.piece
            .factorize(shift, self.factor)
            .ok_or("a pivot is zero")?;
        Ok(shift)
    }
}

/// The columns of `locked`, and then the vectors of `pairs`.
fn lock<T: Real>(locked: ArrayView2<f64>, pairs: &Pairs<T>) -> Array2<f64> {
    let vectors = pairs.vectors.slice(s![.., ..pairs.values.len()]);
    concatenate![Axis(1), locked, vectors.mapv(Into::into)]
}

fn below(values: &[f64], limit: f64) -> usize {
    values.iter().filter(|&&value| value < limit).count()
}
