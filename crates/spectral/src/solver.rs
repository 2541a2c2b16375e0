use faer::linalg::solvers::Solve;
use faer::sparse::{SparseColMat, Triplet, linalg::solvers::Llt};
use isoshape_numerics::linalg::{matmul, symmetric_eigen};
use ndarray::{Array1, Array2, Axis, s};
use rand::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{Error, Laplacian, Spectrum};

/// Finds the lowest eigenpairs of a [`Laplacian`].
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

pub(crate) fn factor(laplacian: &Laplacian, shift: f64) -> Result<Llt<usize, f64>, Error> {
    let n = laplacian.masses.len();
    let mass = laplacian
        .mass()
        .map(|(i, j, m)| (i, j, if m > 0.0 { m * shift } else { 1.0 }));
    let entries: Vec<_> = laplacian
        .stiffness()
        .chain(mass)
        .map(|(i, j, x)| Triplet::new(i, j, x))
        .collect();
    let matrix = SparseColMat::try_new_from_triplets(n, n, &entries).ok();
    let factor = matrix.and_then(|matrix| matrix.sp_cholesky(faer::Side::Lower).ok());
    factor.ok_or(Error::Indefinite("stiffness is not positive semi-definite"))
}

impl Eigensolver {
    /// Sets the bound on the residual of every pair.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance }
    }

    /// The `k` lowest eigenpairs, or all if there are fewer.
    pub fn solve(&self, laplacian: &Laplacian, k: usize) -> Result<Spectrum, Error> {
        const B: usize = 4;
        require!(k > 0, "ask for at least one eigenpair");
        let (n, used) = (
            laplacian.masses.len(),
            laplacian.pieces.iter().map(Vec::len).sum(),
        );
        let k = k.min(used);
        let shift = k as f64 / laplacian.masses().sum();
        let factor = factor(laplacian, shift)?;
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let (most, masses) = (used.min(8 * k + 100), laplacian.masses());
        let (mut basis, mut images) = (Array2::zeros((most, n)), Array2::<f64>::zeros((most, n)));
        let weigh = |v: &Array1<f64>| match laplacian.mass.is_diagonal() {
            true => v * &masses,
            false => laplacian
                .mass
                .times(v.view().insert_axis(Axis(1)))
                .remove_axis(Axis(1)),
        };
        let mut check = most.min(3 * k + 20);
        for m in 0..most {
            let mut v = masses.mapv(|mass| f64::from(mass > 0.0) * (rng.random::<f64>() - 0.5));
            if m >= B {
                v = &images.row(m - B) + v * (1e-12 * images.row(m - B).abs().sum() / n as f64);
            }
            for _ in 0..2 {
                let known = basis.slice(s![..m, ..]);
                let along = matmul(known, weigh(&v).view().insert_axis(Axis(1)));
                v -= &matmul(along.t(), known).row(0);
            }
            v /= v.dot(&weigh(&v)).sqrt();
            let weighed = weigh(&v);
            let image = factor.solve(faer::Mat::from_fn(n, 1, |i, _| weighed[i]));
            images
                .row_mut(m)
                .assign(&ndarray::aview1(image.col_as_slice(0)));
            basis.row_mut(m).assign(&v);
            if m + 1 < check {
                continue;
            }
            check = most.min(check + check / 3);
            let (v, w) = (basis.slice(s![..=m, ..]), images.slice(s![..=m, ..]));
            let projected = matmul(v, laplacian.mass.times(w.t()).view());
            let Ok((theta, y)) = symmetric_eigen(projected.view()) else {
                break;
            };
            let (theta, y) = (
                theta.slice(s![m + 1 - k..;-1]),
                y.slice(s![.., m + 1 - k..;-1]),
            );
            let eigenvectors = matmul(v.t(), y);
            let residuals = masses.dot(&(matmul(w.t(), y) / theta - &eigenvectors).pow2());
            if m + 1 == used || residuals.iter().all(|r| r.sqrt() < self.tolerance) {
                let zero_modes = k.min(laplacian.pieces.len());
                let mut eigenvalues = theta.recip() - shift;
                eigenvalues.slice_mut(s![..zero_modes]).fill(0.0);
                let (masses, mass) = (masses.to_owned(), laplacian.mass.clone());
                return Ok(Spectrum {
                    eigenvalues,
                    eigenvectors,
                    masses,
                    mass,
                    zero_modes,
                    evidence: None,
                });
            }
        }
        Err(Error::NoConvergence {
            tolerance: self.tolerance,
            cause: "the basis is full".into(),
        })
    }
}
