//! What every descriptor promises, whatever it measures.

use isoshape_descriptors::*;
use isoshape_geometry::TriMesh;
use isoshape_mesh_ops::{Creature, Species, perturb, shapes};
use ndarray::{Array1, Axis, concatenate};

/// Every descriptor, with the relative change that a rigid motion or a new order may cause.
fn all() -> Vec<(Box<dyn Descriptor>, f32)> {
    const ROUNDING: f32 = 1e-3;
    // Its samples are drawn anew when the faces come in another order.
    const SAMPLING: f32 = 0.05;
    vec![
        (Box::new(DepthPatches::default()), ROUNDING),
        (Box::new(GeodesicBalls::default()), ROUNDING),
        (Box::new(Hks::default()), ROUNDING),
        (Box::new(LocalMoments::default()), ROUNDING),
        (Box::new(Lsf::default()), SAMPLING),
        (Box::new(Mft::default()), ROUNDING),
        (Box::new(Msc::default()), ROUNDING),
        (Box::new(Posture::default()), ROUNDING),
        (Box::new(SdGdm::default()), ROUNDING),
        (Box::new(ShapeDna::default()), ROUNDING),
        (Box::new(SiHks::default()), ROUNDING),
        (Box::new(Thickness::default()), ROUNDING),
        (Box::new(ThicknessProfile::default()), ROUNDING),
        (Box::new(Wks::default()), ROUNDING),
    ]
}

/// For each descriptor, the mean and the root mean square of each column: free of row order.
fn summaries(mesh: TriMesh) -> Vec<Array1<f32>> {
    let surface = Surface::new(mesh, Default::default(), 100).unwrap();
    let summary = |(descriptor, _): (Box<dyn Descriptor>, _)| {
        let name = descriptor.name();
        let signature = descriptor.describe(&surface);
        let signature = signature.unwrap_or_else(|error| panic!("{name}: {error}"));
        let rows = signature.rows();
        assert!(rows.iter().all(|x| x.is_finite()), "{name} is not finite");
        let means = rows.mean_axis(Axis(0)).expect("there is a row");
        let squares = rows.pow2().mean_axis(Axis(0)).unwrap();
        concatenate![Axis(0), means, squares.sqrt()]
    };
    all().into_iter().map(summary).collect()
}

fn change(a: &Array1<f32>, b: &Array1<f32>) -> f32 {
    ((a - b).pow2().sum() / a.pow2().sum()).sqrt()
}

/// Noise breaks ties, between which the order of the vertices would decide.
fn creature(species: Species) -> TriMesh {
    perturb::noise(&Creature::new(species).pose(1).mesh(600), 0.02, 1)
}

#[test]
fn placement_size_and_order_change_nothing() {
    let mesh = creature(Species::Horse);
    let expected = summaries(mesh.clone());
    for (what, changed) in [
        ("rotation", perturb::rotate(&mesh, 1)),
        ("translation", perturb::translate(&mesh, [1e6, -3.0, 5.0])),
        ("mirroring", perturb::mirror(&mesh)),
        ("shrinking", perturb::scale(&mesh, 1e-8)),
        ("enlarging", perturb::scale(&mesh, 1e8)),
        ("shuffling", perturb::shuffle(&mesh, 1)),
    ] {
        let pairs = expected.iter().zip(summaries(changed));
        for ((descriptor, tolerance), (expected, found)) in all().iter().zip(pairs) {
            let (name, change) = (descriptor.name(), change(expected, &found));
            assert!(change < *tolerance, "{what} changes {name} by {change}");
        }
    }
}

#[test]
fn another_species_changes_everything() {
    let [horse, octopus] = [Species::Horse, Species::Octopus].map(|s| summaries(creature(s)));
    for ((descriptor, tolerance), (a, b)) in all().iter().zip(horse.iter().zip(&octopus)) {
        let (name, change) = (descriptor.name(), change(a, b));
        assert!(change > 3.0 * tolerance, "{name} changes by only {change}");
    }
}

#[test]
fn odd_meshes_give_finite_values_of_one_width() {
    let corners = vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let faces = vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    let triangle = TriMesh::new(corners[..3].to_vec(), faces[..1].to_vec()).unwrap();
    let tetrahedron = TriMesh::new(corners, faces).unwrap();
    let add_piece = |mesh: TriMesh, i: i32| {
        let piece = perturb::scale(&tetrahedron, 1.0 + 0.01 * f64::from(i));
        let offset = [4.0 * f64::from(i), 0.0, 0.0];
        shapes::join(&mesh, &perturb::translate(&piece, offset))
    };
    let pieces = (1..=220).fold(shapes::icosphere(1), add_piece);
    let widths = |mesh| -> Vec<usize> { summaries(mesh).iter().map(|s| s.len()).collect() };
    let expected = widths(shapes::icosphere(2));
    let flat = shapes::grid(1.0, 1.0, 8, 8);
    for mesh in [triangle, tetrahedron, pieces, flat] {
        assert_eq!(widths(mesh), expected);
    }
}

#[test]
fn a_bad_setting_is_named() {
    let spectrum = isoshape_spectral::Spectrum::compute(&shapes::icosphere(1), 10).unwrap();
    let wks = Wks {
        sigma: f64::NAN,
        ..Wks::default()
    };
    let message = wks.compute(&spectrum).unwrap_err().to_string();
    assert!(message.starts_with("sigma is NaN"), "{message}");
}

#[test]
fn a_spectrum_that_is_too_short_is_refused() {
    let mesh = shapes::icosphere(2);
    let spectrum = isoshape_spectral::Spectrum::compute(&mesh, 10).unwrap();
    let wks = Wks::default().compute(&spectrum).unwrap_err();
    assert!(matches!(
        wks,
        Error::TooFewEigenpairs {
            needed: 100,
            found: 10
        }
    ));
    let dna = ShapeDna::default().compute(&mesh, &spectrum).unwrap_err();
    assert!(matches!(
        dna,
        Error::TooFewEigenpairs {
            needed: 41,
            found: 10
        }
    ));
}
