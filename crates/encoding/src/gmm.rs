//! A diagonal Gaussian mixture, and the vectors that it makes of a set of points.

use std::f64::consts::TAU;

use isoshape_numerics::check::{check_setting, check_size};
use isoshape_numerics::linalg::check_finite;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::kernel::{LANES, Table, Term, soften};
use crate::points::{Frame, Points, row};
use crate::scan::{scan, sum_tasks};

/// A component less likely than this share of the likeliest takes no part of a point. Few are
/// left, which makes the moments far cheaper than the likelihoods.
const NEGLIGIBLE: f32 = 1e-6;

/// A mixture of k Gaussians in d dimensions, each with a diagonal covariance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gmm {
    pub(crate) priors: Array1<f32>,
    pub(crate) means: Array2<f32>,
    pub(crate) deviations: Array2<f32>,
}

/// Sums over points of weight · posterior · (x - mean)ᵖ for each component, in the points' units.
pub(crate) struct Moments {
    /// p = 0 (k).
    pub mass: Array1<f64>,
    /// p = 1 (k x d).
    pub first: Array2<f64>,
    /// p = 2 (k x d).
    pub second: Array2<f64>,
    /// The weighted mean of ln p(x).
    pub log_likelihood: f64,
}

impl Gmm {
    /// From `priors` (k), `means` (k x d) and `deviations` (k x d) found elsewhere.
    pub fn new(
        priors: Array1<f32>,
        means: Array2<f32>,
        deviations: Array2<f32>,
    ) -> Result<Self, Error> {
        let gmm = Self {
            priors,
            means,
            deviations,
        };
        gmm.check(gmm.means.ncols())?;
        Ok(gmm)
    }

