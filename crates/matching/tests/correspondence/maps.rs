use isoshape_geometry::TriMesh;
use isoshape_geometry::vec3::{dot, norm, sub};
use isoshape_matching::correspondence::{Doubt, Error, correspond};
use isoshape_mesh_ops::{Creature, Species, perturb, shapes};
use isoshape_spectral::Spectrum;
use ndarray::{Array1, Array2};

use crate::truth::{Remeshed, other_build};

fn horse() -> TriMesh {
    Creature::new(Species::Horse).mesh(1500)
}

fn moved(mesh: &TriMesh, place: impl Fn([f64; 3]) -> [f64; 3]) -> TriMesh {
    let vertices = mesh.vertices().iter().copied().map(place).collect();
    TriMesh::new(vertices, mesh.faces().to_vec()).unwrap()
}

fn with_faces(mesh: &TriMesh, keep: impl Fn([[f64; 3]; 3]) -> bool) -> TriMesh {
    let kept = (0..mesh.faces().len()).filter(|&face| keep(mesh.corners(face)));
    let faces = kept.map(|face| mesh.faces()[face]).collect();
    TriMesh::new(mesh.vertices().to_vec(), faces).unwrap()
}

/// The mean distance from each vertex to its image, over the root of the area.
fn mean_move(first: &TriMesh, second: &TriMesh, map: &[usize]) -> f64 {
    assert_eq!(map.len(), first.vertices().len());
    let pairs = first.vertices().iter().zip(map);
    let moves = pairs.map(|(&from, &image)| norm(sub(from, second.vertices()[image])));
    moves.sum::<f64>() / map.len() as f64 / second.area().sqrt()
}

#[test]
fn a_turned_and_rescaled_copy_maps_vertex_for_vertex() {
    let first = horse();
    let second = perturb::scale(&perturb::rotate(&first, 3), 25.4);
    let found = correspond(&first, &second, &[]).unwrap();
    let exact = found
        .map()
        .iter()
        .zip(0..)
        .filter(|(image, vertex)| *image == vertex);
    let exact = exact.count();
    assert!(exact > 1480, "{exact}");
    assert!(found.quality().distortion < 0.01 && found.quality().doubt.is_none());
    assert!((found.scale_ratio() - 25.4).abs() < 1e-9);
    assert!(
        found
            .local_scales()
            .iter()
            .all(|scale| (scale - 1.0).abs() < 0.05)
    );
    let turned = found
        .rotation()
        .map(|row| 25.4 * dot(row, first.vertices()[0]));
    assert!(norm(sub(turned, second.vertices()[0])) < 0.01 * norm(turned));
}

#[test]
fn another_build_in_another_pose_is_matched() {
    let curl = |[x, y, z]: [f64; 3]| {
        let (sin, cos) = (x / 1.5).sin_cos();
        [(1.5 + y) * sin, (1.5 + y) * cos, z]
    };
    let first = Remeshed::new(&horse(), 2000, 1);
    let second = Remeshed::new(&other_build(&moved(&horse(), curl), 2), 3000, 3);
    let found = correspond(&first.mesh, &second.mesh, &[]).unwrap();
    let error = first.error(&second, found.map());
    assert!(error < 3.0, "{error}");
}

#[test]
fn left_stays_left_even_on_a_mirror_image() {
    // Each faces +x with +z up, and is the same on both sides.
    for species in [Species::Human, Species::Horse, Species::Dinosaur] {
        let first = Creature::new(species).individual(1).mesh(1500);
        let second = Creature::new(species).individual(2).mesh(2000);
        // The mirror swaps the sides, so the left of the image is where the right was.
        for (shown, side) in [(second.clone(), 1.0), (perturb::mirror(&second), -1.0)] {
            let found = correspond(&first, &perturb::rotate(&shown, 5), &[]).unwrap();
            let pairs = first.vertices().iter().zip(found.map());
            let crossed =
                pairs.filter(|&(from, &to)| side * from[1] * second.vertices()[to][1] < -1e-3);
            assert!(crossed.count() < 15, "{species:?} {side}");
        }
    }
}

#[test]
fn soups_holes_pieces_and_inward_faces_are_matched_as_given() {
    let whole = horse();
    let is_uncut = |corners: [[f64; 3]; 3]| {
        corners.iter().all(|corner| corner[0] > 0.0)
            || corners.iter().all(|corner| corner[0] <= 0.0)
    };
    let inward = whole.faces().iter().map(|&[a, b, c]| [a, c, b]).collect();
    let damaged = [
        perturb::soup(&whole),
        perturb::holes(&whole, 0.05, 1),
        with_faces(&whole, is_uncut),
        TriMesh::new(whole.vertices().to_vec(), inward).unwrap(),
    ];
    assert_eq!(damaged[2].pieces().count, 2);
    for (case, mesh) in damaged.iter().enumerate() {
        for (first, second) in [(mesh, &whole), (&whole, mesh)] {
            let found = correspond(first, second, &[]).unwrap();
            let error = mean_move(first, second, found.map());
            assert!(error < 0.01, "case {case}: {error}");
        }
    }
}

