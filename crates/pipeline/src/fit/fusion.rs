//! From one vector per view to one vector per shape.

use isoshape_metric_learning::{
    AdaptiveFusion, AdaptiveView, Convergence, Itml, LinearMap, Lmnn, MetricFit, Mfml, Pca,
    WithinClassWhitening,
};
use isoshape_numerics::Labels;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::describe::features::Features;
use crate::{Error, Recipe, View, ViewSource};

/// Fitting sees at most this many shapes, so that its memory is bounded: labelled ones first, then
/// by ascending hash.
pub const MOST_FITTED: usize = 8192;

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
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Step {
    Scale(f64),
    Map(LinearMap),
    UnitLength,
}

/// A [`Learning`], fitted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fusion {
    /// The width of each view, and the steps that it takes alone.
    views: Vec<(usize, Vec<Step>)>,
    /// The steps after joining.
    joint: Vec<Step>,
    pub convergence: Option<Convergence>,
}

/// Rows on their way through the steps that are being fitted to them.
struct Chain {
    rows: Array2<f64>,
    steps: Vec<Step>,
}

impl Step {
    fn apply(&self, rows: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        Ok(match self {
            Self::Scale(factor) => &rows * *factor,
            Self::Map(map) => map.apply(rows)?,
            Self::UnitLength => {
                let length = |row: ndarray::ArrayView1<f64>| row.dot(&row).sqrt().max(1e-300);
                &rows / &rows.map_axis(Axis(1), length).insert_axis(Axis(1))
            }
        })
    }
}

impl Chain {
    fn of_view(view: &View, vectors: Vec<ndarray::ArrayView1<f32>>) -> Result<Self, Error> {
        let rows = ndarray::stack(Axis(0), &vectors).map_err(|_| view.descriptor.uneven())?;
        let mut chain = Self {
            rows: rows.mapv(f64::from),
            steps: Vec::new(),
        };
        if let Some(dimensions) = view.dimensions {
            chain.push(Step::Map(
                Pca {
                    dimensions,
                    ..Pca::default()
                }
                .fit(chain.rows.view())?,
            ))?;
        }
        if view.length == crate::VectorLength::Unit {
            chain.push(Step::UnitLength)?;
        }
        Ok(chain)
    }

    fn push(&mut self, step: Step) -> Result<(), Error> {
        self.rows = step.apply(self.rows.view())?;
        self.steps.push(step);
        Ok(())
    }

    fn scale_to(&mut self, spread: f64) -> Result<(), Error> {
        let variance = self.rows.var_axis(Axis(0), 0.0).sum();
        self.push(Step::Scale(if variance > 1e-20 {
            spread / variance.sqrt()
        } else {
            spread
        }))
    }
}

fn join(views: &[ArrayView2<f64>]) -> Array2<f64> {
    ndarray::concatenate(Axis(1), views).expect("every view has a row for each shape")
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
    let apart = |view: &View| is_size(view) && !recipe.views.iter().all(is_size);
    let (mut learned, mut columns, mut sizes, mut width) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (chain, view) in chains.iter().zip(&recipe.views) {
        if apart(view) {
            sizes.push((width, view.weight));
        } else {
            let confounded = view.descriptor.changes_with_pose();
            learned.push(AdaptiveView {
                items: chain.rows.view(),
                weight: view.weight,
                confounded,
            });
            columns.extend(width..width + chain.rows.ncols());
        }
        width += chain.rows.ncols();
    }
    let map = params.fit(&learned, labels)?.map;
    if sizes.is_empty() {
        return Ok(map);
    }
    // A factor of e in length counts its weight times the spread of the shapes.
    let mapped = map.apply(join(&Vec::from_iter(learned.iter().map(|view| view.items))).view())?;
    let spread = mapped.var_axis(Axis(0), 0.0).sum().sqrt().max(0.1);
    let (mut mean, mut matrix) = (
        Array1::zeros(width),
        Array2::zeros((map.outputs() + sizes.len(), width)),
    );
    for (from, to) in columns.into_iter().enumerate() {
        mean[to] = map.mean()[from];
        matrix
            .slice_mut(s![..map.outputs(), to])
            .assign(&map.matrix().column(from));
    }
    for (row, (column, weight)) in (map.outputs()..).zip(sizes) {
        matrix[[row, column]] = weight * spread;
    }
    Ok(LinearMap::new(mean, matrix)?)
}

