//! From one vector per view to one vector per shape.

use isoshape_metric_learning::{
    AdaptiveFusion, AdaptiveView, Convergence, Itml, LinearMap, Lmnn, Mfml, Pca,
    WithinClassWhitening,
};
use isoshape_numerics::Labels;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::pose_aware::PoseAware;
use super::sample::Sample;
use crate::statistics::quantile;
use crate::{Error, Recipe, RecipeProblem, VectorLength, View, ViewProblem, ViewSource};

/// Stands in for the length of a zero vector, which then stays zero.
const SHORTEST_LENGTH: f64 = 1e-300;
/// A view that varies less than this is constant but for rounding, and is not scaled up.
const LEAST_VARIANCE: f64 = 1e-20;
/// Size still counts by this much in a collection whose shapes are all alike.
const LEAST_SPREAD: f64 = 0.1;
/// What is usual for unrelated shapes is measured on all pairs of at most this many.
const MOST_PAIRED: usize = 128;
/// The nearest pairs, up to this share of all, are taken to be related.
const RELATED_PAIRS: f64 = 0.1;
/// In a collection of a few kinds more pairs are, so those within this share of the median count too.
const LEAST_UNRELATED: f64 = 0.55;

/// How a recipe's views are weighed and joined. With no labels, every method that needs them
/// gives the same as `Join`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Learning {
    /// Each view is scaled to unit variance, times its weight, and they are put side by side.
    #[default]
    Join,
    /// Views are weighed by how well they agree, and the directions in which near neighbours
    /// differ are shrunk. It needs no labels, and uses those that there are.
    Adaptive(AdaptiveFusion),
    /// MfML, searching with each view's own metric.
    Mfml(Mfml),
    /// MfML, searching with the consensus metric as the paper does.
    MfmlConsensus(Mfml),
    /// LMNN on the joined views.
    Lmnn(Lmnn),
    /// ITML on the joined views.
    Itml(Itml),
    /// Within-class whitening of the joined views.
    Whitening(WithinClassWhitening),
    /// The views that bending leaves alone and those that it changes are learned apart, and the
    /// collection shows how much the second count. It needs no labels, and uses those that there are.
    PoseAware(PoseAware),
}

/// One fitted operation on a vector.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Step {
    Scale(f64),
    Map(LinearMap),
    UnitLength,
    Blend(Box<Blend>),
}

/// A [`Learning`], fitted.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Fusion {
    pub views: Vec<FusedView>,
    /// The steps after joining.
    pub joint: Vec<Step>,
    pub convergence: Option<Convergence>,
    /// The distance from which a shape is no nearer than unrelated ones are. It is unknown for one
    /// shape, and in models of format 1.
    pub unrelated_distance: Option<f32>,
}

/// What happens to one view before it is joined to the others.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct FusedView {
    /// How many values it has before the steps.
    pub width: usize,
    pub steps: Vec<Step>,
}

/// A view's rows on their way through the steps that are being fitted to them.
struct Chain {
    rows: Array2<f64>,
    fused: FusedView,
}

impl Learning {
    pub(crate) fn check(&self) -> Result<(), RecipeProblem> {
        let checked = match self {
            Self::Join => Ok(()),
            Self::Adaptive(params) => params.check(),
            Self::Mfml(params) | Self::MfmlConsensus(params) => params.check(),
            Self::Lmnn(params) => params.check(),
            Self::Itml(params) => params.check(),
            Self::Whitening(params) => params.check(),
            Self::PoseAware(params) => params.check(),
        };
        checked.map_err(|cause| RecipeProblem::setting("learning", cause))
    }

    fn needs_labels(&self) -> bool {
        !matches!(self, Self::Join | Self::Adaptive(_) | Self::PoseAware(_))
    }
}

impl Step {
    fn apply(&self, rows: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        Ok(match self {
            Self::Scale(factor) => &rows * *factor,
            Self::Map(map) => map.apply(rows)?,
            Self::UnitLength => unit_rows(rows),
            Self::Blend(blend) => blend.apply(rows)?,
        })
    }
}

pub(super) fn unit_rows(rows: ArrayView2<f64>) -> Array2<f64> {
    let length = |row: ArrayView1<f64>| row.dot(&row).sqrt().max(SHORTEST_LENGTH);
    &rows / &rows.map_axis(Axis(1), length).insert_axis(Axis(1))
}

/// The root mean square distance of rows from their mean.
pub(super) fn spread(rows: ArrayView2<f64>) -> f64 {
    rows.var_axis(Axis(0), 0.0).sum().sqrt()
}

