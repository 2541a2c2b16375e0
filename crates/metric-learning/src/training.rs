//! The labelled items, checked and in standard units.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::algebra::{mean, squared_norms};
use crate::error::{check_items, check_size};
use crate::{Error, Labels, LinearMap};

/// The most columns that a learner takes: its time grows with their cube.
const MAX_COLUMNS: usize = 4096;

/// The labelled items class by class, centred and scaled so that all items, labelled or not, have
/// a mean squared norm of 1.
pub(crate) struct Training {
    pub items: Array2<f64>,
    /// The rows of each class.
    pub classes: Vec<std::ops::Range<usize>>,
    pub mean: Array1<f64>,
    /// What the centred items were multiplied by.
    pub gain: f64,
}

impl Training {
    pub fn new(items: ArrayView2<f64>, labels: &Labels) -> Result<Self, Error> {
        check_items(items)?;
        check_size("labels, one for each item", items.nrows(), labels.len())?;
        if items.ncols() > MAX_COLUMNS {
            return Err(Error::TooWide {
                found: items.ncols(),
                limit: MAX_COLUMNS,
            });
        }
        let mean = mean(items);
        let centred = &items - &mean;
        let spread = (squared_norms(centred.view()).sum() / items.nrows() as f64).sqrt();
        let gain = if spread > 1e-135 { 1.0 / spread } else { 1.0 };
        let members = labels.members();
        let mut end = 0;
        let classes = members.iter().map(|class| {
            end += class.len();
            end - class.len()..end
        });
        let chosen = centred.select(Axis(0), &members.concat());
        Ok(Self {
            items: chosen.as_standard_layout().into_owned() * gain,
            classes: classes.collect(),
            mean,
            gain,
        })
    }

    /// Whether there is both a like pair and an unlike pair. Without either, pulling or pushing
    /// alone would only collapse or inflate the space.
    pub fn has_contrast(&self) -> bool {
        self.classes.len() > 1 && self.classes.iter().any(|class| class.len() > 1)
    }

    /// Each item less the mean of its class.
    pub fn residuals(&self) -> Array2<f64> {
        let mut residuals = self.items.clone();
        for class in &self.classes {
            let mut rows = residuals.slice_mut(ndarray::s![class.clone(), ..]);
            rows -= &mean(rows.view());
        }
        residuals
    }

    /// The map of original items that does what `matrix` does to these.
    pub fn map(&self, matrix: ArrayView2<f64>) -> Result<LinearMap, Error> {
        LinearMap::new(self.mean.clone(), &matrix * self.gain)
    }
}
