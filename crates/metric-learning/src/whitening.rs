//! Shrunk within-class whitening.

use isoshape_numerics::Real;
use isoshape_numerics::check::check_setting;
use std::ops::Range;

use isoshape_numerics::linalg::{matmul, symmetric_eigen};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::algebra::squared_norms;
use crate::training::{Group, Training};
use crate::{Error, Labels, LinearMap};

/// The shrinkages tried, safest first.
const SHRINKAGES: [f64; 11] = [1.0, 0.9, 0.7, 0.5, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4];
const FOLDS: usize = 5;
/// About how many labelled items take part in the trials.
const GALLERY: usize = 1500;

/// Shrinks the directions in which classmates differ, and stretches those in which they agree.
///
/// The map is ((1 - s) W + s I)^(-1/2), where W is the pooled within-class covariance, scaled to a
/// mean eigenvalue of 1. With nothing to learn from, s is 1, and distances stay as they are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct WithinClassWhitening {
    /// s, above 0 and at most 1. By default, the one that best retrieves classes and items held
    /// out from the fit, and 1 unless another is clearly better.
    pub shrinkage: Option<f64>,
}

impl WithinClassWhitening {
    /// Refuses settings that are out of range, as fitting would.
    pub fn check(&self) -> Result<(), Error> {
        if let Some(shrinkage) = self.shrinkage {
            check_setting("shrinkage", shrinkage, 1e-12..=1.0, "from 1e-12 to 1")?;
        }
        Ok(())
    }

    /// Fits a d x d map to the labelled ones of `items` (n x d).
    pub fn fit<T: Real>(&self, items: ArrayView2<T>, labels: &Labels) -> Result<LinearMap, Error> {
        self.check()?;
        let training = Training::new(T::widen(items).view(), labels)?;
        let matrix = self.matrix(&training)?;
        LinearMap::new(training.mean, matrix)
    }

    pub(crate) fn matrix(&self, training: &Training) -> Result<Array2<f64>, Error> {
        let shrinkage = match self.shrinkage {
            Some(shrinkage) => shrinkage,
            None => choose_shrinkage(training)?,
        };
        let (values, vectors) = spreads(&training.scatter(|_, _| true))?;
        let scaled = &vectors * &precisions(&values, shrinkage).sqrt();
        Ok(matmul(scaled.view(), vectors.t()))
    }
}

/// The eigenvalues of a scatter matrix, scaled to a mean of 1, and its eigenvectors.
fn spreads(scatter: &Array2<f64>) -> Result<(Array1<f64>, Array2<f64>), Error> {
    let (values, vectors) = symmetric_eigen(scatter.view())?;
    let mean = values.sum() / values.len() as f64;
    // Classmates that differ by rounding alone tell nothing.
    let relative = |value: f64| {
        if mean > 1e-14 {
            value.max(0.0) / mean
        } else {
            1.0
        }
    };
    Ok((values.mapv(relative), vectors))
}

fn precisions(spreads: &Array1<f64>, shrinkage: f64) -> Array1<f64> {
    spreads.mapv(|spread| 1.0 / ((1.0 - shrinkage) * spread + shrinkage))
}

/// Scores each shrinkage by how well held-out items find their classmates. The winner has the
/// largest gain over no whitening, less the standard error of that gain.
fn choose_shrinkage(training: &Training) -> Result<f64, Error> {
    if training
        .classes
        .iter()
        .filter(|class| class.len() > 1)
        .count()
        < 2
    {
        return Ok(1.0);
    }
    let gallery = training.deal(GALLERY, 0).swap_remove(0);
    // Whitening helps known classes most and can harm new ones, so those count double.
    let gains = held_out_gains(training, &gallery, |class, _| class % FOLDS)? * 2.0
        + held_out_gains(training, &gallery, |_, row| row % FOLDS)?;
    let mut best = (1e-9, 1.0);
    for (gains, shrinkage) in gains.rows().into_iter().zip(SHRINKAGES) {
        let count = gains.len() as f64;
        let sure = gains.sum() / count - gains.std(0.0) / count.sqrt();
        if sure > best.0 {
            best = (sure, shrinkage);
        }
    }
    Ok(best.1)
}

/// What each shrinkage (a row) adds to the score of each item of the gallery (a column), when the
/// item's fold is left out of the scatter. `fold_of` takes a class and a row.
fn held_out_gains(
    training: &Training,
    gallery: &Group,
    fold_of: impl Fn(usize, usize) -> usize + Sync,
) -> Result<Array2<f64>, Error> {
    let n = gallery.rows.len();
    let class_of = |row| training.classes.partition_point(|class| class.end <= row);
    let folds = (0..FOLDS).into_par_iter().map(|fold| {
        let held = |row| fold_of(class_of(row), row) == fold;
        let asks = |&i: &usize| held(gallery.rows[i]) && gallery.classes[i].len() > 1;
        let queries: Vec<usize> = (0..n).filter(asks).collect();
        let scatter = training.scatter(|class, row| fold_of(class, row) != fold);
        let (spreads, vectors) = spreads(&scatter)?;
        let items = matmul(gallery.items.view(), vectors.view());
        let mut scores = Array2::zeros((SHRINKAGES.len(), n));
        for (mut scores, shrinkage) in scores.rows_mut().into_iter().zip(SHRINKAGES) {
            let items = &items * &precisions(&spreads, shrinkage).sqrt();
            let norms = squared_norms(items.view());
            let products = matmul(items.select(Axis(0), &queries).view(), items.t());
            for (&i, products) in queries.iter().zip(products.rows()) {
                let distances = &products * -2.0 + &norms + norms[i];
                let distances = distances.as_slice().expect("contiguous");
                scores[i] = retrieval(distances, i, gallery.classes[i].clone());
            }
        }
        Ok(&scores - &scores.row(0))
    });
    let folds: Vec<Array2<f64>> = folds.collect::<Result<_, Error>>()?;
    Ok(folds
        .into_iter()
        .reduce(|a, b| a + b)
        .expect("there are folds"))
}

/// The average precision of `query`, whose class holds the items `class`; plus a little for the
/// lead of its classmates over the nearest stranger, which still counts when all come first.
fn retrieval(distances: &[f64], query: usize, class: Range<usize>) -> f64 {
    let mut mates: Vec<f64> = class
        .clone()
        .filter(|&j| j != query)
        .map(|j| distances[j])
        .collect();
    mates.sort_by(f64::total_cmp);
    let (mut ahead, mut stranger) = (vec![0_u32; mates.len()], f64::INFINITY);
    for &distance in distances[..class.start]
        .iter()
        .chain(&distances[class.end..])
    {
        stranger = stranger.min(distance);
        if distance < mates[mates.len() - 1] {
            ahead[mates.partition_point(|&mate| mate <= distance)] += 1;
        }
    }
    let (mut rank, mut score) = (0.0, 0.0);
    for (hits, (ahead, mate)) in (1..).zip(ahead.into_iter().zip(&mates)) {
        rank += 1.0 + f64::from(ahead);
        score += f64::from(hits) / rank - 0.1 * mate / (mate + stranger).max(1e-9);
    }
    score / mates.len() as f64
}