/// What a view of size is multiplied by, beside the `learned` vectors. At weight 1, a shape that is
/// 2.7 times as long is as far away as a typical shape is from the collection's mean.
pub(super) fn size_unit(learned: ArrayView2<f64>) -> f64 {
    spread(learned).max(LEAST_SPREAD)
}

fn apply_all(steps: &[Step], rows: Array2<f64>) -> Result<Array2<f64>, Error> {
    steps
        .iter()
        .try_fold(rows, |rows, step| step.apply(rows.view()))
}

impl Chain {
    fn of_view(view: &View, vectors: Vec<ArrayView1<f32>>) -> Result<Self, Error> {
        let rows = ndarray::stack(Axis(0), &vectors)
            .map_err(|_| view.descriptor.error(ViewProblem::Uneven))?;
        let mut chain = Self {
            rows: rows.mapv(f64::from),
            fused: FusedView {
                width: rows.ncols(),
                steps: Vec::new(),
            },
        };
        if let Some(dimensions) = view.dimensions {
            let pca = Pca {
                dimensions,
                ..Pca::default()
            };
            chain.push(Step::Map(pca.fit(chain.rows.view())?))?;
        }
        if view.length == VectorLength::Unit {
            chain.push(Step::UnitLength)?;
        }
        Ok(chain)
    }

    fn push(&mut self, step: Step) -> Result<(), Error> {
        self.rows = step.apply(self.rows.view())?;
        self.fused.steps.push(step);
        Ok(())
    }

    fn scale_to(&mut self, spread: f64) -> Result<(), Error> {
        let variance = self.rows.var_axis(Axis(0), 0.0).sum();
        let factor = if variance > LEAST_VARIANCE {
            spread / variance.sqrt()
        } else {
            spread
        };
        self.push(Step::Scale(factor))
    }
}

pub(super) fn join<'a>(views: impl Iterator<Item = ArrayView2<'a, f64>>) -> Array2<f64> {
    ndarray::concatenate(Axis(1), &Vec::from_iter(views))
        .expect("every view has a row for each shape")
}

/// Scales each view to its weight, and returns them side by side.
fn balance(chains: &mut [Chain], recipe: &Recipe) -> Result<Array2<f64>, Error> {
    for (chain, view) in chains.iter_mut().zip(&recipe.views) {
        chain.scale_to(view.weight)?;
    }
    Ok(join(chains.iter().map(|chain| chain.rows.view())))
}

/// Gives each view the map that MfML learns for it.
fn mfml(
    params: &Mfml,
    chains: &mut [Chain],
    recipe: &Recipe,
    labels: &Labels,
) -> Result<Convergence, Error> {
    let views = Vec::from_iter(chains.iter().map(|chain| chain.rows.view()));
    let fit = params.fit(&views, labels)?;
    let maps = match recipe.learning {
        Learning::MfmlConsensus(_) => fit.consensus,
        _ => fit.maps,
    };
    for ((chain, map), view) in chains.iter_mut().zip(maps).zip(&recipe.views) {
        chain.push(Step::Map(map))?;
        chain.push(Step::Scale(view.weight))?;
    }
    Ok(fit.convergence)
}

/// The map of the joined views. Size stays out of the learning and is appended: shapes of any size
/// are each other's neighbours, so agreement and whitening would remove what was asked for.
fn adaptive(
    params: &AdaptiveFusion,
    chains: &[Chain],
    recipe: &Recipe,
    labels: &Labels,
) -> Result<LinearMap, Error> {
    let is_size = |view: &View| matches!(view.descriptor, ViewSource::LogSize(_));
    let has_only_sizes = recipe.views.iter().all(is_size);
    let mut learned = Vec::new();
    let mut learned_columns = Vec::new();
    let mut size_columns = Vec::new();
    let mut width = 0;
    for (chain, view) in chains.iter().zip(&recipe.views) {
        if is_size(view) && !has_only_sizes {
            size_columns.push((width, view.weight));
        } else {
            learned.push(AdaptiveView {
                items: chain.rows.view(),
                weight: view.weight,
                confounded: view.descriptor.changes_with_pose(),
            });
            learned_columns.extend(width..width + chain.rows.ncols());
        }
        width += chain.rows.ncols();
    }
    let map = params.fit(&learned, labels)?.map;
    if size_columns.is_empty() {
        return Ok(map);
    }
    let mapped = map.apply(join(learned.iter().map(|view| view.items)).view())?;
    let unit = size_unit(mapped.view());
    let mut mean = Array1::zeros(width);
    let mut matrix = Array2::zeros((map.outputs() + size_columns.len(), width));
    for (from, to) in learned_columns.into_iter().enumerate() {
        mean[to] = map.mean()[from];
        matrix
            .slice_mut(s![..map.outputs(), to])
            .assign(&map.matrix().column(from));
    }
    for (row, (column, weight)) in (map.outputs()..).zip(size_columns) {
        matrix[[row, column]] = weight * unit;
    }
    Ok(LinearMap::new(mean, matrix)?)
}

