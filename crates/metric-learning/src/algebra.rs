//! Small dense steps that the learners share.

use isoshape_numerics::linalg::{cholesky, invert_lower, matmul, symmetric_eigen};
use ndarray::{Array1, Array2, ArrayView2, Axis, azip};

use crate::Error;
use crate::error::{LARGEST, check_values};

/// The mean row of items to be fitted, which are checked in the same pass. Summing offsets from
/// the first row makes it exact for a constant column.
pub(crate) fn checked_mean(items: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
    if items.is_empty() {
        return Err(Error::Empty);
    }
    let first = items.row(0);
    let (mut sum, mut size) = (
        Array1::<f64>::zeros(first.len()),
        Array1::<f64>::zeros(first.len()),
    );
    for row in items.rows() {
        azip!((sum in &mut sum, size in &mut size, x in row, first in first) {
            *sum += x - first;
            *size += x.abs();
        });
    }
    if !(..LARGEST).contains(&size.sum()) {
        check_values(items)?;
    }
    Ok(sum / items.nrows() as f64 + first)
}

/// aᵀa.
pub(crate) fn gram(a: ArrayView2<f64>) -> Array2<f64> {
    matmul(a.t(), a)
}

/// The squared length of each row.
pub(crate) fn squared_norms(a: ArrayView2<f64>) -> Array1<f64> {
    a.map_axis(Axis(1), |row| row.dot(&row))
}

/// The squared distances (n x n) between centred rows.
pub(crate) fn squared_distances(a: ArrayView2<f64>) -> Array2<f64> {
    let norms = squared_norms(a);
    gram(a.t()) * -2.0 + &norms + norms.view().insert_axis(Axis(1))
}

/// The symmetric matrix with the eigenvectors of `a` and `f` of its eigenvalues, for a positive
/// semi-definite `a`.
pub(crate) fn map_eigenvalues(
    a: ArrayView2<f64>,
    f: impl Fn(f64) -> f64,
) -> Result<Array2<f64>, Error> {
    let (values, vectors) = symmetric_eigen(a)?;
    let scaled = &vectors * &values.mapv(|value| f(value.max(0.0)));
    Ok(matmul(scaled.view(), vectors.t()))
}

/// ln det(a) and a⁻¹, if `a` is positive definite.
pub(crate) fn log_det_and_inverse(a: ArrayView2<f64>) -> Option<(f64, Array2<f64>)> {
    let lower = cholesky(a).ok()?;
    Some((
        2.0 * lower.diag().ln().sum(),
        gram(invert_lower(lower.view()).view()),
    ))
}
