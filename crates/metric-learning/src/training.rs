//! The labelled items, checked and in standard units.

use std::ops::Range;

use isoshape_numerics::check::check_size;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::algebra::{checked_mean, gram, squared_norms};
use crate::error::check_values;
use crate::{Error, Labels, LinearMap};

/// The most columns that a learner takes: its time grows with their cube.
const MAX_COLUMNS: usize = 2048;

/// The labelled items class by class, centred and scaled so that all items, labelled or not, have
/// a mean squared norm of 1.
pub(crate) struct Training {
    pub items: Array2<f64>,
    /// The rows of each class.
    pub classes: Vec<Range<usize>>,
    pub mean: Array1<f64>,
    /// What the centred items were multiplied by.
    pub gain: f64,
}

/// Some of the labelled items, class by class.
pub(crate) struct Group {
    pub items: Array2<f64>,
    /// For each item, its row among all labelled items.
    pub rows: Vec<usize>,
    /// For each item, the rows of its class.
    pub classes: Vec<Range<usize>>,
}

impl Training {
    pub fn new(items: ArrayView2<f64>, labels: &Labels) -> Result<Self, Error> {
        check_values(items)?;
        check_size("labels, one for each item", items.nrows(), labels.len())?;
        if items.ncols() > MAX_COLUMNS {
            return Err(Error::TooWide {
                found: items.ncols(),
                limit: MAX_COLUMNS,
            });
        }
        // An optimiser magnifies rounding, so items take an order that their content decides.
        let mut order: Vec<usize> = (0..items.nrows()).collect();
        order.sort_by(|&a, &b| {
            let mut orders = items
                .row(a)
                .into_iter()
                .zip(items.row(b))
                .map(|(a, b)| a.total_cmp(b));
            orders
                .find(|order| order.is_ne())
                .unwrap_or_else(|| labels.name(a).cmp(&labels.name(b)))
        });
        let (items, labels) = (items.select(Axis(0), &order), labels.select(&order));
        let mean = checked_mean(items.view())?;
        let centred = items - &mean;
        let spread = (squared_norms(centred.view()).sum() / order.len() as f64).sqrt();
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

    /// The groups within which items are compared: one of all, up to 1,500 items, and then ever
    /// smaller ones down to `smallest`, so that pairs grow no faster than items.
    pub fn groups(&self, smallest: usize, seed: u64) -> Vec<Group> {
        self.deal(
            (1500 * 1500 / self.items.nrows().max(1)).max(smallest),
            seed,
        )
    }

    /// Deals the items into groups of about `size` or fewer, a few classmates at a time so that
    /// like pairs stay common.
    pub fn deal(&self, size: usize, seed: u64) -> Vec<Group> {
        const CLASSMATES: usize = 8;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut hands: Vec<Vec<(usize, usize)>> = Vec::new();
        for (class, rows) in self.classes.iter().enumerate() {
            let mut rows: Vec<_> = rows.clone().map(|row| (class, row)).collect();
            rows.shuffle(&mut rng);
            hands.extend(rows.chunks(CLASSMATES).map(<[_]>::to_vec));
        }
        hands.shuffle(&mut rng);
        let group = |hands: &[Vec<(usize, usize)>]| {
            let mut members = hands.concat();
            members.sort_unstable();
            let start = |class| members.partition_point(|member| member.0 < class);
            let rows: Vec<usize> = members.iter().map(|member| member.1).collect();
            Group {
                items: self.items.select(Axis(0), &rows),
                rows,
                classes: members
                    .iter()
                    .map(|&(class, _)| start(class)..start(class + 1))
                    .collect(),
            }
        };
        let groups = self.items.nrows().div_ceil(size).max(1);
        hands
            .chunks(hands.len().div_ceil(groups).max(1))
            .map(group)
            .collect()
    }

    /// The within-class scatter (d x d) of the items that `keep` accepts, given class and row.
    pub fn scatter(&self, keep: impl Fn(usize, usize) -> bool) -> Array2<f64> {
        let mut residuals = Array2::zeros((0, self.items.ncols()));
        for (class, rows) in self.classes.iter().enumerate() {
            let rows: Vec<usize> = rows.clone().filter(|&row| keep(class, row)).collect();
            let members = self.items.select(Axis(0), &rows);
            if let Some(mean) = members.mean_axis(Axis(0)) {
                residuals
                    .append(Axis(0), (members - mean).view())
                    .expect("one width");
            }
        }
        gram(residuals.view())
    }

    /// The map of original items that does what `matrix` does to these.
    pub fn map(&self, matrix: ArrayView2<f64>) -> Result<LinearMap, Error> {
        LinearMap::new(self.mean.clone(), &matrix * self.gain)
    }
}
