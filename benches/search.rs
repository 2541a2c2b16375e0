//! Distances, exact search and the neighbour graph.

mod common;

use criterion::{BenchmarkId, Criterion};
use isoshape::ndarray::Array2;
use isoshape::numerics::{DistanceMatrix, Metric, NeighborGraph, Neighbors, VectorSet};
use rand::{Rng, SeedableRng};

const DIMENSIONS: usize = 128;
const K: usize = 64;

/// Clusters of 20, with variance falling by axis as after PCA.
fn vectors(n: usize) -> Array2<f32> {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let centers = Array2::from_shape_fn((n / 20, DIMENSIONS), |_| rng.random::<f32>());
    Array2::from_shape_fn((n, DIMENSIONS), |(i, axis)| {
        (centers[[i % (n / 20), axis]] + 0.25 * rng.random::<f32>()) / (axis as f32 + 1.0).sqrt()
    })
}

fn set(vectors: &Array2<f32>, metric: Metric) -> VectorSet {
    VectorSet::new(vectors.flatten().to_vec(), DIMENSIONS, metric).unwrap()
}

fn search(c: &mut Criterion) {
    let metric = Metric::Euclidean;
    for n in [1_000, 100_000] {
        let vectors = vectors(n);
        let query = (&vectors.row(0) * 1.01).to_vec();
        c.bench_with_input(BenchmarkId::new("vector set", n), &vectors, |b, vectors| {
            b.iter(|| set(vectors, metric))
        });
        for metric in [Metric::Euclidean, Metric::Manhattan] {
            let id = BenchmarkId::new(format!("search/{metric:?}"), n);
            c.bench_with_input(id, &set(&vectors, metric), |b, set| {
                b.iter(|| set.search(&query, K))
            });
        }
    }
}

fn graph(c: &mut Criterion) {
    let metric = Metric::Euclidean;
    for n in [600, 4_000] {
        let vectors = vectors(n);
        let (view, extra) = (vectors.view(), (&vectors.row(0) * 1.01).to_vec());
        c.bench_function(&format!("distance matrix/{n}"), |b| {
            b.iter(|| DistanceMatrix::from_vectors(view, metric))
        });
        c.bench_function(&format!("neighbours/{n}"), |b| {
            b.iter(|| Neighbors::from_vectors(view, metric, K))
        });
        let mut graph = NeighborGraph::new(set(&vectors, metric), K);
        c.bench_function(&format!("graph insert and remove/{n}"), |b| {
            b.iter(|| (graph.push(&extra).unwrap(), graph.swap_remove(n)))
        });
    }
}

fn main() {
    common::run(|c| {
        search(c);
        graph(c);
    });
}
