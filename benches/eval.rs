//! Scores, splits, and label and matrix files.

mod common;

use criterion::Criterion;
use isoshape::eval::{
    LabelSource, MatrixFile, Protocol, RowIdentity, Split, TierImage, TrainSize,
    classification_accuracy, score,
};
use isoshape::ndarray::Array2;
use isoshape::numerics::{DistanceMatrix, Labels, Metric};
use rand::{Rng, SeedableRng};

fn eval(c: &mut Criterion) {
    let dir = tempfile::tempdir().unwrap();
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    for n in [200, 1_200] {
        let centers = Array2::from_shape_fn((n / 20, 16), |_| rng.random::<f32>());
        let points = Array2::from_shape_fn((n, 16), |(i, axis)| {
            centers[[i / 20, axis]] + 0.7 * rng.random::<f32>()
        });
        let distances = DistanceMatrix::from_vectors(points.view(), Metric::Euclidean).unwrap();
        let labels = Labels::new((0..n).map(|i| i / 20));
        let draw = || Split::stratified(&labels, TrainSize::Fraction(0.6), 5, 0).unwrap();
        let split = &draw()[0];
        let name = |stage: &str| format!("{stage}/{n}");
        c.bench_function(&name("score"), |b| {
            b.iter(|| score(&distances, &labels).unwrap())
        });
        c.bench_function(&name("splits"), |b| b.iter(draw));
        c.bench_function(&name("held out"), |b| {
            b.iter(|| {
                Protocol::HeldOut
                    .evaluate(&distances, &labels, split)
                    .unwrap()
            })
        });
        c.bench_function(&name("classify"), |b| {
            b.iter(|| classification_accuracy(&distances, &labels, split).unwrap())
        });
        c.bench_function(&name("tier image"), |b| {
            b.iter(|| TierImage::new(&distances, &labels).unwrap())
        });

        let ids: Vec<String> = (0..n).map(|i| format!("set/T{i}.off")).collect();
        let table: String = (0..n).map(|i| format!("T{i},c{}\n", i / 20)).collect();
        let path = dir.path().join("labels.csv");
        std::fs::write(&path, table).unwrap();
        let source = LabelSource::File(path);
        c.bench_function(&name("read labels"), |b| {
            b.iter(|| source.read(&ids).unwrap())
        });
        let file = MatrixFile {
            distances,
            rows: RowIdentity::Ids(ids),
        };
        for format in ["npy", "txt"] {
            let path = dir.path().join("d").with_extension(format);
            file.write(&path).unwrap();
            c.bench_function(&name(&format!("write {format}")), |b| {
                b.iter(|| file.write(&path).unwrap())
            });
            c.bench_function(&name(&format!("read {format}")), |b| {
                b.iter(|| MatrixFile::read(&path, None).unwrap())
            });
        }
    }
}

fn main() {
    common::run(eval);
}
