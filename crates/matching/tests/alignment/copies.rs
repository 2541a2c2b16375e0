use isoshape_geometry::{Size, TriMesh, vec3};
use isoshape_matching::{Error, Moments, Relation, Tolerance, align, distances_to};
use isoshape_mesh_ops::{Creature, Species, perturb, shapes, subdivide};

use crate::aligned;
use crate::parts::{F, block, engraved, gear, screw, tube};
use crate::saving::{copies, moved, with_back_sides, with_vertices};

fn animal() -> TriMesh {
    Creature::new(Species::Horse).pose(2).mesh(800)
}

/// A ball with one vertex pushed in, and another pulled out.
fn dented_ball() -> TriMesh {
    let (mut vertices, faces) = shapes::icosphere(3).into_parts();
    vertices[100] = vec3::scale(vertices[100], 0.999);
    vertices[333] = vec3::scale(vertices[333], 1.0005);
    TriMesh::new(vertices, faces).unwrap()
}

/// Shapes that equal their mirror images.
fn achiral() -> Vec<(&'static str, TriMesh)> {
    vec![
        ("cube", shapes::cuboid([1.0; 3])),
        ("plate", shapes::cuboid([200.0, 100.0, 0.1])),
        ("sheet", shapes::grid(1.0, 1.0, 3, 5)),
        ("ball", shapes::icosphere(3)),
        ("torus", shapes::torus(1.0, 0.3, 31, 12)),
        ("rod", tube(0.0, 5.0, 17.0, 90)),
        ("wire", tube(0.0, 0.5, 500.0, 12)),
        ("pipe", tube(0.45, 0.5, 150.0, 36)),
        ("gear", gear(37, &[], 0.0)),
        ("gear with a keyway", gear(40, &[5], 2.0)),
    ]
}

fn chiral() -> Vec<(&'static str, TriMesh)> {
    vec![
        ("animal", animal()),
        ("screw", screw(1.0, 0.4)),
        ("screw with a faint thread", screw(1.0, 0.01)),
        ("keycap", engraved([18.0, 18.0, 9.0], F, 0.6)),
        ("die", engraved([18.0; 3], F, 0.01)),
        ("nameplate", engraved([400.0, 400.0, 20.0], F, 0.1)),
        ("dented ball", dented_ball()),
    ]
}

#[test]
fn a_copy_is_the_same_however_it_is_saved() {
    let mut wrong = Vec::new();
    for (seed, (name, part)) in (0..).zip(achiral().into_iter().chain(chiral())) {
        let moments = Moments::new(&part).unwrap();
        for (how, copy) in copies(&part, seed) {
            let gap = moments.distance(&Moments::new(&copy).unwrap());
            for found in [aligned(&part, &copy), aligned(&copy, &part)] {
                let is_within =
                    found.deviation <= found.tolerance && found.transform.scale() == 1.0;
                if found.relation != Relation::Same || !is_within || gap > 0.01 {
                    wrong.push(format!("{name}, {how}: {} {gap}", found.relation));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_mirror_image_is_the_same_only_if_the_shape_has_no_hand() {
    let kinds = [
        (achiral(), [Relation::Same, Relation::Rescaled]),
        (chiral(), [Relation::Mirrored; 2]),
    ];
    for (parts, expected) in kinds {
        for (name, part) in parts {
            let image = |factor| moved(&perturb::scale(&perturb::mirror(&part), factor), 1.0, 3);
            let found = [1.0, 25.4].map(|factor| aligned(&part, &image(factor)));
            assert_eq!(found.each_ref().map(|it| it.relation), expected, "{name}");
            assert!(
                (found[1].transform.scale() / 25.4 - 1.0).abs() < 1e-4,
                "{name}"
            );
        }
    }
}

#[test]
fn the_transform_lays_the_first_on_the_second() {
    let first = animal();
    let second = perturb::rotate(&perturb::scale(&perturb::mirror(&first), 3.0), 4);
    let second = perturb::translate(&second, [5.0, -70.0, 2.0]);
    let transform = aligned(&first, &second).transform;
    assert!(transform.is_mirrored());
    for (&from, &to) in first.vertices().iter().zip(second.vertices()) {
        let [x, y, z, _] = transform
            .matrix()
            .map(|[a, b, c, shift]| vec3::dot([a, b, c], from) + shift);
        assert!(vec3::norm(vec3::sub([x, y, z], to)) < 1e-9);
        assert!(vec3::norm(vec3::sub(transform.inverse().apply(to), from)) < 1e-9);
    }
}

#[test]
fn tessellations_need_share_no_edge() {
    let sheets = [shapes::grid(3.0, 2.0, 1, 1), shapes::grid(3.0, 2.0, 37, 23)];
    // Cuts of no width add edges and remove nothing.
    let lines = [[1.3, 0.7, 2.9], [3.1, 1.9, 0.4]].map(|corner| [corner; 2]);
    let cubes = [shapes::cuboid([4.0; 3]), block([4.0; 3], &lines)];
    for [first, second] in [sheets, cubes] {
        let found = aligned(&subdivide(&first), &moved(&second, 1.0, 1));
        assert_eq!(found.relation, Relation::Same);
    }
}

#[test]
fn coarse_rounding_and_a_few_repeated_faces_leave_it_the_same() {
    let animal = animal();
    let step = 5e-5 * Size::of(&animal).extent;
    let rounded = with_vertices(&animal, |vertex| vertex.map(|x| (x / step).round() * step));
    for copy in [rounded, with_back_sides(&animal, 200)] {
        assert_eq!(
            aligned(&animal, &moved(&copy, 1.0, 2)).relation,
            Relation::Same
        );
    }
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let (first, second) = (gear(20, &[3], 1.0), moved(&gear(21, &[3], 1.0), 1.0, 1));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| aligned(&first, &second))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn odd_meshes_get_an_answer_or_an_error() {
    let cube = shapes::cuboid([1.0; 3]);
    let triangle = TriMesh::new(cube.vertices().to_vec(), vec![[0, 1, 2]]).unwrap();
    assert_eq!(
        aligned(&triangle, &moved(&triangle, 1.0, 1)).relation,
        Relation::Same
    );
    assert_eq!(aligned(&triangle, &cube).relation, Relation::None);
    for factor in [1e-50, 1e50] {
        let found = aligned(&cube, &perturb::scale(&cube, factor));
        assert_eq!(found.relation, Relation::Rescaled);
    }

    let refusal = |mesh| align(&cube, &mesh, Tolerance::default()).unwrap_err();
    assert!(matches!(
        refusal(shapes::cuboid([1.0, 0.0, 0.0])),
        Error::Mesh(_)
    ));
    assert!(matches!(
        refusal(perturb::scale(&cube, 1e200)),
        Error::Scale
    ));
    assert!(distances_to(&cube, &[[f64::NAN; 3]]).is_err());
    for share in [-1.0, 0.5, f64::NAN] {
        assert!(Tolerance::of_size(share).is_err());
    }
}
