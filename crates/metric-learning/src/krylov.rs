//! The leading eigenpairs of ZᵀZ when both sides of Z are long: block Lanczos (Musco and Musco
//! 2015), with the passes over Z in `f32`.

use isoshape_numerics::linalg::{matmul, matmul_add, matmul_into, symmetric_eigen};
use ndarray::{Array1, Array2, ArrayView2, Axis, ShapeBuilder, Zip, s};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::Error;

const BLOCK: usize = 48;

/// Enough to keep as much variance as randomised subspace iteration usually does, in fewer passes.
fn basis_size(wanted: usize) -> usize {
    (2 * wanted + 3 * BLOCK)
        .max(6 * BLOCK)
        .next_multiple_of(BLOCK)
}

/// Whether this is much quicker than all eigenpairs of a `size` x `size` matrix.
pub(crate) fn pays(size: usize, wanted: usize) -> bool {
    size > 1000 && size > 2 * basis_size(wanted)
}

/// Ascending eigenvalues of ZᵀZ and their vectors as columns, for Z = `items` - `means` (l x s).
pub(crate) fn leading_eigenpairs(
    items: ArrayView2<f64>,
    means: ArrayView2<f64>,
    wanted: usize,
) -> Result<(Array1<f64>, Array2<f64>), Error> {
    let pairs = || Zip::from(items).and(means);
    let unit = pairs().fold(f64::MIN_POSITIVE, |most, x, mean| {
        most.max((x - mean).abs())
    });
    // Products of anything smaller would be slow subnormals.
    let flush = |x: f64| if x.abs() < 1e-15 { 0.0 } else { x as f32 };
    let z = pairs().map_collect(|x, mean| flush((x - mean) / unit));
    let (long, short) = z.dim();
    let size = basis_size(wanted);
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    // Rows of `basis` are orthonormal vectors q, and rows of `images` are Z q.
    let mut basis = Array2::<f64>::zeros((size, short));
    let mut images = Array2::<f32>::zeros((size, long));
    let mut next = Array2::from_shape_simple_fn((BLOCK, short), || rng.random::<f64>() - 0.5);
    for start in (0..size).step_by(BLOCK) {
        let rows = s![start..start + BLOCK, ..];
        orthonormalize(&mut next, basis.slice(s![..start, ..]), &mut rng);
        basis.slice_mut(rows).assign(&next);
        let image = product(next.mapv(|x| x as f32).view(), z.t());
        if start + BLOCK < size {
            next = product(image.view(), z.view())
                .mapv(f64::from)
                .as_standard_layout()
                .into_owned();
        }
        images.slice_mut(rows).assign(&image);
    }
    let mut projected = Array2::zeros((size, size));
    for part in images.axis_chunks_iter(Axis(1), 512) {
        let part = part.mapv(f64::from);
        matmul_add(projected.view_mut(), unit * unit, part.view(), part.t());
    }
    let (values, vectors) = symmetric_eigen(projected.view())?;
    let vectors = matmul(basis.t(), vectors.slice(s![.., size - wanted..]));
    Ok((values.slice_move(s![size - wanted..]), vectors))
}

/// a b, in parallel over the columns of `b`.
fn product(a: ArrayView2<f32>, b: ArrayView2<f32>) -> Array2<f32> {
    const COLUMNS: usize = 512;
    let mut out = Array2::zeros((a.nrows(), b.ncols()).f());
    // With `a` and the result by columns, the large `b` is read in place and never packed.
    let a = a.t().as_standard_layout().into_owned();
    let parts = out.axis_chunks_iter_mut(Axis(1), COLUMNS).into_par_iter();
    parts
        .zip(b.axis_chunks_iter(Axis(1), COLUMNS))
        .for_each(|(out, b)| matmul_into(out, a.t(), b));
    out
}

/// Makes the rows of `block` orthonormal, and orthogonal to those of `basis`. The second pass
/// removes what rounding left in the first.
fn orthonormalize(block: &mut Array2<f64>, basis: ArrayView2<f64>, rng: &mut impl Rng) {
    // Once the rank of Z is used up, this noise is what remains, and the basis goes on growing.
    for mut row in block.rows_mut() {
        let noise = 1e-12 * row.dot(&row).sqrt().max(1e-100);
        row.mapv_inplace(|x| x + noise * (rng.random::<f64>() - 0.5));
    }
    for _ in 0..2 {
        let overlaps = matmul(block.view(), basis.t());
        matmul_add(block.view_mut(), -1.0, overlaps.view(), basis);
        for i in 0..block.nrows() {
            let (done, mut rest) = block.view_mut().split_at(Axis(0), i);
            let mut row = rest.row_mut(0);
            for earlier in done.rows() {
                let overlap = earlier.dot(&row);
                row.scaled_add(-overlap, &earlier);
            }
            row /= row.dot(&row).sqrt();
        }
    }
}
