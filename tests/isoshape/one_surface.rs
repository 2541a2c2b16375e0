//! One surface gets one fingerprint, however it was saved, and other surfaces get others.

use isoshape::geometry::TriMesh;
use isoshape::mesh_io::{find_meshes, read};
use isoshape::mesh_ops::{Creature, Species, perturb, shapes};
use isoshape::{Collection, Recipe, compare};
use rand::{Rng, SeedableRng};

use crate::parts::{bracket, chain, copies, gear, grille, lattice, pipe, sieve, spring, wire};
use crate::real_data::data;

/// The most that two files of one surface may be apart.
const SAME: f32 = 0.02;

fn distance(first: &TriMesh, second: &TriMesh) -> f32 {
    compare(first, second).unwrap().distance
}

/// Checks that each copy of `part` is near it, and that the `similar` part is not.
#[track_caller]
fn assert_one_surface(part: &TriMesh, similar: &TriMesh) {
    for (fault, copy) in copies(part, 1) {
        let distance = distance(part, &copy);
        assert!(distance < SAME, "{fault}: {distance}");
    }
    assert!(distance(part, similar) > 3.0 * SAME);
}

#[test]
fn gears_and_brackets() {
    assert_one_surface(&gear(36, 12.0), &gear(36, 4.0));
    assert_one_surface(
        &bracket([80.0, 20.0, 30.0], 1.0),
        &bracket([80.0, 30.0, 30.0], 1.0),
    );
}

#[test]
fn lattices() {
    assert_one_surface(&lattice([2, 3, 2], 7.0), &lattice([2, 2, 2], 7.0));
}

#[test]
fn grilles() {
    assert_one_surface(&grille([9, 7], 3.0, 2.0), &grille([9, 7], 3.0, 1.0));
    assert_one_surface(&sieve([5, 4], 1.5, 0.5, 2), &sieve([5, 4], 2.5, 0.5, 2));
}

#[test]
fn chains_and_springs() {
    assert_one_surface(&chain(7, 1.0), &chain(8, 1.0));
    assert_one_surface(&spring(5, 4.0), &spring(6, 4.0));
}

#[test]
fn wires_and_pipes() {
    assert_one_surface(&wire(12, 200.0), &wire(12, 240.0));
    assert_one_surface(&pipe(120, 60.0), &pipe(120, 70.0));
    assert_one_surface(&pipe(9, 35.0), &wire(9, 35.0));
}

#[test]
fn animals() {
    let animal = |species| Creature::new(species).pose(2).mesh(1500);
    assert_one_surface(&animal(Species::Ant), &animal(Species::Octopus));
}

/// Equal leaves, strewn through a box of `sides`.
fn foliage(leaves: u32, sides: [f64; 3]) -> TriMesh {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for at in 0..leaves {
        let leaf = perturb::rotate(&shapes::grid(1.0, 0.5, 1, 1), at.into());
        let leaf = perturb::translate(&leaf, sides.map(|side| side * rng.random::<f64>()));
        vertices.extend(leaf.vertices());
        faces.extend(leaf.faces().iter().map(|face| face.map(|v| v + 4 * at)));
    }
    TriMesh::new(vertices, faces).unwrap()
}

#[test]
fn foliage_keeps_its_area_and_differs_from_other_foliage() {
    let bush = foliage(5000, [40.0; 3]);
    let moved = perturb::scale(&perturb::rotate(&perturb::shuffle(&bush, 1), 1), 2.0);
    let copy = compare(&bush, &moved).unwrap();
    assert!(copy.distance < SAME, "{copy:?}");
    assert_eq!(
        copy.alignment.relation,
        isoshape::matching::Relation::Rescaled
    );
    assert_eq!(copy.specks, [0, 0]);
    assert!((copy.sizes[0].area / 2500.0 - 1.0).abs() < 1e-9);
    for other in [
        foliage(5000, [30.0, 30.0, 70.0]),
        foliage(5000, [70.0; 3]),
        foliage(2500, [40.0; 3]),
    ] {
        assert!(distance(&bush, &other) > 10.0 * SAME);
    }
}

#[test]
fn a_chain_is_the_same_however_it_lies() {
    let link = |at: u64| perturb::rotate(&perturb::translate(&chain(1, 1.0), [30.0; 3]), at);
    let strewn = (1..30).fold(link(0), |all, at| shapes::join(&all, &link(at)));
    assert!(distance(&chain(30, 1.0), &strewn) < SAME);
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn real_pairs_of_one_surface_are_near() {
    let table = std::fs::read_to_string(data("pairs/expected.tsv")).unwrap();
    let mut checked = 0;
    for row in table.lines() {
        let cells: Vec<&str> = row.split('\t').collect();
        if let [first, second, "same" | "rescaled" | "mirrored"] = cells[..] {
            let [a, b] = [first, second].map(|name| read(data("pairs").join(name)).unwrap());
            let distance = distance(&a, &b);
            println!("{second}: {distance:.4}");
            assert!(distance < SAME, "{second}");
            checked += 1;
        }
    }
    assert_eq!(checked, 59);
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn every_web_model_is_described() {
    let shapes = Collection::from_dir(data("psb")).unwrap();
    let index = Recipe::default().index(&shapes).unwrap();
    assert_eq!(index.len(), find_meshes(data("psb")).unwrap().files.len());
}

#[test]
fn every_tangle_or_ribbon_with_any_area_is_described() {
    let tangle = |seed: u64| {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let coordinates: Vec<f64> = (0..90).map(|_| rng.random_range(0..3).into()).collect();
        let corners = (0..3 + 3 * seed).map(|_| rng.random_range(0..30));
        TriMesh::from_flat(coordinates, corners).unwrap()
    };
    let ribbons = [1e-3, 1e-5, 1e-7].map(|width| shapes::grid(1.0, width, 1, 1));
    let needles = [1e-3, 1e-6].map(|width| shapes::cuboid([1.0, width, width]));
    let meshes = (0..40).map(tangle).chain(ribbons).chain(needles);
    let with_area = meshes.filter(|mesh| mesh.area() > 0.0).enumerate();
    let shapes: Collection = with_area.map(|(at, mesh)| (at.to_string(), mesh)).collect();
    let index = Recipe::default().index(&shapes).unwrap();
    assert_eq!((index.len(), index.skipped()), (shapes.len(), &[][..]));
}