    /// The share (k) of each component. It is 0 for one that found no points.
    pub fn priors(&self) -> ArrayView1<'_, f32> {
        self.priors.view()
    }

    /// The means (k x d).
    pub fn means(&self) -> ArrayView2<'_, f32> {
        self.means.view()
    }

    /// The standard deviations (k x d).
    pub fn deviations(&self) -> ArrayView2<'_, f32> {
        self.deviations.view()
    }

    /// The weighted mean of ln p(x) over `points` (n x d).
    pub fn log_likelihood(
        &self,
        points: ArrayView2<f32>,
        weights: ArrayView1<f32>,
    ) -> Result<f64, Error> {
        Ok(self.moments(&Points::new(points, weights)?)?.log_likelihood)
    }

    /// The Fisher vector (2kd) of `points` (n x d): for each component, d terms for its mean and
    /// then d for its deviations; signed square roots, at unit length (Perronnin et al. 2010).
    pub fn fisher_vector(
        &self,
        points: ArrayView2<f32>,
        weights: ArrayView1<f32>,
    ) -> Result<Array1<f32>, Error> {
        let moments = self.moments(&Points::new(points, weights)?)?;
        let (k, d) = self.means.dim();
        let mut vector = Array2::zeros((k, 2 * d));
        for c in (0..k).filter(|&c| self.priors[c] > 0.0) {
            let root = f64::from(self.priors[c]).sqrt();
            for j in 0..d {
                let sigma = f64::from(self.deviations[[c, j]]);
                // Σ wγ z / √π and Σ wγ (z² - 1) / √2π, with z = (x - μ)/σ
                vector[[c, j]] = moments.first[[c, j]] / (sigma * root);
                vector[[c, d + j]] = (moments.second[[c, j]] / (sigma * sigma) - moments.mass[c])
                    / (std::f64::consts::SQRT_2 * root);
            }
        }
        Ok(normalize(&vector, f32::sqrt))
    }

    /// The super vector (k(d + 1)) of `points` (n x d): for each component, a term for its share
    /// of the points and then d for their offset from its mean; signed powers of 0.3, at unit
    /// length (Zhou et al. 2010).
    pub fn super_vector(
        &self,
        points: ArrayView2<f32>,
        weights: ArrayView1<f32>,
    ) -> Result<Array1<f32>, Error> {
        let moments = self.moments(&Points::new(points, weights)?)?;
        let (k, d) = self.means.dim();
        // A typical deviation puts the share in the units of the offsets.
        let variances = self
            .deviations
            .mapv(|s| f64::from(s).powi(2))
            .sum_axis(Axis(1));
        let unit = (variances.dot(&self.priors.mapv(f64::from)) / d as f64).sqrt();
        let mut vector = Array2::zeros((k, d + 1));
        for c in (0..k).filter(|&c| moments.mass[c] > 0.0) {
            // s √p and Σ wγ (x - μ) / √p, with p = Σ wγ
            let root = moments.mass[c].sqrt();
            vector[[c, 0]] = root;
            vector
                .slice_mut(s![c, 1..])
                .scaled_add(1.0 / (unit * root), &moments.first.row(c));
        }
        use isoshape_numerics::simd::{exp, ln};
        Ok(normalize(
            &vector,
            #[inline(always)]
            |x| exp(0.3 * ln(x)),
        ))
    }

    pub(crate) fn moments(&self, points: &Points) -> Result<Moments, Error> {
        self.check(points.dimensions())?;
        let (k, d) = self.means.dim();
        let frame = self.frame();
        let means = frame.place_all(self.means());
        let table = self.table(&frame, &means);
        // For each component, its mass and two moments; last of all, the mean cost.
        let width = 1 + 2 * d;
        let mut sums = sum_tasks(points.len(), k * width + 1, |range, sums| {
            let mut cost = 0.0;
            scan(
                points,
                range,
                &frame,
                &table,
                #[inline(always)]
                |scored| {
                    let weight = points.weights[scored.index];
                    let (least, total) = soften(scored.costs, 1.0);
                    cost += f64::from(weight * (least - total.ln()));
                    for (c, odds) in scored.costs.as_chunks::<LANES>().0.iter().enumerate() {
                        if !odds
                            .iter()
                            .fold(false, |any, &odds| any | (odds > NEGLIGIBLE))
                        {
                            continue;
                        }
                        for (c, &odds) in (c * LANES..).zip(odds) {
                            if odds > NEGLIGIBLE {
                                let sums = &mut sums[c * width..][..width];
                                add_moments(
                                    sums,
                                    odds * weight / total,
                                    scored.point,
                                    row(&means, c),
                                );
                            }
                        }
                    }
                },
            )?;
            sums[k * width] = cost as f32;
            Ok(())
        })?;
        let cost = sums.pop().expect("the last sum is the cost");
        let sums = Array2::from_shape_vec((k, width), sums).expect("one row for each component");
        let unit = frame.gain.mapv(|gain| 1.0 / f64::from(gain));
        Ok(Moments {
            mass: sums.column(0).to_owned(),
            first: &sums.slice(s![.., 1..=d]) * &unit,
            second: &sums.slice(s![.., d + 1..]) * &unit.pow2(),
            log_likelihood: -cost - unit.ln().sum() - d as f64 * TAU.ln() / 2.0,
        })
    }

    /// Centred on the mixture, with each column in units of its typical deviation.
    fn frame(&self) -> Frame {
        Frame {
            origin: Frame::around(self.means()).origin,
            gain: self.priors.dot(&self.deviations).recip(),
        }
    }

    /// -ln(π N(x)) = Σ (x² - 2μx + μ²)/2σ² + Σ ln σ - ln π, less a constant, in the frame.
    fn table(&self, frame: &Frame, means: &Array2<f32>) -> Table {
        let (k, d) = means.dim();
        let deviations = &self.deviations * &frame.gain;
        let precisions = deviations.mapv(|sigma| 0.5 / (sigma * sigma));
        let mut entries = Array2::zeros((k, 2 * d));
        entries
            .slice_mut(s![.., ..d])
            .assign(&(means * &precisions * -2.0));
        entries.slice_mut(s![.., d..]).assign(&precisions);
        let terms = means * means * precisions + deviations.mapv(isoshape_numerics::simd::ln);
        let bias = terms.sum_axis(Axis(1)) - self.priors.ln();
        Table::new(entries.view(), bias.to_vec(), Term::Product)
    }

    /// Runs at each use, since a deserialised mixture may hold anything.
    fn check(&self, columns: usize) -> Result<(), Error> {
        let (k, d) = self.means.dim();
        check_size("columns, as in the mixture", d, columns)?;
        check_size("priors", k, self.priors.len())?;
        check_size("rows of deviations", k, self.deviations.nrows())?;
        check_size("columns of deviations", d, self.deviations.ncols())?;
        check_finite(self.means())?;
        check_finite(self.deviations())?;
        let least = self.deviations.fold(f32::MAX, |a, &b| a.min(b));
        check_setting("a deviation", least.into(), 1e-37.., "positive")?;
        let total = self.priors.fold(0.0, |sum, &p| {
            sum + if p < 0.0 { f64::NAN } else { p.into() }
        });
        Ok(check_setting(
            "the sum of the priors",
            total,
            0.99..1.01,
            "1",
        )?)
    }
}

#[inline(always)]
fn add_moments(sums: &mut [f32], weight: f32, point: &[f32], mean: &[f32]) {
    sums[0] += weight;
    let (first, second) = sums[1..].split_at_mut(point.len());
    for ((first, second), (x, mean)) in first.iter_mut().zip(second).zip(point.iter().zip(mean)) {
        let offset = x - mean;
        *first += weight * offset;
        *second += weight * offset * offset;
    }
}

/// sign(x) power(|x|), at unit length. A vector of zeros stays so.
fn normalize(vector: &Array2<f64>, power: impl Fn(f32) -> f32) -> Array1<f32> {
    let mut vector: Vec<f32> = vector.iter().map(|&x| x as f32).collect();
    isoshape_numerics::simd::vectorized(
        #[inline(always)]
        || {
            for x in &mut vector {
                *x = if *x == 0.0 {
                    0.0
                } else {
                    power(x.abs()).copysign(*x)
                };
            }
        },
    );
    let length = vector
        .iter()
        .map(|&x| f64::from(x).powi(2))
        .sum::<f64>()
        .sqrt();
    Array1::from(vector) / (length as f32).max(f32::MIN_POSITIVE)
}
