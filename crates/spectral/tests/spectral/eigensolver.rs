use approx::assert_relative_eq;
use isoshape_geometry::{TriMesh, vec3};
use isoshape_mesh_ops::{perturb, shapes};
use isoshape_spectral::Discretization::{Cotan, Delaunay};
use isoshape_spectral::{Eigensolver, Error, Laplacian, Mass, Spectrum};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{BOTH, Truth, book, copies, slivers};

#[test]
fn a_sphere_has_l_times_l_plus_one_with_multiplicities() {
    let spectrum = Spectrum::compute(&shapes::icosphere(4), 49).unwrap();
    let truth =
        (0..7).flat_map(|l| std::iter::repeat_n(f64::from(l * (l + 1)), 2 * l as usize + 1));
    for (&value, truth) in spectrum.eigenvalues().iter().zip(truth) {
        assert_relative_eq!(value, truth, max_relative = 0.02);
    }
}

#[test]
fn icospheres_are_right_at_every_k() {
    for level in 1..=3 {
        let truth = Truth::of(&shapes::icosphere(level), Cotan);
        for k in 1..=120 {
            truth.check_pairs(k, 1e-4);
            truth.check_pairs(k, 1e-8);
        }
    }
}

#[test]
fn identical_pieces_give_every_copy() {
    let truth = Truth::of(&copies(&shapes::icosphere(1), 13), Delaunay);
    for k in [1, 12, 13, 14, 30, 52, 53, 100, 300] {
        truth.check(k);
    }
    assert_eq!(truth.check_pairs(100, 1e-4).zero_modes(), 13);
}

#[test]
fn a_soup_is_solved_triangle_by_triangle() {
    let truth = Truth::of(&perturb::soup(&shapes::grid(1.0, 0.7, 10, 5)), Delaunay);
    for k in [50, 100, 101, 150, 300] {
        truth.check(k);
    }
}

#[test]
fn huge_multiplicities_and_tight_clusters_are_complete() {
    for spread in [0.0, 1e-11, 1e-8, 1e-6, 1e-4] {
        let truth = Truth::of(&book(70, 3, spread), Cotan);
        for k in [2, 10, 60, 71, 100] {
            truth.check(k);
        }
    }
}

#[test]
fn a_few_of_hundreds_of_copies_are_found_without_the_rest() {
    let truth = Truth::of(&book(260, 1, 0.0), Cotan);
    for k in [3, 20] {
        truth.check(k);
        assert!(truth.check_pairs(k, 1e-4).evidence().unwrap().count < k);
    }
}

#[test]
fn a_torus_a_needle_and_open_patches_are_right() {
    let holed = perturb::holes(&shapes::icosphere(3), 0.3, 1);
    let meshes = [
        shapes::torus(1.0, 0.4, 32, 14),
        shapes::capsule(0.5, 59.0, 5),
        shapes::grid(1.0, 1.0, 20, 20),
        shapes::grid(300.0, 1.0, 300, 1),
        isoshape_mesh_ops::repair(&holed).unwrap().mesh,
    ];
    for (mesh, discretization) in meshes.iter().zip(BOTH.into_iter().cycle()) {
        let truth = Truth::of(mesh, discretization);
        [2, 30, 100].into_iter().for_each(|k| truth.check(k));
    }
}

#[test]
fn slivers_are_right() {
    for (height, discretization) in [1e-3, 1e-6, 0.0]
        .into_iter()
        .flat_map(|h| BOTH.map(|d| (h, d)))
    {
        let truth = Truth::of(&slivers(&shapes::icosphere(2), 9, height), discretization);
        [5, 60, 140].into_iter().for_each(|k| truth.check(k));
    }
}

#[test]
fn pieces_of_very_different_sizes_are_right() {
    let sphere = perturb::noise(&shapes::icosphere(2), 0.2, 1);
    let truth = Truth::of(
        &shapes::join(&perturb::scale(&sphere, 1e-3), &sphere),
        Cotan,
    );
    [2, 3, 100, 163].into_iter().for_each(|k| truth.check(k));
}

#[test]
fn units_do_not_matter() {
    let mesh = perturb::noise(&shapes::torus(1.0, 0.4, 20, 12), 0.3, 2);
    let unit = Spectrum::compute(&mesh, 40).unwrap();
    for scale in [1e-9, 1e9, 1e-60, 1e60] {
        let truth = Truth::of(&perturb::scale(&mesh, scale), Delaunay);
        truth.check(40);
        let scaled = truth.check_pairs(40, 1e-4);
        let values = &scaled.eigenvalues() * (scale * scale);
        assert_relative_eq!(values, unit.eigenvalues(), max_relative = 1e-7);
        assert_relative_eq!(
            &scaled.eigenvectors() * scale,
            unit.eigenvectors(),
            epsilon = 1e-3
        );
    }
}

#[test]
fn small_meshes_give_up_to_all_their_pairs() {
    for n in (4..40).step_by(2).chain((40..=300).step_by(26)) {
        let strip = shapes::grid(n as f64 / 3.0, 1.0, n / 2 - 1, 1);
        let truth = Truth::of(&perturb::noise(&strip, 0.2, n as u64), Delaunay);
        for k in [1, 2, n / 3, n / 2, n - 1, n, n + 7] {
            truth.check(k);
        }
    }
}

