//! Codebooks and mixtures against their definitions, computed plainly in `f64`.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use isoshape_encoding::{Assignment, Codebook, Error, Gmm, GmmParams, KMeans, Metric};
use ndarray::{Array1, Array2, ArrayView1, Axis, array, s};
use proptest::prelude::{Just, ProptestConfig, prop_oneof, proptest};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const METRICS: [Metric; 2] = [Metric::Euclidean, Metric::Manhattan];
const ASSIGNMENTS: [Assignment; 3] = [
    Assignment::Hard,
    Assignment::Soft,
    Assignment::Partial { nearest: 3 },
];

/// Points with a deviation of 1 around `groups` centres in a cube of side `side`, and weights.
/// Point i belongs to group i mod `groups`.
fn blobs(n: usize, d: usize, groups: usize, side: f32) -> (Array2<f32>, Array1<f32>) {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    let centres = Array2::from_shape_simple_fn((groups, d), || side * rng.random::<f32>());
    let points = Array2::from_shape_fn((n, d), |(i, j)| {
        centres[[i % groups, j]] + (0..12).map(|_| rng.random::<f32>() - 0.5).sum::<f32>()
    });
    (
        points,
        Array1::from_shape_simple_fn(n, || 0.1 + rng.random::<f32>()),
    )
}

fn codebook(points: &Array2<f32>, weights: &Array1<f32>, words: usize, metric: Metric) -> Codebook {
    let settings = KMeans {
        words,
        metric,
        ..KMeans::default()
    };
    settings.fit(points.view(), weights.view()).unwrap()
}

fn mixture(points: &Array2<f32>, weights: &Array1<f32>, components: usize) -> Gmm {
    let settings = GmmParams {
        components,
        ..GmmParams::default()
    };
    settings.fit(points.view(), weights.view()).unwrap()
}

fn distances(codebook: &Codebook, point: ArrayView1<f32>) -> Array1<f64> {
    let offsets = codebook.words().mapv(f64::from) - point.mapv(f64::from);
    match codebook.metric() {
        Metric::Euclidean => offsets.pow2().sum_axis(Axis(1)).sqrt(),
        Metric::Manhattan => offsets.abs().sum_axis(Axis(1)),
    }
}

fn plain_votes(codebook: &Codebook, point: ArrayView1<f32>, nearest: usize) -> Array1<f32> {
    let distances = distances(codebook, point);
    let mut sorted = distances.to_vec();
    sorted.sort_by(f64::total_cmp);
    let vote =
        |d: f64| ((sorted[0].powi(2) - d * d) / (2.0 * f64::from(codebook.width()).powi(2))).exp();
    let votes = distances.mapv(|d| {
        if d <= sorted[nearest - 1] {
            vote(d)
        } else {
            0.0
        }
    });
    (&votes / votes.sum()).mapv(|vote| vote as f32)
}

#[test]
fn votes_follow_their_formula_in_any_units_and_far_from_the_origin() {
    let (base, weights) = blobs(1700, 13, 5, 3.0);
    for (scale, shift) in [(1.0, 0.0), (1e-25, 0.0), (1e25, 0.0), (1.0, 1e4)] {
        let points = &base * scale + shift;
        for metric in METRICS {
            let codebook = codebook(&points, &weights, 19, metric);
            for (assignment, nearest) in ASSIGNMENTS.into_iter().zip([1, 19, 3]) {
                let votes = codebook.assign(points.view(), assignment).unwrap();
                // Rounding may settle a near tie either way.
                let wrong = points
                    .rows()
                    .into_iter()
                    .zip(votes.rows())
                    .filter(|(point, votes)| {
                        !votes.abs_diff_eq(&plain_votes(&codebook, *point, nearest), 1e-5)
                    });
                assert!(
                    wrong.count() <= 5,
                    "{scale} {shift} {metric:?} {assignment:?}"
                );
                let bag = codebook
                    .bag(points.view(), weights.view(), assignment)
                    .unwrap();
                assert_abs_diff_eq!(bag, weights.dot(&votes) / weights.sum(), epsilon = 1e-5);
            }
        }
    }
}

#[test]
fn words_are_the_weighted_means_of_separate_groups() {
    let (points, weights) = blobs(6000, 10, 12, 100.0);
    let codebook = codebook(&points, &weights, 12, Metric::Euclidean);
    for group in 0..12 {
        let weights = weights.slice(s![group..;12]);
        let mean = weights.dot(&points.slice(s![group..;12, ..])) / weights.sum();
        assert!(distances(&codebook, mean.view()).iter().any(|&d| d < 5e-3));
    }
    // The median of a chi distribution with 10 degrees of freedom.
    assert_relative_eq!(codebook.width(), 3.056, max_relative = 0.02);
}

