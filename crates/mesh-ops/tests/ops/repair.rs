use isoshape_geometry::TriMesh;
use isoshape_mesh_ops::perturb::{holes, noise, rotate, scale, shuffle, soup, translate};
use isoshape_mesh_ops::shapes::{cuboid, grid, icosphere, join, torus};
use isoshape_mesh_ops::{Error, Size, close_holes, drop_specks, largest_pieces, repair, subdivide};

use crate::{euler, mixed_winding, tangle, with_faces};

pub fn repaired(mesh: &TriMesh) -> TriMesh {
    repair(mesh).unwrap().mesh
}

pub fn counts(mesh: &TriMesh) -> [usize; 3] {
    [
        mesh.vertices().len(),
        mesh.faces().len(),
        mesh.pieces().count,
    ]
}

#[test]
fn clean_meshes_come_back_equal() {
    for mesh in [
        icosphere(2),
        grid(1.0, 1e-5, 9, 4),
        mixed_winding(&torus(2.0, 1.0, 9, 7)),
    ] {
        let result = repair(&mesh).unwrap();
        assert_eq!(result.mesh, mesh);
        assert_eq!(result.report.to_string(), "nothing to repair");
    }
}

#[test]
fn soups_weld_at_any_scale_and_offset_and_despite_rounding() {
    let mesh = torus(2.0, 1.0, 30, 17);
    for copy in [
        scale(&mesh, 1e-8),
        scale(&mesh, 1e8),
        translate(&mesh, [1e6; 3]),
    ] {
        assert_eq!(soup(&repaired(&soup(&copy))), soup(&copy));
        let welded = repaired(&noise(&soup(&copy), 1e-5, 1));
        assert_eq!((counts(&welded), euler(&welded)), (counts(&mesh), 0));
    }
}

#[test]
fn the_tolerance_follows_the_local_edge_length() {
    let tiny = translate(&scale(&icosphere(1), 1e-5), [2.0; 3]);
    let rounded = join(
        &noise(&soup(&icosphere(1)), 1e-5, 1),
        &noise(&soup(&tiny), 1e-5, 2),
    );
    assert_eq!(counts(&repaired(&rounded)), [84, 160, 2]);
    assert_eq!(
        counts(&repaired(&soup(&cuboid([1.0, 1.0, 1e-6])))),
        [8, 12, 1]
    );
}

