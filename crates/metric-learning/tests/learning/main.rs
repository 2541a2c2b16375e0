//! The learners against dense solutions, analytic optima and held-out retrieval.

mod adaptive;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use isoshape_metric_learning::{
    Error, Itml, Labels, LinearMap, Lmnn, Mfml, Pca, Scaling, WithinClassWhitening,
};
use isoshape_numerics::linalg::{matmul, symmetric_eigen};
use ndarray::{Array1, Array2, ArrayView2, Axis, array, s};
use proptest::prelude::{Just, ProptestConfig, prop_oneof, proptest};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Learner = fn(ArrayView2<f64>, &Labels) -> Result<LinearMap, Error>;

const LEARNERS: [Learner; 4] = [
    |x, labels| WithinClassWhitening::default().fit(x, labels),
    |x, labels| Ok(Lmnn::default().fit(x, labels)?.map),
    |x, labels| Ok(Itml::default().fit(x, labels)?.map),
    |x, labels| Ok(Mfml::default().fit(&[x], labels)?.maps.remove(0)),
];

fn noise(n: usize, d: usize, seed: u64) -> Array2<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn((n, d), || rng.random::<f64>() - 0.5)
}

fn pca(dimensions: usize, items: &Array2<f64>) -> LinearMap {
    Pca {
        dimensions,
        ..Pca::default()
    }
    .fit(items.view())
    .unwrap()
}

/// Classes of `size` in 8 dimensions, drowned by loud noise along two oblique directions.
fn drowned(classes: usize, size: usize, seed: u64) -> (Array2<f64>, Vec<usize>) {
    let n = classes * size;
    let labels: Vec<usize> = (0..n).map(|i| i / size).collect();
    let loud = noise(n, 2, seed + 1).dot(&noise(2, 8, seed + 2)) * 12.0;
    (
        noise(classes, 8, seed).select(Axis(0), &labels) + loud + noise(n, 8, seed + 3) * 0.2,
        labels,
    )
}

fn squared_distances(items: ArrayView2<f64>) -> Array2<f64> {
    let n = items.nrows();
    Array2::from_shape_fn((n, n), |(i, j)| {
        (&items.row(i) - &items.row(j)).pow2().sum()
    })
}

fn mean_average_precision(items: ArrayView2<f64>, classes: &[usize]) -> f64 {
    let distances = squared_distances(items);
    let precision = |i: usize| {
        let mut order: Vec<usize> = (0..classes.len()).filter(|&j| j != i).collect();
        order.sort_by(|&a, &b| distances[[i, a]].total_cmp(&distances[[i, b]]));
        let ranks = (1..).zip(order).filter(|&(_, j)| classes[j] == classes[i]);
        let at_hits = (1..)
            .zip(ranks)
            .map(|(hits, (rank, _))| f64::from(hits) / f64::from(rank));
        Array1::from_iter(at_hits).mean().unwrap()
    };
    Array1::from_shape_fn(classes.len(), precision)
        .mean()
        .unwrap()
}

#[test]
fn pca_gives_the_eigenvectors_of_the_covariance_tall_or_wide() {
    for (n, d) in [(1300, 60), (55, 600)] {
        let items = noise(n, d, 1) / Array1::range(1.0, d as f64 + 0.5, 1.0) + 1e4;
        let centred = &items - items.mean_axis(Axis(0)).unwrap();
        let (_, vectors) = symmetric_eigen(matmul(centred.t(), centred.view()).view()).unwrap();
        for (i, component) in pca(7, &items).matrix().rows().into_iter().enumerate() {
            assert_abs_diff_eq!(
                component.dot(&vectors.column(d - 1 - i)).abs(),
                1.0,
                epsilon = 1e-9
            );
            let peak = component.iter().max_by(|a, b| a.abs().total_cmp(&b.abs()));
            assert!(*peak.unwrap() > 0.0);
        }
        let map = Pca {
            dimensions: 7,
            scaling: Scaling::Whiten,
        }
        .fit(items.view())
        .unwrap();
        let white = map.apply(items.view()).unwrap();
        assert_abs_diff_eq!(
            white.t().dot(&white) / (n - 1) as f64,
            Array2::eye(7),
            epsilon = 1e-8
        );
    }
}

