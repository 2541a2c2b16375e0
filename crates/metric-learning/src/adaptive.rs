//! Fusion of several views that needs no labels: near neighbours stand in for classmates.

use isoshape_numerics::check::{check_setting, check_size};
use isoshape_numerics::linalg::{matmul, symmetric_eigen};
use isoshape_numerics::{Metric, Neighbor, Neighbors, Real, nearest};
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::algebra::{checked_mean, gram, squared_distances};
use crate::contrasts::Emphasis;
use crate::stand_ins::{
    basis, check_settings, doubt, is_telling, neighbors_among, scatter, shrinking_map,
};
use crate::{Contrasts, Error, Labels, LinearMap};

/// Agreement compares all pairs of at most this many items.
const MOST_COMPARED: usize = 1024;
/// The share of a view's mean variance that is added to each column's, so that scaling does not
/// turn a quiet column's noise into signal.
const VARIANCE_FLOOR: f64 = 0.2;
/// Neighbours are chosen from this many times as many nearest items.
const CANDIDATES: usize = 8;
/// A pair is suspect once its squared distance in the confounded views is below this share of its
/// distance overall. At 1, true classmates that happen to share a pose are lost too.
const SUSPICION: f64 = 0.7;

/// Weighs views by how well they agree, then shrinks the directions in which near neighbours
/// differ. It needs no labels, and uses those that there are.
///
/// A view's agreement is 1 - (its mean squared distance over the neighbours that the *other* views
/// find) / (that over all pairs). A view that groups items in a way of its own, however neatly,
/// so counts for little.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct AdaptiveFusion {
    /// The number of outputs, unless the views together have fewer columns.
    pub dimensions: usize,
    /// How many neighbours of an item stand in for its classmates; one for every 24 items at most.
    pub neighbors: usize,
    /// How often neighbours are found and whitened. At 0 the views are only weighed.
    pub rounds: usize,
    /// What is added to the neighbours' variance in every direction, as a share of its typical
    /// value. Larger is more cautious. Labels lower it, to a third at most.
    pub shrinkage: f64,
}

impl Default for AdaptiveFusion {
    fn default() -> Self {
        Self {
            dimensions: 64,
            neighbors: 10,
            rounds: 3,
            shrinkage: 0.15,
        }
    }
}

/// One input of [`AdaptiveFusion`].
#[derive(Debug, Clone, Copy)]
pub struct AdaptiveView<'a, T = f64> {
    /// n x d_v.
    pub items: ArrayView2<'a, T>,
    /// Its prior weight.
    pub weight: f64,
    /// Whether it also shows something that should not count, such as pose or lighting. Two items
    /// that are nearer in such a view than overall may share only that, and are less readily
    /// taken for classmates.
    pub confounded: bool,
}

impl<'a, T> AdaptiveView<'a, T> {
    /// A view of weight 1 that is not confounded.
    pub fn new(items: ArrayView2<'a, T>) -> Self {
        Self {
            items,
            weight: 1.0,
            confounded: false,
        }
    }
}

/// What [`AdaptiveFusion`] learned.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AdaptiveFit {
    /// The map of the views' columns side by side.
    pub map: LinearMap,
    /// The factor that each view earned, at most 1.
    pub agreement: Vec<f64>,
}

impl AdaptiveFusion {
    /// Refuses settings that are out of range, as fitting would.
    pub fn check(&self) -> Result<(), Error> {
        check_settings(self.dimensions, self.neighbors, self.rounds, self.shrinkage)
    }

    /// Fits to `views` of n items. `labels` has n entries, of which any or all may be missing: see
    /// [`Labels::none`].
    pub fn fit<T: Real>(
        &self,
        views: &[AdaptiveView<T>],
        labels: &Labels,
    ) -> Result<AdaptiveFit, Error> {
        self.fit_with_contrasts(views, labels, &Contrasts::default())
    }

