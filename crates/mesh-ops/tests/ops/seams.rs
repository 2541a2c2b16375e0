//! One surface comes out of repair, however it was cut up or doubled.

use approx::assert_relative_eq;
use isoshape_geometry::TriMesh;
use isoshape_mesh_ops::perturb::{
    noise, quantised_halves, rotate, scale, shuffle, soup, t_junctions, translate, two_sided,
};
use isoshape_mesh_ops::shapes::{capsule, cuboid, grid, icosphere, join, torus};
use isoshape_mesh_ops::{Creature, Size, Species, repair, subdivide};

use crate::repair::{counts, repaired};
use crate::{euler, with_faces};

/// Closed meshes that are coarse, thin, of slivers or irregular.
fn solids() -> [TriMesh; 5] {
    [
        cuboid([1.0, 2.0, 3.0]),
        cuboid([500.0, 1.0, 0.5]),
        torus(2.0, 0.1, 7, 40),
        capsule(0.02, 1.0, 6),
        Creature::new(Species::Hand).pose(1).mesh(600),
    ]
}

#[track_caller]
fn assert_repairs_to(spoilt: &TriMesh, solid: &TriMesh, tolerance: f64) {
    let mesh = repaired(spoilt);
    assert_eq!((euler(&mesh), mesh.pieces().count), (euler(solid), 1));
    let (found, expected) = (Size::of(&mesh), Size::of(solid));
    assert_relative_eq!(found.area, expected.area, max_relative = tolerance);
    assert_relative_eq!(
        found.volume.unwrap(),
        expected.volume.unwrap(),
        max_relative = tolerance
    );
}

#[test]
fn t_junctions_close_even_when_nested_rounded_or_two_sided() {
    for (seed, solid) in (0..).zip(solids()) {
        let cracked = t_junctions(&rotate(&solid, seed), seed);
        assert!(repair(&cracked).unwrap().report.t_junctions > 0);
        assert_repairs_to(&cracked, &solid, 1e-9);
        assert_repairs_to(&t_junctions(&cracked, seed + 1), &solid, 1e-9);
        assert_repairs_to(&two_sided(&cracked), &solid, 1e-9);
        assert_repairs_to(&noise(&soup(&cracked), 1e-6, seed), &solid, 1e-3);
    }
}

#[test]
fn sheets_with_staggered_vertices_zip_together() {
    let right = translate(&grid(1.0, 1.0, 2, 11), [1.0, 0.0, 0.0]);
    let result = repair(&join(&grid(1.0, 1.0, 3, 7), &right)).unwrap();
    assert_eq!(
        result.report.to_string(),
        "welded 2 vertices, closed 16 T-junctions"
    );
    assert_relative_eq!(result.mesh.area(), 2.0, max_relative = 1e-12);
    let [vertices, faces, pieces] = counts(&result.mesh);
    let is_disc = vertices + faces == result.mesh.edges().len() + 1;
    assert!(pieces == 1 && is_disc);
}

#[test]
fn loose_seams_close_beside_edges_as_short_as_their_gaps() {
    let (mut vertices, faces) = icosphere(2).into_parts();
    let [a, b, _] = faces[0];
    vertices[a as usize] = vertices[b as usize].map(|x| x + 1e-6);
    let solid = TriMesh::new(vertices, faces).unwrap();
    for seed in 0..10 {
        assert_repairs_to(&noise(&soup(&solid), 1e-5, seed), &solid, 1e-4);
    }
}

#[test]
fn halves_that_were_quantised_apart_join() {
    let solid = rotate(&Creature::new(Species::Horse).pose(1).mesh(2000), 1);
    for bits in [10, 12, 14, 16] {
        assert_repairs_to(&quantised_halves(&solid, bits), &solid, 0.005);
    }
}

#[test]
fn slits_and_limbs_that_cross_stay_apart() {
    let sheet = grid(1.0, 1.0, 4, 4);
    let slit = join(&sheet, &translate(&sheet, [1.003, 0.0, 0.0]));
    let ball = icosphere(2);
    let grazing = join(&ball, &translate(&ball, [2.0 + 1e-7, 0.0, 0.0]));
    let crossing = join(&ball, &translate(&ball, [1e-5, 0.0, 0.0]));
    for mesh in [slit, grazing, crossing] {
        assert_eq!(repaired(&mesh), mesh);
    }
}

/// The back of a mesh of quadrilaterals, each split along its other diagonal.
fn other_diagonals(mesh: &TriMesh) -> TriMesh {
    with_faces(mesh, |faces| {
        for [first, second] in faces.as_chunks_mut().0 {
            let ([a, b, c], [_, _, d]) = (*first, *second);
            (*first, *second) = ([b, a, d], [b, d, c]);
        }
    })
}

#[test]
fn the_back_goes_on_any_vertices_and_along_any_diagonals() {
    let bent = noise(&torus(2.0, 1.0, 12, 9), 0.03, 1);
    let sheets = [grid(1.0, 2.0, 1, 1), noise(&grid(1.0, 2.0, 4, 5), 0.03, 1)];
    for front in [cuboid([1.0, 2.0, 3.0]), bent].into_iter().chain(sheets) {
        let back = other_diagonals(&front);
        let shared = with_faces(&front, |faces| faces.extend(back.faces()));
        for both in [two_sided(&front), join(&front, &back), shared] {
            assert_eq!(repaired(&both), front);
            assert_eq!(counts(&repaired(&shuffle(&soup(&both), 1))), counts(&front));
        }
    }
}

#[test]
fn a_back_maps_to_its_front_even_if_it_covers_only_a_part() {
    let ball = icosphere(2);
    let result = repair(&two_sided(&ball)).unwrap();
    assert_eq!(result.vertex_map[..162], result.vertex_map[162..]);
    let patch = with_faces(&ball, |faces| faces.truncate(16));
    assert_eq!(soup(&repaired(&join(&patch, &ball))), soup(&ball));
}

#[test]
fn a_cavity_subtracts_from_the_volume_but_a_reversed_solid_adds() {
    let reversed = |mesh: &TriMesh| {
        with_faces(mesh, |faces| {
            faces.iter_mut().for_each(|face| face.swap(1, 2))
        })
    };
    let cube = |side: f64| translate(&scale(&cuboid([1.0; 3]), side), [-side / 2.0; 3]);
    let volume = |mesh: &TriMesh| Size::of(&repaired(mesh)).volume.unwrap();
    let hollow = join(&cube(2.0), &reversed(&subdivide(&cube(1.0))));
    for mesh in [
        reversed(&hollow),
        rotate(&soup(&hollow), 1),
        two_sided(&hollow),
    ] {
        assert_relative_eq!(volume(&mesh), 7.0, max_relative = 1e-9);
    }
    assert_relative_eq!(
        volume(&join(&hollow, &cube(0.5))),
        7.125,
        max_relative = 1e-9
    );
    let ring = torus(3.0, 1.0, 12, 9);
    let in_its_hole = join(&ring, &reversed(&cube(1.0)));
    assert_relative_eq!(
        volume(&in_its_hole),
        volume(&ring) + 1.0,
        max_relative = 1e-9
    );
}

#[test]
fn solids_that_share_a_wall_lose_only_their_backs() {
    let cube = cuboid([1.0; 3]);
    let pair = join(&cube, &translate(&cube, [1.0, 0.0, 0.0]));
    assert_eq!(repaired(&two_sided(&pair)), pair);
    assert_eq!(repaired(&two_sided(&two_sided(&pair))), pair);
}
