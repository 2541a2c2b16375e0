//! Values against analytic results and other programs.

use std::f64::consts::PI;

use approx::assert_relative_eq;
use isoshape_descriptors::*;
use isoshape_geometry::TriMesh;
use isoshape_mesh_ops::{perturb, shapes};
use isoshape_spectral::Discretization;
use ndarray::{Array1, Array2, Axis, array, s};

/// A sphere of radius 3, with its harmonics up to degree 4.
fn sphere() -> Surface {
    let mesh = perturb::scale(&shapes::icosphere(4), 3.0);
    Surface::new(mesh, Default::default(), 25).unwrap()
}

/// The eigenvalue of degree l at unit area, and its multiplicity.
fn harmonic(l: usize) -> (f64, f64) {
    (4.0 * PI * (l * (l + 1)) as f64, (2 * l + 1) as f64)
}

/// The first `count` of `value(l)`, each 2l + 1 times, from l = `first`.
fn repeated(first: usize, count: usize, value: impl Fn(usize) -> f64) -> Array1<f64> {
    let copies = (first..).flat_map(|l| vec![value(l); 2 * l + 1]);
    copies.take(count).collect()
}

/// The mean is held to `tolerance`. Single rows get three times that: the mesh is a poorer sphere
/// at its twelve vertices with five neighbours.
fn assert_every_row(rows: Array2<f32>, expected: &Array1<f64>, tolerance: f64) {
    let rows = rows.mapv(f64::from);
    let mean = rows.mean_axis(Axis(0)).unwrap();
    assert_relative_eq!(mean, expected, max_relative = tolerance);
    for row in rows.rows() {
        assert_relative_eq!(row, expected.view(), max_relative = 3.0 * tolerance);
    }
}

#[test]
fn shape_dna_of_a_sphere_is_l_times_l_plus_1() {
    let sphere = sphere();
    let at_unit_area = repeated(1, 24, |l| harmonic(l).0);
    for (normalization, size) in [
        (Normalization::Area, 36.0 * PI),
        (Normalization::Volume, (36.0 * PI).powf(2.0 / 3.0)),
        (Normalization::None, 1.0),
    ] {
        let dna = ShapeDna {
            count: 24,
            normalization,
            ..ShapeDna::default()
        };
        let found = dna.compute(sphere.mesh(), sphere.spectrum()).unwrap();
        let expected = &at_unit_area * (size / (36.0 * PI));
        assert_relative_eq!(found, expected, max_relative = 0.01);
    }
}

#[test]
fn kernel_signatures_of_a_sphere_follow_the_addition_theorem() {
    // At unit area, the squares of the harmonics of degree l sum to 2l + 1 everywhere.
    let sphere = sphere();
    let heat = |t: f64| {
        (0..5)
            .map(harmonic)
            .map(|(l, m)| m * (-l * t).exp())
            .sum::<f64>()
    };
    let hks = |values| Hks {
        times: 3,
        range: Some([0.01, 0.16]),
        values,
        eigenpairs: 25,
    };
    let hks = |values| hks(values).compute(sphere.spectrum()).unwrap();
    let expected = array![0.01, 0.04, 0.16].mapv(heat);
    assert_every_row(hks(ValueScale::Linear), &expected, 0.01);
    assert_every_row(hks(ValueScale::Logarithmic), &(expected + 0.02).ln(), 0.01);

    let wks = Wks {
        eigenpairs: 25,
        ..Wks::default()
    };
    let wks = wks.compute(sphere.spectrum()).unwrap();
    assert_every_row(wks, &Array1::ones(100), 0.01);

    let slope = |j: usize| {
        let at = |side: f64| heat((1.0 + 0.2 * j as f64 + side).exp2() / 40_000.0).ln();
        (at(0.1) - at(-0.1)) / 0.2
    };
    let modulus = |f: usize| {
        let phase = |j: usize| 2.0 * PI * ((f + 1) * j) as f64 / 96.0;
        let part = |wave: fn(f64) -> f64| (0..96).map(|j| slope(j) * wave(phase(j))).sum::<f64>();
        part(f64::cos).hypot(part(f64::sin))
    };
    let sihks = SiHks {
        eigenpairs: 25,
        frequencies: 6,
        ..SiHks::default()
    };
    let sihks = sihks.compute(sphere.spectrum()).unwrap();
    assert_every_row(sihks, &Array1::from_shape_fn(6, modulus), 0.02);
}

