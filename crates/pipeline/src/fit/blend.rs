//! One vector from a shape's intrinsic views and its outside ones.

use isoshape_metric_learning::LinearMap;
use isoshape_numerics::check::check_setting;
use ndarray::{Array2, ArrayView2, Axis};

use super::families::{Family, join_family};
use super::fusion::{join, unit_rows};
use crate::Error;

/// A [`PoseAware`](crate::PoseAware) fusion, fitted. Its input is all views side by side, and its
/// output the intrinsic part, the outside part and the sizes.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Blend {
    pub intrinsic: Option<Part>,
    /// There is none if the recipe has no such view, or if it counts for nothing.
    pub outside: Option<Part>,
    /// The length of the outside part. That of the intrinsic part is 1.
    pub outside_weight: f64,
    pub families: Vec<Family>,
    pub sizes: Vec<SizeColumn>,
}

/// A map of some columns onto the unit sphere, where no outlier can be far from everything.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Part {
    pub columns: Vec<usize>,
    pub map: LinearMap,
    /// One more value, appended before scaling to unit length. Distances much below it keep their
    /// proportions, also near the mean.
    pub lift: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SizeColumn {
    pub column: usize,
    pub factor: f64,
}

impl Blend {
    pub fn apply(&self, rows: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        let apply = |part: &Option<Part>| part.as_ref().map(|part| part.apply(rows)).transpose();
        let (mut intrinsic, mut outside) = (apply(&self.intrinsic)?, apply(&self.outside)?);
        if let (Some(intrinsic), Some(outside)) = (&mut intrinsic, &mut outside) {
            for (intrinsic, outside) in intrinsic.outer_iter_mut().zip(outside.outer_iter_mut()) {
                join_family(&self.families, intrinsic, outside)?;
            }
            *outside *= self.outside_weight;
        }
        let mut blocks = vec![Array2::zeros((rows.nrows(), 0))];
        blocks.extend(intrinsic.into_iter().chain(outside));
        for size in &self.sizes {
            blocks.push(select(rows, &[size.column])? * size.factor);
        }
        Ok(join(blocks.iter().map(|block| block.view())))
    }
}

impl Part {
    fn apply(&self, rows: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        let mapped = self.map.apply(select(rows, &self.columns)?.view())?;
        Ok(self.onto_sphere(mapped.view()))
    }

    pub fn onto_sphere(&self, mapped: ArrayView2<f64>) -> Array2<f64> {
        let lift = Array2::from_elem((mapped.nrows(), 1), self.lift);
        unit_rows(ndarray::concatenate![Axis(1), mapped, lift].view())
    }
}

/// A stored blend may name any column.
fn select(rows: ArrayView2<f64>, columns: &[usize]) -> Result<Array2<f64>, Error> {
    let last = columns.iter().max().map_or(0.0, |&column| column as f64);
    check_setting("a column", last, ..rows.ncols() as f64, "one of the views'")?;
    let shape = (rows.nrows(), columns.len());
    Ok(Array2::from_shape_fn(shape, |(row, at)| {
        rows[[row, columns[at]]]
    }))
}