#[test]
fn consistent_mass_is_right() {
    let mesh = shapes::join(
        &shapes::torus(1.0, 0.4, 20, 12),
        &shapes::grid(2.0, 1.0, 9, 5),
    );
    for discretization in BOTH {
        let truth =
            Truth::new(Laplacian::with_mass(&mesh, discretization, Mass::Consistent).unwrap());
        [3, 50, 300].into_iter().for_each(|k| truth.check(k));
    }
}

#[test]
fn a_large_mesh_is_right_and_the_same_at_any_thread_count() {
    let (columns, rows) = (150, 120);
    let laplacian = Laplacian::new(&shapes::grid(1.5, 1.0, columns, rows), Delaunay).unwrap();
    let solve = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| Eigensolver::default().solve(&laplacian, 20))
            .unwrap()
    };
    let spectrum = solve(1);
    assert!(spectrum == solve(3));
    let mode = |i: u32| (f64::from(i / 9) / 1.5).powi(2) + f64::from(i % 9).powi(2);
    let mut truth: Vec<_> = (0..81)
        .map(|i| mode(i) * std::f64::consts::PI.powi(2))
        .collect();
    truth.sort_by(f64::total_cmp);
    assert_relative_eq!(
        spectrum.eigenvalues().to_vec()[..],
        truth[..20],
        max_relative = 3e-3
    );
}

#[test]
fn bad_requests_are_refused() {
    let laplacian = Laplacian::new(&shapes::icosphere(5), Cotan).unwrap();
    let solver = Eigensolver::default();
    assert!(matches!(
        solver.solve(&laplacian, 0),
        Err(Error::BadInput(_))
    ));
    assert!(matches!(
        solver.solve(&laplacian, usize::MAX),
        Err(Error::TooLarge(_))
    ));
    for tolerance in [0.0, -1.0, 2.0, f64::NAN] {
        assert!(matches!(
            solver.tolerance(tolerance).solve(&laplacian, 5),
            Err(Error::BadInput(_))
        ));
    }
}

#[test]
fn an_unreachable_tolerance_is_an_error() {
    let laplacian = Laplacian::new(&slivers(&shapes::icosphere(2), 2, 0.0), Cotan).unwrap();
    let result = Eigensolver::default()
        .tolerance(1e-12)
        .solve(&laplacian, 10);
    assert!(matches!(result, Err(Error::NoConvergence { .. })));
}

#[test]
fn a_profile_counts_the_work() {
    let laplacian = Laplacian::new(&shapes::icosphere(3), Cotan).unwrap();
    let products = |k| {
        let phases = Eigensolver::default().profile(&laplacian, k).unwrap();
        phases.iter().map(|phase| phase.products).sum::<usize>()
    };
    assert!(products(100) > 3 * products(10));
}

/// Triangles on nearby numbers of random points: non-manifold, non-orientable, often in pieces.
fn tangle() -> impl Strategy<Value = TriMesh> {
    let corner = (prop::array::uniform3(-1.0..1.0), 1..4usize, 4..9usize);
    prop::collection::vec(corner, 10..200).prop_map(|corners| {
        let n = corners.len();
        let faces = (0..n).map(|i| [0, corners[i].1, corners[i].2].map(|by| ((i + by) % n) as u32));
        let vertices = (0..n).map(|i| vec3::scale(corners[i].0, 1.0 + i as f64 / 10.0));
        TriMesh::new(vertices.collect(), faces.collect()).unwrap()
    })
}

fn bumpy() -> impl Strategy<Value = TriMesh> {
    (3..20usize, 3..14usize, 0.0..1.0, 0.0..0.5, any::<u64>()).prop_map(
        |(a, b, noise, holes, seed)| {
            let mesh = perturb::noise(&shapes::torus(1.0, 0.3, a, b), noise, seed);
            isoshape_mesh_ops::repair(&perturb::holes(&mesh, holes, seed))
                .unwrap()
                .mesh
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_meshes_are_right(
        mesh in prop_oneof![tangle(), bumpy()],
        k in 1..100usize,
        discretization in prop::sample::select(&BOTH[..]),
    ) {
        Truth::of(&mesh, discretization).check(k);
    }
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn real_meshes_are_right() {
    let data =
        std::path::PathBuf::from(std::env::var_os("ISOSHAPE_DATA").expect("set ISOSHAPE_DATA"));
    let meshes = |folder: &str, every: usize| {
        let files = isoshape_mesh_io::find_meshes(data.join(folder))
            .unwrap()
            .files;
        let meshes = files
            .into_iter()
            .step_by(every)
            .map(|file| isoshape_mesh_io::read(file.path).unwrap());
        meshes.map(|mesh| isoshape_mesh_ops::repair(&mesh).unwrap().mesh)
    };
    for mesh in meshes("shrec11", 20).chain(meshes("mcgill", 100)) {
        Truth::of(&mesh, Delaunay).check(100);
    }
    for mesh in meshes("poses", 11) {
        let laplacian = Laplacian::new(&mesh, Cotan).unwrap();
        let solve = |solver: Eigensolver| solver.solve(&laplacian, 100).unwrap();
        let (quick, exact) = (
            solve(Eigensolver::default()),
            solve(Eigensolver::default().tolerance(1e-8)),
        );
        assert_relative_eq!(
            quick.eigenvalues(),
            exact.eigenvalues(),
            max_relative = 1e-5
        );
    }
}
