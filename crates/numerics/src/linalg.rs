//! Dense algebra on `ndarray` arrays of any layout, computed by faer.
//!
//! Every call runs on the calling thread, so results do not depend on the thread count.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::{cholesky::llt, evd};
use faer::{Accum, Mat, Par, diag::Diag};
use faer_ext::IntoFaer;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, CowArray, Ix2, NdFloat};

use crate::Error;

/// `f32` or `f64`: the element types that the stages accept.
pub trait Real: NdFloat + Into<f64> {
    /// `a` as `f64`, which is a copy only for `f32`.
    fn widen(a: ArrayView2<'_, Self>) -> CowArray<'_, f64, Ix2>;

    /// `out = alpha a b`, or with `add`, `out += alpha a b`: what [`matmul`] and its relatives
    /// call. It is not generic, so that faer compiles once.
    fn gemm(
        out: ArrayViewMut2<Self>,
        add: bool,
        alpha: Self,
        a: ArrayView2<Self>,
        b: ArrayView2<Self>,
    );
}

/// faer's kernels return with the upper halves of the AVX registers in use. Scalar code that
/// follows, such as `exp` and `ln`, then runs several times slower.
#[inline]
fn leave_wide_registers() {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx) = pulp::core_arch::x86::Avx::try_new() {
        avx._mm256_zeroupper();
    }
}

