//! Dense solvers: for a whole small piece, and within a subspace.

use isoshape_numerics::linalg::{cholesky, invert_lower, matmul, symmetric_eigen};
use ndarray::{Array2, ArrayView2, s};

use super::Failure;
use super::lanczos::Pairs;
use super::piece::Piece;
use crate::sparse::Symmetric;

const FAILED: Failure = "the dense solver met a matrix that is not definite";

/// The `wanted` lowest pairs after the zero mode.
pub(super) fn lowest_pairs(piece: &Piece, wanted: usize) -> Result<Pairs<f64>, Failure> {
    let n = piece.len();
    let full = |matrix: &Symmetric| {
        let mut dense = Array2::zeros((n, n));
        matrix
            .entries()
            .for_each(|(i, j, value)| dense[[i, j]] = value);
        dense
    };
    let mass = piece.mass.as_ref().map_or_else(|| Array2::eye(n), full);
    // A dense solver errs by a rounding of the largest eigenvalue, which slivers make huge. On the
    // inverse, shifted to the geometric middle of the wanted range, both ends lose only half.
    let mut diagonal = piece.stiffness.diagonal.clone();
    diagonal.sort_by(f64::total_cmp);
    let top = diagonal[wanted.min(n - 1)];
    let area = piece.scales.iter().map(|scale| scale.powi(-2)).sum::<f64>();
    let shift = (top / area).sqrt().min(top).max(f64::MIN_POSITIVE.sqrt());
    let mut shifted = full(&piece.stiffness) + &mass * shift;
    // The zero mode is moved past the wanted range; it is known exactly.
    let null = piece.weigh(piece.null.view());
    let lift = matmul(null.view(), null.t());
    let whiten = invert_lower(cholesky(shifted.view()).map_err(|_| FAILED)?.view());
    // With A + sB = G Gᵀ, the eigenvalues of G⁻¹ B G⁻ᵀ are 1/(λ + s). That of the zero mode is
    // negated, which sets it apart from the rest.
    shifted = mass - lift * 2.0;
    let inverse = matmul(matmul(whiten.view(), shifted.view()).view(), whiten.t());
    let (theta, vectors) = symmetric_eigen(inverse.view()).map_err(|_| FAILED)?;
    let theta = theta.slice(s![n - wanted..;-1]);
    let vectors = matmul(whiten.t(), vectors.slice(s![.., n - wanted..;-1]));
    Ok(Pairs {
        values: theta.iter().map(|theta| 1.0 / theta - shift).collect(),
        vectors: vectors / theta.sqrt(),
    })
}

/// The `wanted` lowest Rayleigh-Ritz pairs in the span of the columns of `basis`.
pub(super) fn best_pairs_within(
    piece: &Piece,
    basis: ArrayView2<f64>,
    wanted: usize,
) -> Result<Pairs<f64>, Failure> {
    let gram = matmul(basis.t(), piece.weigh(basis).view());
    let whiten = invert_lower(cholesky(gram.view()).map_err(|_| FAILED)?.view());
    let energy = matmul(basis.t(), piece.stiffness.times(basis).view());
    let energy = matmul(matmul(whiten.view(), energy.view()).view(), whiten.t());
    let (values, vectors) = symmetric_eigen(energy.view()).map_err(|_| FAILED)?;
    let weights = matmul(whiten.t(), vectors.slice(s![.., ..wanted]));
    Ok(Pairs {
        values: values.slice(s![..wanted]).to_vec(),
        vectors: matmul(basis, weights.view()),
    })
}