#[test]
fn manhattan_words_are_weighted_medians() {
    let points = array![[0.0, 7.0], [1.0, 5.0], [2.0, 6.0], [90.0, -50.0]];
    let word = |weights| {
        codebook(&points, &weights, 1, Metric::Manhattan)
            .words()
            .to_owned()
    };
    assert_eq!(word(array![1.0, 1.0, 2.0, 1.0]), array![[2.0, 6.0]]);
    assert_eq!(word(array![4.0, 1.0, 1.0, 1.0]), array![[0.0, 7.0]]);
}

#[test]
fn a_rare_distinct_point_gets_a_word_and_a_weightless_one_does_not() {
    let mut points = Array2::from_shape_fn((9000, 3), |(i, j)| (i % 3 * j) as f32 + 0.1);
    let mut weights = Array1::ones(9000);
    points[[4321, 1]] += 0.25;
    (points[[77, 0]], weights[77]) = (1e6, 0.0);
    for metric in METRICS {
        let codebook = codebook(&points, &weights, 8, metric);
        assert_eq!(codebook.words().nrows(), 8);
        for i in [0, 1, 2, 4321] {
            assert!(
                distances(&codebook, points.row(i))
                    .iter()
                    .any(|&d| d < 1e-6)
            );
        }
        assert!(codebook.words().iter().all(|&x| x < 5.0));
    }
}

#[test]
fn a_mixture_recovers_overlapping_gaussians_beside_a_constant_column() {
    let (mut points, _) = blobs(20_000, 3, 1, 0.0);
    points.column_mut(2).fill(1e3);
    let mut wide = points.slice_mut(s![..;2, ..2]);
    wide *= 2.0;
    wide += 4.0;
    let weights = Array1::from_shape_fn(20_000, |i| if i % 2 == 0 { 3.0 } else { 1.0 });
    let settings = GmmParams {
        components: 2,
        tolerance: 1e-6,
        ..GmmParams::default()
    };
    let gmm = settings.fit(points.view(), weights.view()).unwrap();
    let wide = usize::from(gmm.priors()[1] > 0.5);
    for (c, prior, mean, deviation) in [(wide, 0.75, 4.0, 2.0), (1 - wide, 0.25, 0.0, 1.0)] {
        assert_abs_diff_eq!(gmm.priors()[c], prior, epsilon = 0.01);
        assert_abs_diff_eq!(gmm.means().row(c), array![mean, mean, 1e3], epsilon = 0.06);
        assert_abs_diff_eq!(gmm.deviations()[[c, 0]], deviation, epsilon = 0.05);
    }
}

#[test]
fn fisher_and_super_vectors_follow_their_formulas() {
    let (all, weights) = blobs(3000, 9, 4, 3.0);
    let all = all * array![1.0, 1e-3, 1.0, 50.0, 1.0, 1.0, 1.0, 1.0, 1.0] + 5.0;
    let gmm = mixture(&all, &weights, 5);
    let (points, weights) = (all.slice(s![..400;2, ..]), weights.slice(s![..200]));
    let (priors, sigmas) = (
        gmm.priors().mapv(f64::from),
        gmm.deviations().mapv(f64::from),
    );
    let (mut mass, mut log_likelihood) = (Array2::<f64>::zeros((5, 1)), 0.0);
    let (mut first, mut second) = (Array2::<f64>::zeros((5, 9)), Array2::<f64>::zeros((5, 9)));
    for (point, weight) in points.rows().into_iter().zip(&weights / weights.sum()) {
        let z = (point.mapv(f64::from) - gmm.means().mapv(f64::from)) / &sigmas;
        let densities = (z.pow2() * -0.5).exp() / &sigmas / std::f64::consts::TAU.sqrt();
        let joint = densities.product_axis(Axis(1)) * &priors;
        log_likelihood += f64::from(weight) * joint.sum().ln();
        let share = (&joint / joint.sum() * f64::from(weight)).insert_axis(Axis(1));
        first += &(&z * &share);
        second += &((z.pow2() - 1.0) * &share);
        mass += &share;
    }
    assert_abs_diff_eq!(
        gmm.log_likelihood(points, weights).unwrap(),
        log_likelihood,
        epsilon = 1e-4
    );
    let finish = |left: Array2<f64>, right: Array2<f64>, power: f64| {
        let vector =
            ndarray::concatenate![Axis(1), left, right].mapv(|x| x.abs().powf(power).copysign(x));
        (&vector / vector.pow2().sum().sqrt())
            .mapv(|x| x as f32)
            .into_flat()
    };
    let root = priors.sqrt().insert_axis(Axis(1));
    let fisher = finish(&first / &root, second / &root / 2_f64.sqrt(), 0.5);
    assert_abs_diff_eq!(
        gmm.fisher_vector(points, weights).unwrap(),
        fisher,
        epsilon = 1e-3
    );
    let unit = priors.dot(&sigmas.pow2()).mean().unwrap().sqrt();
    let super_vector = finish(mass.sqrt() * unit, first * sigmas / mass.sqrt(), 0.3);
    assert_abs_diff_eq!(
        gmm.super_vector(points, weights).unwrap(),
        super_vector,
        epsilon = 1e-3
    );
}

