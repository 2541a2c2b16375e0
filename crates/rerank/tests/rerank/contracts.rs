//! What holds for every method on every input.

use approx::assert_relative_eq;
use isoshape_numerics::{DistanceMatrix, Neighbor, Neighbors};
use isoshape_rerank::{Diffusion, DiffusionGraph, Error, Reranker};
use ndarray::{Array2, Axis, array};

use crate::data::{Set, clusters, euclidean, noise, ranked};

fn methods() -> impl Iterator<Item = Reranker> {
    let two_sided = Reranker::Diffusion(Diffusion::donoser_bischof(5));
    Reranker::all().chain([two_sided])
}

fn sample() -> DistanceMatrix {
    Set::clusters(&[3, 8, 20, 40, 1, 30], 6, 0.6).distances
}

fn items(list: &[Neighbor]) -> Vec<u32> {
    let mut items: Vec<u32> = list.iter().map(|n| n.index).collect();
    items.sort_unstable();
    items
}

#[test]
fn item_order_does_not_matter_even_with_ties() {
    let rounded = DistanceMatrix::new(sample().view().mapv(|d| (d * 4.0).ceil())).unwrap();
    let order: Vec<usize> = (0..102).map(|i| i * 37 % 102).collect();
    for distances in [sample(), rounded] {
        for method in methods() {
            let first = method.rerank(&distances).unwrap().select(&order);
            let second = method.rerank(&distances.select(&order)).unwrap();
            assert_relative_eq!(first.view(), second.view(), max_relative = 1e-3);
        }
    }
}

#[test]
fn results_are_symmetric_and_keep_the_units() {
    let distances = sample();
    for method in methods() {
        let expected = method.rerank(&distances).unwrap();
        assert_eq!(expected.view(), expected.view().t());
        for scale in [1e-100, 1e-8, 1e8, 1e100] {
            let scaled = DistanceMatrix::new(&distances.view() * scale).unwrap();
            let result = &method.rerank(&scaled).unwrap().view() / scale;
            assert_relative_eq!(result, expected.view(), max_relative = 1e-3);
        }
    }
}

#[test]
fn the_thread_count_does_not_matter() {
    let distances = Set::clusters(&[30; 10], 8, 0.9).distances;
    for method in methods() {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            pool.unwrap().install(|| method.rerank(&distances).unwrap())
        });
        assert_eq!(one, three);
    }
}

#[test]
fn copies_stay_at_zero_and_nothing_else_does() {
    let (points, _) = clusters(&[10; 6], 5, 0.4);
    // More copies of item 0 than a list holds, and a few of two others.
    let rows = [Vec::from_iter(0..60), vec![0; 80], vec![25; 3], vec![59]].concat();
    let distances = euclidean(&points.select(Axis(0), &rows));
    let graph = Neighbors::from_matrix(&distances, 64);
    let is_zero = |matrix: &DistanceMatrix| matrix.view().mapv(|d| d == 0.0);
    for method in methods() {
        assert_eq!(
            is_zero(&method.rerank(&distances).unwrap()),
            is_zero(&distances)
        );
        let hits = method
            .rerank_query(&graph, &ranked(distances.row(25).iter().copied()))
            .unwrap();
        assert_eq!(items(&hits[..4]), [25, 140, 141, 142]);
        assert!(hits[3].distance == 0.0 && hits[4].distance > 0.0);
    }
}

#[test]
fn a_query_beside_many_copies_finds_them_first() {
    for copies in [5, 30, 100] {
        let rows = [vec![0; copies], Vec::from_iter(1..100)].concat();
        let points = noise(100, 8, 1).select(Axis(0), &rows);
        let graph = Neighbors::from_matrix(&euclidean(&points), 64);
        let offsets = &points - &points.row(0) + 0.1;
        let distances = offsets.outer_iter().map(|x| x.dot(&x).sqrt().into());
        let candidates = ranked(distances);
        for method in methods() {
            let hits = method.rerank_query(&graph, &candidates).unwrap();
            assert_eq!(
                items(&hits[..copies]),
                items(&candidates[..copies]),
                "{method}"
            );
        }
    }
}

