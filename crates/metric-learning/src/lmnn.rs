//! Large-margin nearest neighbours (Weinberger and Saul 2009).

use isoshape_numerics::Real;
use isoshape_numerics::check::check_setting;
use isoshape_numerics::{Neighbor, nearest};
use ndarray::{Array1, Array2, ArrayView2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::algebra::squared_distances;
use crate::forces::{Forces, Reach, sum};
use crate::lbfgs::minimize;
use crate::prior::{penalized, refine_whitening};
use crate::training::{Group, Training};
use crate::{Convergence, Error, Labels, MetricFit};

/// The hinge is rounded over this share of the margin, which lets L-BFGS converge.
const ROUNDING: f64 = 0.5;

/// Pulls each item's nearest classmates in, and pushes items of other classes a margin beyond
/// them. It starts from within-class whitening.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Lmnn {
    /// How many classmates each item pulls; all of them, in a smaller class.
    pub neighbors: usize,
    /// μ, from 0 to 1: the weight of pushing. Pulling gets the rest.
    pub push: f64,
    /// The weight of the LogDet divergence from the start, against a loss summed over items. It
    /// matters when labels are few.
    pub prior: f64,
    /// The most steps to take.
    pub iterations: usize,
    /// Seeds the groups in which neighbours are sought, when more than 1,500 items are labelled.
    pub seed: u64,
}

impl Default for Lmnn {
    fn default() -> Self {
        Self {
            neighbors: 3,
            push: 0.5,
            prior: 0.1,
            iterations: 200,
            seed: 0,
        }
    }
}

impl Lmnn {
    /// Refuses settings that are out of range, as fitting would.
    pub fn check(&self) -> Result<(), Error> {
        check_setting(
            "neighbors",
            self.neighbors as f64,
            1.0..=1000.0,
            "from 1 to 1,000",
        )?;
        check_setting("push", self.push, 0.0..=1.0, "from 0 to 1")?;
        check_setting("prior", self.prior, 0.0..=1e9, "from 0 to 1e9")?;
        Ok(())
    }

    /// Fits to the labelled ones of `items` (n x d). Unless there is both a like and an unlike
    /// pair, the map only centres and scales.
    pub fn fit<T: Real>(&self, items: ArrayView2<T>, labels: &Labels) -> Result<MetricFit, Error> {
        self.check()?;
        refine_whitening(T::widen(items).view(), labels, |training| {
            self.learn(training)
        })
    }

    fn learn(&self, training: &Training) -> (Array2<f64>, Convergence) {
        let d = training.items.ncols();
        let groups = training.groups(384, self.seed).into_par_iter();
        let groups: Vec<_> = groups
            .map(|group| Targets::new(group, self.neighbors))
            .collect();
        // The margin is the mean squared distance to a target, so that units do not matter.
        let targets = || {
            groups
                .iter()
                .flat_map(|group| group.targets.iter().flatten())
        };
        let total: f64 = targets().map(|target| f64::from(target.distance)).sum();
        // Classmates that coincide leave no such scale; that of all items is near 1.
        let margin = (total / targets().count().max(1) as f64).max(1e-6);
        let mut x = Array2::eye(d).into_flat();
        let convergence = minimize(&mut x, self.iterations, 1e-5, |x| {
            self.evaluate(&groups, margin, x)
        });
        (
            x.into_shape_with_order((d, d)).expect("square"),
            convergence,
        )
    }

    fn evaluate(&self, groups: &[Targets], margin: f64, x: &Array1<f64>) -> (f64, Array1<f64>) {
        penalized(x, self.prior, |map| {
            Forces::total(map, groups, |forces, group| {
                group.add(forces, margin, self.push)
            })
        })
    }
}

/// A group, and the classmates that each of its items pulls.
struct Targets {
    group: Group,
    targets: Vec<Vec<Neighbor>>,
}

impl Targets {
    fn new(group: Group, neighbors: usize) -> Self {
        let distances = squared_distances(group.items.view());
        let targets = group.classes.iter().enumerate().map(|(i, class)| {
            let neighbor = |j| Neighbor {
                index: j as u32,
                distance: distances[[i, j]] as f32,
            };
            nearest(class.clone().filter(|&j| j != i).map(neighbor), neighbors)
        });
        Self {
            targets: targets.collect(),
            group,
        }
    }

    /// Σᵢ meanⱼ ((1 - μ) dᵢⱼ + μ Σₗ hinge(1 + dᵢⱼ - dᵢₗ)), for targets j and items l of other
    /// classes, with the squared distances d in margins.
    fn add(&self, forces: &mut Forces, margin: f64, push: f64) {
        let n = self.targets.len();
        let [mut distances, mut losses, mut slopes] = [(); 3].map(|()| vec![0.0; n]);
        forces.add(
            self.group.items.view(),
            Reach::All,
            #[inline(always)]
            |i, row| {
                for (distance, entry) in distances.iter_mut().zip(row.iter_mut()) {
                    *distance = std::mem::take(entry) * (1.0 / margin);
                }
                let share = 1.0 / self.targets[i].len() as f64;
                let (mut value, gain) = (0.0, share / margin);
                for j in self.targets[i].iter().map(|target| target.index as usize) {
                    let near = distances[j];
                    for ((loss, slope), far) in losses.iter_mut().zip(&mut slopes).zip(&distances) {
                        let breach = 1.0 + near - far;
                        *slope = (breach / ROUNDING).clamp(0.0, 1.0);
                        *loss = *slope * (breach - *slope * (ROUNDING / 2.0));
                    }
                    losses[self.group.classes[i].clone()].fill(0.0);
                    slopes[self.group.classes[i].clone()].fill(0.0);
                    for (entry, slope) in row.iter_mut().zip(&slopes) {
                        *entry -= gain * push * slope;
                    }
                    row[j] = gain * (1.0 - push + push * sum(&slopes));
                    value += share * ((1.0 - push) * near + push * sum(&losses));
                }
                value
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let items = Array2::from_shape_fn((70, 3), |(i, j)| ((i * i + 7 * i * j + j) as f64).sin());
        let training = Training::new(items.view(), &Labels::new((0..70).map(|i| i % 9))).unwrap();
        let groups = training.deal(40, 0).into_iter();
        let groups: Vec<_> = groups.map(|group| Targets::new(group, 3)).collect();
        let x = ndarray::array![1.0, 0.2, -0.3, 0.1, 0.8, 0.0, 0.4, -0.2, 1.3];
        let lmnn = Lmnn {
            push: 0.3,
            prior: 50.0,
            ..Lmnn::default()
        };
        assert!(crate::lbfgs::gradient_error(&x, |x| lmnn.evaluate(&groups, 0.6, x)) < 1e-3);
    }
}
