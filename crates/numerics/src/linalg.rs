//! Dense algebra on `ndarray` arrays of any layout.
//!
//! Results do not depend on the thread count. [`scatter`] splits its work in a fixed way, and the
//! rest is computed by faer on the calling thread.

use bytemuck::{cast_slice, cast_slice_mut};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::{cholesky::llt, evd};
use faer::{Accum, Mat, Par, diag::Diag};
use faer_ext::IntoFaer;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, CowArray, Ix2, NdFloat};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::Error;

/// `f32` or `f64`.
pub trait Real: NdFloat + Into<f64> {
    /// `a` as `f64`, which is a copy only for `f32`.
    #[doc(hidden)]
    fn widen(a: ArrayView2<'_, Self>) -> CowArray<'_, f64, Ix2>;

    /// `out = alpha a b`, or `out += alpha a b`. Not generic, so that faer compiles once.
    #[doc(hidden)]
    fn gemm(
        out: ArrayViewMut2<Self>,
        add: bool,
        alpha: Self,
        a: ArrayView2<Self>,
        b: ArrayView2<Self>,
    );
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

/// ZᵀZ (d x d) and the sum of the rows of Z (d), for Z = `items` - `centres` (both n x d, and either
/// may be broadcast). Panics if the sizes disagree.
pub fn scatter(items: ArrayView2<f64>, centres: ArrayView2<f64>) -> (Array2<f64>, Array1<f64>) {
    assert_eq!(items.dim(), centres.dim());
    Arch::new().dispatch(Scatter(items.view(), centres.view()))
}

/// Centres, sums and packs each block of rows in one reading, where faer would copy it twice more.
struct Scatter<'a>(ArrayView2<'a, f64>, ArrayView2<'a, f64>);

/// The rows in a block. The panels that a run of tiles shares stay in the nearest cache.
const DEPTH: usize = 128;
/// The columns that are multiplied by a few panels at once.
const TILE: usize = 4;
/// Rows that a tile takes in one turn of its loop.
const UNROLL: usize = 4;
/// The numbers in a cache line.
const LINE: usize = 8;

/// A register of columns of a block. The spare row keeps panels off each other's cache sets.
#[derive(Clone)]
#[repr(align(64))]
struct Panel<V>([V; DEPTH + 1]);

impl WithSimd for Scatter<'_> {
    type Output = (Array2<f64>, Array1<f64>);

    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let ((n, d), lanes) = (self.0.dim(), S::F64_LANES);
        // Each part has totals of its own, so large ones are few.
        let parts = ((1 << 22) / (d * d).max(1)).clamp(1, 16);
        let rows = n.div_ceil(parts).next_multiple_of(DEPTH).max(8 * DEPTH);
        let [items, centres] = [&self.0, &self.1].map(|a| a.axis_chunks_iter(Axis(0), rows));
        let parts = items.into_par_iter().zip(centres);
        let parts = parts.map(|(items, centres)| simd.vectorize(Part(items, centres)));
        let parts = parts.collect::<Vec<_>>().into_iter();
        let Some(totals) = parts.reduce(Totals::add) else {
            return (Array2::zeros((d, d)), Array1::zeros(d));
        };
        let lower = |i: usize, j: usize| {
            let products = &totals.products[j / lanes];
            products[(i - first_column::<S>(j / lanes)) * lanes + j % lanes]
        };
        let matrix = Array2::from_shape_fn((d, d), |(i, j)| lower(i.max(j), i.min(j)));
        (matrix, totals.sums[..d].iter().copied().collect())
    }
}

/// What some rows add to the result, with the columns padded to whole panels and tiles.
struct Totals {
    /// Of each panel with every column from its [`first_column`].
    products: Vec<Vec<f64>>,
    sums: Vec<f64>,
}

impl Totals {
    fn add(mut self, other: Self) -> Self {
        let lists = self.products.iter_mut().zip(&other.products);
        for (list, more) in lists.chain([(&mut self.sums, &other.sums)]) {
            list.iter_mut().zip(more).for_each(|(x, more)| *x += more);
        }
        self
    }
}

/// Where the tile that holds the diagonal of `panel` starts.
#[inline(always)]
fn first_column<S: Simd>(panel: usize) -> usize {
    panel * S::F64_LANES / TILE * TILE
}

/// The rows of a [`Scatter`] that one thread takes.
struct Part<'a>(ArrayView2<'a, f64>, ArrayView2<'a, f64>);

impl WithSimd for Part<'_> {
    type Output = Totals;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Totals {
        let lanes = S::F64_LANES;
        let columns = self.0.ncols().next_multiple_of(TILE.max(lanes));
        let mut panels = vec![Panel([simd.splat_f64s(0.0); DEPTH + 1]); columns / lanes];
        let mut sums = vec![0.0; columns];
        let zeros = |panel| vec![0.0; (columns - first_column::<S>(panel)) * lanes];
        let mut products: Vec<_> = (0..panels.len()).map(zeros).collect();
        // With 16 registers, a third panel would take them all, and the compiler then spills.
        let together = if S::REGISTER_COUNT >= 32 { 4 } else { 2 };
        let [items, centres] = [&self.0, &self.1].map(|a| a.axis_chunks_iter(Axis(0), DEPTH));
        let tiles = panels.len().div_ceil(together) * columns.div_ceil(2 * TILE);
        let share = (DEPTH * columns / tiles.max(1))
            .next_multiple_of(LINE)
            .max(LINE);
        let mut later = items.clone().skip(1);
        for (items, centres) in items.zip(centres) {
            pack(simd, items, centres, &mut panels, &mut sums);
            // The next block arrives from memory while this one is multiplied, a share a tile.
            let next = later.next().and_then(|next| next.to_slice());
            let mut ahead = next.unwrap_or_default().chunks(share);
            for panel in (0..panels.len()).step_by(together) {
                for column in (first_column::<S>(panel)..columns).step_by(TILE) {
                    let (at, depth) = ([panel, column], items.nrows());
                    prefetch(ahead.next().unwrap_or_default());
                    // Panels past the diagonal are left out.
                    match together.min((column + TILE).div_ceil(lanes) - panel) {
                        1 => add_tile::<S, 1>(simd, &panels, at, depth, &mut products),
                        2 => add_tile::<S, 2>(simd, &panels, at, depth, &mut products),
                        3 => add_tile::<S, 3>(simd, &panels, at, depth, &mut products),
                        _ => add_tile::<S, 4>(simd, &panels, at, depth, &mut products),
                    }
                }
            }
        }
        Totals { products, sums }
    }
}

