//! What LMNN and ITML share: a start from within-class whitening, and a penalty for leaving it.

use isoshape_numerics::linalg::matmul;
use ndarray::{Array1, Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::algebra::{gram, log_det_and_inverse};
use crate::training::Training;
use crate::{Convergence, Error, Labels, LinearMap, WithinClassWhitening};

/// What [`Lmnn`](crate::Lmnn) or [`Itml`](crate::Itml) learned.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct MetricFit {
    /// The map (d x d) of the learned metric.
    pub map: LinearMap,
    /// How the optimisation went.
    pub convergence: Convergence,
}

/// Hands the whitened items to `learn`, and composes the matrix that it returns with the whitening.
pub(crate) fn refine_whitening(
    items: ArrayView2<f64>,
    labels: &Labels,
    learn: impl FnOnce(&Training) -> (Array2<f64>, Convergence),
) -> Result<MetricFit, Error> {
    let mut training = Training::new(items, labels)?;
    let (mut matrix, mut convergence) =
        (Array2::eye(items.ncols()), Convergence::nothing_to_learn());
    if training.has_contrast() {
        let whitening = WithinClassWhitening::default().matrix(&training)?;
        training.items = matmul(training.items.view(), whitening.t());
        (matrix, convergence) = learn(&training);
        matrix = matmul(matrix.view(), whitening.view());
    }
    Ok(MetricFit {
        map: training.map(matrix.view())?,
        convergence,
    })
}

/// `loss` of the square matrix L that `x` holds, plus `weight` times the LogDet divergence of LᵀL
/// from the identity; and the gradient.
pub(crate) fn penalized(
    x: &Array1<f64>,
    weight: f64,
    loss: impl FnOnce(ArrayView2<f64>) -> (f64, Array2<f64>),
) -> (f64, Array1<f64>) {
    let d = x.len().isqrt();
    let l = x.view().into_shape_with_order((d, d)).expect("square");
    let Some((log_det, inverse)) = log_det_and_inverse(gram(l).view()) else {
        return (f64::INFINITY, Array1::zeros(x.len()));
    };
    let (value, mut gradient) = loss(l);
    // tr LᵀL - ln det LᵀL - d has the gradient 2 (L - L⁻ᵀ).
    gradient.scaled_add(2.0 * weight, &(&l - &matmul(l, inverse.view())));
    (
        value + weight * (x.dot(x) - log_det - d as f64),
        gradient.into_flat(),
    )
}
