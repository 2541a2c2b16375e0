use approx::{assert_abs_diff_eq, assert_relative_eq};
use isoshape_geometry::TriMesh;
use isoshape_mesh_ops::{perturb, shapes};
use isoshape_spectral::Discretization::{Cotan, Delaunay};
use isoshape_spectral::{Csr, Eigensolver, Error, Laplacian, Mass, Spectrum};
use ndarray::{Array1, Array2, array, s};

use crate::support::{BOTH, Truth, book, dense, slivers};

fn eigenvalues(mesh: &TriMesh) -> Array1<f64> {
    Spectrum::compute(mesh, 12)
        .unwrap()
        .eigenvalues()
        .to_owned()
}

#[test]
fn a_right_triangle_has_the_textbook_matrices() {
    let vertices = vec![[0.0; 3], [3.0, 0.0, 0.0], [0.0, 3.0, 0.0]];
    let mesh = TriMesh::new(vertices, vec![[0, 1, 2]]).unwrap();
    for discretization in BOTH {
        let laplacian = Laplacian::with_mass(&mesh, discretization, Mass::Consistent).unwrap();
        let stiffness = array![[1.0, -0.5, -0.5], [-0.5, 0.5, 0.0], [-0.5, 0.0, 0.5]];
        assert_abs_diff_eq!(
            dense(3, laplacian.stiffness_entries()),
            stiffness,
            epsilon = 1e-12
        );
        let mass = (Array2::eye(3) + 1.0) * (4.5 / 12.0);
        assert_abs_diff_eq!(dense(3, laplacian.mass_entries()), mass, epsilon = 1e-12);
        assert_abs_diff_eq!(laplacian.masses(), array![1.5, 1.5, 1.5], epsilon = 1e-12);
    }
}

#[test]
fn delaunay_weights_are_never_negative_and_keep_the_area() {
    let rough = perturb::noise(&shapes::icosphere(2), 1.0, 3);
    let meshes = [
        perturb::holes(&rough, 0.2, 1),
        perturb::noise(&book(5, 4, 0.0), 0.8, 1),
        rough,
    ];
    for mesh in meshes {
        let negative = |laplacian: &Laplacian| {
            laplacian
                .stiffness_entries()
                .any(|(i, j, x)| i != j && x > 1e-5)
        };
        assert!(negative(&Laplacian::new(&mesh, Cotan).unwrap()));
        let laplacian = Laplacian::new(&mesh, Delaunay).unwrap();
        assert!(!negative(&laplacian));
        assert_relative_eq!(laplacian.masses().sum(), mesh.area(), max_relative = 1e-4);
    }
}

#[test]
fn delaunay_does_not_depend_on_the_diagonals_of_a_flat_mesh() {
    let vertices = vec![
        [-2.0, 0.0, 0.0],
        [0.0, -1.0, 0.0],
        [2.0, 0.0, 0.0],
        [0.0, 1.1, 0.0],
    ];
    let stiffness = |faces: [[u32; 3]; 2], discretization| {
        let mesh = TriMesh::new(vertices.clone(), faces.to_vec()).unwrap();
        dense(
            4,
            Laplacian::new(&mesh, discretization)
                .unwrap()
                .stiffness_entries(),
        )
    };
    let (long, short) = ([[0, 1, 2], [0, 2, 3]], [[0, 1, 3], [1, 2, 3]]);
    assert_abs_diff_eq!(
        stiffness(long, Delaunay),
        stiffness(short, Cotan),
        epsilon = 1e-12
    );
}

#[test]
fn winding_order_and_position_do_not_matter() {
    for mesh in [shapes::icosphere(2), book(5, 6, 0.1)].map(|mesh| perturb::noise(&mesh, 0.5, 4)) {
        let (vertices, mut faces) = mesh.clone().into_parts();
        faces.iter_mut().step_by(3).for_each(|face| face.reverse());
        let variants = [
            TriMesh::new(vertices, faces).unwrap(),
            perturb::shuffle(&mesh, 1),
            perturb::mirror(&mesh),
            perturb::translate(&perturb::rotate(&mesh, 1), [1e6; 3]),
        ];
        for variant in variants {
            assert_relative_eq!(
                eigenvalues(&variant),
                eigenvalues(&mesh),
                max_relative = 1e-6
            );
        }
    }
}

#[test]
fn triangles_without_area_hardly_change_the_spectrum() {
    let sphere = shapes::icosphere(3);
    let (mut vertices, mut faces) = slivers(&sphere, 50, 0.0).into_parts();
    // A face shrunk to a point, and one with a repeated corner.
    let [a, b, c] = faces[1].map(|v| v as usize);
    (vertices[b], vertices[c]) = (vertices[a], vertices[a]);
    faces.push([5, 5, 9]);
    let mesh = TriMesh::new(vertices, faces).unwrap();
    for discretization in BOTH {
        let laplacian = Laplacian::new(&mesh, discretization).unwrap();
        let spectrum = Eigensolver::default().solve(&laplacian, 12).unwrap();
        assert_relative_eq!(
            spectrum.eigenvalues(),
            eigenvalues(&sphere),
            max_relative = 0.02
        );
    }
}

