//! Checks pairs against the true operator, trusting nothing of how they were found.

use std::ops::Range;

use isoshape_numerics::linalg::Real;
use isoshape_numerics::simd::vectorized;
use ndarray::{Array2, ArrayView2, CowArray, Ix2, s};

use super::Failure;
use super::cutoff::Job;
use super::lanczos::Pairs;
use super::meter::Stage;
use super::piece::Piece;
use crate::factor::Factor;
use crate::simd::{LANES, Lanes};
use crate::sparse::Symmetric;
use crate::threads::TASK_ROWS;

/// A pair that passed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Checked {
    /// The Rayleigh quotient.
    pub value: f64,
    /// What gives the vector its unit norm and its sign.
    pub scale: f64,
    /// A bound on the norm of (A + λₖB)⁻¹ (A - λB) y.
    pub residual: f64,
}

/// With orthogonal vectors and small residuals, matching counts leave no eigenvalue out.
///
/// `factor` may hold any shift of this piece, and may be replaced.
pub(super) fn verify<T: Real>(
    piece: &Piece,
    job: &Job,
    pairs: &Pairs<T>,
    factor: &mut Factor,
) -> Result<Vec<Checked>, Failure> {
    let (count, padded) = (pairs.values.len(), pad_columns(pairs.vectors.view()));
    let groups = padded.as_slice().expect("standard layout").as_chunks().0;
    let vectors = Vectors {
        groups,
        width: padded.ncols() / LANES,
    };
    let mut checked = measure(piece, vectors, &pairs.values, job.tolerance)?;

    let below = |limit: f64| checked.iter().filter(|pair| pair.value < limit).count();
    // The count is that of a slightly perturbed matrix.
    let margin = 2e-8;
    if count != job.wanted
        || below(job.ceiling * (1.0 + margin)) != count
        || below(job.cutoff * (1.0 + margin)) < job.below_cutoff
        || below(job.cutoff * (1.0 - margin)) > job.below_cutoff
    {
        return Err("the eigenvalues disagree with the inertia count");
    }

    // A lower bound on λₖ, whenever any of these pairs is among the k.
    let reference = checked[count.saturating_sub(job.surplus + 1)]
        .value
        .max(job.reached);
    if reference <= 0.0 {
        return Err("the last eigenvalue is zero to within rounding");
    }
    // |(A + λₖ)⁻¹ r| ≤ |r| / λₖ costs nothing, but is far too high where r is rough.
    for pair in &mut checked {
        pair.residual = if piece.mass.is_none() {
            pair.residual / reference
        } else {
            f64::MAX
        };
    }
    let last = checked[count - 1 - job.spare].value;
    let doubtful = |checked: &[Checked]| -> Vec<usize> {
        let passes = |pair: Checked| pair.residual <= job.allowance(pair.value, last);
        (0..count)
            .filter(|&column| !passes(checked[column]))
            .collect()
    };
    // The factor at hand gives a bound, as |λ - σ| ≤ (λ + λₖ) max(1, |σ| / λₖ) for every λ.
    if let Some(shift) = factor.shift {
        let excess = (shift.abs() / reference).max(1.0);
        tighten(
            piece,
            vectors,
            factor,
            excess,
            &doubtful(&checked),
            &mut checked,
        );
    }
    if !doubtful(&checked).is_empty() {
        piece
            .factorize(-reference, factor)
            .ok_or("the factorisation overflowed")?;
        tighten(
            piece,
            vectors,
            factor,
            1.0,
            &doubtful(&checked),
            &mut checked,
        );
    }
    if doubtful(&checked).is_empty() {
        Ok(checked)
    } else {
        Err("a residual is above it")
    }
}

/// Sums over the rows, for eight vectors y with residuals r.
#[derive(Clone, Copy, Default)]
struct Sums {
    /// yᵀ B y
    norm: Lanes,
    /// yᵀ r
    correction: Lanes,
    /// rᵀ r
    residual: Lanes,
    /// yᵀ B (a fixed mixture of all vectors), which shows any lack of orthogonality.
    overlap: Lanes,
    /// The extremes of φ.
    highest: Lanes,
    lowest: Lanes,
}

/// The weight of a column in the mixture: distinct, and between 1 and 2 in size.
fn mixture(column: usize) -> f64 {
    (1.0 + (column as f64 * std::f64::consts::SQRT_2).fract()) * [1.0, -1.0][column % 2]
}

/// One pass that checks orthogonality, and gives each pair with the plain norm of its residual.
fn measure<T: Real>(
    piece: &Piece,
    vectors: Vectors<T>,
    values: &[f64],
    tolerance: f64,
) -> Result<Vec<Checked>, Failure> {
    let products = (piece.stiffness.columns.len() + 7 * piece.len()) * values.len() / 4;
    piece
        .meter
        .count(Stage::Checks, products, size_of_val(vectors.groups));
    let tasks = piece
        .threads
        .map((0..piece.len()).step_by(TASK_ROWS), |first| {
            let rows = first..piece.len().min(first + TASK_ROWS);
            vectorized(
                #[inline(always)]
                || sum_rows(piece, vectors, values, rows),
            )
        });
    // The overlaps of a column add up like a random walk.
    let limit =
        (tolerance / 10.0).clamp(1e-10, 3e-6) * (values.len() as f64 / 50.0).sqrt().max(1.0);
    let check = |(column, estimate): (usize, &f64)| {
        let parts = |field: fn(&Sums) -> Lanes| {
            tasks
                .iter()
                .map(move |task| field(&task[column / LANES]).0[column % LANES])
        };
        let norm: f64 = parts(|sums| sums.norm).sum();
        let overlap = parts(|sums| sums.overlap).sum::<f64>() - mixture(column) * norm;
        let highest = parts(|sums| sums.highest).fold(0.0, f64::max);
        let lowest = parts(|sums| sums.lowest).fold(0.0, f64::min);
        let sound = overlap.abs() <= limit && norm > 0.5;
        sound.then(|| Checked {
            value: estimate + parts(|sums| sums.correction).sum::<f64>() / norm,
            scale: norm.sqrt().recip().copysign(highest + lowest),
            residual: (parts(|sums| sums.residual).sum::<f64>() / norm).sqrt(),
        })
    };
    let checked: Option<_> = values.iter().enumerate().map(check).collect();
    checked.ok_or("the eigenvectors are not orthogonal")
}