    /// [`fit`](Self::fit), for items of which some come under shared conditions.
    pub fn fit_with_contrasts<T: Real>(
        &self,
        views: &[AdaptiveView<T>],
        labels: &Labels,
        contrasts: &Contrasts,
    ) -> Result<AdaptiveFit, Error> {
        self.check()?;
        let emphasis = Emphasis::new(contrasts, labels)?;
        let mut scaled = Vec::new();
        for &AdaptiveView {
            items: view,
            weight,
            ..
        } in views
        {
            check_setting("a view's weight", weight, 1e-6..=1e6, "from 1e-6 to 1e6")?;
            check_size("labels", view.nrows(), labels.len())?;
            scaled.push(Standardized::new(T::widen(view).view())?);
        }
        let confounder = Confounder::new(
            scaled
                .iter()
                .zip(views)
                .filter(|(_, view)| view.confounded)
                .map(|(view, _)| view.items.view()),
        );
        let agreement = self.agreement(&scaled, &confounder)?;
        for ((view, AdaptiveView { weight, .. }), earned) in
            scaled.iter_mut().zip(views).zip(&agreement)
        {
            view.items *= weight * earned;
            view.scale *= weight * earned;
        }
        let joined = concatenate(
            Axis(1),
            &Vec::from_iter(scaled.iter().map(|view| view.items.view())),
        );
        let joined = joined.expect("the views have one height");
        let basis = basis(joined.view(), self.dimensions, 2 * self.dimensions)?;
        let reduced = matmul(joined.view(), basis.t());
        let whitening = self.whitening(reduced.view(), labels, &confounder, &emphasis)?;
        let scale: Array1<f64> = scaled
            .iter()
            .flat_map(|view| view.scale.iter().copied())
            .collect();
        let mean = scaled
            .iter()
            .flat_map(|view| view.mean.iter().copied())
            .collect();
        let map = LinearMap::new(mean, matmul(whitening.t(), basis.view()) * scale)?;
        Ok(AdaptiveFit { map, agreement })
    }

    fn agreement(
        &self,
        views: &[Standardized],
        confounder: &Confounder,
    ) -> Result<Vec<f64>, Error> {
        let n = views.first().ok_or(Error::Empty)?.items.nrows();
        let step = n.div_ceil(MOST_COMPARED);
        let distances =
            |view: &Standardized| squared_distances(view.items.slice(s![..;step as isize, ..]));
        let distances: Vec<_> = views.par_iter().map(distances).collect();
        let total = distances[1..]
            .iter()
            .fold(distances[0].clone(), |sum, next| sum + next);
        let (n, k) = (
            total.nrows(),
            neighbors_among(self.neighbors, total.nrows()),
        );
        let score = |own: &Array2<f64>| {
            let mean = (total.sum() - own.sum()) / (n * n) as f64;
            let near = |i: usize| {
                let by_others = |j: usize| Neighbor {
                    index: j as u32,
                    distance: (total[[i, j]] - own[[i, j]]).max(0.0).sqrt() as f32,
                };
                let candidates = nearest((0..n).filter(|&j| j != i).map(by_others), CANDIDATES * k);
                let found = confounder.choose(i, &candidates, mean, step, k);
                found
                    .iter()
                    .map(|neighbor| own[[i, neighbor.index as usize]])
                    .sum::<f64>()
            };
            let ratio = (0..n).map(near).sum::<f64>() * (n - 1) as f64 / (k as f64 * own.sum());
            // The floor also keeps a handful of items, whose neighbours mean little, from
            // silencing a view. `max` drops the NaN of a constant view.
            (1.0 - ratio).max(0.05 + 4.0 / n as f64)
        };
        let scores: Vec<f64> = distances.par_iter().map(score).collect();
        let best = scores.iter().fold(0.0, |best: f64, &score| best.max(score));
        Ok(scores.iter().map(|score| (score / best).powi(2)).collect())
    }