#[test]
fn an_unused_vertex_takes_no_part() {
    let (mut vertices, faces) = shapes::icosphere(1).into_parts();
    vertices.insert(0, [9.0; 3]);
    let mesh = TriMesh::new(
        vertices,
        faces.iter().map(|face| face.map(|v| v + 1)).collect(),
    );
    let spectrum = Spectrum::compute(&mesh.unwrap(), 100).unwrap();
    let plain = Spectrum::compute(&shapes::icosphere(1), 100).unwrap();
    assert_eq!(spectrum.zero_modes(), 1);
    assert_relative_eq!(
        spectrum.eigenvalues(),
        plain.eigenvalues(),
        max_relative = 1e-10
    );
    assert!(spectrum.eigenvectors().row(0).iter().all(|&x| x == 0.0));
}

#[test]
fn a_mesh_without_area_is_refused() {
    let line = TriMesh::new(vec![[0.0; 3], [1.0; 3], [2.0; 3]], vec![[0, 1, 2]]).unwrap();
    assert_eq!(Spectrum::compute(&line, 2), Err(Error::NoArea(0.0)));
}

fn from_dense(stiffness: &Array2<f64>, mass: &Array2<f64>) -> Result<Laplacian, Error> {
    let compress = |matrix: &Array2<f64>| {
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in matrix.rows() {
            for (column, &value) in row.iter().enumerate().filter(|entry| *entry.1 != 0.0) {
                columns.push(column);
                values.push(value);
            }
            starts.push(columns.len());
        }
        (starts, columns, values)
    };
    let parts = [stiffness, mass].map(compress);
    let [l, m] = parts.each_ref().map(|(row_starts, columns, values)| Csr {
        row_starts,
        columns,
        values,
    });
    Laplacian::from_csr(l, m)
}

/// The second difference on `n` points between fixed ends.
fn string(n: usize) -> Array2<f64> {
    Array2::from_shape_fn((n, n), |(i, j)| [2.0, -1.0, 0.0][i.abs_diff(j).min(2)])
}

#[test]
fn a_callers_matrices_with_fixed_ends_have_no_zero_mode() {
    let n = 300;
    for (scale, offset) in [(1.0, 0.0), (1e12, 0.0), (1.0, 50.0)] {
        let stiffness = (string(n) + Array2::<f64>::eye(n) * offset) * scale;
        let laplacian = from_dense(&stiffness, &Array2::eye(n)).unwrap();
        let spectrum = Eigensolver::default()
            .tolerance(1e-9)
            .solve(&laplacian, 20)
            .unwrap();
        let angle = |j: usize| (j + 1) as f64 * std::f64::consts::PI / (n + 1) as f64;
        let truth = Array1::from_shape_fn(20, |j| scale * (offset + 2.0 - 2.0 * angle(j).cos()));
        assert_eq!(spectrum.zero_modes(), 0);
        assert_relative_eq!(spectrum.eigenvalues(), truth, max_relative = 1e-9);
    }
}

#[test]
fn a_meshs_matrices_come_back_through_csr() {
    let mesh = shapes::join(&shapes::icosphere(2), &shapes::grid(1.0, 1.0, 4, 4));
    for mass in [Mass::Lumped, Mass::Consistent] {
        let (own, n) = (
            Laplacian::with_mass(&mesh, Cotan, mass).unwrap(),
            mesh.vertices().len(),
        );
        let outside = from_dense(
            &dense(n, own.stiffness_entries()),
            &dense(n, own.mass_entries()),
        )
        .unwrap();
        let truth = Truth {
            laplacian: outside,
            ..Truth::new(own)
        };
        truth.check(30);
        assert_eq!(truth.check_pairs(30, 1e-4).zero_modes(), 2);
    }
}

#[test]
fn bad_matrices_are_refused_with_their_cause() {
    let cause = |stiffness: &Array2<f64>, mass: &Array2<f64>| {
        let result = from_dense(stiffness, mass).and_then(|l| Eigensolver::default().solve(&l, 3));
        result.unwrap_err().to_string()
    };
    let (good, eye) = (string(9), Array2::eye(9));
    let mut lopsided = good.clone();
    lopsided.slice_mut(s![0, 1..]).fill(0.0);
    assert!(cause(&lopsided, &eye).contains("not symmetric"));
    assert!(cause(&-&good, &eye).contains("semi-definite"));
    assert!(cause(&(&good - &eye), &eye).contains("semi-definite"));
    assert!(cause(&good, &(&good - &eye)).contains("mass is not positive"));
    assert!(cause(&good, &-&eye).contains("must be positive"));
    assert!(cause(&(&good * f64::NAN), &eye).contains("NaN"));
    assert!(cause(&good, &Array2::eye(8)).contains("8"));
    let broken = Csr {
        row_starts: &[0, 2],
        columns: &[0],
        values: &[1.0],
    };
    assert!(Laplacian::from_csr(broken, broken).is_err());
}
