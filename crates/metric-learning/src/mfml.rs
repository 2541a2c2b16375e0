//! Multi-feature metric learning (Wang, Li and Fu 2019).

use isoshape_numerics::Real;
use isoshape_numerics::check::check_setting;
use isoshape_numerics::linalg::matmul;
use isoshape_numerics::simd::{exp, ln};
use ndarray::{Array1, Array2, Array3, ArrayView2, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::algebra::{gram, log_det_and_inverse, map_eigenvalues};
use crate::lbfgs::minimize;
use crate::pairs::{PairLoss, Pairs};
use crate::training::Training;
use crate::{Convergence, Error, Labels, LinearMap};

/// The ε of A* = εI + mean(A_v). It keeps the metrics regular where no view has any spread.
const EPSILON: f64 = 1e-3;

/// Learns a metric A_v = L_vᵀL_v for each of several views of the same items, and draws them
/// towards a consensus A*.
///
/// In each view, like pairs should have a squared distance below τ - 1 and unlike pairs one above
/// τ + 1. Views are first centred and scaled to a mean squared norm of 1; the maps include that.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Mfml {
    /// τ, the squared distance that divides like pairs from unlike.
    pub tau: f64,
    /// ρ, the sharpness of the smoothed hinge.
    pub rho: f64,
    /// β, the weight of disagreement with the consensus. At 0 the views learn apart.
    pub beta: f64,
    /// λ, the weight of |L_v|².
    pub lambda: f64,
    /// The most steps to take.
    pub iterations: usize,
    /// Seeds the choice of pairs, when more than 1,500 items are labelled.
    pub seed: u64,
}

impl Default for Mfml {
    fn default() -> Self {
        Self {
            tau: 3.0,
            rho: 2.0,
            beta: 2e-3,
            lambda: 1e-4,
            iterations: 300,
            seed: 0,
        }
    }
}

/// What [`Mfml`] learned. Each map has as many outputs as the widest view has columns. Join the
/// mapped views side by side to get the distance √Σ_v uᵀ A u.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct MfmlFit {
    /// For each view, the map of its own metric A_v.
    pub maps: Vec<LinearMap>,
    /// For each view, the map of the consensus A*. They differ only in centring and scale.
    pub consensus: Vec<LinearMap>,
    /// How the optimisation went.
    pub convergence: Convergence,
}

impl Mfml {
    /// Refuses settings that are out of range, as fitting would.
    pub fn check(&self) -> Result<(), Error> {
        for (name, value) in [("tau", self.tau), ("rho", self.rho)] {
            check_setting(name, value, 1e-6..=1e6, "from 1e-6 to 1e6")?;
        }
        for (name, value) in [("beta", self.beta), ("lambda", self.lambda)] {
            check_setting(name, value, 0.0..=1e6, "from 0 to 1e6")?;
        }
        Ok(())
    }

    /// Fits to the labelled items of `views` (each n x d_v). Unless there is both a like and an
    /// unlike pair, the maps only centre and scale.
    pub fn fit<T: Real>(&self, views: &[ArrayView2<T>], labels: &Labels) -> Result<MfmlFit, Error> {
        self.check()?;
        let trainings = views
            .iter()
            .map(|&view| Training::new(T::widen(view).view(), labels));
        let trainings: Vec<_> = trainings.collect::<Result<_, _>>()?;
        let d = views
            .iter()
            .map(|view| view.ncols())
            .max()
            .ok_or(Error::Empty)?;
        let start = |(_, i, j)| if i == j { 2.0 } else { 0.0 };
        let mut x = Array3::from_shape_fn((views.len(), d, d), start).into_flat();
        let convergence = if trainings[0].has_contrast() {
            let pairs: Vec<_> = trainings
                .iter()
                .map(|view| Pairs::new(view, self.seed))
                .collect();
            let widths: Vec<_> = views.iter().map(|view| view.ncols()).collect();
            minimize(&mut x, self.iterations, 1e-5, |x| {
                self.evaluate(&pairs, &widths, x)
            })
        } else {
            Convergence::nothing_to_learn()
        };
        let matrices = split(&x, d);
        let root = map_eigenvalues(consensus(&matrices).view(), f64::sqrt)?;
        // A narrow view counts as padded with zeros, which the last columns never see.
        let map = |view: &Training, matrix: ArrayView2<f64>| {
            view.map(matrix.slice(s![.., ..view.mean.len()]))
        };
        Ok(MfmlFit {
            maps: trainings
                .iter()
                .zip(matrices)
                .map(|(view, l)| map(view, l))
                .collect::<Result<_, _>>()?,
            consensus: trainings
                .iter()
                .map(|view| map(view, root.view()))
                .collect::<Result<_, _>>()?,
            convergence,
        })
    }

