//! Gains where there is structure, and no harm where there is none.

use std::f32::consts::TAU;

use isoshape_numerics::{DistanceMatrix, Metric, Neighbors};
use isoshape_rerank::{Diffusion, Reranker};

use crate::data::{Set, clusters, euclidean, noise};

#[test]
fn classes_of_any_size_and_form_gain_or_stay() {
    let mixed = [vec![1; 30], vec![2; 10], vec![5; 8], vec![20; 3], vec![100]].concat();
    let ring = |c: f32, t: f32| [(TAU * t).cos(), (TAU * t).sin()].map(|x| x * (c + 1.0));
    // Each set with the least gain in FT that diffusion must bring.
    let sets = [
        ("classes of 2", Set::clusters(&[2; 150], 16, 0.5), 0.0),
        ("classes of 4", Set::clusters(&[4; 80], 32, 0.8), 3.0),
        ("classes of 10", Set::clusters(&[10; 30], 16, 0.7), 5.0),
        ("classes of 30", Set::clusters(&[30; 10], 16, 0.8), 5.0),
        ("classes of 500", Set::clusters(&[500; 3], 16, 1.2), 3.0),
        (
            "1 to 100, with outliers",
            Set::clusters(&mixed, 16, 0.6),
            2.0,
        ),
        ("already perfect", Set::clusters(&mixed, 16, 0.1), 0.0),
        (
            "parallel lines",
            Set::curves(5, 50, |c, t| [5.0 * t, c]),
            20.0,
        ),
        ("concentric rings", Set::curves(3, 120, ring), 10.0),
    ];
    println!("| NN / FT | none | reciprocal | diffusion | neighbor-set |\n|---|---|---|---|---|");
    for (name, set, gain) in sets {
        let [nn, ft] = set.score(&set.distances);
        let after =
            Vec::from_iter(Reranker::all().map(|m| set.score(&m.rerank(&set.distances).unwrap())));
        let cells = Vec::from_iter(after.iter().map(|[nn, ft]| format!("{nn:.1} / {ft:.1}")));
        println!("| {name} | {nn:.1} / {ft:.1} | {} |", cells.join(" | "));
        for scores in &after {
            assert!(scores[0] >= nn - 1.0 && scores[1] >= ft, "{name}");
        }
        assert!(after[1][1] >= ft + gain, "{name}");
    }
}

#[test]
fn without_clusters_the_true_neighbours_are_still_found() {
    println!("| recall | none | reciprocal | diffusion | neighbor-set |\n|---|---|---|---|---|");
    for (dimensions, error) in [(2, 0.1), (3, 0.15), (6, 0.25), (32, 0.4)] {
        let truth = noise(400, dimensions, 1);
        let seen = euclidean(&(&truth + noise(400, dimensions, 2) * error));
        let truth = Neighbors::from_matrix(&euclidean(&truth), 10);
        let recall = |distances: &DistanceMatrix| {
            let lists = Neighbors::from_matrix(distances, 10);
            let found = |i: usize| {
                let is_true = |index| truth.row(i).iter().any(|n| n.index == index);
                lists.row(i).iter().filter(|n| is_true(n.index)).count()
            };
            (0..400).map(found).sum::<usize>() as f64 / 40.0
        };
        let before = recall(&seen);
        let after =
            Vec::from_iter(Reranker::all().map(|method| recall(&method.rerank(&seen).unwrap())));
        let cells = Vec::from_iter(after.iter().map(|recall| format!("{recall:.1}"))).join(" | ");
        println!("| {dimensions} dimensions | {before:.1} | {cells} |");
        assert!(after.iter().all(|&recall| recall > before - 3.5));
        assert!(
            after[1] > before - 0.7,
            "{dimensions}: {before} to {}",
            after[1]
        );
    }
}

#[test]
fn the_published_processes_gain_with_a_fitting_k() {
    let set = Set::clusters(&[30; 10], 16, 0.8);
    let before = set.score(&set.distances)[1];
    for process in [
        Diffusion::donoser_bischof(8),
        Diffusion::locally_constrained(8),
        Diffusion::tensor_product(8),
    ] {
        let method = Reranker::Diffusion(process);
        let after = set.score(&method.rerank(&set.distances).unwrap())[1];
        assert!(after > before + 2.0, "{method:?}: {before} to {after}");
    }
}

#[test]
fn new_queries_keep_most_of_the_gain() {
    let set = Set::clusters(&[24; 25], 16, 0.7);
    let before = set.score(&set.distances)[1];
    let plain = set.score_new_queries(None).ft;
    for method in Reranker::all() {
        let whole = set.score(&method.rerank(&set.distances).unwrap())[1] - before;
        let single = 100.0 * (set.score_new_queries(Some(&method)).ft - plain);
        assert!(single > 0.7 * whole, "{method}: {single} of {whole}");
    }
}

#[test]
fn lists_of_a_large_piece_keep_most_of_the_gain() {
    let (points, classes) = clusters(&[20; 110], 24, 0.8);
    let graph = Neighbors::from_vectors(points.view(), Metric::Euclidean, 64).unwrap();
    let set = Set::new(&points, classes);
    let first_tier = |lists: &Neighbors| {
        let each = (0..2200).map(|i| set.precision(i, &lists.row(i)[..19]));
        each.sum::<f64>() / 22.0
    };
    let before = first_tier(&graph);
    for method in Reranker::all() {
        let whole = set.score(&method.rerank(&set.distances).unwrap())[1] - before;
        let local = first_tier(&method.rerank_neighbors(&graph).unwrap()) - before;
        println!("{method}: {local} of {whole} from {before}");
        assert!(
            whole > 2.0 && local > 0.7 * whole,
            "{method}: {local} of {whole}"
        );
    }
}
