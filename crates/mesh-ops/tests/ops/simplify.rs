use std::f64::consts::PI;

use approx::assert_relative_eq;
use isoshape_geometry::{TriMesh, vec3};
use isoshape_mesh_ops::perturb::{holes, mirror, noise, rotate, scale, shuffle, soup, translate};
use isoshape_mesh_ops::shapes::{capsule, cuboid, grid, icosphere, join, torus};
use isoshape_mesh_ops::{
    Creature, Error, Size, Species, repair, resample, resample_within, simplify, subdivide,
};

use crate::{difference, euler, mixed_winding, spectrum, tangle};

fn subdivided(mesh: &TriMesh, times: usize) -> TriMesh {
    (0..times).fold(mesh.clone(), |mesh, _| subdivide(&mesh))
}

#[test]
fn a_sphere_keeps_its_analytic_spectrum() {
    let coarse = simplify(&icosphere(6), 1000).unwrap();
    assert_eq!((coarse.vertices().len(), euler(&coarse)), (1000, 2));
    let exact: Vec<f64> = (1..5)
        .flat_map(|l| vec![4.0 * PI * (l * (l + 1)) as f64; 2 * l + 1])
        .collect();
    assert!(difference(&spectrum(&coarse), &exact) < 0.015);
    assert_relative_eq!(coarse.area(), 4.0 * PI, max_relative = 0.002);
}

#[test]
fn the_result_barely_depends_on_placement_order_or_winding() {
    let ant = Creature::new(Species::Ant).pose(1).mesh(6000);
    let coarse = spectrum(&simplify(&ant, 1000).unwrap());
    assert!(difference(&coarse, &spectrum(&ant)) < 0.02);
    let far = translate(&rotate(&mirror(&ant), 1), [1e6; 3]);
    for copy in [
        far,
        scale(&ant, 1e-8),
        scale(&ant, 1e8),
        shuffle(&ant, 1),
        mixed_winding(&ant),
    ] {
        assert!(difference(&coarse, &spectrum(&simplify(&copy, 1000).unwrap())) < 0.007);
    }
}

#[test]
fn a_subdivided_mesh_comes_back_to_its_surface() {
    let horse = Creature::new(Species::Horse).pose(2).mesh(250);
    let [from_below, from_above] =
        [0, 2].map(|times| resample(&subdivided(&horse, times), 1000).unwrap());
    assert_relative_eq!(from_above.area(), horse.area(), max_relative = 0.003);
    assert!(difference(&spectrum(&from_below), &spectrum(&from_above)) < 0.005);
}

#[test]
fn thin_and_near_parts_survive() {
    let needle = capsule(0.004, 3.0, 6);
    let plate = subdivided(&cuboid([1.0, 1.0, 1e-3]), 5);
    let pair = join(&plate, &translate(&plate, [0.0, 0.0, 1.1e-3]));
    for (mesh, characteristic) in [(needle, 2), (pair, 4), (torus(1.0, 0.02, 500, 12), 0)] {
        let coarse = simplify(&mesh, 1000).unwrap();
        assert_eq!(
            (euler(&coarse), coarse.pieces().count),
            (characteristic, mesh.pieces().count)
        );
        assert_relative_eq!(coarse.area(), mesh.area(), max_relative = 0.05);
        assert_relative_eq!(
            Size::of(&coarse).extent,
            Size::of(&mesh).extent,
            max_relative = 0.02
        );
    }
}

#[test]
fn flat_faces_keep_their_border_and_get_round_triangles() {
    let coarse = simplify(&grid(2.0, 1.0, 200, 100), 500).unwrap();
    assert_relative_eq!(coarse.area(), 2.0, max_relative = 0.002);
    let is_thin = |&f: &usize| {
        let [a, b, c] = coarse.corners(f);
        let squares = [(a, b), (b, c), (c, a)].map(|(p, q)| vec3::norm(vec3::sub(p, q)).powi(2));
        // 1 for an equilateral face, and negative for one that has folded over.
        48_f64.sqrt() * coarse.area_vector(f)[2] / squares.iter().sum::<f64>() < 0.3
    };
    assert!((0..coarse.faces().len()).filter(is_thin).count() < 10);
}

