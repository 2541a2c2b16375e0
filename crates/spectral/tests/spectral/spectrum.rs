use approx::{assert_abs_diff_eq, assert_relative_eq};
use isoshape_geometry::vec3;
use isoshape_mesh_ops::{perturb, shapes};
use isoshape_spectral::{Discretization, Eigensolver, Laplacian, Mass, SpectralDistance, Spectrum};
use ndarray::{Array2, array};

#[test]
fn a_full_basis_reconstructs_any_function_and_keeps_its_norm() {
    let mesh = perturb::noise(&shapes::icosphere(1), 0.3, 1);
    let functions = Array2::from(mesh.vertices().to_vec()).exp();
    for mass in [Mass::Lumped, Mass::Consistent] {
        let laplacian = Laplacian::with_mass(&mesh, Discretization::Cotan, mass).unwrap();
        let spectrum = Eigensolver::default().solve(&laplacian, 42).unwrap();
        let coefficients = spectrum.project(functions.view()).unwrap();
        assert_abs_diff_eq!(
            spectrum.reconstruct(coefficients.view()).unwrap(),
            functions,
            epsilon = 1e-10
        );
        let product = spectrum
            .inner_product(functions.column(0), functions.column(1))
            .unwrap();
        assert_relative_eq!(
            product,
            coefficients.column(0).dot(&coefficients.column(1)),
            max_relative = 1e-10
        );
    }
}

#[test]
fn heat_damps_a_spheres_coordinates_at_the_rate_two() {
    let sphere = shapes::icosphere(3);
    let (spectrum, x) = (
        Spectrum::compute(&sphere, 16).unwrap(),
        Array2::from(sphere.vertices().to_vec()),
    );
    let diffused = spectrum.diffuse((&x + 1.0).view(), 0.5).unwrap();
    assert_abs_diff_eq!(diffused, &x * (-1.0_f64).exp() + 1.0, epsilon = 2e-3);
    assert!(spectrum.diffuse(x.view(), -1.0).is_err());
    assert!(spectrum.project(x.t()).is_err());
}

#[test]
fn distances_in_a_spheres_first_harmonics_are_scaled_chords() {
    let sphere = shapes::icosphere(3);
    let spectrum = Spectrum::compute(&sphere, 4).unwrap();
    let weights = [
        (SpectralDistance::Biharmonic, 0.25),
        (SpectralDistance::CommuteTime, 0.5),
        (SpectralDistance::Diffusion { time: 0.25 }, (-1.0_f64).exp()),
    ];
    for (kind, weight) in weights {
        let distances = spectrum.distances(kind, &[7]).unwrap();
        for (&distance, &point) in distances.iter().zip(sphere.vertices()) {
            let chord = vec3::norm(vec3::sub(point, sphere.vertices()[7]));
            let truth = chord * (weight * 3.0 / (4.0 * std::f64::consts::PI)).sqrt();
            assert_relative_eq!(distance, truth, max_relative = 0.02);
        }
    }
    assert!(
        spectrum
            .distances(SpectralDistance::Biharmonic, &[642])
            .is_err()
    );
}

#[test]
fn outside_eigenpairs_are_checked_and_then_serve_like_ours() {
    let vectors = array![[0.5, 0.5], [0.5, -0.5]];
    let make = |values, vectors, zeros| {
        Spectrum::from_eigenpairs(values, vectors, array![2.0, 2.0], zeros)
    };
    let spectrum = make(array![-1e-13, 3.0], vectors.clone(), 1).unwrap();
    assert_eq!(spectrum.eigenvalues(), array![0.0, 3.0]);
    assert_eq!((spectrum.area(), spectrum.evidence()), (4.0, None));
    assert_eq!(
        spectrum.project(array![[1.0], [0.0]].view()).unwrap(),
        array![[1.0], [1.0]]
    );
    assert!(make(array![3.0, 1.0], vectors.clone(), 0).is_err());
    assert!(make(array![0.0, f64::NAN], vectors.clone(), 1).is_err());
    assert!(make(array![0.0], vectors.clone(), 1).is_err());
    assert!(make(array![0.0, 3.0], vectors * 9.0, 1).is_err());
}