impl Fusion {
    /// Fits to a sample of at least one shape.
    pub fn fit(recipe: &Recipe, sample: &Sample) -> Result<Self, Error> {
        let mut chains = Vec::new();
        for (number, view) in recipe.views.iter().enumerate() {
            let vectors = sample.shapes.iter().map(|views| views[number].view());
            chains.push(Chain::of_view(view, vectors.collect())?);
        }
        let learning = if recipe.learning.needs_labels() && !sample.teaches() {
            &Learning::Join
        } else {
            &recipe.learning
        };
        let labels = &sample.labels;
        let (joint, convergence) = match learning {
            Learning::Join => {
                balance(&mut chains, recipe)?;
                (None, None)
            }
            Learning::Adaptive(params) => {
                let map = adaptive(params, &chains, recipe, labels)?;
                (Some(Step::Map(map)), None)
            }
            Learning::PoseAware(params) => {
                let views = Vec::from_iter(chains.iter().map(|chain| chain.rows.view()));
                let blend = params.fit(recipe, &views, labels)?;
                (Some(Step::Blend(Box::new(blend))), None)
            }
            Learning::Mfml(params) | Learning::MfmlConsensus(params) => {
                (None, Some(mfml(params, &mut chains, recipe, labels)?))
            }
            Learning::Lmnn(params) => {
                let fit = params.fit(balance(&mut chains, recipe)?.view(), labels)?;
                (Some(Step::Map(fit.map)), Some(fit.convergence))
            }
            Learning::Itml(params) => {
                let fit = params.fit(balance(&mut chains, recipe)?.view(), labels)?;
                (Some(Step::Map(fit.map)), Some(fit.convergence))
            }
            Learning::Whitening(params) => {
                let map = params.fit(balance(&mut chains, recipe)?.view(), labels)?;
                (Some(Step::Map(map)), None)
            }
        };
        let mut fusion = Self {
            unrelated_distance: None,
            views: chains.into_iter().map(|chain| chain.fused).collect(),
            joint: joint.into_iter().collect(),
            convergence,
        };
        fusion.unrelated_distance = fusion.find_unrelated_distance(recipe, sample)?;
        Ok(fusion)
    }

    fn find_unrelated_distance(
        &self,
        recipe: &Recipe,
        sample: &Sample,
    ) -> Result<Option<f32>, Error> {
        let step = sample.shapes.len().div_ceil(MOST_PAIRED);
        let shapes = sample.shapes.par_iter().step_by(step);
        let vectors = shapes.map(|views| self.embed(recipe, views));
        let vectors = vectors.collect::<Result<Vec<_>, _>>()?;
        let mut distances = Vec::new();
        for (position, vector) in vectors.iter().enumerate() {
            let to = |other: &Vec<f32>| f64::from(recipe.metric.distance(vector, other));
            distances.extend(vectors[..position].iter().map(to));
        }
        let at = |share| quantile(distances.iter().copied(), share);
        // A fit to a few shapes puts them further from each other than from a stranger.
        let modesty = vectors.len() as f64 / (vectors.len() + 2) as f64;
        let distance = modesty * at(RELATED_PAIRS).max(LEAST_UNRELATED * at(0.5));
        Ok((distance > 0.0).then_some(distance as f32))
    }

    /// One shape at a time, so that a query rounds exactly as its stored copy did.
    pub fn embed(&self, recipe: &Recipe, views: &[Array1<f32>]) -> Result<Vec<f32>, Error> {
        let mut rows = Vec::new();
        for ((values, fused), view) in views.iter().zip(&self.views).zip(&recipe.views) {
            if values.len() != fused.width {
                return Err(view.descriptor.error(ViewProblem::Uneven));
            }
            let row = values.mapv(f64::from).insert_axis(Axis(0));
            rows.push(apply_all(&fused.steps, row)?);
        }
        let joined = join(rows.iter().map(|row| row.view()));
        let vector = apply_all(&self.joint, joined)?;
        Ok(vector.iter().map(|&value| value as f32).collect())
    }
}
