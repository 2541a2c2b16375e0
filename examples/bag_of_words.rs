//! Turn weighted sets of vectors, of any origin, into one vector each.

use isoshape_encoding::ndarray::{Array1, Array2};
use isoshape_encoding::{Assignment, KMeans};

/// 500 points on an arc of the unit circle.
fn arc(turns: f32) -> Array2<f32> {
    Array2::from_shape_fn((500, 2), |(i, axis)| {
        (std::f32::consts::TAU * (turns * i as f32 / 500.0 + axis as f32 / 4.0)).cos()
    })
}

fn main() -> Result<(), isoshape_encoding::Error> {
    let weights = Array1::ones(500);
    let codebook = KMeans {
        words: 6,
        ..KMeans::default()
    }
    .fit(arc(1.0).view(), weights.view())?;
    for turns in [0.25, 0.5, 1.0] {
        let bag = codebook.bag(arc(turns).view(), weights.view(), Assignment::Soft)?;
        println!("{turns:.2} of a turn: {bag:.2}");
    }
    Ok(())
}
