//! The default recipe on generated creatures and awkward collections.

use isoshape::matching::Relation;
use isoshape::mesh_io::TriMesh;
use isoshape::mesh_ops::{Creature, Species, perturb, shapes, subdivide};
use isoshape::{Collection, Recipe, compare};
use rayon::prelude::*;

use crate::{creatures, damaged, default_scores, labelled};

#[test]
fn species_are_found_through_noise_holes_remeshing_and_soups() {
    let meshes = creatures(8, 8).into_iter().enumerate();
    let shapes = labelled(meshes.map(|(at, (id, mesh))| (id, damaged(at, mesh))));
    assert!(default_scores("damaged creatures", &shapes).ft >= 0.99);
}

/// FT by individual, for ten individuals in the same ten poses.
fn individuals(species: Species) -> f64 {
    let mesh = |at: u64| {
        let creature = Creature::new(species).individual(at / 10).pose(at % 10);
        (
            format!("{}/{}", at / 10, at % 10),
            creature.mesh(2500 + 13 * at as usize % 700),
        )
    };
    let shapes = labelled((0..100).into_par_iter().map(mesh).collect::<Vec<_>>());
    default_scores(&format!("individuals of {species}"), &shapes).ft
}

#[test]
fn people_in_shared_poses_group_by_person() {
    assert!(individuals(Species::Human) >= 0.9);
}

#[test]
#[ignore = "describes 1,000 meshes"]
fn individuals_of_every_species_are_told_apart() {
    for species in Species::ALL {
        let floor = match species {
            Species::Snake | Species::Starfish => 0.9,
            _ => 0.99,
        };
        let score = individuals(species);
        assert!(score >= floor, "{species}: {score}");
    }
}

#[test]
fn a_copy_comes_first_in_the_smallest_collections() {
    for count in [1, 2, 5] {
        let meshes = creatures(count, 1);
        let index = Recipe::default()
            .index(&meshes.iter().cloned().collect())
            .unwrap();
        for (id, mesh) in &meshes {
            let hits = index.search(mesh, 10).unwrap();
            assert_eq!(
                (hits.len(), &hits[0].id, hits[0].distance),
                (count, id, 0.0)
            );
            // An exact copy is found by its hash. A turned one only the descriptors can find.
            let hits = index.search(&perturb::rotate(mesh, 7), 10).unwrap();
            assert_eq!(&hits[0].id, id);
            for other in &hits[1..] {
                assert!(4.0 * hits[0].distance < other.distance, "{id}: {hits:?}");
            }
        }
    }
}

#[test]
fn one_shape_of_each_class_finds_its_other_poses() {
    let index = Recipe::default()
        .index(&creatures(10, 1).into_iter().collect())
        .unwrap();
    for species in Species::ALL {
        let query = Creature::new(species).pose(77).mesh(2000);
        assert_eq!(
            index.search(&query, 1).unwrap()[0].id,
            format!("{species}/0")
        );
    }
}

#[test]
fn identical_shapes_are_all_at_distance_zero_under_every_recipe() {
    let copies = labelled((0..4).map(|at| (format!("{}/{at}", at % 2), shapes::icosphere(2))));
    for name in Recipe::names() {
        let distances = Recipe::named(name)
            .unwrap()
            .fit(&copies)
            .unwrap()
            .distances()
            .unwrap();
        assert_eq!(distances.view().sum(), 0.0, "{name}");
    }
}

fn scattered(count: usize, seed: u64) -> TriMesh {
    let piece = |at: usize| {
        let bone = perturb::rotate(
            &shapes::capsule(0.1, 0.3 + 0.02 * at as f64, 8),
            seed + at as u64,
        );
        perturb::translate(&bone, [(at % 5) as f64, (at / 5) as f64, 0.0])
    };
    (1..count).fold(piece(0), |all, at| shapes::join(&all, &piece(at)))
}

#[test]
fn odd_shapes_find_their_like() {
    let triangle = TriMesh::new(
        vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        vec![[0, 1, 2]],
    );
    let odd = [
        ("26 pieces", scattered(26, 0)),
        ("3 pieces", scattered(3, 0)),
        ("box", shapes::cuboid([1.0, 2.0, 3.0])),
        ("needle", shapes::capsule(0.01, 1.2, 8)),
        ("sheet", shapes::grid(1.0, 2.0, 5, 9)),
        ("sphere", shapes::icosphere(2)),
        ("torus", shapes::torus(1.0, 0.3, 24, 12)),
        ("triangle", triangle.unwrap()),
    ];
    let mut all: Collection = creatures(4, 2).into_iter().collect();
    odd.iter()
        .for_each(|(id, mesh)| all.insert(*id, mesh.clone()));
    let index = Recipe::default().index(&all).unwrap();
    for (id, mesh) in &odd {
        let query = perturb::rotate(&perturb::scale(&subdivide(mesh), 1e-4), 5);
        assert_eq!(index.search(&query, 1).unwrap()[0].id, *id);
    }
}

#[test]
fn compare_orders_a_copy_another_pose_and_another_object() {
    for (species, other) in Species::ALL
        .into_iter()
        .zip(Species::ALL.into_iter().cycle().skip(1))
    {
        let mesh = Creature::new(species).pose(1).mesh(6000);
        let remeshed = Creature::new(species).pose(1).mesh(3500);
        let copy = compare(&mesh, &perturb::scale(&perturb::mirror(&remeshed), 3.0)).unwrap();
        let pose = compare(&mesh, &Creature::new(species).pose(2).mesh(6000)).unwrap();
        let object = compare(&mesh, &Creature::new(other).pose(1).mesh(6000)).unwrap();
        println!(
            "{species}: {} {} {}",
            copy.distance, pose.distance, object.distance
        );
        assert!((copy.scale_ratio - 3.0).abs() < 0.05, "{species}");
        assert_eq!(
            [&copy, &object].map(|found| found.alignment.relation),
            [Relation::Near, Relation::None],
            "{species}"
        );
        assert!(!copy.duplicate && !pose.duplicate, "{species}");
        assert!(3.0 * pose.distance < object.distance, "{species}");
    }
}
