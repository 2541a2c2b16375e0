use approx::assert_abs_diff_eq;
use isoshape_eval::*;
use isoshape_numerics::{DistanceMatrix, Labels};
use ndarray::{Array2, array};
use proptest::prelude::*;

use crate::{data, line};

#[test]
fn one_query_scores_as_worked_by_hand() {
    let gallery = Labels::new(["a", "b", "a", "b", "b", "a", "b"]);
    let distances = array![[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]];
    let scores = score_queries(distances.view(), &Labels::new(["a"]), &gallery).unwrap();
    let [g3, g6] = [3.0_f64, 6.0].map(|rank| 1.0 / rank.log2());
    let truth = [
        1.0,
        2.0 / 3.0,
        1.0,
        0.6,
        (1.0 + g3 + g6) / (2.0 + g3),
        (1.0 + 2.0 / 3.0 + 0.5) / 3.0,
    ];
    assert_abs_diff_eq!(
        scores.micro_average.values()[..],
        truth[..],
        epsilon = 1e-12
    );
    let points = scores.curve.points();
    assert_eq!([points[0], points[19]], [(0.05, 1.0), (1.0, 0.5)]);
    assert_abs_diff_eq!(points[9].1, 5.0 / 6.0, epsilon = 1e-12);
}

#[test]
fn minus_one_is_a_class_like_any_other() {
    let distances = line(&[0.0, 1.0, 2.0, 10.0, 11.0, 12.0]);
    let scores = score(&distances, &Labels::new([-1, -1, -1, 1, 1, 1])).unwrap();
    assert_eq!((scores.queries.len(), scores.micro_average.ft), (6, 1.0));
}

#[test]
fn small_classes_are_searched_but_do_not_ask() {
    let distances = line(&[
        0.0, 2.0, 5.0, 0.5, 30.0, 41.0, 43.0, 47.0, 90.0, 91.0, 93.0, 97.0,
    ]);
    let names = "a a a pair pair ? ? ? b b b b".split(' ');
    let labels = Labels::partial(names.map(|name| (name != "?").then_some(name)));
    let scores = score(&distances, &labels).unwrap();
    assert_eq!(scores.queries.len(), 7);
    assert_abs_diff_eq!(scores.micro_average.nn, 5.0 / 7.0);
    assert_abs_diff_eq!(scores.macro_average.nn, (1.0 / 3.0 + 1.0) / 2.0);
    let worst = scores.worst_queries(1)[0];
    assert_eq!((worst.item, worst.first_hit), (0, 2));
    assert!(scores.ties.is_none());
    assert!(matches!(
        score(&distances, &Labels::new(0..12)),
        Err(Error::NoQueries)
    ));
    assert!(score(&distances, &Labels::new([0; 3])).is_err());
}

#[test]
fn equal_distances_are_reported_with_their_range() {
    let scores = score(&line(&[0.0; 6]), &Labels::new([0, 0, 0, 1, 1, 1])).unwrap();
    let ties = scores.ties.unwrap();
    assert_eq!(
        [ties.worst.ft, scores.micro_average.ft, ties.best.ft],
        [0.0, 0.5, 1.0]
    );
}

#[test]
fn a_perfect_tier_image_fills_the_diagonal_blocks() {
    let distances = line(&[0.0, 50.0, 1.0, 51.0, 3.0, 53.0]);
    let image = TierImage::new(&distances, &Labels::new([0, 1, 0, 1, 0, 1])).unwrap();
    assert_eq!(image.items, [0, 2, 4, 1, 3, 5]);
    use Tier::*;
    assert_eq!(
        image.tiers.row(0).to_vec(),
        [Nearest, Nearest, First, Second, Second, Beyond]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn counting_agrees_with_a_full_sort(
        values in prop::collection::vec(0..12_u8, 400),
        classes in prop::collection::vec(0..4_u8, 20),
    ) {
        let values = Array2::from_shape_fn((20, 20), |(i, j)| f64::from(values[20 * i + j]));
        let distances = DistanceMatrix::new(values).unwrap();
        for query in score(&distances, &Labels::new(&classes)).unwrap().queries {
            let hits = (1..).zip(ranking(&distances, query.item));
            let hits = hits.filter(|&(_, item)| classes[item] == classes[query.item]);
            let precisions: Vec<f64> = (1..).zip(hits).map(|(j, (rank, _))| f64::from(j) / f64::from(rank)).collect();
            let truth = precisions.iter().sum::<f64>() / precisions.len() as f64;
            prop_assert!((query.measures.map - truth).abs() < 1e-12);
        }
    }
}

#[test]
fn large_classes_rank_as_a_full_sort_does_however_the_distances_are_spread() {
    let spreads: [fn(f64) -> f64; 7] = [
        |x| x,
        |x| (x * 9.0).round(),
        |x| (x * 600.0).exp(),
        |x| x * f64::MAX,
        |x| x * 1e-321,
        |x| x * 0.0,
        |x| if x > 0.99 { 1e30 } else { (x * 200.0).round() },
    ];
    let classes: Vec<usize> = (0..700).map(|i| i * i % 7 % 3).collect();
    for spread in spreads {
        let row = Array2::from_shape_fn((1, 700), |(_, i)| spread((i as f64).sin()));
        let truth = |wins_tie: fn(usize) -> i32| {
            let mut order: Vec<usize> = (0..700).collect();
            let key = |i: usize| (row[[0, i]], -wins_tie(classes[i]));
            order.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap());
            let hits = (1..).zip(order).filter(|&(_, item)| classes[item] == 1);
            let precisions: Vec<f64> = (1..)
                .zip(hits)
                .map(|(j, (rank, _))| f64::from(j) / f64::from(rank))
                .collect();
            precisions.iter().sum::<f64>() / precisions.len() as f64
        };
        let scores = score_queries(row.view(), &Labels::new([1]), &Labels::new(&classes)).unwrap();
        let (worst, best) = scores
            .ties
            .map_or((scores.micro_average, scores.micro_average), |ties| {
                (ties.worst, ties.best)
            });
        assert_eq!(scores.micro_average.map, truth(|_| 0));
        assert_eq!(worst.map, truth(|class| i32::from(class != 1)));
        assert_eq!(best.map, truth(|class| i32::from(class == 1)));
    }
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn kuangs_matrices_get_their_reference_scores() {
    for (set, matrix, truth) in [
        (
            "shrec10",
            "pa",
            [0.9950, 0.8579, 0.9345, 0.6886, 0.9648, 0.9015],
        ),
        (
            "shrec10",
            "pa-reranked",
            [0.9850, 0.9547, 0.9839, 0.7290, 0.9862, 0.9719],
        ),
        (
            "mcgill",
            "pa",
            [0.9922, 0.8291, 0.9086, 0.7666, 0.9591, 0.8772],
        ),
        (
            "mcgill",
            "pa-reranked",
            [0.9843, 0.9542, 0.9819, 0.8557, 0.9856, 0.9660],
        ),
    ] {
        let source = LabelSource::File(data(&format!("matrices/{set}.cla")));
        let read =
            LabeledMatrix::read(data(&format!("matrices/{set}-{matrix}.npy")), &source, None)
                .unwrap();
        let scores = score(&read.distances, &read.labels).unwrap();
        assert_abs_diff_eq!(scores.micro_average.values()[..], truth[..], epsilon = 5e-5);
    }
}