macro_rules! real {
    ($t:ty, |$a:ident| $widened:expr) => {
        impl Real for $t {
            fn widen($a: ArrayView2<'_, $t>) -> CowArray<'_, f64, Ix2> {
                $widened.into()
            }

            #[inline(never)]
            fn gemm(
                out: ArrayViewMut2<$t>,
                add: bool,
                alpha: $t,
                a: ArrayView2<$t>,
                b: ArrayView2<$t>,
            ) {
                let accum = if add { Accum::Add } else { Accum::Replace };
                let (out, a, b) = (out.into_faer(), a.into_faer(), b.into_faer());
                faer::linalg::matmul::matmul(out, accum, a, b, alpha, Par::Seq);
                leave_wide_registers();
            }
        }
    };
}
real!(f32, |a| a.mapv(f64::from));
real!(f64, |a| a);

/// The row-major m x n product of `a` (m x k) and `b` (k x n). Panics if the sizes disagree.
pub fn matmul<T: Real>(a: ArrayView2<T>, b: ArrayView2<T>) -> Array2<T> {
    let mut out = Array2::zeros((a.nrows(), b.ncols()));
    matmul_into(out.view_mut(), a, b);
    out
}

/// `out = a b`. Panics if the sizes disagree.
pub fn matmul_into<T: Real>(out: ArrayViewMut2<T>, a: ArrayView2<T>, b: ArrayView2<T>) {
    T::gemm(out, false, T::one(), a, b);
}

/// `out += alpha a b`. Panics if the sizes disagree.
pub fn matmul_add<T: Real>(out: ArrayViewMut2<T>, alpha: T, a: ArrayView2<T>, b: ArrayView2<T>) {
    T::gemm(out, true, alpha, a, b);
}

/// Refuses an array that holds a NaN or an infinity, naming the first.
pub fn check_finite<T: Real>(a: ArrayView2<T>) -> Result<(), Error> {
    if a.fold(true, |finite, x| finite & x.is_finite()) {
        return Ok(());
    }
    let bad = a.indexed_iter().find(|(_, x)| !x.is_finite());
    bad.map_or(Ok(()), |((row, column), &value)| {
        Err(Error::BadEntry {
            row,
            column,
            value: value.into(),
            cause: "every value must be finite",
        })
    })
}

pub(crate) fn check_square(a: ArrayView2<f64>) -> Result<usize, Error> {
    let (rows, columns) = a.dim();
    if rows != columns {
        return Err(Error::NotSquare { rows, columns });
    }
    check_finite(a)?;
    Ok(rows)
}

/// Ascending eigenvalues (n) and orthonormal eigenvectors (the columns of n x n) of a symmetric
/// matrix. Only the lower triangle is used.
pub fn symmetric_eigen(a: ArrayView2<f64>) -> Result<(Array1<f64>, Array2<f64>), Error> {
    let n = check_square(a)?;
    let mut vectors = Mat::zeros(n, n);
    let values = eigen(a, Some(vectors.as_mut()))?;
    Ok((values, Array2::from_shape_fn((n, n), |at| vectors[at])))
}

/// The eigenvalues of [`symmetric_eigen`] alone, at a fraction of the cost.
pub fn symmetric_eigenvalues(a: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
    check_square(a)?;
    eigen(a, None)
}

fn eigen(a: ArrayView2<f64>, vectors: Option<faer::MatMut<f64>>) -> Result<Array1<f64>, Error> {
    let n = a.nrows();
    let wanted = match vectors {
        Some(_) => evd::ComputeEigenvectors::Yes,
        None => evd::ComputeEigenvectors::No,
    };
    let scratch = evd::self_adjoint_evd_scratch::<f64>(n, wanted, Par::Seq, Default::default());
    let mut values = Diag::<f64>::zeros(n);
    evd::self_adjoint_evd(
        a.into_faer(),
        values.as_mut(),
        vectors,
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| Error::NoConvergence)?;
    Ok(values.column_vector().iter().copied().collect())
}

/// The lower triangular `l` (n x n) with `l lᵀ = a`, for a symmetric positive definite `a`.
pub fn cholesky(a: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
    let n = check_square(a)?;
    let mut l = Mat::from_fn(n, n, |i, j| a[[i, j]]);
    let scratch = llt::factor::cholesky_in_place_scratch::<f64>(n, Par::Seq, Default::default());
    llt::factor::cholesky_in_place(
        l.as_mut(),
        Default::default(),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| Error::NotPositiveDefinite)?;
    let lower = |(i, j)| if j <= i { l[(i, j)] } else { 0.0 };
    Ok(Array2::from_shape_fn((n, n), lower))
}

/// The inverse (n x n) of a lower triangular matrix with a non-zero diagonal.
pub fn invert_lower(l: ArrayView2<f64>) -> Array2<f64> {
    let mut inverse = Array2::zeros(l.dim());
    faer::linalg::triangular_inverse::invert_lower_triangular(
        inverse.view_mut().into_faer(),
        l.into_faer(),
        Par::Seq,
    );
    inverse
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_abs_diff_eq;

    fn path_laplacian(n: usize) -> Array2<f64> {
        Array2::from_shape_fn((n, n), |(i, j)| match i.abs_diff(j) {
            0 => 2.0,
            1 => -1.0,
            _ => 0.0,
        })
    }

    #[test]
    fn eigenpairs_of_a_path_are_the_analytic_ones() {
        let a = path_laplacian(40);
        let (values, vectors) = symmetric_eigen(a.view()).unwrap();
        let truth = |j| 2.0 - 2.0 * ((j + 1) as f64 * std::f64::consts::PI / 41.0).cos();
        assert_abs_diff_eq!(values, Array1::from_shape_fn(40, truth), epsilon = 1e-12);
        let alone = symmetric_eigenvalues(a.view()).unwrap();
        assert_abs_diff_eq!(alone, values, epsilon = 1e-12);
        let product = matmul(a.view(), vectors.view());
        assert_abs_diff_eq!(product, &vectors * &values, epsilon = 1e-12);
    }

    #[test]
    fn the_inverse_cholesky_factor_whitens() {
        let a = path_laplacian(9);
        let w = invert_lower(cholesky(a.view()).unwrap().view());
        assert_abs_diff_eq!(w.dot(&a).dot(&w.t()), Array2::eye(9), epsilon = 1e-12);
        assert_eq!(cholesky((-a).view()), Err(Error::NotPositiveDefinite));
    }
}