#[test]
fn slivers_and_huge_faces_get_the_spectrum_of_a_fine_mesh() {
    let modes =
        (0..12).flat_map(|i| (0..12).map(move |j| f64::from(i * i) / 4.0 + f64::from(j * j)));
    let mut exact: Vec<f64> = modes.skip(1).map(|mode| 2.0 * PI * PI * mode).collect();
    exact.sort_by(f64::total_cmp);
    for (columns, rows) in [(1, 1), (1, 300), (2000, 1)] {
        let mesh = resample(&grid(2.0, 1.0, columns, rows), 1000).unwrap();
        assert_eq!(mesh.vertices().len(), 1000);
        assert!(
            difference(&spectrum(&mesh), &exact) < 0.02,
            "{columns} x {rows}"
        );
    }
    assert_eq!(euler(&resample(&cuboid([1.0, 2.0, 0.1]), 1000).unwrap()), 2);
    let ribbon = grid(1.0, 1e-7, 1, 1);
    assert_relative_eq!(
        resample(&ribbon, 1000).unwrap().area(),
        1e-7,
        max_relative = 0.01
    );
}

#[test]
fn dirty_meshes_reach_the_budget() {
    let sieve = holes(&icosphere(5), 0.1, 1);
    let coarse = simplify(&sieve, 500).unwrap();
    assert!((480..=500).contains(&coarse.vertices().len()));
    assert_relative_eq!(coarse.area(), sieve.area(), max_relative = 0.15);

    let ring = |i: u32| translate(&torus(1.0, 0.3, 12, 8), [3.0 * f64::from(i), 0.0, 0.0]);
    let rings = (1..100).fold(ring(0), |mesh, i| join(&mesh, &ring(i)));
    let pages = (0..5000).map(|i| [f64::from(i).cos(), f64::from(i).sin(), 0.5]);
    let spine = [[0.0; 3], [0.0, 0.0, 1.0]].into_iter();
    let book = TriMesh::new(
        spine.chain(pages).collect(),
        (2..5002).map(|v| [0, 1, v]).collect(),
    );
    for (mesh, pieces) in [(rings, 100), (book.unwrap(), 1), (soup(&icosphere(3)), 125)] {
        let coarse = simplify(&mesh, 500).unwrap();
        assert!(coarse.vertices().len() <= 500);
        assert_eq!(coarse.pieces().count, pieces);
    }
}

#[test]
fn any_tangle_reaches_any_budget() {
    for seed in 0..500 {
        let (mesh, budget) = (tangle(seed), 4 + seed as usize % 23);
        let Ok(repaired) = repair(&mesh) else {
            continue;
        };
        for mesh in [mesh, repaired.mesh] {
            assert!(simplify(&mesh, budget).unwrap().vertices().len() <= budget);
            assert!(resample(&mesh, budget).unwrap().vertices().len() <= budget);
        }
    }
    assert_eq!(
        simplify(&icosphere(1), 3),
        Err(Error::Budget { vertices: 3 })
    );
    assert_eq!(
        resample(&grid(1.0, 0.0, 1, 1), 9),
        Err(Error::NoArea { faces: 2 })
    );
}

#[test]
fn only_thin_shapes_get_more_vertices_and_no_more_than_the_bound() {
    let vertices = |mesh: &TriMesh| resample_within(mesh, 1000, 5000).unwrap().vertices().len();
    let rough = noise(&Creature::new(Species::Human).mesh(8000), 0.2, 1);
    assert_eq!(
        [vertices(&rough), vertices(&cuboid([1.0, 1.0, 0.01]))],
        [1000; 2]
    );
    assert!((2000..3000).contains(&vertices(&capsule(1.0, 400.0, 8))));
    assert_eq!(vertices(&cuboid([1.0, 1.0, 2000.0])), 5000);
}
