use std::f64::consts::PI;

use approx::assert_relative_eq;
use isoshape_mesh_ops::shapes::{capsule, icosphere, torus};
use isoshape_mesh_ops::{Creature, Size, Species, orient, repair};

use crate::{difference, euler, spectrum};

#[test]
fn simple_shapes_have_their_analytic_size() {
    let shapes = [
        (icosphere(4), 2, 4.0 * PI, 4.0 * PI / 3.0),
        (torus(2.0, 1.0, 90, 60), 0, 8.0 * PI * PI, 4.0 * PI * PI),
        (capsule(1.0, 3.0, 60), 2, 10.0 * PI, 13.0 * PI / 3.0),
    ];
    for (mesh, characteristic, area, volume) in shapes {
        assert_eq!(
            (euler(&mesh), orient(&mesh) == mesh),
            (characteristic, true)
        );
        assert_relative_eq!(mesh.area(), area, max_relative = 0.005);
        assert_relative_eq!(
            Size::of(&mesh).volume.unwrap(),
            volume,
            max_relative = 0.005
        );
    }
}

#[test]
fn creatures_are_clean_outward_spheres_of_the_size_asked_for() {
    for species in Species::ALL {
        for (seed, vertices) in (0..).zip([200, 333, 500, 1000, 2500]) {
            let mesh = Creature::new(species)
                .individual(seed)
                .pose(seed)
                .mesh(vertices);
            assert_eq!(
                (mesh.vertices().len(), euler(&mesh), mesh.pieces().count),
                (vertices, 2, 1)
            );
            assert!(repair(&mesh).unwrap().report.is_clean() && orient(&mesh) == mesh);
        }
    }
    let bird = Creature::new(Species::Bird);
    let fine = bird.mesh(70_000);
    assert!(fine.vertices().len().abs_diff(70_000) < 70);
    assert_relative_eq!(fine.area(), bird.mesh(5000).area(), max_relative = 0.01);
    assert_eq!(bird.pose(1).mesh(300), bird.pose(1).mesh(300));
}

#[test]
fn poses_keep_the_spectrum_and_species_do_not() {
    let rest = Species::ALL.map(|species| spectrum(&Creature::new(species).mesh(800)));
    for (i, species) in Species::ALL.into_iter().enumerate() {
        let posed = spectrum(&Creature::new(species).pose(1).mesh(800));
        for (j, rest) in rest.iter().enumerate() {
            let difference = difference(&posed, rest);
            assert!(
                if i == j {
                    difference < 0.03
                } else {
                    difference > 0.06
                },
                "{species} {j} {difference}"
            );
        }
    }
}

#[test]
fn individuals_differ_by_a_few_percent_and_share_poses() {
    let snake = Creature::new(Species::Snake);
    let extent = |creature: Creature| Size::of(&creature.mesh(300)).extent;
    let folding = |creature: Creature, seed| extent(creature.pose(seed)) / extent(creature);
    assert!((0..6).any(|seed| folding(snake, seed) < 0.85));
    for seed in 0..6 {
        assert_relative_eq!(
            folding(snake.individual(seed), seed),
            folding(snake, seed),
            max_relative = 0.05
        );
    }
    let squares =
        (0..30).map(|seed| (extent(snake.individual(seed)) / extent(snake) - 1.0).powi(2));
    assert!((0.015..0.05).contains(&(squares.sum::<f64>() / 30.0).sqrt()));
}