#[inline(always)]
fn sum_rows<T: Real>(
    piece: &Piece,
    vectors: Vectors<T>,
    values: &[f64],
    rows: Range<usize>,
) -> Vec<Sums> {
    let weights: Vec<f64> = (0..values.len()).map(mixture).collect();
    let [weights, values] = [&weights, values]
        .map(|all| Vec::from_iter(all.chunks(LANES).map(|some| Lanes::of(some, |&x| x))));
    let mut sums = vec![Sums::default(); values.len()];
    for row in rows {
        let mut parts = Lanes::ZERO;
        for (group, &weights) in weights.iter().enumerate() {
            parts = parts + weights * vectors.load(row, group);
        }
        let mixed = parts.0.iter().sum::<f64>() + piece.null.get((row, 0)).unwrap_or(&0.0);
        for (group, (sums, &values)) in sums.iter_mut().zip(&values).enumerate() {
            let [y, weighed, r] = vectors.residual(piece, values, row, group);
            let phi = y * Lanes::splat(piece.scales[row]);
            *sums = Sums {
                norm: sums.norm + y * weighed,
                correction: sums.correction + y * r,
                residual: sums.residual + r * r,
                overlap: sums.overlap + Lanes::splat(mixed) * weighed,
                highest: phi.zip(sums.highest, f64::max),
                lowest: phi.zip(sums.lowest, f64::min),
            };
        }
    }
    sums
}

/// Lowers the bounds of the `doubtful` pairs to `excess` times their residuals solved with `factor`.
fn tighten<T: Real>(
    piece: &Piece,
    vectors: Vectors<T>,
    factor: &Factor,
    excess: f64,
    doubtful: &[usize],
    checked: &mut [Checked],
) {
    let mut rows = Vec::new();
    for (group, pairs) in checked.chunks_mut(LANES).enumerate() {
        if !doubtful.iter().any(|column| column / LANES == group) {
            continue;
        }
        let values = Lanes::of(pairs, |pair| pair.value);
        rows.resize(piece.pattern.padded_rows(), Lanes::ZERO);
        piece.threads.map(
            rows[..piece.len()].chunks_mut(TASK_ROWS).enumerate(),
            |(task, rows)| {
                vectorized(
                    #[inline(always)]
                    || {
                        for (row, out) in (task * TASK_ROWS..).zip(rows) {
                            *out = vectors.residual(piece, values, row, group)[2];
                        }
                    },
                )
            },
        );
        piece.solve(Stage::Checks, factor, Lanes::as_quads(&mut rows));
        let solved = Vectors::<f64> {
            groups: bytemuck::cast_slice(&rows),
            width: 1,
        };
        let mut squares = Lanes::ZERO;
        for (row, &z) in rows[..piece.len()].iter().enumerate() {
            squares = squares
                + z * piece
                    .mass
                    .as_ref()
                    .map_or(z, |mass| solved.times(mass, row, 0));
        }
        for (pair, square) in pairs.iter_mut().zip(squares.0) {
            pair.residual = pair.residual.min(excess * square.sqrt() * pair.scale.abs());
        }
    }
}

/// The vectors by rows, each row as `width` groups of eight columns.
#[derive(Clone, Copy)]
struct Vectors<'a, T> {
    groups: &'a [[T; LANES]],
    width: usize,
}

impl<T: Real> Vectors<'_, T> {
    #[inline(always)]
    fn load(self, row: usize, group: usize) -> Lanes {
        let mut lanes = Lanes::ZERO;
        for (lane, &value) in lanes
            .0
            .iter_mut()
            .zip(&self.groups[row * self.width + group])
        {
            *lane = value.into();
        }
        lanes
    }

    /// One row of `matrix` times the vectors.
    #[inline(always)]
    fn times(self, matrix: &Symmetric, row: usize, group: usize) -> Lanes {
        let mut sum = Lanes::splat(matrix.diagonal[row]) * self.load(row, group);
        for (column, value) in matrix.row(row) {
            sum = sum + Lanes::splat(value) * self.load(column, group);
        }
        sum
    }

    /// One row of y, of B y and of A y - λ B y.
    #[inline(always)]
    fn residual(self, piece: &Piece, values: Lanes, row: usize, group: usize) -> [Lanes; 3] {
        let product = self.times(&piece.stiffness, row, group);
        let y = self.load(row, group);
        let weighed = match &piece.mass {
            None => y,
            Some(mass) => self.times(mass, row, group),
        };
        [y, weighed, product - values * weighed]
    }
}

/// `matrix` by rows, with zero columns up to a multiple of eight.
pub(super) fn pad_columns<T: Real>(matrix: ArrayView2<T>) -> CowArray<T, Ix2> {
    let (rows, columns) = matrix.dim();
    if columns % LANES == 0 && matrix.is_standard_layout() {
        return matrix.into();
    }
    let mut padded = Array2::zeros((rows, columns.next_multiple_of(LANES)));
    padded.slice_mut(s![.., ..columns]).assign(&matrix);
    padded.into()
}
