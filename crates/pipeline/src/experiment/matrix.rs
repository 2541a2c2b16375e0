//! All shapes against all.

use isoshape_numerics::{DistanceMatrix, Labels, Metric};
use isoshape_rerank::Reranker;
use ndarray::Array2;
use rayon::prelude::*;

use super::shared::Shared;
use crate::describe::features::Features;
use crate::fit::fusion::Fusion;
use crate::fit::sample::Sample;
use crate::{Collection, Error, Recipe, Skipped};

/// Such a matrix takes 3.2 GB, and re-ranking it takes several.
pub(crate) const MOST_IN_A_MATRIX: usize = 20_000;

/// The distances among the shapes of a collection that worked, in their order.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Distances {
    /// n x n, re-ranked if the recipe says so.
    pub matrix: DistanceMatrix,
    /// The id of each row.
    pub ids: Vec<String>,
    /// The label of each row.
    pub labels: Labels,
    /// What was left out, and why.
    pub skipped: Vec<Skipped>,
    /// How many tiny loose pieces were dropped, from all the shapes together.
    pub specks: usize,
}

impl Recipe {
    /// The distances that [`fit`](Self::fit) leads to, without the work that only searching needs.
    pub fn distances(&self, shapes: &Collection) -> Result<Distances, Error> {
        check_matrix_size(shapes.len())?;
        let shared = Shared::new(std::slice::from_ref(self), shapes)?;
        let working = shapes.select(&shared.positions);
        let labels = working.labels();
        let vectors = fused(self, &shared.features(0), &labels)?;
        Ok(Distances {
            matrix: distances(&vectors, self.metric, self.rerank.as_ref())?,
            ids: working.ids().into_iter().map(String::from).collect(),
            labels,
            specks: shared.specks(),
            skipped: shared.skipped,
        })
    }
}

/// The n x d vectors of `shapes`, under the fusion that is fitted to them.
pub(crate) fn fused(
    recipe: &Recipe,
    shapes: &[Features<()>],
    labels: &Labels,
) -> Result<Array2<f32>, Error> {
    let fusion = Fusion::fit(recipe, &Sample::of(shapes, labels)?)?;
    let vectors = shapes
        .par_iter()
        .map(|shape| fusion.embed(recipe, &shape.views));
    Ok(stack(&vectors.collect::<Result<Vec<_>, _>>()?))
}

pub(crate) fn stack(vectors: &[impl AsRef<[f32]>]) -> Array2<f32> {
    let width = vectors.first().map_or(0, |vector| vector.as_ref().len());
    Array2::from_shape_fn((vectors.len(), width), |(i, j)| vectors[i].as_ref()[j])
}

pub(crate) fn distances(
    vectors: &Array2<f32>,
    metric: Metric,
    reranker: Option<&Reranker>,
) -> Result<DistanceMatrix, Error> {
    check_matrix_size(vectors.nrows())?;
    let plain = DistanceMatrix::from_vectors(vectors.view(), metric)?;
    Ok(match reranker {
        Some(reranker) => reranker.rerank(&plain)?,
        None => plain,
    })
}

pub(crate) fn check_matrix_size(shapes: usize) -> Result<(), Error> {
    if shapes > MOST_IN_A_MATRIX {
        return Err(Error::TooManyShapes(shapes));
    }
    Ok(())
}
