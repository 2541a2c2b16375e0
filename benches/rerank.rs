//! Re-ranking of generated clusters.
//!
//! With the argument `scale`, one run of each large job is printed as a Markdown table instead.

mod common;

use std::hint::black_box;
use std::time::Instant;

use criterion::{BenchmarkId, Criterion};
use isoshape_numerics::{DistanceMatrix, Metric, Neighbors};
use isoshape_rerank::Reranker;
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Classes of 20 that overlap, so that the graph is one piece: the slow case.
fn points(n: usize) -> Array2<f32> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let centres = Array2::from_shape_simple_fn((n / 20, 16), || rng.random::<f32>());
    Array2::from_shape_fn((n, 16), |(i, axis)| {
        centres[[i % (n / 20), axis]] + 0.7 * rng.random::<f32>()
    })
}

fn matrix(n: usize) -> DistanceMatrix {
    DistanceMatrix::from_vectors(points(n).view(), Metric::Euclidean).unwrap()
}

fn graph(n: usize) -> Neighbors {
    let k = Reranker::default().neighbors_needed();
    Neighbors::from_vectors(points(n).view(), Metric::Euclidean, k).unwrap()
}

/// An item's own list stands for a new query's candidates.
fn query(method: &Reranker, graph: &Neighbors, number: usize) {
    black_box(
        method
            .rerank_query(graph, graph.row(number * 7919 % graph.len()))
            .unwrap(),
    );
}

fn stages(criterion: &mut Criterion) {
    let matrices = [200, 1200].map(matrix);
    let graphs = [200, 2400].map(graph);
    let collections = [200, 20_000].map(graph);
    for method in Reranker::all() {
        let mut group = criterion.benchmark_group(method.to_string());
        for distances in &matrices {
            let id = BenchmarkId::new("matrix", distances.len());
            group.bench_function(id, |b| b.iter(|| method.rerank(distances).unwrap()));
        }
        for graph in &graphs {
            let id = BenchmarkId::new("lists", graph.len());
            group.bench_function(id, |b| b.iter(|| method.rerank_neighbors(graph).unwrap()));
        }
        for graph in &collections {
            let mut numbers = 0..;
            group.bench_function(BenchmarkId::new("query", graph.len()), |b| {
                b.iter(|| query(&method, graph, numbers.next().unwrap()));
            });
        }
    }
}

fn scale() {
    let seconds = |job: &dyn Fn()| {
        let start = Instant::now();
        job();
        start.elapsed().as_secs_f64()
    };
    let (distances, graph) = (matrix(5000), graph(100_000));
    println!("| method | matrix of 5,000 | lists of 100,000 | query among 100,000 |");
    println!("| --- | --- | --- | --- |");
    for method in Reranker::all() {
        let whole = seconds(&|| drop(method.rerank(&distances).unwrap()));
        let lists = seconds(&|| drop(method.rerank_neighbors(&graph).unwrap()));
        let thousand = seconds(&|| (0..1000).for_each(|number| query(&method, &graph, number)));
        println!("| {method} | {whole:.1} s | {lists:.1} s | {thousand:.2} ms |");
    }
}

fn main() {
    if std::env::args().any(|argument| argument == "scale") {
        return scale();
    }
    common::run(stages);
}