/// Puts `items` - `centres` in `panels`, and adds its rows to `sums`.
#[inline(always)]
fn pack<S: Simd>(
    simd: S,
    items: ArrayView2<f64>,
    centres: ArrayView2<f64>,
    panels: &mut [Panel<S::f64s>],
    sums: &mut [f64],
) {
    let (lanes, mut done) = (S::F64_LANES, 0);
    let spare = items.nrows()..items.nrows().next_multiple_of(UNROLL);
    for panel in &mut *panels {
        panel.0[spare.clone()].fill(simd.splat_f64s(0.0));
    }
    for (k, (item, centre)) in (0..DEPTH).zip(items.outer_iter().zip(centres.outer_iter())) {
        let Some((item, centre)) = item.to_slice().zip(centre.to_slice()) else {
            break;
        };
        done = item.len() / lanes * lanes;
        let pairs = S::as_simd_f64s(item)
            .0
            .iter()
            .zip(S::as_simd_f64s(centre).0);
        for ((panel, sum), (&x, &centre)) in panels
            .iter_mut()
            .zip(S::as_mut_simd_f64s(sums).0)
            .zip(pairs)
        {
            panel.0[k] = simd.sub_f64s(x, centre);
            *sum = simd.add_f64s(*sum, panel.0[k]);
        }
    }
    // What is left of a register, or every column if the rows have gaps.
    for j in done..items.ncols() {
        let panel: &mut [f64] = cast_slice_mut(&mut panels[j / lanes].0);
        let (items, centres, mut sum) = (items.column(j), centres.column(j), sums[j]);
        for (k, row) in panel.chunks_exact_mut(lanes).take(items.len()).enumerate() {
            row[j % lanes] = items[k] - centres[k];
            sum += row[j % lanes];
        }
        sums[j] = sum;
    }
}

/// Adds the products of N panels from `panel` with [`TILE`] columns from `column`.
#[inline(always)]
fn add_tile<S: Simd, const N: usize>(
    simd: S,
    panels: &[Panel<S::f64s>],
    [panel, column]: [usize; 2],
    depth: usize,
    products: &mut [Vec<f64>],
) {
    // `column` starts a tile. Saying so makes each lane a constant.
    let (lanes, column) = (S::F64_LANES, column / TILE * TILE);
    let left = &panels[panel..][..N];
    let right = &panels[column / lanes..][..TILE.div_ceil(lanes)];
    let mut tile = [[simd.splat_f64s(0.0); TILE]; N];
    for turn in 0..depth.min(DEPTH).div_ceil(UNROLL) {
        for k in UNROLL * turn..UNROLL * (turn + 1) {
            for c in 0..TILE {
                let row: &[f64] = cast_slice(&right[c / lanes].0[k..=k]);
                let x = simd.splat_f64s(row[(column + c) % lanes]);
                for p in 0..N {
                    tile[p][c] = simd.mul_add_e_f64s(left[p].0[k], x, tile[p][c]);
                }
            }
        }
    }
    for p in 0..N {
        let out = S::as_mut_simd_f64s(&mut products[panel + p]).0;
        let out = &mut out[column - first_column::<S>(panel + p)..][..TILE];
        for c in 0..TILE {
            out[c] = simd.add_f64s(out[c], tile[p][c]);
        }
    }
}

/// Asks for `items` to be brought into the cache.
#[inline(always)]
fn prefetch(items: &[f64]) {
    for _line in items.chunks(LINE) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line.as_ptr().cast());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_abs_diff_eq;
    use ndarray::ShapeBuilder;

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
    fn scatter_is_the_plain_product_at_any_size_and_layout() {
        for (n, d) in [
            (0, 3),
            (3, 0),
            (1, 1),
            (5, 4),
            (128, 9),
            (129, 14),
            (1100, 23),
        ] {
            // Small whole numbers leave nothing to rounding.
            let entry = |(i, j): (usize, usize)| ((i * i + 7 * j + i * j) % 19) as f64;
            let by_columns = Array2::from_shape_fn((n, d).f(), entry);
            let centre = Array1::from_shape_fn(d, |j| j as f64);
            let z = &by_columns - &centre;
            let truth = (z.t().dot(&z), z.sum_axis(Axis(0)));
            let centres = centre.broadcast((n, d)).unwrap();
            for items in [Array2::from_shape_fn((n, d), entry), by_columns] {
                assert_eq!(scatter(items.view(), centres), truth);
                assert_eq!(
                    Arch::Scalar.dispatch(Scatter(items.view(), centres.view())),
                    truth
                );
            }
        }
    }

    #[test]
    fn the_inverse_cholesky_factor_whitens() {
        let a = path_laplacian(9);
        let w = invert_lower(cholesky(a.view()).unwrap().view());
        assert_abs_diff_eq!(w.dot(&a).dot(&w.t()), Array2::eye(9), epsilon = 1e-12);
        assert_eq!(cholesky((-a).view()), Err(Error::NotPositiveDefinite));
    }
}