#[test]
fn pca_of_many_items_stays_exact_far_from_the_origin_and_at_any_scale() {
    // Square waves are orthogonal and sum to 0. Each is constant on the rows of some sample.
    let (n, d) = (1 << 16, 9);
    let spread = |j: usize| 0.25_f64.powi(j as i32);
    let wave = |(i, j): (usize, usize)| spread(j) * if i >> j & 1 == 0 { 1.0 } else { -1.0 };
    let items = Array2::from_shape_fn((n, d), wave) + 1e9;
    let whiten = Pca {
        dimensions: d,
        scaling: Scaling::Whiten,
    };
    let map = whiten.fit(items.view()).unwrap();
    assert_eq!(map.mean(), Array1::from_elem(d, 1e9));
    let deviations = Array1::from_shape_fn(d, spread) * (n as f64 / (n - 1) as f64).sqrt();
    assert_abs_diff_eq!(&map.matrix() * &deviations, Array2::eye(d), epsilon = 1e-9);

    // Row 640 is in the sample, and row 641 is not.
    for (row, bad) in [
        (640, f64::NAN),
        (641, f64::NAN),
        (641, f64::INFINITY),
        (641, -2e140),
    ] {
        let mut items = items.clone();
        items[[row, 3]] = bad;
        let error = whiten.fit(items.view()).unwrap_err().to_string();
        assert!(error.contains(&format!("row {row}")), "{error}");
    }
}

#[test]
fn pca_of_a_large_matrix_finds_planted_components_and_the_rank() {
    for (n, d, rank) in [(1100, 1010, 400), (1010, 1100, 400), (1010, 1100, 5)] {
        // Cosines are orthogonal and sum to 0, so they are the singular vectors.
        let cosines = |len: usize| {
            Array2::from_shape_fn((rank, len), |(k, i)| {
                let angle = std::f64::consts::PI * (k + 1) as f64 * (i as f64 + 0.5) / len as f64;
                angle.cos() * (2.0 / len as f64).sqrt()
            })
        };
        let left =
            cosines(n).reversed_axes() * Array1::from_shape_fn(rank, |k| 1e-40 / (k + 1) as f64);
        let map = pca(20, &matmul(left.view(), cosines(d).view()));
        let kept = rank.min(20);
        let overlaps = map
            .matrix()
            .dot(&cosines(d).slice(s![..kept, ..]).t())
            .abs();
        assert_abs_diff_eq!(overlaps, Array2::eye(kept), epsilon = 1e-4);
    }
}

#[test]
fn pca_keeps_no_direction_that_the_items_lack() {
    assert_eq!(pca(30, &noise(6, 40, 1)).outputs(), 5);
    assert_eq!(
        pca(30, &(noise(90, 3, 1).dot(&noise(3, 40, 2)) + 7.0)).outputs(),
        3
    );
    assert_eq!(
        pca(30, &Array2::from_elem((7, 3), 0.1)).matrix(),
        array![[0.0, 0.0, 0.0]]
    );
}

#[test]
fn maps_compose_and_are_checked_when_loaded() {
    let items = noise(300, 300, 1);
    let first = LinearMap::new(noise(1, 300, 2).into_flat(), noise(4, 300, 3)).unwrap();
    let second = LinearMap::new(noise(1, 4, 4).into_flat(), noise(2, 4, 5)).unwrap();
    let both = first.then(&second).unwrap();
    let plain = ((&items - &first.mean()).dot(&first.matrix().t()) - second.mean())
        .dot(&second.matrix().t());
    assert_abs_diff_eq!(both.apply(items.view()).unwrap(), plain, epsilon = 1e-12);
    assert!(second.then(&first).is_err());
    let mut saved = serde_json::to_value(&both).unwrap();
    assert_eq!(
        serde_json::from_value::<LinearMap>(saved.clone()).unwrap(),
        both
    );
    saved["mean"] = saved["offset"].clone();
    assert!(serde_json::from_value::<LinearMap>(saved).is_err());
}

#[test]
fn every_learner_retrieves_classes_that_it_never_saw() {
    // The larger set is dealt into groups.
    for (classes, size) in [(30, 6), (175, 10)] {
        let (items, classes) = drowned(classes, size, 1);
        let unseen = 10 * size;
        let labels = Labels::new(&classes).keep_only(&Vec::from_iter(unseen..classes.len()));
        let (held, classes) = (items.slice(s![..unseen, ..]), &classes[..unseen]);
        assert!(mean_average_precision(held, classes) < 0.5);
        for learn in LEARNERS {
            let mapped = learn(items.view(), &labels).unwrap().apply(held).unwrap();
            assert!(mean_average_precision(mapped.view(), classes) > 0.95);
        }
    }
}