#[test]
fn distance_spectra_of_a_sphere_are_legendre_coefficients() {
    let sphere = sphere();
    // The squared biharmonic distance has eigenvalues 2 Σ λ⁻², and -2 λ⁻² for each harmonic.
    let total: f64 = (1..5).map(harmonic).map(|(l, m)| m / (l * l)).sum();
    let expected = repeated(1, 22, |l| harmonic(l).0.powi(-2) / total);
    let mft = Mft {
        eigenpairs: 25,
        ..Mft::default()
    };
    let mft = mft.compute(sphere.spectrum()).unwrap();
    assert_relative_eq!(mft.mapv(f64::from), expected, max_relative = 0.02);

    // The arc length has eigenvalues of π/2 and -π/8 radii for degrees 0 and 1.
    let radius = (4.0 * PI).sqrt().recip();
    let expected = repeated(0, 4, |l| radius * PI / [2.0, 8.0][l]);
    let sd_gdm = SdGdm {
        count: 4,
        power: 1.0,
    };
    let found = sd_gdm.compute(&sphere).unwrap().mapv(f64::from);
    assert_relative_eq!(found, expected, max_relative = 0.04);
}

#[test]
fn lsf_of_a_sphere_counts_the_area_of_each_shell() {
    // Within a chord c lies an area of πc². All pairs here fall in the middle bins of α and γ, and
    // the first of β.
    let lsf = Lsf {
        radii: [0.15, 0.15],
        ..Lsf::default()
    };
    let histograms = lsf.compute(&shapes::icosphere(4)).unwrap();
    let mean = histograms.pow2().mean_axis(Axis(0)).unwrap();
    for shell in 0..5 {
        let expected = (2 * shell + 1) as f32 / 25.0;
        assert_relative_eq!(mean[125 * shell + 52], expected, epsilon = 0.02);
    }
}

#[test]
fn the_keypoints_of_a_capsule_are_its_tips() {
    let mesh = shapes::capsule(0.2, 4.0, 12);
    let surface = Surface::new(mesh.clone(), Default::default(), 21).unwrap();
    let keypoints = Msc::default().keypoints(&mesh, surface.spectrum()).unwrap();
    let heights: Vec<f64> = keypoints.iter().map(|&v| mesh.vertices()[v][2]).collect();
    assert_eq!(heights.len(), 2);
    assert_relative_eq!((heights[0] - heights[1]).abs(), 4.4, epsilon = 1e-9);
}

#[test]
fn msc_of_a_sphere_follows_archimedes() {
    // Degree 1 embeds a sphere as itself. The area within a chord grows as its square, and the
    // cosine is uniform. Of the two balls, one has half the diameter and one holds everything.
    let sphere = sphere();
    let msc = Msc {
        eigenpairs: 4,
        dimensions: 3,
        scales: 2,
        reach: 2.0,
        ..Msc::default()
    };
    let rows = msc.compute(sphere.mesh(), sphere.spectrum()).unwrap();
    let shares = rows.pow2();
    let share = |ball: usize, bins: std::ops::Range<usize>| shares.slice(s![ball, bins]).sum();
    assert_relative_eq!(share(0, 0..32), 0.25, epsilon = 0.02);
    assert_relative_eq!(share(1, 0..32), 0.5625, epsilon = 0.02);
    assert_relative_eq!(share(0, 64..111), 0.0, epsilon = 1e-3);
    assert_relative_eq!(share(1, 64..96), 0.5, epsilon = 0.02);
}

/// The values are those of pyFM 1.3.1's `HKS(.., scaled=False)` and `WKS(.., sigma=0.45,
/// scaled=True)`, on LaPy 1.7.0's `Solver(mesh, lump=True).eigs(k=30)` of this mesh at unit area.
#[test]
fn hks_and_wks_match_pyfm() {
    let (flat, faces) = shapes::grid(2.0, 1.0, 16, 10).into_parts();
    let lift = |[x, y, _]: [f64; 3]| [x, y, 0.3 * (3.0 * x).sin() * (2.0 * y).cos()];
    let mesh = TriMesh::new(flat.into_iter().map(lift).collect(), faces).unwrap();
    let surface = Surface::new(mesh, Discretization::Cotan, 30).unwrap();
    let spectrum = surface.spectrum();
    let at_vertices = |rows: Array2<f32>| rows.select(Axis(0), &[0, 60, 125]);

    let hks = Hks {
        times: 3,
        range: Some([0.01, 1.0]),
        eigenpairs: 30,
        ..Hks::default()
    };
    let expected = array![
        [38.243, 3.377778, 1.017453],
        [8.228387, 1.454249, 1.000787],
        [7.733079, 1.45897, 1.002455]
    ];
    let found = at_vertices(hks.compute(spectrum).unwrap());
    assert_relative_eq!(found, expected, max_relative = 1e-4);

    let wks = Wks {
        energies: 3,
        range: Some([2.0, 5.0]),
        sigma: 0.45 / 1.5,
        eigenpairs: 30,
        ..Wks::default()
    };
    let expected = array![
        [2.204905, 3.341658, 4.824078],
        [0.356988, 0.752444, 0.83399],
        [0.403006, 0.731527, 0.79653]
    ];
    let found = at_vertices(wks.compute(spectrum).unwrap());
    assert_relative_eq!(found, expected, max_relative = 1e-4);
}