#[test]
fn closed_parts_that_touch_stay_apart() {
    let cube = subdivide(&cuboid([1.0; 3]));
    let offsets = [
        [1.0, 1.0, 1.0],
        [1.0, 1.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [0.0, 0.5, 1.0],
    ];
    for (seed, offset) in (0..).zip(offsets) {
        let pair = rotate(&join(&cube, &translate(&cube, offset)), seed);
        assert_eq!(repaired(&pair), pair);
        let inward = with_faces(&pair, |faces| {
            faces.iter_mut().for_each(|face| face.swap(1, 2))
        });
        for pair in [pair, inward] {
            let welded = repaired(&shuffle(&soup(&pair), seed));
            assert_eq!(
                (counts(&welded), euler(&welded)),
                (counts(&pair), 4),
                "{offset:?}"
            );
        }
    }
}

#[test]
fn a_soup_keeps_its_non_manifold_edges_and_flaps() {
    let (mut vertices, mut faces) = icosphere(1).into_parts();
    let [a, b, _] = faces[0];
    vertices.extend([[0.0, 0.0, 3.0], [0.0, 3.0, 0.0], [3.0, 0.0, 0.0]]);
    faces.extend([[a, b, 42], [0, 43, 44], [0, 44, 43]]);
    let mesh = TriMesh::new(vertices, faces).unwrap();
    assert_eq!(counts(&repaired(&soup(&mesh))), [45, 82, 1]);
}

#[test]
fn repeated_faces_go_in_either_winding() {
    for mesh in [icosphere(2), grid(1.0, 1.0, 5, 5)] {
        for (step, corner) in [(1, 1), (1, 2), (3, 1), (3, 2)] {
            let repeats = mesh
                .faces()
                .iter()
                .step_by(step)
                .map(|f| [f[0], f[corner], f[3 - corner]]);
            let doubled = with_faces(&mesh, |faces| faces.extend(repeats));
            assert_eq!(repaired(&doubled), mesh);
            assert_eq!(soup(&repaired(&soup(&doubled))), soup(&mesh));
        }
    }
}

#[test]
fn the_report_and_the_map_account_for_everything() {
    let (o, x, y) = ([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
    let vertices = vec![[9.0; 3], o, x, y, [1.0, -0.0, 0.0], [1.0, 1.0, 0.0], y];
    let faces = vec![[1, 2, 3], [4, 5, 6], [1, 1, 2], [1, 6, 4]];
    let result = repair(&TriMesh::new(vertices, faces).unwrap()).unwrap();
    assert_eq!(result.vertex_map[..2], [None, Some(0)]);
    assert_eq!(
        (result.vertex_map[2], result.vertex_map[3]),
        (result.vertex_map[4], result.vertex_map[6])
    );
    assert_eq!(
        result.report.to_string(),
        "welded 2 vertices, dropped 1 collapsed face, dropped 1 repeated face, dropped 1 unused vertex"
    );
}

#[test]
fn meshes_without_usable_area_are_refused() {
    let line = rotate(&grid(1.0, 0.0, 3, 1), 1);
    assert_eq!(repair(&line), Err(Error::NoArea { faces: 6 }));
    assert_eq!(repair(&scale(&line, 0.0)), Err(Error::NoArea { faces: 6 }));
    for factor in [1e-200, 1e200] {
        assert!(matches!(
            repair(&scale(&icosphere(0), factor)),
            Err(Error::Scale { .. })
        ));
    }
    assert_eq!(repaired(&join(&icosphere(1), &line)), icosphere(1));
}

#[test]
fn any_tangle_is_repaired_or_refused() {
    for mesh in (0..500).map(tangle).flat_map(|mesh| [soup(&mesh), mesh]) {
        let Ok(result) = repair(&mesh) else {
            assert_eq!(mesh.area(), 0.0);
            continue;
        };
        let (dropped, [_, faces, _]) = (result.report, counts(&result.mesh));
        assert_eq!(
            faces + dropped.collapsed_faces + dropped.repeated_faces,
            mesh.faces().len() + dropped.t_junctions
        );
        for (position, index) in mesh.vertices().iter().zip(result.vertex_map) {
            assert!(index.is_none_or(|v| result.mesh.vertices()[v as usize] == *position));
        }
        assert!(
            close_holes(&result.mesh)
                .0
                .faces()
                .starts_with(result.mesh.faces())
        );
    }
}

#[test]
fn specks_go_but_a_shape_made_of_them_stays() {
    let with_bits = |count: u32, radius: f64| {
        let bit = |i| {
            translate(
                &scale(&icosphere(0), radius),
                [2.0 + f64::from(i), 0.0, 0.0],
            )
        };
        (0..count).fold(icosphere(1), |mesh, i| join(&mesh, &bit(i)))
    };
    assert_eq!(drop_specks(&with_bits(30, 0.01)), (icosphere(1), 30));
    assert_eq!(drop_specks(&with_bits(3, 0.1)).1, 0);
    assert_eq!(drop_specks(&with_bits(300, 0.02)).1, 0);
}

#[test]
fn small_holes_close_and_borders_stay() {
    let sphere = icosphere(4);
    let (closed, count) = close_holes(&holes(&sphere, 0.02, 1));
    assert!((80..=102).contains(&count));
    assert_eq!(euler(&closed), 2);
    assert!((closed.area() / sphere.area() - 1.0).abs() < 1e-4);
    let open_box = with_faces(&cuboid([1.0; 3]), |faces| faces.truncate(10));
    for mesh in [sphere, open_box, grid(1.0, 1.0, 2, 2)] {
        assert_eq!(close_holes(&mesh), (mesh, 0));
    }
}

#[test]
fn a_hole_closes_however_its_edges_are_subdivided_but_a_grille_stays_open() {
    let fine = subdivide(&subdivide(&subdivide(&with_faces(
        &icosphere(2),
        |faces| faces.truncate(319),
    ))));
    let (closed, count) = close_holes(&fine);
    assert_eq!((count, euler(&closed)), (1, 2));

    let is_bar = |face: &usize| (face / 2 % 21).is_multiple_of(2) || (face / 42).is_multiple_of(2);
    let grille = with_faces(&grid(1.0, 1.0, 21, 21), |faces| {
        *faces = (0..faces.len()).filter(is_bar).map(|f| faces[f]).collect()
    });
    assert_eq!(close_holes(&grille), (grille, 0));
}

#[test]
fn the_same_of_many_equal_pieces_stay_in_any_order_and_placement() {
    let leaf = |at: u64| {
        rotate(
            &translate(&cuboid([1.0; 3]), [5.0 + 0.1 * at as f64; 3]),
            at,
        )
    };
    let heap = (1..200).fold(leaf(0), |heap, at| join(&heap, &leaf(at)));
    let extent = |mesh: &TriMesh| Size::of(&largest_pieces(mesh, 20)).extent;
    let moved = scale(&rotate(&shuffle(&heap, 1), 2), 3.0);
    assert!((extent(&moved) / extent(&heap) - 3.0).abs() < 1e-9);
    assert!(extent(&heap) > 0.8 * Size::of(&heap).extent);
}
