//! PCA and the learners, on generated classes under correlated noise.

mod common;

use criterion::Criterion;
use isoshape::metric_learning::{
    AdaptiveFusion, AdaptiveView, Itml, Labels, Lmnn, Mfml, Pca, WithinClassWhitening,
};
use ndarray::{Array1, Array2, Axis};
use rand::{Rng, SeedableRng};

/// Item i has the class i / 10.
fn items(n: usize, d: usize, seed: u64) -> Array2<f64> {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let mut noise =
        |rows, columns| Array2::from_shape_simple_fn((rows, columns), || rng.random::<f64>() - 0.5);
    let centres = noise(n / 10, d).select(Axis(0), &Vec::from_iter((0..n).map(|i| i / 10)));
    let fading = Array1::from_shape_fn(d, |j| (1.0 + j as f64).powf(-0.5));
    (centres + noise(n, 8).dot(&noise(8, d)) * 3.0 + noise(n, d) * 0.5) * fading
}

fn pca(c: &mut Criterion) {
    for (n, d, dimensions) in [
        (600, 64, 30),
        (100_000, 100, 30),
        (300, 20_000, 50),
        (3000, 2000, 50),
    ] {
        let (items, size) = (items(n, d, 0), format!("{n}x{d}/{dimensions}"));
        let pca = Pca {
            dimensions,
            ..Pca::default()
        };
        c.bench_function(&format!("pca/{size}"), |b| {
            b.iter(|| pca.fit(items.view()).unwrap())
        });
        let map = pca.fit(items.view()).unwrap();
        c.bench_function(&format!("apply/{size}"), |b| {
            b.iter(|| map.apply(items.view()).unwrap())
        });
    }
}

fn learners(c: &mut Criterion) {
    for n in [360, 5000] {
        let views = [0, 1, 2].map(|seed| items(n, 30, seed));
        let views = views.each_ref().map(|view| view.view());
        let labels = Labels::new((0..n).map(|i| i / 10));
        c.bench_function(&format!("whitening/{n}x30"), |b| {
            b.iter(|| {
                WithinClassWhitening::default()
                    .fit(views[0], &labels)
                    .unwrap()
            })
        });
        c.bench_function(&format!("lmnn/{n}x30"), |b| {
            b.iter(|| Lmnn::default().fit(views[0], &labels).unwrap())
        });
        c.bench_function(&format!("itml/{n}x30"), |b| {
            b.iter(|| Itml::default().fit(views[0], &labels).unwrap())
        });
        c.bench_function(&format!("adaptive/3x{n}x30"), |b| {
            let (views, none) = (views.map(AdaptiveView::new), Labels::none(n));
            b.iter(|| AdaptiveFusion::default().fit(&views, &none).unwrap())
        });
        c.bench_function(&format!("mfml/3x{n}x30"), |b| {
            b.iter(|| Mfml::default().fit(&views, &labels).unwrap())
        });
    }
}

fn main() {
    common::run(|c| {
        pca(c);
        learners(c);
    });
}
