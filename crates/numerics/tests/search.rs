//! Searches and graphs against comparing everything with everything.

use isoshape_numerics::*;
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const METRICS: [Metric; 2] = [Metric::Euclidean, Metric::Manhattan];

#[test]
fn neighbours_are_those_of_the_full_matrix_at_any_scale() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for (d, scale, shift) in [
        (1, 1.0, 0.0),
        (3, 1e-8, 0.0),
        (37, 1e8, 0.0),
        (130, 1.0, 1e5),
        (5, 1e-25, 0.0),
        (4, 0.0, 1.0),
    ] {
        let mut vectors = Array2::from_shape_fn((1101, d), |(i, axis)| {
            let outlier = if i % 97 == 0 { 1e3 } else { 1.0 };
            shift + scale * outlier * rng.random_range(-1.0..1.0_f32) / (1 + axis % 20) as f32
        });
        let copy = vectors.row(5).to_owned();
        vectors.row_mut(1100).assign(&copy);
        for metric in METRICS {
            let matrix = DistanceMatrix::from_vectors(vectors.view(), metric).unwrap();
            let found = Neighbors::from_vectors(vectors.view(), metric, 9).unwrap();
            assert!(
                found == Neighbors::from_matrix(&matrix, 9),
                "{d} {metric:?}"
            );
            assert_eq!(found.row(5)[0].distance, 0.0);
        }
    }
}

#[test]
fn filter_and_cutoff_apply_before_the_top_k() {
    for metric in METRICS {
        let set = VectorSet::new((0..100).map(|i| i as f32).collect(), 1, metric).unwrap();
        let odd = |at: f32, k, cutoff| -> Vec<u32> {
            let hits = set.search_where(&[at], k, cutoff, |i| i % 2 == 1).unwrap();
            hits.iter().map(|hit| hit.index).collect()
        };
        assert_eq!(odd(50.0, 3, f32::INFINITY), [49, 51, 47]);
        assert_eq!(odd(50.0, usize::MAX, 3.0), [49, 51, 47, 53]);
        assert_eq!(odd(1e4, 1, f32::INFINITY), [99]);
        assert!(odd(50.0, 0, 9.0).is_empty() && odd(51.0, 3, -1.0).is_empty());
    }
}

#[test]
fn bad_vectors_are_refused_and_change_nothing() {
    assert!(VectorSet::new(vec![1.0; 5], 2, Metric::Euclidean).is_err());
    assert!(VectorSet::new(Vec::new(), 0, Metric::Euclidean).is_err());
    let set = VectorSet::new(vec![0.0, 1.0, 2.0, 3.0], 2, Metric::Euclidean).unwrap();
    assert!(NeighborGraph::from_parts(set.clone(), Neighbors::default(), 1).is_err());
    let mut graph = NeighborGraph::new(set, 1);
    let before = graph.clone();
    for bad in [&[1.0][..], &[f32::NAN, 0.0], &[0.0, 1e30]] {
        assert!(graph.push(bad).is_err() && graph.replace(0, bad).is_err());
        assert!(graph.vectors().search(bad, 1).is_err());
    }
    assert_eq!(graph, before);
}

#[test]
fn a_changing_graph_stays_exact_and_names_its_changed_rows() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    // Few levels give copies and ties at every turn.
    for (metric, k, levels) in [(0, 4, 3), (1, 4, 3), (0, 6, 1000), (1, 1, 2), (0, 0, 3)] {
        let metric = METRICS[metric];
        let mut graph = NeighborGraph::new(VectorSet::new(Vec::new(), 3, metric).unwrap(), k);
        let mut saved = Vec::new();
        for step in 0..900 {
            let vector = [(); 3].map(|_| rng.random_range(0..levels) as f32);
            let (n, shrinking) = (saved.len(), step > 400);
            let changed = match rng.random_range(0..5) {
                _ if n == 0 => graph.push(&vector).unwrap(),
                0 => graph.replace(rng.random_range(0..n), &vector).unwrap(),
                choice if (choice == 1) == shrinking => graph.push(&vector).unwrap(),
                _ => graph.swap_remove(rng.random_range(0..n)),
            };
            saved.resize(graph.vectors().len(), Vec::new());
            for row in changed {
                saved[row] = graph.neighbors().row(row).to_vec();
            }
            let matrix = DistanceMatrix::from_vectors(graph.vectors().view(), metric).unwrap();
            assert_eq!(graph.neighbors(), &Neighbors::from_matrix(&matrix, k));
            assert_eq!(graph.neighbors(), &Neighbors::new(saved.clone()).unwrap());
            if step == 300 {
                let copy = serde_json::from_str(&serde_json::to_string(&graph).unwrap()).unwrap();
                assert_eq!(graph, copy);
                graph = copy;
            }
        }
    }
}
