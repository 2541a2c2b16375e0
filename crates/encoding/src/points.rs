//! Checked input, and the coordinates in which `f32` is precise enough for it.

use isoshape_numerics::check::check_size;
use isoshape_numerics::linalg::check_finite;
use isoshape_numerics::simd::vectorized;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, CowArray, Ix2};

use crate::Error;

/// Contiguous rows, with weights that sum to 1. Values are checked when they are scanned.
pub(crate) struct Points<'a> {
    pub rows: CowArray<'a, f32, Ix2>,
    pub weights: Vec<f32>,
}

impl<'a> Points<'a> {
    pub fn new(rows: ArrayView2<'a, f32>, weights: ArrayView1<f32>) -> Result<Self, Error> {
        check_size("weights, one for each point", rows.nrows(), weights.len())?;
        let bad = |w: &f32| !(0.0..f32::INFINITY).contains(w);
        if let Some(index) = weights.iter().position(bad) {
            return Err(Error::Weight {
                index,
                value: weights[index],
            });
        }
        let total = weights.fold(0.0, |sum, &w| sum + f64::from(w));
        if total == 0.0 || rows.ncols() == 0 {
            return Err(Error::Empty);
        }
        let share = |&w: &f32| (f64::from(w) / total) as f32;
        Ok(Self {
            rows: if rows.is_standard_layout() {
                rows.into()
            } else {
                rows.as_standard_layout().into_owned().into()
            },
            weights: weights.iter().map(share).collect(),
        })
    }

    /// Checks every value at once, and drops the points that have no weight.
    pub fn for_fitting(rows: ArrayView2<'a, f32>, weights: ArrayView1<f32>) -> Result<Self, Error> {
        let points = Self::new(rows, weights)?;
        vectorized(
            #[inline(always)]
            || check_finite(rows),
        )?;
        if !points.weights.contains(&0.0) {
            return Ok(points);
        }
        let weighted = points.weights.iter().copied().enumerate();
        Ok(points.select(weighted.filter(|&(_, w)| w > 0.0).collect()))
    }

    /// The given rows, under new weights.
    pub fn select(&self, chosen: Vec<(usize, f32)>) -> Self {
        let mut rows = Array2::zeros((chosen.len(), self.dimensions()));
        for (mut row, &(i, _)) in rows.rows_mut().into_iter().zip(&chosen) {
            row.assign(&self.rows.row(i));
        }
        let total: f64 = chosen.iter().map(|&(_, w)| f64::from(w)).sum();
        Points {
            rows: rows.into(),
            weights: chosen.iter().map(|&(_, w)| w / total as f32).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn dimensions(&self) -> usize {
        self.rows.ncols()
    }

    #[inline(always)]
    pub fn row(&self, i: usize) -> &[f32] {
        row(&self.rows, i)
    }
}

/// Row `i` of an array in standard layout.
#[inline(always)]
pub(crate) fn row<T>(array: &ndarray::ArrayRef2<T>, i: usize) -> &[T] {
    array.row(i).to_slice().expect("rows are contiguous")
}

/// The coordinates (x - origin) · gain. Distances come from |x|² - 2x·c + |c|², which cancels
/// unless the origin is among the points, and overflows unless their spread is near 1.
pub(crate) struct Frame {
    pub origin: Array1<f32>,
    pub gain: Array1<f32>,
}

impl Frame {
    /// A frame with one gain for all columns, around the median of some of `rows`: unlike the
    /// mean, outliers do not move it.
    pub fn around(rows: ArrayView2<f32>) -> Self {
        let some = rows.slice(ndarray::s![..;rows.nrows().div_ceil(31), ..]);
        let origin = some.map_axis(ndarray::Axis(0), |column| {
            let mut column = column.to_vec();
            *column
                .select_nth_unstable_by(some.nrows() / 2, f32::total_cmp)
                .1
        });
        let mut spreads = Array1::<f32>::zeros(origin.len());
        for row in rows.rows() {
            ndarray::azip!((s in &mut spreads, &x in row, &o in &origin) *s = s.max((x - o).abs()));
        }
        let spread = spreads.fold(0.0_f32, |a, &b| a.max(b));
        let size = origin.fold(0.0_f32, |a, b| a.max(b.abs()));
        let unit = [spread, size].into_iter().find(|&s| s > 0.0).unwrap_or(1.0);
        // A power of two scales without rounding.
        let gain = (-unit.log2().round().clamp(-120.0, 120.0)).exp2();
        Self {
            gain: Array1::from_elem(origin.len(), gain),
            origin,
        }
    }

    /// Writes `point` in these coordinates to the start of `out`.
    #[inline(always)]
    pub fn place(&self, point: &[f32], out: &mut [f32]) {
        let origin = self.origin.as_slice().expect("contiguous");
        let gain = self.gain.as_slice().expect("contiguous");
        for ((out, x), (origin, gain)) in out.iter_mut().zip(point).zip(origin.iter().zip(gain)) {
            let y = (x - origin) * gain;
            // Products of anything smaller would be slow subnormals.
            *out = if y.abs() < 1e-15 { 0.0 } else { y };
        }
    }

    /// All of `rows` in these coordinates.
    pub fn place_all(&self, rows: ArrayView2<f32>) -> Array2<f32> {
        let rows = rows.as_standard_layout();
        let mut placed = Array2::zeros(rows.dim());
        for (i, mut out) in placed.rows_mut().into_iter().enumerate() {
            self.place(row(&rows, i), out.as_slice_mut().expect("contiguous"));
        }
        placed
    }
}

/// The lowest value with at least half of the weight at or below it. `pairs` are (value, weight),
/// and not empty.
pub(crate) fn weighted_median(mut pairs: &mut [(f32, f32)]) -> f32 {
    let weight = |pairs: &[(f32, f32)]| pairs.iter().map(|p| f64::from(p.1)).sum::<f64>();
    let mut wanted = weight(pairs) / 2.0;
    loop {
        let middle = (pairs.len() - 1) / 2;
        let (low, pivot, high) = pairs.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
        let below = weight(low);
        let through = below + f64::from(pivot.1);
        if below >= wanted && !low.is_empty() {
            pairs = low;
        } else if through >= wanted || high.is_empty() {
            return pivot.0;
        } else {
            wanted -= through;
            pairs = high;
        }
    }
}
