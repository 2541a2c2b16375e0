use isoshape_geometry::TriMesh;
use isoshape_matching::{Relation, Tolerance, align};
use isoshape_mesh_ops::{Creature, Species, perturb, shapes};

use crate::aligned;
use crate::parts::{E, F, P, block, engraved, gear, screw, tube};
use crate::saving::{copies, moved};

const SLAB: [f64; 3] = [1000.0, 600.0, 40.0];

fn slab_with_pin_hole(x: f64) -> TriMesh {
    block(SLAB, &[[[x, 200.0, 0.0], [x + 0.05, 200.05, 40.0]]])
}

fn look_alikes() -> Vec<(&'static str, [TriMesh; 2])> {
    let keycap = |letter| engraved([18.0, 18.0, 9.0], letter, 0.3);
    let plate = |thickness| shapes::cuboid([2000.0, 1000.0, thickness]);
    let cavity = [[9.9; 3], [10.1; 3]];
    let speck = perturb::translate(&shapes::cuboid([0.01; 3]), [3e3, 0.0, 0.0]);
    vec![
        (
            "one more tooth",
            [100, 101].map(|teeth| gear(teeth, &[], 0.0)),
        ),
        (
            "a faint notch",
            [0.0, 0.01].map(|depth| gear(30, &[7], depth)),
        ),
        (
            "notches elsewhere",
            [12, 16].map(|at| gear(30, &[0, at], 0.5)),
        ),
        ("another letter", [E, F].map(keycap)),
        ("a similar letter", [F, P].map(keycap)),
        (
            "a faint letter",
            [E, F].map(|letter| engraved(SLAB, letter, 0.05)),
        ),
        (
            "an engraving",
            [0.0, 0.05].map(|depth| engraved(SLAB, E, depth)),
        ),
        (
            "a pin hole",
            [shapes::cuboid(SLAB), slab_with_pin_hole(300.0)],
        ),
        (
            "a pin hole elsewhere",
            [300.0, 300.2].map(slab_with_pin_hole),
        ),
        (
            "a cavity",
            [block([20.0; 3], &[]), block([20.0; 3], &[cavity])],
        ),
        ("a thicker plate", [1.0, 1.1].map(plate)),
        ("a thicker foil", [0.02, 0.04].map(plate)),
        (
            "a press fit",
            [5.0, 5.01].map(|radius| tube(0.0, radius, 100.0, 64)),
        ),
        (
            "a longer pin",
            [20.0, 20.01].map(|length| tube(0.0, 1.0, length, 32)),
        ),
        (
            "a thicker wall",
            [tube(4.0, 5.0, 200.0, 32), tube(3.98, 5.02, 200.0, 32)],
        ),
        (
            "fewer sides",
            [48, 64].map(|sides| tube(9.0, 10.0, 40.0, sides)),
        ),
        ("a coarser ball", [3, 4].map(shapes::icosphere)),
        (
            "a deeper thread",
            [0.4, 0.42].map(|depth| screw(1.0, depth)),
        ),
        (
            "a distant speck",
            [E, F].map(|letter| shapes::join(&keycap(letter), &speck)),
        ),
    ]
}

#[test]
fn look_alikes_are_near_however_they_are_saved() {
    let mut wrong = Vec::new();
    for (seed, (name, [first, second])) in (0..).zip(look_alikes()) {
        for (how, copy) in copies(&second, seed) {
            let found = aligned(&first, &copy).relation;
            if found != Relation::Near {
                wrong.push(format!("{name}, {how}: {found}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn threads_of_either_hand_are_mirrored() {
    let found = aligned(&screw(1.0, 0.4), &moved(&screw(-1.0, 0.4), 1.0, 1));
    assert_eq!(found.relation, Relation::Mirrored);
}

#[test]
fn other_objects_do_not_align() {
    let [horse, hand] = [Species::Horse, Species::Hand].map(|it| Creature::new(it).mesh(500));
    assert_eq!(aligned(&horse, &hand).relation, Relation::None);
    let (ball, cube) = (shapes::icosphere(2), shapes::cuboid([1.6; 3]));
    assert_eq!(aligned(&ball, &cube).relation, Relation::None);
}

#[test]
fn the_deviation_is_the_depth_of_the_edit_in_the_units_of_the_first() {
    let [plain, cut] = [0.0, 0.25].map(|depth| engraved([30.0, 20.0, 9.0], E, depth));
    for factor in [1.0, 25.4] {
        let found = aligned(&plain, &moved(&perturb::scale(&cut, factor), 1.0, 2));
        assert_eq!(found.relation, Relation::Near);
        assert!((found.deviation - 0.25).abs() < 1e-3, "{found:?}");
        assert!(found.mean_deviation < 0.005 && !found.transform.is_mirrored());
        assert!((found.transform.scale() / factor - 1.0).abs() < 1e-4);
    }
}

#[test]
fn the_teeth_of_an_edited_gear_are_put_in_step() {
    for (seed, teeth) in (0..).zip([17, 30, 53]) {
        let found = aligned(
            &gear(teeth, &[], 0.0),
            &moved(&gear(teeth, &[7], 0.3), 1.0, seed),
        );
        assert!(found.deviation < 0.31, "{teeth}: {found:?}");
    }
}

#[test]
fn a_chosen_tolerance_admits_coarser_facets_but_no_thicker_plate() {
    let relation = |[first, second]: [TriMesh; 2], share| {
        let tolerance = Tolerance::of_size(share).unwrap();
        align(&first, &moved(&second, 1.0, 1), tolerance)
            .unwrap()
            .relation
    };
    let tubes = || [24, 128].map(|sides| tube(8.0, 10.0, 40.0, sides));
    assert_eq!(relation(tubes(), 0.005), Relation::Same);
    assert_eq!(relation(tubes(), 0.0005), Relation::Near);
    let plates = [1.0, 2.0].map(|thickness| shapes::cuboid([200.0, 100.0, thickness]));
    assert_eq!(relation(plates, 0.05), Relation::Near);
}