impl Fusion {
    /// Fits to at least one shape. `labels` has an entry for each.
    pub fn fit<F>(
        recipe: &Recipe,
        shapes: &[&Features<F>],
        labels: &Labels,
    ) -> Result<Self, Error> {
        // In order of content, so that not even rounding depends on the order of the files.
        let mut order: Vec<usize> = (0..shapes.len()).collect();
        order.sort_by_key(|&at| {
            (
                labels.name(at).is_none(),
                shapes[at].facts.hash,
                labels.name(at),
            )
        });
        // Copies would be each other's only neighbours, and teach nothing.
        order.dedup_by_key(|&mut at| (&shapes[at].views, labels.name(at)));
        order.truncate(MOST_FITTED);
        let mut labels = labels.select(&order);
        // One class that holds every shape says nothing about what is alike.
        if labels
            .members()
            .first()
            .is_some_and(|class| class.len() == labels.len())
        {
            labels = labels.keep_only(&[]);
        }
        let learns =
            labels.class_names().len() > 1 && labels.members().iter().any(|class| class.len() > 1);

        let views = recipe.views.iter().enumerate();
        let views = views.map(|(v, view)| {
            Chain::of_view(
                view,
                order.iter().map(|&at| shapes[at].views[v].view()).collect(),
            )
        });
        let mut views = views.collect::<Result<Vec<_>, _>>()?;
        let mut convergence = None;
        match &recipe.learning {
            Learning::Mfml(params) | Learning::MfmlConsensus(params) if learns => {
                let fit = params.fit(
                    &views
                        .iter()
                        .map(|view| view.rows.view())
                        .collect::<Vec<_>>(),
                    &labels,
                )?;
                let maps = if let Learning::Mfml(_) = recipe.learning {
                    fit.maps
                } else {
                    fit.consensus
                };
                for ((chain, map), view) in views.iter_mut().zip(maps).zip(&recipe.views) {
                    chain.push(Step::Map(map))?;
                    chain.push(Step::Scale(view.weight))?;
                }
                convergence = Some(fit.convergence);
            }
            Learning::Adaptive(_) => {}
            _ => views
                .iter_mut()
                .zip(&recipe.views)
                .try_for_each(|(chain, view)| chain.scale_to(view.weight))?,
        }
        let joined = join(
            &views
                .iter()
                .map(|view| view.rows.view())
                .collect::<Vec<_>>(),
        );
        let mut reported = |fit: MetricFit| {
            convergence = Some(fit.convergence);
            Some(fit.map)
        };
        let joint = match &recipe.learning {
            Learning::Adaptive(params) => Some(adaptive(params, &views, recipe, &labels)?),
            Learning::Lmnn(params) if learns => reported(params.fit(joined.view(), &labels)?),
            Learning::Itml(params) if learns => reported(params.fit(joined.view(), &labels)?),
            Learning::Whitening(params) if learns => Some(params.fit(joined.view(), &labels)?),
            _ => None,
        };
        let widths = shapes[0].views.iter().map(|view| view.len());
        Ok(Self {
            views: widths
                .zip(views.into_iter().map(|view| view.steps))
                .collect(),
            joint: joint.into_iter().map(Step::Map).collect(),
            convergence,
        })
    }

    /// One shape at a time, so that a query rounds exactly as its stored copy did.
    pub fn embed<F>(&self, recipe: &Recipe, shape: &Features<F>) -> Result<Vec<f32>, Error> {
        let through = |row: Array2<f64>, steps: &[Step]| {
            steps
                .iter()
                .try_fold(row, |row, step| step.apply(row.view()))
        };
        let mut views = Vec::new();
        for ((values, (width, steps)), view) in
            shape.views.iter().zip(&self.views).zip(&recipe.views)
        {
            if values.len() != *width {
                return Err(view.descriptor.uneven());
            }
            views.push(through(values.mapv(f64::from).insert_axis(Axis(0)), steps)?);
        }
        let joined = join(&views.iter().map(|view| view.view()).collect::<Vec<_>>());
        Ok(through(joined, &self.joint)?
            .iter()
            .map(|&x| x as f32)
            .collect())
    }
}