#[test]
fn separate_clusters_stay_in_order_of_distance() {
    let offsets = [0.0, 100.0, 300.0, 900.0];
    let points = noise(280, 3, 1) + Array2::from_shape_fn((280, 3), |(i, _)| offsets[i / 70]);
    for method in methods() {
        let result = method.rerank(&euclidean(&points)).unwrap();
        let hits = ranked(result.row(0).iter().copied());
        assert!(hits.is_sorted_by_key(|hit| hit.index / 70), "{method}");
    }
}

#[test]
fn tiny_and_degenerate_collections_work() {
    let tiny = [0, 1, 2, 5]
        .map(|n| noise(n, 3, 1))
        .map(|points| euclidean(&points));
    let odd = [
        Array2::zeros((5, 5)),
        Array2::zeros((100, 100)),
        Array2::ones((5, 5)),
        Array2::ones((100, 100)),
        array![[0.0, 1.0, 5.0], [3.0, 0.0, 0.0], [1.0, 9.0, 0.0]],
        array![
            [0.0, 1e-300, 1e308],
            [1e-300, 0.0, 1e308],
            [1e308, 1e308, 0.0]
        ],
    ];
    for distances in tiny
        .into_iter()
        .chain(odd.map(|d| DistanceMatrix::new(d).unwrap()))
    {
        let capped = DistanceMatrix::new(distances.view().mapv(|d| d.min(3e38))).unwrap();
        for method in methods() {
            assert_eq!(method.rerank(&distances).unwrap().len(), distances.len());
            for k in [0, 1, 64] {
                let graph = Neighbors::from_matrix(&capped, k);
                let lists = method.rerank_neighbors(&graph).unwrap();
                assert!(method.rerank_query(&graph, &[]).unwrap().is_empty());
                for i in 0..graph.len().min(5) {
                    assert_eq!(items(lists.row(i)), items(graph.row(i)));
                    let hits = method.rerank_query(&graph, graph.row(i)).unwrap();
                    assert_eq!(items(&hits), items(graph.row(i)));
                    assert!(hits.iter().all(|hit| hit.distance.is_finite()));
                }
            }
        }
    }
}

#[test]
fn matrix_lists_and_stored_queries_agree() {
    let distances = sample();
    let graph = Neighbors::from_matrix(&distances, 64);
    for method in Reranker::all() {
        let matrix = method.rerank(&distances).unwrap();
        let lists = method.rerank_neighbors(&graph).unwrap();
        for i in (0..102).step_by(9) {
            let mut hits = lists.row(i).to_vec();
            if method == Reranker::default() {
                hits.extend(
                    method
                        .rerank_query(&graph, &ranked(distances.row(i).iter().copied()))
                        .unwrap(),
                );
            }
            for hit in hits {
                let expected = matrix.row(i)[hit.index as usize] as f32;
                assert_relative_eq!(hit.distance, expected, max_relative = 1e-3);
            }
        }
    }
}

#[test]
fn candidates_that_the_graph_lacks_are_kept() {
    let graph = Neighbors::from_matrix(&sample(), 64);
    let candidates = ranked((0..300).map(|i| f64::from(300 - i)));
    for method in methods() {
        assert_eq!(
            items(&method.rerank_query(&graph, &candidates).unwrap()),
            items(&candidates)
        );
    }
}

#[test]
fn names_and_settings_round_trip_and_bad_ones_are_refused() {
    for method in Reranker::all() {
        assert_eq!(method.to_string().parse(), Ok(method));
    }
    assert!(matches!(
        "knn".parse::<Reranker>(),
        Err(Error::UnknownMethod(_))
    ));
    let read = |text: &str| serde_json::from_str::<Reranker>(text);
    for method in methods() {
        assert_eq!(
            read(&serde_json::to_string(&method).unwrap()).unwrap(),
            method
        );
    }
    let wide = read(r#"{"method": "diffusion", "graph": {"nearest": 100}}"#).unwrap();
    assert_eq!(wide.neighbors_needed(), 101);
    assert!(read(r#"{"method": "diffusion", "step": 3}"#).is_err());
    assert!(read(r#"{"method": "diffusion", "restart": 2}"#).is_err());
    let bad = Reranker::Diffusion(Diffusion {
        graph: DiffusionGraph::Nearest(3),
        restart: -1.0,
        ..Diffusion::default()
    });
    assert_eq!(bad.rerank(&sample()), Err(Error::BadRestart(-1.0)));
}
