use ndarray::{Array2, ArrayView2, Axis, parallel::prelude::*};

use crate::linalg::{Real, check_finite, check_square};
use crate::{Error, Metric};

/// Entries this far below zero, relative to the largest, are rounding: `1 - cos` in f32 gives 1e-7.
const ROUNDING: f64 = 1e-5;

/// All distances between n items: n x n, finite and non-negative, with a zero diagonal.
///
/// Row i holds the distances from query i. It need not be symmetric.
#[derive(Debug, Clone, PartialEq)]
pub struct DistanceMatrix(Array2<f64>);

impl DistanceMatrix {
    /// Checks an n x n array. Its diagonal and rounding-level negatives become zero.
    pub fn new(values: Array2<f64>) -> Result<Self, Error> {
        check_square(values.view())?;
        let mut values = match values.is_standard_layout() {
            true => values,
            false => values.as_standard_layout().into_owned(),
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

    /// The distances between the rows of `vectors` (n x d), computed in parallel and in single
    /// precision.
    pub fn from_vectors<T: Real>(vectors: ArrayView2<T>, metric: Metric) -> Result<Self, Error> {
        check_finite(vectors)?;
        let flat: Vec<f32> = vectors.iter().map(|&x| x.into() as f32).collect();
        Self::from_flat(&flat, vectors.dim(), metric)
    }

    fn from_flat(flat: &[f32], (n, d): (usize, usize), metric: Metric) -> Result<Self, Error> {
        let vector = |i: usize| &flat[i * d..][..d];
        let mut values = Array2::zeros((n, n));
        let rows = values.axis_iter_mut(Axis(0)).into_par_iter().enumerate();
        rows.for_each(|(i, mut row)| {
            for (j, out) in row.iter_mut().enumerate() {
                *out = metric.distance(vector(i), vector(j)).into();
            }
        });
        Self::new(values)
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
