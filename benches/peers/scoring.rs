//! `scoring MATRIX LABELS`: the time to score a matrix that is in memory, and the scores.

use isoshape::eval::{LabeledMatrix, score};

pub fn run(arguments: &[String]) -> crate::Outcome {
    let [matrix, labels] = arguments else {
        return Err("usage: scoring MATRIX LABELS".into());
    };
    let read = LabeledMatrix::read(matrix, &labels.parse()?, None)?;
    let (seconds, scores) = crate::best_of(5, || score(&read.distances, &read.labels));
    let measures = scores?.micro_average.values();
    println!(
        "{}",
        serde_json::json!({ "seconds": seconds, "measures": measures })
    );
    Ok(())
}
