use std::collections::HashSet;
use std::f64::consts::TAU;

use approx::assert_relative_eq;
use isoshape_geometry::vec3;
use isoshape_mesh_io::{Format::Obj, limits};
use proptest::prelude::*;

use crate::*;

/// One polygon in the plane of two perpendicular unit vectors.
fn file(corners: &[[f64; 2]], [u, v]: [[f64; 3]; 2]) -> String {
    let vertex = |&[s, t]: &[f64; 2]| {
        let [x, y, z] = vec3::add(vec3::scale(u, s), vec3::scale(v, t));
        format!("v {x:e} {y:e} {z:e}\n")
    };
    let face: String = (1..=corners.len()).map(|i| format!(" {i}")).collect();
    format!(
        "{}f{face}\n",
        corners.iter().map(vertex).collect::<String>()
    )
}

const PLANES: [[[f64; 3]; 2]; 3] = [
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
    [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0]],
    [[0.6, 0.0, 0.8], [0.64, 0.6, -0.48]],
];

/// From any first corner: n - 2 triangles, the shoelace area, the winding, and every side.
fn is_covered(corners: &[[f64; 2]]) {
    let (n, mut corners) = (corners.len(), corners.to_vec());
    let term = |i: usize| {
        corners[i][0] * corners[(i + 1) % n][1] - corners[i][1] * corners[(i + 1) % n][0]
    };
    let area = (0..n).map(term).sum::<f64>() / 2.0;
    for plane in PLANES {
        for _ in 0..n {
            corners.rotate_left(1);
            let mesh = load(Obj, file(&corners, plane));
            assert_eq!(mesh.faces().len(), n - 2);
            assert_relative_eq!(mesh.area(), area, max_relative = 1e-9, epsilon = 0.0);
            let normal = vec3::cross(plane[0], plane[1]);
            assert!(
                (0..n - 2).all(|face| vec3::dot(mesh.area_vector(face), normal) > -1e-9 * area)
            );
            let edges: HashSet<_> = mesh.edges().into_iter().collect();
            assert_eq!(edges.len(), 2 * n - 3);
            assert!((1..n as u32).all(|v| edges.contains(&[v - 1, v])));
        }
    }
}

#[test]
fn darts_straight_corners_repeated_corners_and_bridged_holes() {
    let dart = [[0, 0], [2, 1], [4, 0], [2, 3]];
    let comb = [
        [0, 0],
        [1, 0],
        [2, 0],
        [3, 0],
        [3, 2],
        [2, 2],
        [2, 1],
        [1, 1],
        [1, 2],
        [0, 2],
        [0, 1],
    ];
    let closed = [[0, 0], [2, 1], [2, 1], [4, 0], [2, 3], [0, 0]];
    let ring = [
        [0, 0],
        [3, 0],
        [3, 3],
        [0, 3],
        [0, 0],
        [1, 1],
        [1, 2],
        [2, 2],
        [2, 1],
        [1, 1],
    ];
    for shape in [&dart[..], &comb, &closed, &ring] {
        for scale in [1e-8, 1.0, 1e8] {
            is_covered(
                &shape
                    .iter()
                    .map(|p| p.map(|x| f64::from(x) * scale))
                    .collect::<Vec<_>>(),
            );
        }
    }
}

fn star(radii: &[f64]) -> Vec<[f64; 2]> {
    let angle = |i| TAU * i as f64 / radii.len() as f64;
    radii
        .iter()
        .enumerate()
        .map(|(i, r)| [r * angle(i).cos(), r * angle(i).sin()])
        .collect()
}

#[test]
fn only_concave_polygons_have_a_limit() {
    let mut radii = vec![1.0; limits::CONCAVE_CORNERS + 1];
    assert_relative_eq!(
        load(Obj, file(&star(&radii), PLANES[0])).area(),
        TAU / 2.0,
        epsilon = 1e-5
    );
    radii[99] = 0.5;
    refused(
        Obj,
        file(&star(&radii), PLANES[0]),
        "corners in a concave polygon",
    );
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn stars_get_their_true_area(radii in prop::collection::vec(0.05..1.0, 4..24)) {
        is_covered(&star(&radii));
    }
}
