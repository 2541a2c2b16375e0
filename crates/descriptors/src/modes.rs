use isoshape_numerics::linalg::matmul_into;
use isoshape_numerics::simd::vectorized;
use isoshape_spectral::Spectrum;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, Zip, s};

use crate::Error;

/// Vertices per block: the squares and their products then stay in the second-level cache.
const BLOCK: usize = 256;

/// The leading eigenpairs of a shape, as they are at unit area.
pub(crate) struct Modes<'a> {
    /// Eigenvalues at unit area; the first `zeros` are 0.
    pub values: Array1<f64>,
    pub zeros: usize,
    /// n x k in the mesh's units: times √area at unit area.
    pub vectors: ArrayView2<'a, f64>,
    pub area: f64,
}

impl<'a> Modes<'a> {
    /// Every zero mode, and the next `eigenpairs - 1` pairs (at least one) or as many as the mesh has.
    pub fn new(spectrum: &'a Spectrum, eigenpairs: usize) -> Result<Self, Error> {
        let (available, zeros) = (spectrum.eigenvalues().len(), spectrum.zero_modes());
        let k = available.min(zeros + eigenpairs - 1);
        if k <= zeros || spectrum.eigenvalues()[k - 1] <= 0.0 {
            return Err(Error::OnlyZeroModes(k));
        }
        check_length(spectrum, eigenpairs)?;
        let area = spectrum.area();
        let mut values = &spectrum.eigenvalues().slice(s![..k]) * area;
        // Pieces that hang by a sliver have eigenvalues that round to zero, and we divide by them.
        let floor = 1e-10 * values[k - 1];
        values.mapv_inplace(|value| value.max(floor));
        values.slice_mut(s![..zeros]).fill(0.0);
        let vectors = spectrum.eigenvectors().slice_move(s![.., ..k]);
        Ok(Self {
            values,
            zeros,
            vectors,
            area,
        })
    }

    pub fn non_zero(&self) -> ArrayView1<'_, f64> {
        self.values.slice(s![self.zeros..])
    }

    /// The smallest and the largest non-zero eigenvalue.
    pub fn range(&self) -> (f64, f64) {
        (self.values[self.zeros], self.values[self.values.len() - 1])
    }

    /// The k x d filter whose entry (i, j) is `response(λᵢ, j)`.
    pub fn filter(&self, d: usize, response: impl Fn(f64, usize) -> f64) -> Array2<f64> {
        Array2::from_shape_fn((self.values.len(), d), |(i, j)| response(self.values[i], j))
    }

    /// n x d: Σᵢ φᵢ(x)² filter(i, j), the diagonal of a spectral kernel.
    pub fn diagonal(&self, filter: &Array2<f64>) -> Array2<f32> {
        self.map_diagonal(filter, filter.ncols(), |diagonal, mut out| {
            out.assign(&diagonal)
        })
    }

    /// n x `width`: `finish(diagonal, out)` on each block of vertices, while it is in cache.
    pub fn map_diagonal(
        &self,
        filter: &Array2<f64>,
        width: usize,
        mut finish: impl FnMut(ArrayViewMut2<f32>, ArrayViewMut2<f32>),
    ) -> Array2<f32> {
        // Flushing both factors keeps their products clear of slow subnormals.
        let flush = |x: f64| if x < 1e-18 { 0.0 } else { x as f32 };
        let filter = filter.mapv(flush);
        let (n, k) = self.vectors.dim();
        // Squares are laid out like the eigenvectors, so that the loop is contiguous.
        let mut squares = match self.vectors.stride_of(Axis(0)) {
            1 => Array2::zeros((k, BLOCK)).reversed_axes(),
            _ => Array2::zeros((BLOCK, k)),
        };
        let mut diagonal = Array2::zeros((BLOCK, filter.ncols()));
        let mut out = Array2::zeros((n, width));
        let blocks = self.vectors.axis_chunks_iter(Axis(0), BLOCK);
        for (vectors, out) in blocks.zip(out.axis_chunks_iter_mut(Axis(0), BLOCK)) {
            let rows = s![..vectors.nrows(), ..];
            let (mut squares, mut diagonal) = (squares.slice_mut(rows), diagonal.slice_mut(rows));
            vectorized(
                #[inline(always)]
                || {
                    Zip::from(&mut squares)
                        .and(vectors)
                        .for_each(|s, &v| *s = flush(v * v * self.area))
                },
            );
            matmul_into(diagonal.view_mut(), squares.view(), filter.view());
            finish(diagonal, out);
        }
        out
    }
}

/// Refuses a spectrum of fewer than `needed` pairs, unless it is all that a tiny mesh has.
pub(crate) fn check_length(spectrum: &Spectrum, needed: usize) -> Result<(), Error> {
    let found = spectrum.eigenvalues().len();
    let exist = || spectrum.masses().iter().filter(|&&mass| mass > 0.0).count();
    if found < needed && found < exist() {
        Err(Error::TooFewEigenpairs { needed, found })
    } else {
        Ok(())
    }
}

/// `count` values from `first` to `last` in equal steps.
pub(crate) fn steps(first: f64, last: f64, count: usize) -> Array1<f64> {
    Array1::linspace(first, last, count)
}

/// Replaces each value of a contiguous array by its natural logarithm.
pub(crate) fn ln_in_place(mut values: ArrayViewMut2<f32>) {
    let values = values
        .as_slice_memory_order_mut()
        .expect("whole rows are contiguous");
    vectorized(
        #[inline(always)]
        || {
            for value in values {
                *value = isoshape_numerics::simd::ln(*value);
            }
        },
    );
}