#[test]
fn neither_the_order_of_vertices_nor_the_threads_change_the_map() {
    let (first, second) = (horse(), Creature::new(Species::Horse).pose(1).mesh(2000));
    let images = |second: &TriMesh, threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let found = pool
            .unwrap()
            .install(|| correspond(&first, second, &[]))
            .unwrap();
        Vec::from_iter(found.map().iter().map(|&image| second.vertices()[image]))
    };
    assert_eq!(images(&second, 1), images(&perturb::shuffle(&second, 1), 3));
}

#[test]
fn a_map_between_unlike_or_symmetric_shapes_is_doubted() {
    let snake = Creature::new(Species::Snake).mesh(1000);
    let unlike = correspond(&horse(), &snake, &[]).unwrap();
    assert_eq!(unlike.quality().doubt, Some(Doubt::Distorted));
    let (ring, finer) = (
        shapes::torus(1.0, 0.3, 40, 12),
        shapes::torus(1.0, 0.3, 50, 17),
    );
    let symmetric = correspond(&ring, &finer, &[]).unwrap();
    assert_eq!(symmetric.quality().doubt, Some(Doubt::Ambiguous));
}

#[test]
fn local_scales_show_where_a_shape_is_larger() {
    // The front grows smoothly to 1.2 times the girth and length.
    let grow = |point: [f64; 3]| point.map(|at| at * (1.1 + 0.1 * (4.0 * point[0]).tanh()));
    let first = horse();
    let found = correspond(&first, &moved(&first, grow), &[]).unwrap();
    let mean_scale = |end: f64| {
        let scales = first.vertices().iter().zip(found.local_scales());
        let there = scales.filter(|(point, _)| end * point[0] > 0.4);
        Array1::from_iter(there.map(|(_, scale)| scale * found.scale_ratio()))
            .mean()
            .unwrap()
    };
    assert!((mean_scale(1.0) - 1.2).abs() < 0.05, "{}", mean_scale(1.0));
    assert!(
        (mean_scale(-1.0) - 1.0).abs() < 0.05,
        "{}",
        mean_scale(-1.0)
    );
}

#[test]
fn values_and_their_coefficients_are_carried_to_the_first_mesh() {
    let (first, second) = (horse(), Creature::new(Species::Horse).mesh(2000));
    let found = correspond(&first, &second, &[]).unwrap();
    let heights = |mesh: &TriMesh| {
        Array2::from_shape_fn((mesh.vertices().len(), 1), |(vertex, _)| {
            mesh.vertices()[vertex][2]
        })
    };
    let carried = found.transfer(heights(&second).view()).unwrap();
    assert!((carried - heights(&first)).abs().mean().unwrap() < 0.02);

    let (on_first, on_second) = (
        Spectrum::compute(&first, 20).unwrap(),
        Spectrum::compute(&second, 30).unwrap(),
    );
    let map = found.functional_map(&on_first, &on_second).unwrap();
    let carried = map.dot(&on_second.project(heights(&second).view()).unwrap());
    let truth = on_first.project(heights(&first).view()).unwrap();
    assert!((&carried - &truth).pow2().sum() < 1e-3 * truth.pow2().sum());

    let wrong = found.transfer(heights(&first).view());
    assert!(matches!(
        wrong,
        Err(Error::ValueCount {
            rows: 1500,
            vertices: 2000
        })
    ));
    assert!(found.functional_map(&on_second, &on_second).is_err());
}

#[test]
fn odd_meshes_get_a_whole_map_or_an_error() {
    let cube = shapes::cuboid([1.0; 3]);
    let corners = vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [9e99; 3]];
    let odd = [
        TriMesh::new(corners, vec![[0, 1, 2]]).unwrap(),
        shapes::grid(100.0, 0.1, 1, 1),
        shapes::join(&cube, &perturb::translate(&cube, [50.0, 0.0, 0.0])),
        perturb::scale(&cube, 1e-40),
    ];
    for (first, second) in odd.iter().zip(odd.iter().cycle().skip(1)) {
        let found = correspond(first, second, &[]).unwrap();
        assert_eq!(found.map().len(), first.vertices().len());
        assert!(
            found
                .map()
                .iter()
                .all(|&image| image < second.vertices().len())
        );
        assert!(found.local_scales().iter().all(|scale| scale.is_finite()));
        assert!(found.quality().distortion.is_finite() && found.quality().doubt.is_some());
    }
    let scattered = shapes::join(&cube, &perturb::translate(&cube, [1e4, 0.0, 0.0]));
    assert!(matches!(
        correspond(&scattered, &cube, &[]),
        Err(Error::Scattered { .. })
    ));
    let line = moved(&cube, |[x, ..]| [x, 0.0, 0.0]);
    assert!(matches!(correspond(&cube, &line, &[]), Err(Error::Mesh(_))));
}
