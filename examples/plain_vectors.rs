//! Learn a metric, re-rank and score, on vectors that are not shapes.
//!
//! `isoshape-metric-learning`, `isoshape-rerank` and `isoshape-eval` are all that this needs.

use isoshape_eval::ndarray::Array2;
use isoshape_eval::{DistanceMatrix, Labels, Metric, Protocol, Split, TrainSize};
use isoshape_metric_learning::Lmnn;
use isoshape_rerank::Reranker;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // 20 classes of 15. Every column tells the class, but half of them are mostly noise.
    let hash = |seed: usize| ((seed as f64).sin() * 43_758.545).fract();
    let items = Array2::from_shape_fn((300, 16), |(i, j)| {
        hash(i / 15 * 16 + j) + [0.45, 2.0][j % 2] * hash(1000 + i * 16 + j)
    });
    let labels = Labels::new((0..300).map(|i| i / 15));

    let split = &Split::stratified(&labels, TrainSize::Fraction(0.4), 1, 0)?[0];
    let fit = Lmnn::default().fit(items.view(), &labels.keep_only(&split.train))?;
    let plain = DistanceMatrix::from_vectors(items.view(), Metric::Euclidean)?;
    let learned =
        DistanceMatrix::from_vectors(fit.map.apply(items.view())?.view(), Metric::Euclidean)?;
    let reranked = Reranker::default().rerank(&learned)?;

    for (name, distances) in [
        ("plain", plain),
        ("learned", learned),
        ("re-ranked", reranked),
    ] {
        let held_out = Protocol::HeldOut.evaluate(&distances, &labels, split)?;
        println!(
            "{name:>9}: first tier {:.3}",
            held_out.scores.micro_average.ft
        );
    }
    Ok(())
}
