//! The wave kernel signature of vertices and faces that are already in memory.
//!
//! `isoshape-spectral` and `isoshape-descriptors` are all that this needs.

use isoshape_descriptors::Wks;
use isoshape_spectral::{Spectrum, TriMesh};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A wavy 40 x 20 sheet.
    let position = |i: u32| {
        let (x, y) = (f64::from(i % 40), f64::from(i / 40));
        [x, y, 3.0 * (x / 5.0).sin()]
    };
    let corners = (0..760).filter(|i| i % 40 != 39);
    let faces = corners.flat_map(|i| [[i, i + 1, i + 41], [i, i + 41, i + 40]]);
    let mesh = TriMesh::new((0..800).map(position).collect(), faces.collect())?;

    let spectrum = Spectrum::compute(&mesh, 100)?;
    let wks = Wks::default().compute(&spectrum)?;
    println!(
        "first non-zero eigenvalue: {:.5}",
        spectrum.eigenvalues()[1]
    );
    println!("WKS: {} vertices x {} energies", wks.nrows(), wks.ncols());
    Ok(())
}
