//! What every learner fits.

use isoshape_numerics::Real;
use isoshape_numerics::check::check_size;
use isoshape_numerics::linalg::{matmul, matmul_add};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::check_values;

/// The map x ↦ M (x - mean) + offset, from d dimensions to k. Only a composed map has an offset.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct LinearMap {
    mean: Array1<f64>,
    matrix: Array2<f64>,
    offset: Array1<f64>,
}

#[derive(Deserialize)]
struct Unchecked {
    mean: Array1<f64>,
    matrix: Array2<f64>,
    offset: Array1<f64>,
}

impl TryFrom<Unchecked> for LinearMap {
    type Error = Error;

    fn try_from(
        Unchecked {
            mean,
            matrix,
            offset,
        }: Unchecked,
    ) -> Result<Self, Error> {
        check_size(
            "means, one for each column of the matrix",
            matrix.ncols(),
            mean.len(),
        )?;
        check_size(
            "offsets, one for each row of the matrix",
            matrix.nrows(),
            offset.len(),
        )?;
        for part in [&mean, &offset] {
            check_values(part.view().insert_axis(Axis(0)))?;
        }
        check_values(matrix.view())?;
        // One layout, so that a map rounds alike before and after it is saved.
        let matrix = if matrix.is_standard_layout() {
            matrix
        } else {
            matrix.as_standard_layout().into_owned()
        };
        Ok(Self {
            mean,
            matrix,
            offset,
        })
    }
}

impl LinearMap {
    /// From a `mean` (d) and a `matrix` (k x d) with one row for each output.
    pub fn new(mean: Array1<f64>, matrix: Array2<f64>) -> Result<Self, Error> {
        let offset = Array1::zeros(matrix.nrows());
        Self::with_offset(mean, matrix, offset)
    }

    /// [`new`](Self::new), with an `offset` (k) that is added last.
    pub fn with_offset(
        mean: Array1<f64>,
        matrix: Array2<f64>,
        offset: Array1<f64>,
    ) -> Result<Self, Error> {
        Unchecked {
            mean,
            matrix,
            offset,
        }
        .try_into()
    }

    /// What is subtracted from an item first (d).
    pub fn mean(&self) -> ArrayView1<'_, f64> {
        self.mean.view()
    }

    /// M (k x d). The learned metric is MᵀM.
    pub fn matrix(&self) -> ArrayView2<'_, f64> {
        self.matrix.view()
    }

    /// What is added last (k).
    pub fn offset(&self) -> ArrayView1<'_, f64> {
        self.offset.view()
    }

    /// d, the length of an item.
    pub fn inputs(&self) -> usize {
        self.matrix.ncols()
    }

    /// k, the length of a mapped item.
    pub fn outputs(&self) -> usize {
        self.matrix.nrows()
    }

    /// Maps `items` (n x d) to n x k.
    pub fn apply<T: Real>(&self, items: ArrayView2<T>) -> Result<Array2<f64>, Error> {
        self.apply_f64(T::widen(items).view())
    }

    fn apply_f64(&self, items: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        // Centring a tile at a time needs no copy of the items.
        const ROWS: usize = 256;
        const COLUMNS: usize = 256;
        check_size(
            "columns, as when the map was fitted",
            self.inputs(),
            items.ncols(),
        )?;
        check_values(items)?;
        let mut mapped = Array2::zeros((items.nrows(), self.outputs())) + &self.offset;
        let blocks = mapped.axis_chunks_iter_mut(Axis(0), ROWS).into_par_iter();
        blocks
            .zip(items.axis_chunks_iter(Axis(0), ROWS))
            .for_each(|(mut mapped, items)| {
                for start in (0..self.inputs()).step_by(COLUMNS) {
                    let columns = start..self.inputs().min(start + COLUMNS);
                    let tile = &items.slice(s![.., columns.clone()])
                        - &self.mean.slice(s![columns.clone()]);
                    matmul_add(
                        mapped.view_mut(),
                        1.0,
                        tile.view(),
                        self.matrix.slice(s![.., columns]).t(),
                    );
                }
            });
        Ok(mapped)
    }

    /// The one map that applies this one and then `next`.
    pub fn then(&self, next: &Self) -> Result<Self, Error> {
        check_size("inputs in the second map", self.outputs(), next.inputs())?;
        Unchecked {
            mean: self.mean.clone(),
            matrix: matmul(next.matrix(), self.matrix()),
            offset: next.matrix.dot(&(&self.offset - &next.mean)) + &next.offset,
        }
        .try_into()
    }
}
