//! Depth patches see only what is outside.

use isoshape_descriptors::DepthPatches;
use isoshape_geometry::TriMesh;
use isoshape_mesh_ops::shapes::{cuboid, icosphere, join};
use isoshape_mesh_ops::{Creature, Species, perturb, subdivide};
use ndarray::Axis;

/// The distance between the mean patches.
fn apart(first: &TriMesh, second: &TriMesh) -> f32 {
    let mean = |mesh| {
        let patches = DepthPatches::default().compute(mesh).unwrap();
        patches.mean_axis(Axis(0)).unwrap()
    };
    (mean(first) - mean(second)).pow2().sum().sqrt()
}

#[test]
fn neither_tessellation_nor_doubled_faces_nor_far_debris_count() {
    let horse = Creature::new(Species::Horse).pose(1).mesh(800);
    let speck = perturb::scale(&icosphere(0), 0.003 * horse.area().sqrt());
    let copies = [
        perturb::soup(&subdivide(&horse)),
        join(&horse, &horse),
        join(
            &horse,
            &perturb::translate(&speck, [5.0 * horse.area().sqrt(); 3]),
        ),
    ];
    for copy in &copies {
        assert!(apart(&horse, copy) < 0.002, "{}", apart(&horse, copy));
    }
    let other = apart(&horse, &Creature::new(Species::Bird).mesh(800));
    assert!(other > 0.03, "{other}");
}

#[test]
fn what_is_inside_does_not_count() {
    let block = cuboid([1.0, 2.0, 3.0]);
    let corners = block.vertices().iter();
    let centre = corners.fold([0.0; 3], |sum, p| {
        [0, 1, 2].map(|axis| sum[axis] + p[axis] / 8.0)
    });
    let ball = perturb::translate(&perturb::scale(&icosphere(2), 0.45), centre);
    assert!(apart(&block, &join(&block, &ball)) < 0.005);
    assert!(apart(&block, &cuboid([1.0, 1.0, 3.0])) > 0.03);
}

#[test]
fn shapes_with_equal_spreads_are_drawn_from_the_same_sides_however_they_lie() {
    for sides in [[1.0, 1.0, 1.0], [1.0, 1.0, 0.2], [1.0, 3.0, 1.0]] {
        for seed in 0..5 {
            let distance = apart(&cuboid(sides), &perturb::rotate(&cuboid(sides), seed));
            assert!(distance < 0.005, "{sides:?}, {seed}: {distance}");
        }
    }
}

#[test]
fn a_mesh_without_area_is_refused() {
    let line = TriMesh::new(vec![[0.0; 3], [1.0; 3], [2.0; 3]], vec![[0, 1, 2]]).unwrap();
    let error = DepthPatches::default().compute(&line).unwrap_err();
    assert!(error.to_string().contains("no area"), "{error}");
}
