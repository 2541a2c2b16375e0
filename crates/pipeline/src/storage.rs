//! What isoshape-store needs, to keep shapes somewhere other than in an [`Index`](crate::Index).
//!
//! A store that implements [`Gallery`] searches exactly as an index does. One that also keeps each
//! shape's [`Features`] can fit its model again without the meshes: [`start`] a model,
//! [`extract`] the features, [`refit`] to them, and [`embed`] each.

use isoshape_geometry::TriMesh;
use isoshape_numerics::{Labels, NeighborGraph, VectorSet};

use crate::describe::extractor::Extractor;
pub use crate::describe::features::Features;
use crate::fit::fusion::Fusion;
pub use crate::fit::fusion::MOST_FITTED;
pub use crate::input::progress::{Callback, report};
pub use crate::search::gallery::{Gallery, duplicates};
use crate::{Collection, Error, Model, Recipe, Vectors};

/// Whether the recipe's features, and not only its metric, depend on what it was fitted to.
pub fn has_codebooks(recipe: &Recipe) -> bool {
    (recipe.views.iter()).any(|view| view.encoding.needs_fitting())
}

/// A model with no metric yet. Its codebooks, if any, are fitted on a sample of `shapes`.
pub fn start(recipe: &Recipe, shapes: &Collection) -> Result<Model, Error> {
    Ok(Model::new(Extractor::new(recipe, shapes)?, None))
}

/// Gives a loaded `model` the code of its custom views, if `recipe` is its recipe and has that code.
pub fn attach(model: &mut Model, recipe: &Recipe) {
    if model.recipe() == recipe {
        model.recipe_mut().clone_from(recipe);
    }
}

/// Refuses a model that lacks the code of a custom view, and so would fail on every shape.
pub fn check_attached(model: &Model) -> Result<(), Error> {
    model.recipe().check_attached()
}

/// The progress callback of `shapes`, if it has one.
pub fn progress(shapes: &Collection) -> Option<Callback> {
    shapes.progress.clone()
}

/// The hash that a mesh has in [`MeshFacts`](crate::MeshFacts).
pub fn hash(mesh: &TriMesh) -> [u8; 32] {
    crate::describe::prepare::content_hash(mesh)
}

/// A shape's features, and its mesh as the recipe prepares it.
pub fn extract(
    model: &Model,
    mesh: &TriMesh,
    vectors: &Vectors,
) -> Result<(Features, TriMesh), Error> {
    let (features, surface) = model.extractor().features(mesh, vectors)?;
    Ok((features, surface.mesh().clone()))
}

/// `model` with its metric fitted to `shapes`, which have one entry each in `labels`.
pub fn refit(model: &Model, shapes: &[Features], labels: &Labels) -> Result<Model, Error> {
    if labels.len() != shapes.len() {
        return Err(Error::LabelCount {
            labels: labels.len(),
            shapes: shapes.len(),
        });
    }
    shapes.iter().try_for_each(|shape| check(model, shape))?;
    let fit = || Fusion::fit(model.recipe(), &Vec::from_iter(shapes), labels);
    let fusion = (!shapes.is_empty()).then(fit).transpose()?;
    Ok(Model::new(model.extractor().clone(), fusion))
}

/// The vector that `model` gives a shape.
pub fn embed(model: &Model, shape: &Features) -> Result<Vec<f32>, Error> {
    check(model, shape)?;
    model.vector(shape)
}

fn check(model: &Model, shape: &Features) -> Result<(), Error> {
    match shape.views.len() == model.recipe().views.len() {
        true => Ok(()),
        false => Err(Error::Incompatible(
            "the features are from another recipe: extract them again".into(),
        )),
    }
}

/// How many neighbours of each shape a search with `model` reads.
pub fn neighbors_needed(model: &Model) -> usize {
    model.reranker().map_or(0, |it| it.neighbors_needed())
}

/// The graph of `count` vectors of `model`, given one after another. No vectors have no graph.
pub fn graph(
    model: &Model,
    values: Vec<f32>,
    count: usize,
) -> Result<Option<NeighborGraph>, Error> {
    let Some(dimensions) = values.len().checked_div(count) else {
        return Ok(None);
    };
    let vectors = VectorSet::new(values, dimensions, model.metric())?;
    Ok(Some(NeighborGraph::new(vectors, neighbors_needed(model))))
}

/// Overwrites the vector at `position`, or adds it there if that is the end, and returns the rows
/// of `graph` that changed.
pub fn place(
    model: &Model,
    graph: &mut Option<NeighborGraph>,
    position: usize,
    vector: &[f32],
) -> Result<Vec<usize>, Error> {
    Ok(match graph {
        Some(graph) if position < graph.vectors().len() => graph.replace(position, vector)?,
        Some(graph) => graph.push(vector)?,
        None => {
            *graph = self::graph(model, vector.to_vec(), 1)?;
            vec![0]
        }
    })
}
