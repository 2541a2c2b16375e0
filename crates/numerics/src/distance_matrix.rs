use ndarray::{Array2, ArrayView1, ArrayView2, Axis, parallel::prelude::*, s};

use crate::linalg::{Real, check_square};
use crate::metric::narrowed;
use crate::{Error, Metric};

/// Entries this far below zero, relative to the largest, are rounding: `1 - cos` in f32 gives 1e-7.
const ROUNDING: f64 = 1e-5;
/// Rows that are filled together.
const BAND: usize = 32;

/// All distances between n items: n x n, finite and non-negative, with a zero diagonal.
///
/// Row i holds the distances from query i. It need not be symmetric.
#[derive(Debug, Clone, PartialEq)]
pub struct DistanceMatrix(Array2<f64>);

impl DistanceMatrix {
    /// Checks an n x n array. Its diagonal and rounding-level negatives become zero. Similarities
    /// are refused.
    pub fn new(values: Array2<f64>) -> Result<Self, Error> {
        check_square(values.view())?;
        let peaks = |(i, row): (usize, ArrayView1<f64>)| {
            let is_above = |&other: &f64| other > row[i] * (1.0 + ROUNDING);
            row[i] > 0.0 && !row.iter().any(is_above) && row.iter().any(|&other| other < row[i])
        };
        if values.len() > 1 && values.outer_iter().enumerate().all(peaks) {
            return Err(Error::Similarities);
        }
        let mut values = if values.is_standard_layout() {
            values
        } else {
            values.as_standard_layout().into_owned()
        };
        values.diag_mut().fill(0.0);
        let floor = -ROUNDING * values.fold(0.0, |largest: f64, &x| largest.max(x));
        for (row, mut entries) in values.outer_iter_mut().enumerate() {
            if let Some(column) = entries.iter().position(|&x| x < floor) {
                return Err(Error::BadEntry {
                    row,
                    column,
                    value: entries[column],
                    cause: "a distance cannot be negative",
                });
            }
            entries.mapv_inplace(|x| if x > 0.0 { x } else { 0.0 });
        }
        Ok(Self(values))
    }

    /// The distances between the rows of `vectors` (n x d), computed in parallel, to the accuracy
    /// of `f32`.
    pub fn from_vectors<T: Real>(vectors: ArrayView2<T>, metric: Metric) -> Result<Self, Error> {
        let (flat, unit) = narrowed(vectors)?;
        let (n, d) = vectors.dim();
        let vector = |i: usize| &flat[i * d..][..d];
        let mut values = Array2::zeros((n, n));
        // A band of rows meets each other vector while that is in the cache.
        let bands = values.axis_chunks_iter_mut(Axis(0), BAND).into_par_iter();
        bands.enumerate().for_each(|(band, mut rows)| {
            let first = band * BAND;
            for (j, mut column) in rows.columns_mut().into_iter().enumerate().skip(first) {
                for (out, i) in column.iter_mut().zip(first..) {
                    *out = unit * f64::from(metric.distance(vector(i), vector(j)));
                }
            }
        });
        // What lies left of a band is the mirror of what lies above it.
        for first in (BAND..n).step_by(BAND) {
            let (above, mut below) = values.view_mut().split_at(Axis(0), first);
            let end = n.min(first + BAND);
            below
                .slice_mut(s![..end - first, ..first])
                .assign(&above.slice(s![.., first..end]).t());
        }
        // Only values near the largest f64 can overflow, so the check is mostly spared.
        if unit < 1e250 {
            Ok(Self(values))
        } else {
            Self::new(values)
        }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.0.nrows()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The n distances from item `i`.
    pub fn row(&self, i: usize) -> &[f64] {
        self.0.row(i).to_slice().expect("rows are contiguous")
    }

    /// The n x n array.
    pub fn view(&self) -> ArrayView2<'_, f64> {
        self.0.view()
    }

    /// The distances among `items`, in that order. Panics if one is out of range.
    pub fn select(&self, items: &[usize]) -> Self {
        let entry = |(i, j): (usize, usize)| self.0[[items[i], items[j]]];
        Self(Array2::from_shape_fn((items.len(), items.len()), entry))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::array;

    #[test]
    fn similarities_are_refused() {
        let similar = array![[1.0, 0.2], [0.2, 1.0]];
        assert_eq!(DistanceMatrix::new(similar), Err(Error::Similarities));
    }

    #[test]
    fn distances_survive_any_scale_and_offset() {
        for (scale, offset) in [(1.0, 0.0), (1e-200, 0.0), (1e200, 0.0), (1.0, 1e9)] {
            let points =
                Array2::from_shape_fn((70, 2), |(i, j)| offset + scale * (i * (3 + j)) as f64);
            let found = DistanceMatrix::from_vectors(points.view(), Metric::Euclidean).unwrap();
            for ((i, j), distance) in found.view().indexed_iter() {
                assert!((distance / scale - 5.0 * i.abs_diff(j) as f64).abs() < 1e-4);
            }
        }
    }

    #[test]
    fn rounding_is_accepted_and_real_negatives_are_not() {
        let rounded = array![[1e-9, -1e-9, 1.0], [0.0, 0.0, 1.0], [1.0, 1.0, 0.0]];
        assert_eq!(
            DistanceMatrix::new(rounded).unwrap().row(0),
            [0.0, 0.0, 1.0]
        );
        assert!(DistanceMatrix::new(array![[0.0, -0.5], [1.0, 0.0]]).is_err());
        assert!(DistanceMatrix::new(array![[0.0, f64::NAN], [1.0, 0.0]]).is_err());
        assert!(DistanceMatrix::new(array![[0.0, 1.0]]).is_err());
    }
}
