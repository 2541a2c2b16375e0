//! The vectors of a model's shapes, with the neighbours that its re-ranker reads.

use isoshape_numerics::{NeighborGraph, VectorSet};
use isoshape_rerank::Reranker;

use crate::{Error, Model};

/// How many neighbours of each shape a search with `model` reads.
pub fn neighbors_needed(model: &Model) -> usize {
    model.reranker().map_or(0, Reranker::neighbors_needed)
}

/// The graph of `count` vectors of `model`, given one after another. No vectors have no graph.
pub fn build_graph(
    model: &Model,
    values: Vec<f32>,
    count: usize,
) -> Result<Option<NeighborGraph>, Error> {
    if count == 0 {
        return Ok(None);
    }
    let dimensions = values.len() / count;
    let vectors = VectorSet::new(values, dimensions, model.metric())?;
    Ok(Some(NeighborGraph::new(vectors, neighbors_needed(model))))
}

/// Overwrites the vector at `position`, or adds it at the end if there is none there, and returns
/// the rows of `graph` that changed. After an error the graph is as it was.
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
            *graph = build_graph(model, vector.to_vec(), 1)?;
            vec![0]
        }
    })
}