#[test]
fn whitening_makes_classes_round_and_does_no_harm_if_they_already_are() {
    let (items, classes) = drowned(20, 2, 1);
    let whitening = WithinClassWhitening {
        shrinkage: Some(1e-12),
    };
    let mapped = whitening
        .fit(items.view(), &Labels::new(classes))
        .unwrap()
        .apply(items.view())
        .unwrap();
    let differences = &mapped.slice(s![..;2, ..]) - &mapped.slice(s![1..;2, ..]);
    let scatter = differences.t().dot(&differences);
    assert_abs_diff_eq!(&scatter / scatter[[0, 0]], Array2::eye(8), epsilon = 1e-6);

    let classes: Vec<usize> = (0..120).map(|i| i / 6).collect();
    for seed in 0..5 {
        let items = noise(20, 40, seed).select(Axis(0), &classes) + noise(120, 40, seed + 9) * 1.3;
        let labels = Labels::new(&classes).keep_only(&Vec::from_iter(0..24));
        let map = WithinClassWhitening::default()
            .fit(items.view(), &labels)
            .unwrap();
        let score = |x: &Array2<f64>| mean_average_precision(x.slice(s![24.., ..]), &classes[24..]);
        assert!(score(&map.apply(items.view()).unwrap()) > score(&items) - 0.02);
    }
}

/// The published algorithm, cyclic Bregman projections with slack, reaches the same metric.
#[test]
fn itml_agrees_with_bregman_projections() {
    // Six classes of five have 60 like pairs and 375 unlike.
    let (items, classes) = drowned(6, 5, 3);
    let labels = Labels::new(&classes);
    let start = Itml {
        iterations: 0,
        ..Itml::default()
    }
    .fit(items.view(), &labels)
    .unwrap();
    let x = start.map.apply(items.view()).unwrap();
    let pairs = Vec::from_iter((0..30).flat_map(|i| (0..i).map(move |j| (i, j))));
    let distances = squared_distances(x.view());
    let mut sorted = Vec::from_iter(pairs.iter().map(|&pair| distances[pair]));
    sorted.sort_by(f64::total_cmp);
    let mut constraints = Vec::from_iter(pairs.iter().map(|&(i, j)| {
        let like = classes[i] == classes[j];
        let (sign, count, percentile) = if like {
            (1.0, 60.0, 5)
        } else {
            (-1.0, 375.0, 95)
        };
        (
            &x.row(i) - &x.row(j),
            sign,
            30.0 / count,
            sorted[434 * percentile / 100],
            0.0_f64,
        )
    }));
    let mut metric = Array2::<f64>::eye(8);
    for _ in 0..300 {
        for (u, sign, gamma, slack, dual) in &mut constraints {
            let image = metric.dot(u).insert_axis(Axis(1));
            let p = u.dot(&image)[0];
            let alpha = dual.min(*sign * *gamma / (*gamma + 1.0) * (1.0 / p - 1.0 / *slack));
            *slack = 1.0 / (1.0 / *slack + *sign * alpha / *gamma);
            *dual -= alpha;
            metric.scaled_add(
                *sign * alpha / (1.0 - *sign * alpha * p),
                &image.dot(&image.t()),
            );
        }
    }
    let fit = Itml::default().fit(items.view(), &labels).unwrap();
    let learned = squared_distances(fit.map.apply(items.view()).unwrap().view());
    for (&pair, (u, ..)) in pairs.iter().zip(&constraints) {
        assert_relative_eq!(learned[pair], u.dot(&metric.dot(u)), max_relative = 0.01);
    }
}