    /// The paper's equation 5, for all views at once. With A* the mean of the A_v, the traces of
    /// the LogDet divergences cancel, and leave Σ_v (ln det A* - ln det A_v).
    fn evaluate(&self, pairs: &[Pairs], widths: &[usize], x: &Array1<f64>) -> (f64, Array1<f64>) {
        let matrices = split(x, widths.iter().copied().max().unwrap_or(1));
        let alpha = self.beta / 2.0;
        let shared = log_det_and_inverse(consensus(&matrices).view());
        let view = |v: usize| {
            let (l, columns) = (matrices[v], s![.., ..widths[v]]);
            let (mut value, pull) = pairs[v].evaluate(l.slice(columns), self);
            value += self.lambda * l.pow2().sum();
            let mut gradient = &l * (2.0 * self.lambda);
            gradient.slice_mut(columns).scaled_add(1.0, &pull);
            if alpha > 0.0 {
                let (shared, own) = (shared.as_ref()?, log_det_and_inverse(gram(l).view())?);
                value += alpha * (shared.0 - own.0);
                // 2α (L A*⁻¹ - L⁻ᵀ)
                gradient.scaled_add(2.0 * alpha, &matmul(l, (&shared.1 - &own.1).view()));
            }
            Some((value, gradient))
        };
        match (0..pairs.len())
            .into_par_iter()
            .map(view)
            .collect::<Option<Vec<_>>>()
        {
            Some(parts) => (
                parts.iter().map(|part| part.0).sum(),
                parts
                    .iter()
                    .flat_map(|part| part.1.iter().copied())
                    .collect(),
            ),
            None => (f64::INFINITY, Array1::zeros(x.len())),
        }
    }
}

impl PairLoss for Mfml {
    /// Half of ln(1 + exp(ρz))/ρ, with z = 1 - δ(τ - d²).
    #[inline(always)]
    fn at(&self, squared_distance: f32, sign: f32) -> (f32, f32) {
        let rho = self.rho as f32;
        let z = rho * (1.0 - sign * (self.tau as f32 - squared_distance));
        let small = exp(-z.abs());
        let sigmoid = if z > 0.0 { 1.0 } else { small } / (1.0 + small);
        (
            (z.max(0.0) + ln(1.0 + small)) * (0.5 / rho),
            0.5 * sign * sigmoid,
        )
    }
}

/// The d x d matrices that `x` holds one after another.
fn split(x: &Array1<f64>, d: usize) -> Vec<ArrayView2<'_, f64>> {
    let parts = x.exact_chunks(d * d).into_iter();
    parts
        .map(|part| part.into_shape_with_order((d, d)).expect("contiguous"))
        .collect()
}

fn consensus(matrices: &[ArrayView2<f64>]) -> Array2<f64> {
    let start = Array2::eye(matrices[0].nrows()) * EPSILON;
    matrices
        .iter()
        .fold(start, |sum, &l| sum + gram(l) / matrices.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng};

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let labels = Labels::new((0..70).map(|i| i % 9));
        let widths = [4, 3, 4];
        let pairs = widths.map(|d| {
            let view = Array2::from_shape_simple_fn((70, d), || rng.random());
            Pairs::new(&Training::new(view.view(), &labels).unwrap(), 0)
        });
        let x = Array1::from_shape_fn(48, |i| {
            rng.random::<f64>() - 0.5 + f64::from(i % 16 % 5 == 0) * 1.5
        });
        for beta in [0.0, 0.3] {
            let mfml = Mfml {
                beta,
                lambda: 0.01,
                ..Mfml::default()
            };
            let error = crate::lbfgs::gradient_error(&x, |x| mfml.evaluate(&pairs, &widths, x));
            assert!(error < 1e-3, "{error}");
        }
    }
}
