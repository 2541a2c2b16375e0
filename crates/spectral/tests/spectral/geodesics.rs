use approx::{assert_abs_diff_eq, assert_relative_eq};
use isoshape_geometry::{TriMesh, vec3};
use isoshape_mesh_ops::{perturb, shapes};
use isoshape_spectral::{Discretization, HeatGeodesics, Laplacian};
use ndarray::Array2;

use crate::support::{BOTH, book, copies, slivers};

fn distances(mesh: &TriMesh, sources: &[usize]) -> Array2<f64> {
    let laplacian = Laplacian::new(mesh, Discretization::Delaunay).unwrap();
    HeatGeodesics::new(&laplacian)
        .unwrap()
        .distances(sources)
        .unwrap()
}

#[test]
fn a_sphere_has_great_circles_at_any_scale() {
    let sphere = shapes::icosphere(4);
    let sources: Vec<usize> = (0..11).map(|i| i * 200).collect();
    for scale in [1.0, 1e-9, 1e9] {
        let found = distances(&perturb::scale(&sphere, scale), &sources);
        for ((row, vertex), &distance) in found.indexed_iter() {
            let cosine = vec3::dot(sphere.vertices()[sources[row]], sphere.vertices()[vertex]);
            assert_abs_diff_eq!(
                distance / scale,
                cosine.clamp(-1.0, 1.0).acos(),
                epsilon = 0.06
            );
        }
        assert_eq!(found[[3, 600]], 0.0);
    }
}

#[test]
fn heat_reaches_the_far_end_of_a_long_bent_strip() {
    // Large enough for the solves to be split among threads, too.
    let (mut vertices, faces) = shapes::grid(6.0, 0.002, 6000, 2).into_parts();
    vertices
        .iter_mut()
        .for_each(|p| *p = [p[0].cos(), p[0].sin(), p[1]]);
    let found = distances(&TriMesh::new(vertices, faces).unwrap(), &[0]);
    assert_relative_eq!(found[[0, 6000]], 6.0, max_relative = 0.01);
}

#[test]
fn pieces_are_crossed_at_their_closest_vertices() {
    let sphere = shapes::icosphere(3);
    let by_x = |a: &usize, b: &usize| sphere.vertices()[*a][0].total_cmp(&sphere.vertices()[*b][0]);
    let (left, right) = (
        (0..642).min_by(by_x).unwrap(),
        (0..642).max_by(by_x).unwrap(),
    );
    let found = distances(&copies(&sphere, 3), &[left, 2 * 642 + right]);
    let truth = 3.0 * std::f64::consts::PI + 2.0 * 2.0;
    assert_relative_eq!(found[[0, 2 * 642 + right]], truth, max_relative = 0.02);
    assert_relative_eq!(found[[1, left]], truth, max_relative = 0.02);
}

#[test]
fn awkward_meshes_give_finite_distances_no_shorter_than_straight() {
    let sphere = shapes::icosphere(2);
    let meshes = [
        perturb::soup(&sphere),
        perturb::holes(&sphere, 0.8, 1),
        slivers(&sphere, 3, 0.0),
        book(9, 4, 0.0),
        shapes::join(&sphere, &perturb::scale(&sphere, 1e-9)),
    ];
    for (mesh, discretization) in meshes.iter().flat_map(|mesh| BOTH.map(|d| (mesh, d))) {
        let geodesics = HeatGeodesics::new(&Laplacian::new(mesh, discretization).unwrap()).unwrap();
        let last = mesh.vertices().len() - 1;
        for (&distance, &point) in geodesics
            .distances(&[last])
            .unwrap()
            .iter()
            .zip(mesh.vertices())
        {
            let straight = vec3::norm(vec3::sub(point, mesh.vertices()[last]));
            assert!(
                (straight - 1e-12..60.0).contains(&distance),
                "{distance} for {straight}"
            );
        }
        assert!(geodesics.distances(&[last + 1]).is_err());
        assert_eq!(geodesics.distances(&[]).unwrap().dim(), (0, last + 1));
    }
}
