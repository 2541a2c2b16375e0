//! Merges the pieces' pairs into one spectrum, in the caller's units and vertex order.

use isoshape_numerics::linalg::Real;
use isoshape_numerics::simd::vectorized;
use ndarray::{Array1, Array2};

use super::piece::{Piece, Units, has_zero_mode};
use super::strategy::{Solution, Vectors};
use crate::threads::{TASK_ROWS, Threads};
use crate::{Evidence, Laplacian, Spectrum};

pub(super) struct Output<'a> {
    laplacian: &'a Laplacian,
    /// The area and vertices of the piece of each zero mode, largest first.
    floating: Vec<(f64, &'a [u32])>,
    eigenvalues: Array1<f64>,
    /// By rows; empty until it is needed, so that it can take over the solver's memory.
    eigenvectors: Vec<f64>,
    evidence: Evidence,
}

/// Consecutive columns of a piece's vectors that stay consecutive in the spectrum.
#[derive(Clone)]
struct Run {
    from: usize,
    to: usize,
    scales: Vec<f64>,
}

impl<'a> Output<'a> {
    /// Starts with the zero modes among the first `k` pairs.
    pub fn new(laplacian: &'a Laplacian, k: usize) -> Self {
        let pieces = laplacian
            .pieces
            .iter()
            .filter(|piece| has_zero_mode(laplacian, piece));
        let mut floating: Vec<_> = pieces
            .map(|piece| (laplacian.area_of(piece), &piece[..]))
            .collect();
        floating.sort_by(|a, b| b.0.total_cmp(&a.0));
        let evidence = Evidence {
            residual: 0.0,
            cutoff: 0.0,
            count: floating.len(),
        };
        floating.truncate(k);
        Self {
            laplacian,
            floating,
            eigenvalues: Array1::zeros(k),
            eigenvectors: Vec::new(),
            evidence,
        }
    }

    pub fn zero_modes(&self) -> usize {
        self.floating.len()
    }

    /// Fills the other columns with the lowest of all `solutions`.
    pub fn merge(&mut self, pieces: &[Piece], solutions: &[Solution], units: Units) {
        let (k, unit) = (self.eigenvalues.len(), units.stiffness / units.mass);
        let mut ranked = Vec::new();
        for (piece, solution) in solutions.iter().enumerate() {
            ranked.extend(
                solution
                    .pairs
                    .iter()
                    .enumerate()
                    .map(|(from, pair)| (piece, from, pair)),
            );
            self.evidence.count += solution.job.below_cutoff;
        }
        ranked.sort_by(|a, b| a.2.value.total_cmp(&b.2.value));
        let (cutoff, highest) = (solutions[0].job.cutoff, ranked[ranked.len() - 1].2.value);
        self.evidence.cutoff = unit
            * if cutoff.is_finite() {
                cutoff
            } else {
                2.0 * highest
            };

        let mut runs = vec![Vec::<Run>::new(); pieces.len()];
        for (to, (piece, from, pair)) in (self.zero_modes()..k).zip(ranked) {
            // Rounding must not pass an eigenvalue off as a zero mode.
            self.eigenvalues[to] = (pair.value * unit).max(f64::MIN_POSITIVE);
            self.evidence.residual = self.evidence.residual.max(pair.residual);
            let scale = pair.scale / units.mass.sqrt();
            match runs[piece].last_mut() {
                Some(run)
                    if (run.from + run.scales.len(), run.to + run.scales.len()) == (from, to) =>
                {
                    run.scales.push(scale);
                }
                _ => runs[piece].push(Run {
                    from,
                    to,
                    scales: vec![scale],
                }),
            }
        }

        let n = self.laplacian.masses.len();
        let mut places = vec![None; n];
        for (number, piece) in (0u32..).zip(pieces) {
            for (row, &vertex) in (0u32..).zip(&piece.vertices) {
                places[vertex as usize] = Some((number, row));
            }
        }
        self.eigenvectors = vec![0.0; n * k];
        let tasks = self
            .eigenvectors
            .chunks_mut(TASK_ROWS * k)
            .zip(places.chunks(TASK_ROWS));
        Threads::for_rows(n).map(tasks, |(rows, places)| {
            for (out, &place) in rows.chunks_exact_mut(k).zip(places) {
                let Some((piece, row)) = place else { continue };
                let (piece, row) = (piece as usize, row as usize);
                let (scale, runs) = (pieces[piece].scales[row], &runs[piece]);
                match &solutions[piece].vectors {
                    Vectors::Single(vectors) => copy_row(vectors, row, scale, runs, out),
                    Vectors::Double(vectors) => copy_row(vectors, row, scale, runs, out),
                }
            }
        });
    }

    pub fn finish(mut self) -> Spectrum {
        let (n, k) = (self.laplacian.masses.len(), self.eigenvalues.len());
        self.eigenvectors.resize(n * k, 0.0);
        for (column, (area, vertices)) in self.floating.iter().enumerate() {
            let value = area.sqrt().recip();
            vertices
                .iter()
                .for_each(|&v| self.eigenvectors[v as usize * k + column] = value);
        }
        Spectrum {
            eigenvalues: self.eigenvalues,
            eigenvectors: Array2::from_shape_vec((n, k), self.eigenvectors).expect("sized above"),
            masses: self.laplacian.masses().to_owned(),
            mass: self.laplacian.mass.clone(),
            zero_modes: self.floating.len(),
            evidence: Some(self.evidence),
        }
    }
}

fn copy_row<T: Real>(vectors: &Array2<T>, row: usize, scale: f64, runs: &[Run], out: &mut [f64]) {
    let row = vectors.row(row).to_slice().expect("solvers give rows");
    vectorized(
        #[inline(always)]
        || {
            for run in runs {
                let values = row[run.from..].iter().zip(&run.scales);
                for (out, (&value, &factor)) in out[run.to..].iter_mut().zip(values) {
                    *out = value.into() * scale * factor;
                }
            }
        },
    );
}