#[test]
fn neither_threads_nor_layout_nor_saving_change_a_result() {
    let (points, weights) = blobs(9000, 6, 9, 4.0);
    let run = |threads, points: &Array2<f32>| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            let codebooks = METRICS.map(|metric| codebook(points, &weights, 10, metric));
            let bag = codebooks[0].bag(points.view(), weights.view(), Assignment::Soft);
            (codebooks, bag.unwrap(), mixture(points, &weights, 4))
        })
    };
    let first = run(1, &points);
    assert_eq!(
        first,
        run(
            3,
            &points.t().as_standard_layout().into_owned().reversed_axes()
        )
    );
    assert_eq!(
        first,
        serde_json::from_str(&serde_json::to_string(&first).unwrap()).unwrap()
    );
}

#[test]
fn bad_input_is_named() {
    let (mut points, mut weights) = blobs(60, 4, 2, 5.0);
    let (codebook, gmm) = (
        codebook(&points, &weights, 3, Metric::Euclidean),
        mixture(&points, &weights, 2),
    );
    let errors = |points: &Array2<f32>, weights: &Array1<f32>, cause: &str| {
        let bag = codebook.bag(points.view(), weights.view(), Assignment::Soft);
        for error in [
            bag.unwrap_err(),
            gmm.fisher_vector(points.view(), weights.view())
                .unwrap_err(),
        ] {
            assert!(error.to_string().contains(cause), "{error}");
        }
    };
    errors(&points, &Array1::zeros(60), "positive weight");
    errors(&points, &Array1::ones(59), "expected 60 weights");
    errors(&Array2::zeros((60, 5)), &weights, "expected 4 columns");
    points[[50, 2]] = 1e30;
    errors(&points, &weights, "point 50");
    points[[50, 2]] = f32::NAN;
    errors(&points, &weights, "row 50, column 2");
    let fit = |words| {
        KMeans {
            words,
            ..KMeans::default()
        }
        .fit(points.view(), weights.view())
    };
    assert!(matches!(fit(2), Err(Error::Numerics(_))));
    assert!(fit(0).unwrap_err().to_string().starts_with("words is 0"));
    weights[3] = -1.0;
    errors(&points, &weights, "weight 3");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(600)
    })]

    #[test]
    fn degenerate_sets_encode_to_unit_vectors(
        n in 1..30_usize, d in 1..5_usize, k in 1..12_usize, levels in 1..4_u8, seed: u64,
        scale in prop_oneof![Just(1e-20_f32), Just(1.0), Just(1e9)], shift in 0..2_u8,
    ) {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let value = || scale * (0.3 * f32::from(shift) + f32::from(rng.random_range(0..levels)));
        let points = Array2::from_shape_simple_fn((n, d), value);
        let weights = Array1::from_shape_fn(n, |i| [0.7, 0.0, 1e-12, 3.0][i % 4]);
        let others = &points + 0.5 * scale;
        let gmm = mixture(&points, &weights, k);
        for query in [points.view(), others.view()] {
            for (metric, assignment) in METRICS.into_iter().flat_map(|m| ASSIGNMENTS.map(|a| (m, a))) {
                let bag = codebook(&points, &weights, k, metric).bag(query, weights.view(), assignment);
                assert_abs_diff_eq!(bag.unwrap().sum(), 1.0, epsilon = 1e-5);
            }
            for vector in [gmm.fisher_vector(query, weights.view()), gmm.super_vector(query, weights.view())] {
                assert_abs_diff_eq!(vector.unwrap().pow2().sum(), 1.0, epsilon = 1e-4);
            }
        }
    }
}
