//! Fitting and using codebooks and mixtures, on generated points near a curved surface.

mod common;

use criterion::Criterion;
use isoshape::encoding::{Assignment, Cells, GmmParams, KMeans, Metric, quantiles};
use ndarray::{Array1, Array2, s};
use rand::{Rng, SeedableRng};

fn points(n: usize, d: usize) -> (Array2<f32>, Array1<f32>) {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let mut noise =
        |rows, columns| Array2::from_shape_simple_fn((rows, columns), || rng.random::<f32>() - 0.5);
    let points = (noise(n, 4).dot(&noise(4, d)) * 8.0).sin() + noise(n, d) * 0.1;
    (points, Array1::ones(n))
}

fn codebooks(c: &mut Criterion) {
    for (n, words) in [(2000, 16), (20_000, 64)] {
        let (points, weights) = points(n, 100);
        let (points, weights) = (points.view(), weights.view());
        for metric in [Metric::Euclidean, Metric::Manhattan] {
            let settings = KMeans {
                words,
                metric,
                ..KMeans::default()
            };
            let name = format!("k-means/{metric:?}/{n}x100/{words}");
            c.bench_function(&name, |b| b.iter(|| settings.fit(points, weights).unwrap()));
        }
        let codebook = KMeans {
            words,
            ..KMeans::default()
        }
        .fit(points, weights)
        .unwrap();
        let (points, weights) = (points.slice(s![..n / 2, ..]), weights.slice(s![..n / 2]));
        let size = format!("{}x100/{words}", n / 2);
        for (name, assignment) in [
            ("hard", Assignment::Hard),
            ("soft", Assignment::Soft),
            ("partial", Assignment::Partial { nearest: 4 }),
        ] {
            c.bench_function(&format!("bag/{name}/{size}"), |b| {
                b.iter(|| codebook.bag(points, weights, assignment).unwrap())
            });
        }
        c.bench_function(&format!("quantiles/{}x100", n / 2), |b| {
            b.iter(|| quantiles(points, weights, 8).unwrap())
        });
        let cells = Cells {
            scales: 25,
            ..Cells::default()
        };
        c.bench_function(&format!("aggregate/{size}"), |b| {
            b.iter(|| codebook.aggregate(points, cells, Assignment::Soft).unwrap())
        });
        let factor = points.slice(s![.., ..50]).abs();
        c.bench_function(&format!("pairs/{size}"), |b| {
            b.iter(|| {
                codebook
                    .pairs(points, factor.view(), Assignment::Soft)
                    .unwrap()
            })
        });
        c.bench_function(&format!("assign/{size}"), |b| {
            b.iter(|| codebook.assign(points, Assignment::Soft).unwrap())
        });
    }
}

fn mixtures(c: &mut Criterion) {
    for (n, components) in [(1000, 16), (5000, 1000)] {
        let (points, weights) = points(n, 64);
        let (points, weights) = (points.view(), weights.view());
        let settings = GmmParams {
            components,
            ..GmmParams::default()
        };
        let (gmm, size) = (
            settings.fit(points, weights).unwrap(),
            format!("{n}x64/{components}"),
        );
        c.bench_function(&format!("gmm/{size}"), |b| {
            b.iter(|| settings.fit(points, weights).unwrap())
        });
        c.bench_function(&format!("fisher-vector/{size}"), |b| {
            b.iter(|| gmm.fisher_vector(points, weights).unwrap())
        });
        c.bench_function(&format!("super-vector/{size}"), |b| {
            b.iter(|| gmm.super_vector(points, weights).unwrap())
        });
    }
}

fn main() {
    common::run(|c| {
        codebooks(c);
        mixtures(c);
    });
}
