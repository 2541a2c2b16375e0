//! The crate through its public API.

mod labels;
mod matrices;
mod measures;
mod protocols;

use std::path::PathBuf;

use isoshape_numerics::{DistanceMatrix, Labels};
use ndarray::Array2;

/// Items on a line.
fn line(points: &[f64]) -> DistanceMatrix {
    let n = points.len();
    DistanceMatrix::new(Array2::from_shape_fn((n, n), |(i, j)| {
        (points[i] - points[j]).abs()
    }))
    .unwrap()
}

fn names(labels: &Labels) -> Vec<&str> {
    (0..labels.len())
        .map(|i| labels.name(i).unwrap_or(""))
        .collect()
}

fn save(dir: &tempfile::TempDir, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = dir.path().join(name);
    std::fs::write(&path, content).unwrap();
    path
}

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("ISOSHAPE_DATA").expect("set ISOSHAPE_DATA")).join(path)
}
