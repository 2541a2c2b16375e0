//! The eigensolver; docs/eigensolver.md describes the method.

mod band;
mod basis;
mod block;
mod cutoff;
mod dense;
mod lanczos;
mod meter;
mod output;
mod piece;
mod strategy;
mod verify;

use serde::{Deserialize, Serialize};

use crate::error::{Limit, MOST_PAIRS, MOST_VALUES};
use crate::factor::Factor;
use crate::threads::Threads;
use crate::{Error, InputFault, Laplacian, Spectrum};
pub use meter::Phase;
use meter::{Meter, Stage};
use output::Output;
use piece::{Piece, Units};

/// The check that an attempt failed.
type Failure = &'static str;

/// With a looser tolerance, nearby eigenvalues would not be told apart.
const LOOSEST_TOLERANCE: f64 = 1e-3;

/// A second attempt stretches the cutoff by this factor, since the first may have been within
/// rounding of an eigenvalue. It is far enough to leave that one behind, costs few further pairs,
/// and is no simple ratio, such as the eigenvalues of a sphere or a square have to each other.
const SECOND_STRETCH: f64 = 1.137;

/// Finds the lowest eigenpairs of a [`Laplacian`], and checks them.
///
/// There is no shift or basis size to choose. The result is the same at any thread count; meshes
/// of 16,384 vertices or more use the ambient rayon pool.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Eigensolver {
    tolerance: f64,
}

impl Default for Eigensolver {
    fn default() -> Self {
        Self { tolerance: 1e-4 }
    }
}

impl Eigensolver {
    /// Sets the bound on the M norm of (L + λₖM)⁻¹(Lφ - λMφ) for every pair, from 1e-12 to 0.1.
    ///
    /// Eigenvalues err by about its square. The default is 1e-4.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance }
    }

    /// The `k` lowest eigenpairs, zero modes included, or all if there are fewer.
    ///
    /// At most 10,000 pairs, and 10⁹ for vertices times pairs.
    pub fn solve(&self, laplacian: &Laplacian, k: usize) -> Result<Spectrum, Error> {
        self.metered(laplacian, k, &Meter::default())
    }

    /// Solves as [`solve`](Self::solve) does, and tells where the time went.
    /// The phases are for reading: their names and number may change with the method.
    pub fn profile(&self, laplacian: &Laplacian, k: usize) -> Result<Vec<Phase>, Error> {
        let meter = Meter::running();
        self.metered(laplacian, k, &meter)?;
        Ok(meter.phases())
    }

    fn metered(&self, laplacian: &Laplacian, k: usize, meter: &Meter) -> Result<Spectrum, Error> {
        let (n, tolerance) = (laplacian.masses.len(), self.tolerance);
        if k == 0 {
            return Err(InputFault::NoPairs.into());
        }
        if !(1e-12..=0.1).contains(&tolerance) {
            return Err(InputFault::Tolerance(tolerance).into());
        }
        let k = k.min(laplacian.pieces.iter().map(Vec::len).sum());
        if k > MOST_PAIRS || n.saturating_mul(k) > MOST_VALUES {
            return Err(Error::TooLarge(Limit::Eigenpairs {
                pairs: k,
                vertices: n,
            }));
        }
        Threads::for_rows(n).enter(|| self.lowest(laplacian, k, meter))
    }

    fn lowest(&self, laplacian: &Laplacian, k: usize, meter: &Meter) -> Result<Spectrum, Error> {
        let mut output = Output::new(laplacian, k);
        let wanted = k - output.zero_modes();
        if wanted > 0 {
            let (pieces, units) = meter.time(Stage::Ordering, || split(laplacian, meter))?;
            let sizes = pieces
                .iter()
                .map(|piece| 16 * piece.stiffness.columns.len() + 4 * piece.pattern.entries());
            meter.count(Stage::Ordering, 0, sizes.sum());
            let mut factors = vec![Factor::default(); pieces.len()];
            if laplacian.geometry.is_none() {
                pieces
                    .iter()
                    .zip(&mut factors)
                    .try_for_each(|(piece, f)| piece.check_signs(f))?;
            }
            let mut attempt = |stretch: f64| -> Result<Vec<_>, Failure> {
                let tolerance = self.tolerance.min(LOOSEST_TOLERANCE);
                let jobs = cutoff::plan(&pieces, &mut factors, wanted, tolerance, stretch)?;
                let each = pieces.iter().zip(jobs).zip(&mut factors);
                each.map(|((piece, job), factor)| strategy::solve(piece, &job, factor))
                    .collect()
            };
            let solutions = attempt(1.0)
                .or_else(|_| attempt(SECOND_STRETCH))
                .map_err(|cause| Error::NoConvergence {
                    tolerance: self.tolerance,
                    cause: cause.into(),
                })?;
            drop(factors);
            meter.count(
                Stage::Output,
                0,
                laplacian.masses.len() * k * size_of::<f64>(),
            );
            meter.time(Stage::Output, || output.merge(&pieces, &solutions, units));
        }
        Ok(output.finish())
    }
}

fn split(laplacian: &Laplacian, meter: &Meter) -> Result<(Vec<Piece>, Units), Error> {
    let n = laplacian.masses.len();
    // A mesh has about 4 on its diagonal, and Weyl's law is stated for that scale.
    let typical = laplacian.stiffness.diagonal.iter().sum::<f64>() / (4 * n) as f64;
    let units = Units {
        stiffness: if laplacian.geometry.is_none() && typical > 0.0 {
            typical
        } else {
            1.0
        },
        mass: laplacian.masses().sum(),
    };
    let mut position = vec![0; n];
    let pieces = laplacian
        .pieces
        .iter()
        .map(|piece| Piece::new(laplacian, piece, units, &mut position, meter.clone()));
    Ok((pieces.collect::<Result<_, _>>()?, units))
}