#[test]
fn mfml_takes_unequal_views_and_beta_draws_them_to_the_consensus() {
    let (wide, classes) = drowned(12, 6, 1);
    let narrow = drowned(12, 6, 9).0.slice_move(s![.., ..5]) * 1e-8;
    let flat = Array2::from_elem((72, 2), 3.0);
    let (views, labels) = (
        [wide.view(), narrow.view(), flat.view()],
        Labels::new(classes),
    );
    let fit = |beta, views| {
        Mfml {
            beta,
            iterations: 2000,
            ..Mfml::default()
        }
        .fit(views, &labels)
        .unwrap()
    };
    let distances = |map: &LinearMap| squared_distances(map.apply(wide.view()).unwrap().view());
    let gap = |a, b| (distances(a) - distances(b)).abs().sum() / distances(a).sum();
    let (apart, alone, joined) = (fit(0.0, &views), fit(0.0, &views[..1]), fit(1.0, &views));
    for fit in [&apart, &joined] {
        assert!(fit.convergence.converged && fit.convergence.objective.is_sorted_by(|a, b| a >= b));
        assert_eq!((fit.maps[1].inputs(), fit.consensus[1].outputs()), (5, 8));
    }
    assert!(gap(&apart.maps[0], &alone.maps[0]) < 0.02);
    assert!(
        gap(&joined.maps[0], &joined.consensus[0]) < gap(&apart.maps[0], &apart.consensus[0]) / 2.0
    );
}

#[test]
fn order_units_and_threads_do_not_change_the_metric() {
    let (items, classes) = drowned(15, 7, 5);
    let labels = Labels::new(classes);
    let order = Vec::from_iter((0..105).map(|i| (i * 38 + 11) % 105));
    for learn in LEARNERS {
        let shape = |map: LinearMap, items: &Array2<f64>| {
            let distances = squared_distances(map.apply(items.view()).unwrap().view());
            &distances / distances.mean().unwrap()
        };
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(|| learn(items.view(), &labels).unwrap())
        };
        assert_eq!(on(1), on(3));
        let shuffled = learn(items.select(Axis(0), &order).view(), &labels.select(&order));
        assert_eq!(shuffled.unwrap(), on(1));
        // Other units round otherwise, so the optimum is met only as closely as it is converged.
        for scale in [1e-8, 1e8] {
            let other = (&items + 50.0) * scale;
            let map = learn(other.view(), &labels).unwrap();
            assert_abs_diff_eq!(shape(map, &other), shape(on(1), &items), epsilon = 0.01);
        }
    }
}

#[test]
fn bad_input_is_named() {
    let labels = Labels::new([0, 1]);
    for learn in LEARNERS {
        let message = |items: Array2<f64>| learn(items.view(), &labels).unwrap_err().to_string();
        assert!(message(array![[0.0], [f64::NAN]]).contains("row 1, column 0"));
        assert!(message(Array2::zeros((3, 1))).contains("expected 3 labels"));
        assert!(message(Array2::zeros((2, 0))).contains("nothing to fit"));
        assert!(message(Array2::zeros((2, 9000))).contains("PCA first"));
    }
    assert_eq!(Mfml::default().fit::<f64>(&[], &labels), Err(Error::Empty));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(500)
    })]

    /// Repeated items, lone or missing labels, one class, and fewer items than dimensions.
    #[test]
    fn degenerate_collections_give_finite_maps_that_keep_items_apart(
        n in 1..14_usize, d in 1..9_usize, classes in 0..6_u8, levels in 1..4_u8, seed: u64,
        scale in prop_oneof![Just(1e-30), Just(0.1), Just(1e30)],
    ) {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let items = Array2::from_shape_simple_fn((n, d), || scale * f64::from(rng.random_range(1..=levels)));
        let labels = Labels::partial((0..n).map(|_| rng.random_range(0..=classes).checked_sub(1)));
        let varied = squared_distances(items.view()).sum() > 0.0;
        let maps = LEARNERS.map(|learn| learn(items.view(), &labels).unwrap());
        for map in maps.into_iter().chain([pca(3, &items)]) {
            let total = squared_distances(map.apply(items.view()).unwrap().view()).sum();
            assert!(total.is_finite() && (total > 0.0) == varied);
        }
    }
}

#[test]
fn f32_items_give_the_map_of_their_f64_values() {
    let narrow = Array2::from_shape_fn((40, 3), |(i, j)| ((i * (j + 2)) as f32).sin());
    let (wide, labels) = (narrow.mapv(f64::from), Labels::new((0..40).map(|i| i % 4)));
    let map = Lmnn::default().fit(narrow.view(), &labels).unwrap().map;
    assert_eq!(map, Lmnn::default().fit(wide.view(), &labels).unwrap().map);
    assert_eq!(map.apply(narrow.view()), map.apply(wide.view()));
}
