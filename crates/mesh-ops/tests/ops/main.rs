//! Properties of every operation, on generated shapes and on real files.

mod generated;
mod real;
mod repair;
mod seams;
mod simplify;
mod surface;

use std::collections::HashMap;

use isoshape_geometry::TriMesh;
use isoshape_spectral::Spectrum;

/// Vertices - edges + faces, after checking that the mesh is closed, manifold and wound alike.
fn euler(mesh: &TriMesh) -> i64 {
    let mut next = HashMap::new();
    for &[a, b, c] in mesh.faces() {
        for (side, apex) in [([a, b], c), ([b, c], a), ([c, a], b)] {
            assert_eq!(next.insert(side, apex), None, "{side:?} occurs twice");
        }
    }
    assert!(
        next.keys().all(|&[a, b]| next.contains_key(&[b, a])),
        "an edge is open"
    );
    let mut fans = 0;
    while let Some(&[v, mut w]) = next.keys().next() {
        fans += 1;
        while let Some(apex) = next.remove(&[v, w]) {
            w = apex;
        }
        next.shrink_to_fit();
    }
    assert_eq!(fans, mesh.vertices().len(), "a vertex is pinched or unused");
    fans as i64 - mesh.faces().len() as i64 / 2
}

/// The first 20 non-zero eigenvalues at unit area.
fn spectrum(mesh: &TriMesh) -> Vec<f64> {
    let spectrum = Spectrum::compute(mesh, 20 + mesh.pieces().count).unwrap();
    let values = spectrum.eigenvalues();
    values
        .iter()
        .skip(spectrum.zero_modes())
        .map(|value| value * spectrum.area())
        .collect()
}

/// The mean relative difference of two spectra.
fn difference(a: &[f64], b: &[f64]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(a, b)| (a / b).ln().abs())
        .sum::<f64>()
        / a.len() as f64
}

/// The mesh with other faces.
fn with_faces(mesh: &TriMesh, edit: impl FnOnce(&mut Vec<[u32; 3]>)) -> TriMesh {
    let (vertices, mut faces) = mesh.clone().into_parts();
    edit(&mut faces);
    TriMesh::new(vertices, faces).unwrap()
}

fn mixed_winding(mesh: &TriMesh) -> TriMesh {
    with_faces(mesh, |faces| {
        faces.iter_mut().step_by(3).for_each(|face| face.swap(1, 2))
    })
}

/// Up to 60 faces on a few lattice points: repeated, collapsed, flat and non-manifold.
fn tangle(seed: u64) -> TriMesh {
    use rand::{Rng, SeedableRng};
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let count = rng.random_range(3..40);
    let vertices = (0..count)
        .map(|_| [(); 3].map(|()| rng.random_range(0..3).into()))
        .collect();
    let faces = (0..rng.random_range(1..60)).map(|_| [(); 3].map(|()| rng.random_range(0..count)));
    TriMesh::new(vertices, faces.collect()).unwrap()
}
