//! Shrunk within-class whitening.

use isoshape_numerics::linalg::{matmul, symmetric_eigen, symmetric_eigenvalues};
use ndarray::{Array1, Array2, ArrayView2, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::algebra::gram;
use crate::error::check_setting;
use crate::training::Training;
use crate::{Error, Labels, LinearMap};

/// Shrinks the directions in which classmates differ, and stretches those in which they agree.
///
/// The map is ((1 - s) W + s I)^(-1/2), where W is the pooled within-class covariance, scaled to a
/// mean eigenvalue of 1. With nothing to learn from, s is 1, and distances stay as they are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct WithinClassWhitening {
    /// s, above 0 and at most 1. By default, the one under which the other classes best predict
    /// the spread of each class.
    pub shrinkage: Option<f64>,
}

impl WithinClassWhitening {
    /// Fits a d x d map to the labelled ones of `items` (n x d).
    pub fn fit(&self, items: ArrayView2<f64>, labels: &Labels) -> Result<LinearMap, Error> {
        if let Some(shrinkage) = self.shrinkage {
            check_setting("shrinkage", shrinkage, 1e-12..=1.0, "from 1e-12 to 1")?;
        }
        let training = Training::new(items, labels)?;
        let matrix = self.matrix(&training)?;
        LinearMap::new(training.mean, matrix)
    }

    pub(crate) fn matrix(&self, training: &Training) -> Result<Array2<f64>, Error> {
        let residuals = training.residuals();
        let scatter = gram(residuals.view());
        let mean = scatter.diag().sum() / scatter.nrows() as f64;
        if mean < 1e-24 {
            return Ok(Array2::eye(scatter.nrows()));
        }
        let (values, vectors) = symmetric_eigen(scatter.view())?;
        let values = values.mapv(|value| value.max(0.0));
        let shrinkage = match self.shrinkage {
            Some(shrinkage) => shrinkage,
            None => choose_shrinkage(training, &matmul(residuals.view(), vectors.view()), &values)?,
        };
        let gains = values.mapv(|value| ((1.0 - shrinkage) * value / mean + shrinkage).powf(-0.5));
        Ok(matmul((&vectors * &gains).view(), vectors.t()))
    }
}

/// Leaves out one class at a time. The scatter of `residuals` is diagonal, with entries `values`.
fn choose_shrinkage(
    training: &Training,
    residuals: &Array2<f64>,
    values: &Array1<f64>,
) -> Result<f64, Error> {
    let freedom = (residuals.nrows() - training.classes.len()) as f64;
    let (total, d) = (values.sum(), values.len() as f64);
    let held_out = |class: &std::ops::Range<usize>, shrinkage: f64| -> Result<f64, Error> {
        let rows = residuals.slice(s![class.clone(), ..]);
        let (own, rest) = ((class.len() - 1) as f64, total - rows.pow2().sum());
        if own == 0.0 || rest <= 1e-9 * total {
            return Ok(0.0);
        }
        // The others' covariance is C = D - a RᵀR, with D diagonal and R this class's residuals.
        let a = (1.0 - shrinkage) / (freedom - own);
        let diagonal = values * a + shrinkage * rest / ((freedom - own) * d);
        let scaled = &rows / &diagonal.sqrt();
        let small = if class.len() < values.len() {
            scaled.t()
        } else {
            scaled.view()
        };
        // With κ the eigenvalues of R D⁻¹ Rᵀ, det C = det D Π(1 - aκ) and tr R C⁻¹ Rᵀ = Σ κ/(1 - aκ).
        let (mut log_det, mut misfit) = (diagonal.ln().sum(), 0.0);
        for kappa in symmetric_eigenvalues(gram(small).view())? {
            let left = (1.0 - a * kappa).max(1e-15);
            log_det += left.ln();
            misfit += kappa / left;
        }
        Ok(own * log_det + misfit)
    };
    // From 1 down to 1e-4, so that ties keep the safest.
    let mut best = (f64::INFINITY, 1.0);
    for shrinkage in (0..=24).map(|step| 10_f64.powf(-f64::from(step) / 6.0)) {
        let losses = training
            .classes
            .par_iter()
            .map(|class| held_out(class, shrinkage));
        let loss: f64 = losses.collect::<Result<Vec<_>, _>>()?.iter().sum();
        if loss >= best.0 {
            break;
        }
        best = (loss, shrinkage);
    }
    Ok(best.1)
}
