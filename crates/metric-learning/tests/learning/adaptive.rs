//! Fusion without labels.

use isoshape_metric_learning::{
    AdaptiveFusion, AdaptiveView, Contrasts, CosineWhitening, Error, Labels,
};
use isoshape_numerics::{Metric, Neighbors, linalg::matmul};
use ndarray::{Array2, ArrayView2, Axis, concatenate};
use rand::{Rng, SeedableRng};

/// 12 classes of 12 in the same 12 "poses": a view that shows the class under loud noise in
/// some columns, or one that shows the pose alone.
fn view(seed: u64, group: impl Fn(usize) -> usize, noise: f64) -> Array2<f64> {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let mut random = |shape| Array2::from_shape_simple_fn(shape, || rng.random_range(-1.0..1.0));
    let (centres, loud) = (
        random((12, 10)),
        matmul(random((144, 1)).view(), random((1, 10)).view()),
    );
    centres.select(Axis(0), &Vec::from_iter((0..144).map(group)))
        + loud * noise
        + random((144, 10)) * 0.1
}

fn plain(items: ArrayView2<'_, f64>) -> AdaptiveView<'_> {
    AdaptiveView {
        items,
        weight: 1.0,
        confounded: false,
    }
}

fn first_tier(items: ArrayView2<f64>) -> f64 {
    let graph =
        Neighbors::from_vectors(items.mapv(|x| x as f32).view(), Metric::Euclidean, 11).unwrap();
    let hits = |i: usize| {
        graph
            .row(i)
            .iter()
            .filter(|j| j.index as usize / 12 == i / 12)
            .count()
    };
    (0..144).map(hits).sum::<usize>() as f64 / (144.0 * 11.0)
}

/// The first tier of the views joined as they are and as fitted, and what each view earned.
fn fuse(views: &[Array2<f64>]) -> (f64, f64, Vec<f64>) {
    let joined = concatenate(
        Axis(1),
        &Vec::from_iter(views.iter().map(|view| view.view())),
    )
    .unwrap();
    let views: Vec<_> = views.iter().map(|view| plain(view.view())).collect();
    let fit = AdaptiveFusion::default()
        .fit(&views, &Labels::partial([None::<u8>; 144]))
        .unwrap();
    (
        first_tier(joined.view()),
        first_tier(fit.map.apply(joined.view()).unwrap().view()),
        fit.agreement,
    )
}

#[test]
fn a_view_that_disagrees_with_the_others_is_silenced() {
    let mut views: Vec<_> = (0..4).map(|seed| view(seed, |i| i / 12, 1.0)).collect();
    views.push(view(9, |i| i % 12, 0.0) * 3.0);
    let (before, after, agreement) = fuse(&views);
    assert!(agreement[4] < 0.2, "{agreement:?}");
    assert!(before < 0.6 && after > 0.95, "{before} {after}");
}

#[test]
fn directions_in_which_neighbours_differ_are_shrunk() {
    let (before, after, _) = fuse(&Vec::from_iter(
        (0..6).map(|seed| view(seed, |i| i / 12, 3.0)),
    ));
    assert!(before < 0.9 && after > 0.95, "{before} {after}");
}

#[test]
fn a_map_fitted_to_one_or_two_items_still_tells_others_apart() {
    let parts: Vec<_> = (0..10).map(|seed| view(seed, |i| i / 12, 0.0)).collect();
    let items = concatenate(
        Axis(1),
        &Vec::from_iter(parts.iter().map(|part| part.view())),
    )
    .unwrap();
    for few in [vec![0], vec![0, 0, 0], vec![0, 20]] {
        let labels = Labels::partial(vec![None::<u8>; few.len()]);
        let fit = AdaptiveFusion::default()
            .fit(&[plain(items.select(Axis(0), &few).view())], &labels)
            .unwrap();
        assert!(first_tier(fit.map.apply(items.view()).unwrap().view()) > 0.95);
    }
}

#[test]
fn contrasts_recover_classes_that_a_louder_shared_condition_hides() {
    // Both move the items within the same 30 columns, along different directions.
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(5);
    let mut random = |shape| Array2::from_shape_simple_fn(shape, || rng.random_range(-1.0..1.0));
    let spread = |values: Array2<f64>, along: Array2<f64>| matmul(values.view(), along.view());
    let items = spread(view(1, |i| i / 12, 0.0), random((10, 30)))
        + spread(view(2, |i| i % 12, 0.0), random((10, 30))) * 1.5;
    let score = |contrasts: &Contrasts| {
        let views = [plain(items.view())];
        let fit =
            AdaptiveFusion::default().fit_with_contrasts(&views, &Labels::none(144), contrasts);
        fit.map(|fit| first_tier(fit.map.apply(items.view()).unwrap().view()))
    };
    let mut contrasts = Contrasts {
        members: (0..144).collect(),
        pairs: (0..144).map(|i| [i, (i + 12) % 144]).collect(),
    };
    let (without, with) = (score(&Contrasts::default()), score(&contrasts));
    assert!(
        without.clone().unwrap() < 0.2 && with.clone().unwrap() > 0.95,
        "{without:?} {with:?}"
    );

    contrasts.pairs.push([0, 144]);
    assert!(matches!(
        score(&contrasts),
        Err(Error::NoSuchItem { position: 144, .. })
    ));
}

#[test]
fn cosine_whitening_shrinks_what_neighbours_differ_in() {
    let parts = Vec::from_iter((0..6).map(|seed| view(seed, |i| i / 12, 3.0)));
    let items = concatenate(
        Axis(1),
        &Vec::from_iter(parts.iter().map(|part| part.view())),
    )
    .unwrap();
    let map = CosineWhitening::default()
        .fit(items.view(), &Labels::none(144))
        .unwrap();
    let mapped = map.apply(items.view()).unwrap();
    let directions = &mapped / &mapped.pow2().sum_axis(Axis(1)).sqrt().insert_axis(Axis(1));
    let (before, after) = (first_tier(items.view()), first_tier(directions.view()));
    assert!(before < 0.9 && after > 0.95, "{before} {after}");
}
