//! `search VECTORS QUERIES K`: the times to build a set and to answer one query, and the hits.
//! `search VECTORS K`: the times to build the neighbour graph and to change it by one vector.

use isoshape::ndarray::Array2;
use isoshape::numerics::{Metric, NeighborGraph, VectorSet};
use serde_json::json;

use crate::best_of;

pub fn run(arguments: &[String]) -> crate::Outcome {
    let [vectors, queries @ .., k] = arguments else {
        return Err("usage: search VECTORS [QUERIES] K".into());
    };
    let vectors: Array2<f32> = ndarray_npy::read_npy(vectors)?;
    let (k, dimensions) = (k.parse()?, vectors.ncols());
    let mut values = vectors.into_raw_vec_and_offset().0;
    let (build, set) = best_of(1, || {
        VectorSet::new(std::mem::take(&mut values), dimensions, Metric::Euclidean)
    });
    let set = set?;
    if let [queries] = queries {
        let queries: Array2<f32> = ndarray_npy::read_npy(queries)?;
        let (seconds, hits) = best_of(3, || {
            let search = |query: isoshape::ndarray::ArrayView1<f32>| set.search(&query.to_vec(), k);
            queries
                .outer_iter()
                .map(search)
                .collect::<Result<Vec<_>, _>>()
        });
        println!(
            "{}",
            json!({ "build": build, "seconds": seconds, "hits": hits? })
        );
    } else {
        let extra: Vec<f32> = set.vector(0).iter().map(|x| 1.01 * x).collect();
        let (seconds, mut graph) = best_of(1, || NeighborGraph::new(set.clone(), k));
        let (push, pushed) = best_of(3, || graph.push(&extra));
        pushed?;
        let (remove, _) = best_of(1, || graph.swap_remove(0));
        println!(
            "{}",
            json!({ "seconds": seconds, "push": push, "remove": remove })
        );
    }
    Ok(())
}
