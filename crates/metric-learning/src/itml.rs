//! Information-theoretic metric learning (Davis, Kulis, Jain, Sra and Dhillon 2007).

use isoshape_numerics::Real;
use isoshape_numerics::check::check_setting;
use isoshape_numerics::simd::ln;
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::lbfgs::minimize;
use crate::pairs::{PairLoss, Pairs};
use crate::prior::{penalized, refine_whitening};
use crate::{Convergence, Error, Labels, MetricFit};

/// Finds the metric nearest to within-class whitening, in LogDet divergence, under which like
/// pairs are within the 5th percentile of the starting distances and unlike pairs beyond the 95th.
/// Each bound may give way at a cost.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Itml {
    /// γ, the cost of slack, for each labelled item. Larger values fit the labels more closely.
    pub gamma: f64,
    /// The most steps to take.
    pub iterations: usize,
    /// Seeds the choice of pairs, when more than 1,500 items are labelled.
    pub seed: u64,
}

impl Default for Itml {
    fn default() -> Self {
        Self {
            gamma: 1.0,
            iterations: 300,
            seed: 0,
        }
    }
}

impl Itml {
    /// Refuses settings that are out of range, as fitting would.
    pub fn check(&self) -> Result<(), Error> {
        check_setting("gamma", self.gamma, 1e-9..=1e9, "from 1e-9 to 1e9")?;
        Ok(())
    }

    /// Fits to the labelled ones of `items` (n x d). Unless there is both a like and an unlike
    /// pair, the map only centres and scales.
    pub fn fit<T: Real>(&self, items: ArrayView2<T>, labels: &Labels) -> Result<MetricFit, Error> {
        self.check()?;
        refine_whitening(T::widen(items).view(), labels, |training| {
            let (n, d) = training.items.dim();
            let pairs = Pairs::new(training, self.seed);
            let Some(bounds) = Bounds::of(&pairs) else {
                return (Array2::eye(d), Convergence::nothing_to_learn());
            };
            let weight = 1.0 / (self.gamma * n as f64);
            let mut x = Array2::eye(d).into_flat();
            let convergence = minimize(&mut x, self.iterations, 1e-6, |x| {
                penalized(x, weight, |l| pairs.evaluate(l, &bounds))
            });
            (
                x.into_shape_with_order((d, d)).expect("square"),
                convergence,
            )
        })
    }
}

/// Squared distances that like pairs should be under, and unlike pairs over.
struct Bounds {
    like: f32,
    unlike: f32,
}

impl Bounds {
    /// `None` if the items are all the same.
    fn of(pairs: &Pairs) -> Option<Self> {
        let mut distances = pairs.squared_distances();
        distances.retain(|&distance| distance > 1e-12);
        let last = distances.len().checked_sub(1)?;
        let mut percentile = |p| {
            *distances
                .select_nth_unstable_by(last * p / 100, f64::total_cmp)
                .1 as f32
        };
        Some(Self {
            like: percentile(5),
            unlike: percentile(95),
        })
    }
}

impl PairLoss for Bounds {
    /// The best slack for a broken bound is the distance itself, which costs r - ln r - 1 at a
    /// ratio r to the bound. That leaves a smooth problem without constraints.
    #[inline(always)]
    fn at(&self, squared_distance: f32, sign: f32) -> (f32, f32) {
        // Identical items of different classes cannot be parted, and must not cost infinitely much.
        const LEAST: f32 = 1e-9;
        let gain = 1.0 / if sign > 0.0 { self.like } else { self.unlike };
        let ratio = (squared_distance * gain).max(LEAST);
        let ratio = if sign * (ratio - 1.0) > 0.0 {
            ratio
        } else {
            1.0
        };
        let slope = if ratio > LEAST {
            gain - gain / ratio
        } else {
            0.0
        };
        (ratio - 1.0 - ln(ratio), slope)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lbfgs::gradient_error;
    use crate::training::Training;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let items = Array2::from_shape_fn((70, 3), |(i, j)| ((i * i + 7 * i * j + j) as f64).sin());
        let training = Training::new(items.view(), &Labels::new((0..70).map(|i| i % 9))).unwrap();
        let pairs = Pairs::new(&training, 0);
        let bounds = Bounds::of(&pairs).unwrap();
        let x = ndarray::array![1.0, 0.2, -0.3, 0.1, 0.8, 0.0, 0.4, -0.2, 1.3];
        assert!(gradient_error(&x, |x| penalized(x, 0.7, |l| pairs.evaluate(l, &bounds))) < 1e-3);
    }
}