    /// d x outputs, for centred `items` (n x d).
    fn whitening(
        &self,
        items: ArrayView2<f64>,
        labels: &Labels,
        confounder: &Confounder,
        emphasis: &Emphasis,
    ) -> Result<Array2<f64>, Error> {
        let (n, d) = items.dim();
        let k = neighbors_among(self.neighbors, n).max(emphasis.least_neighbors());
        let scatter_under = |map: &Array2<f64>| -> Result<_, Error> {
            let mapped = matmul(items, map.view()).mapv(|x| x as f32);
            let graph = confounder.graph(mapped.view(), k, emphasis)?;
            let scatter = scatter(items, &graph, k, labels, &emphasis.weights);
            let shrinkage = self.shrinkage * doubt(&graph, labels).min(emphasis.doubt());
            Ok(is_telling(&scatter, items).then_some((scatter, shrinkage)))
        };
        let mut map = Array2::eye(d);
        // Unstretched, the first neighbours under other conditions would be of any class.
        if emphasis.has_pairs()
            && let Some((scatter, _)) = scatter_under(&map)?
        {
            map = emphasis.stretched(map, items, &scatter, k)?;
        }
        for _ in 0..self.rounds {
            let Some((scatter, shrinkage)) = scatter_under(&map)? else {
                break;
            };
            map = emphasis.stretched(shrinking_map(&scatter, shrinkage)?, items, &scatter, k)?;
        }
        let total = gram(items);
        let (_, axes) =
            symmetric_eigen(matmul(matmul(map.t(), total.view()).view(), map.view()).view())?;
        Ok(matmul(
            map.view(),
            axes.slice(s![.., d - self.dimensions.min(d)..;-1]),
        ))
    }
}

/// The confounded views side by side, scaled to a mean squared distance of 1.
struct Confounder(Option<Array2<f64>>);

impl Confounder {
    fn new<'a>(views: impl Iterator<Item = ArrayView2<'a, f64>>) -> Self {
        let joined = concatenate(Axis(1), &Vec::from_iter(views)).ok();
        Self(joined.and_then(|items| {
            let mean = 2.0 * items.pow2().sum() / items.nrows() as f64;
            (mean > 1e-6).then(|| items.as_standard_layout().into_owned() / mean.sqrt())
        }))
    }

    /// The k best neighbours of each of the centred `items`.
    fn graph(
        &self,
        items: ArrayView2<f32>,
        k: usize,
        emphasis: &Emphasis,
    ) -> Result<Neighbors, Error> {
        let mean = 2.0 * f64::from(items.pow2().sum()) / items.nrows() as f64;
        let candidates = Neighbors::from_vectors(items, Metric::Euclidean, CANDIDATES * k)?;
        let choose = |i| {
            let plausible = emphasis.plausible(i, candidates.row(i));
            self.choose(i, &plausible, mean, 1, k)
        };
        Ok(Neighbors::new((0..items.nrows()).map(choose).collect())?)
    }

    /// The k best of item i's `candidates`, whose squared distances average `mean` over all pairs.
    /// Both count only every `step`th item.
    fn choose(
        &self,
        i: usize,
        candidates: &[Neighbor],
        mean: f64,
        step: usize,
        k: usize,
    ) -> Vec<Neighbor> {
        let penalized = |&Neighbor { index, distance }: &Neighbor| {
            let factor = self.0.as_ref().map_or(1.0, |items| {
                let apart = &items.row(i * step) - &items.row(index as usize * step);
                (SUSPICION * f64::from(distance).powi(2) / mean / (apart.dot(&apart) + 1e-6))
                    .max(1.0)
            });
            Neighbor {
                index,
                distance: distance * factor as f32,
            }
        };
        nearest(candidates.iter().map(penalized), k)
    }
}

/// A view, centred, with like variances in its columns and a total of 1.
struct Standardized {
    items: Array2<f64>,
    mean: Array1<f64>,
    scale: Array1<f64>,
}

impl Standardized {
    fn new(view: ArrayView2<f64>) -> Result<Self, Error> {
        let mean = checked_mean(view)?;
        let centred = &view - &mean;
        let variance = centred.pow2().sum_axis(Axis(0)) / view.nrows() as f64;
        let width = variance.len() as f64;
        // A view that varies by single-precision rounding alone keeps its units.
        let scale = if variance.sum() > 1e-11 * mean.dot(&mean) + 1e-200 {
            let precision = (&variance + VARIANCE_FLOOR * variance.sum() / width).recip();
            (&precision / precision.dot(&variance)).sqrt()
        } else {
            Array1::from_elem(mean.len(), width.sqrt().recip())
        };
        Ok(Self {
            items: centred * &scale,
            mean,
            scale,
        })
    }
}
