//! Fits a Gaussian mixture by expectation maximisation, starting from k-means.

use isoshape_numerics::check::check_setting;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, azip};
use serde::{Deserialize, Serialize};

use crate::error::check_count;
use crate::gmm::Moments;
use crate::points::Points;
use crate::{Error, Gmm, KMeans};

/// No component's variance is below this share of its column's. It keeps components from
/// collapsing onto repeated points, and the likelihoods within the precision of `f32`.
const VARIANCE_FLOOR: f64 = 1e-4;

/// Settings for fitting a [`Gmm`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct GmmParams {
    /// The number of Gaussians. If there are fewer distinct points, some get a prior of 0.
    pub components: usize,
    /// The most passes of expectation maximisation.
    pub iterations: usize,
    /// Fitting stops when a pass adds less than this to the mean log-likelihood.
    pub tolerance: f64,
    /// Seeds the start.
    pub seed: u64,
}

impl Default for GmmParams {
    fn default() -> Self {
        Self {
            components: 32,
            iterations: 100,
            tolerance: 1e-3,
            seed: 0,
        }
    }
}

impl GmmParams {
    /// Fits a mixture to `points` (n x d) under `weights` (n).
    pub fn fit(&self, points: ArrayView2<f32>, weights: ArrayView1<f32>) -> Result<Gmm, Error> {
        check_count("components", self.components)?;
        check_setting("tolerance", self.tolerance, 0.0.., "0 or more")?;
        let points = Points::for_fitting(points, weights)?;
        let start = KMeans {
            words: self.components,
            seed: self.seed,
            ..KMeans::default()
        };
        let (words, owners) = start.cluster(&points)?;
        let moments = hard_moments(&points, &words, &owners);
        let floor = column_variances(&words, &moments) * VARIANCE_FLOOR;
        let mut gmm = maximize(&words, &moments, &floor);
        let mut reached = f64::NEG_INFINITY;
        for _ in 0..self.iterations {
            let moments = gmm.moments(&points)?;
            gmm = maximize(&gmm.means, &moments, &floor);
            if moments.log_likelihood - reached <= self.tolerance {
                break;
            }
            reached = moments.log_likelihood;
        }
        Ok(gmm)
    }
}

/// The moments when each point belongs wholly to its owner.
fn hard_moments(points: &Points, words: &Array2<f32>, owners: &[usize]) -> Moments {
    let mut mass = Array1::zeros(words.nrows());
    let (mut first, mut second) = (Array2::zeros(words.dim()), Array2::zeros(words.dim()));
    for ((point, &weight), &c) in points
        .rows
        .rows()
        .into_iter()
        .zip(&points.weights)
        .zip(owners)
    {
        let weight = f64::from(weight);
        mass[c] += weight;
        azip!((first in first.row_mut(c), second in second.row_mut(c), &x in point, &mean in words.row(c)) {
            let offset = f64::from(x - mean);
            *first += weight * offset;
            *second += weight * offset * offset;
        });
    }
    Moments {
        mass,
        first,
        second,
        log_likelihood: f64::NEG_INFINITY,
    }
}

/// The variance of each column. One that is constant, or varies by rounding alone, borrows the
/// largest, so that its noise is not magnified.
fn column_variances(means: &Array2<f32>, moments: &Moments) -> Array1<f64> {
    let means = means.mapv(f64::from);
    let centre = moments.mass.dot(&means) / moments.mass.sum();
    let between = moments.mass.dot(&(means - &centre).pow2());
    let variances = between + moments.second.sum_axis(Axis(0));
    let mut real = variances;
    azip!((v in &mut real, &c in &centre) if *v <= (2e-7 * c).powi(2) { *v = 0.0 });
    let largest = real.fold(0.0_f64, |a, &b| a.max(b));
    let fallback = if largest > 0.0 {
        largest
    } else {
        centre.dot(&centre)
    };
    let fallback = if fallback > 0.0 { fallback } else { 1.0 };
    real.mapv(|v| if v > 1e-24 * fallback { v } else { fallback })
}

/// The likeliest mixture, given moments about `means`.
fn maximize(means: &Array2<f32>, moments: &Moments, floor: &Array1<f64>) -> Gmm {
    let (mut means, mut deviations) = (means.clone(), Array2::zeros(means.dim()));
    for (c, &mass) in moments.mass.iter().enumerate() {
        let share = 1.0 / mass.max(1e-30);
        let (first, second) = (moments.first.row(c), moments.second.row(c));
        azip!((mean in means.row_mut(c), sigma in deviations.row_mut(c), first in first, second in second, &floor in floor) {
            let shift = first * share;
            *mean += shift as f32;
            *sigma = (second * share - shift * shift).max(floor).sqrt().max(1e-36) as f32;
        });
    }
    let priors = (&moments.mass / moments.mass.sum()).mapv(|p| p as f32);
    Gmm {
        priors,
        means,
        deviations,
    }
}
