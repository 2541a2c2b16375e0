//! Groups hold only what is verified.

use std::ops::ControlFlow;

use isoshape_geometry::TriMesh;
use isoshape_matching::{Relation, Tolerance};
use isoshape_mesh_ops::{Creature, Species, perturb, shapes, subdivide};
use isoshape_pipeline::{Collection, DuplicateGroup, Error, Index, Recipe};

fn octopus(pose: u64) -> TriMesh {
    Creature::new(Species::Octopus).pose(pose).mesh(600)
}

fn collection() -> Collection {
    let mesh = octopus(1);
    let repeated = TriMesh::new(
        mesh.vertices().to_vec(),
        [mesh.faces(), &mesh.faces()[..300]].concat(),
    );
    Collection::from_iter([
        ("as given", mesh.clone()),
        ("equal", mesh.clone()),
        ("mirrored", perturb::scale(&perturb::mirror(&mesh), 25.4)),
        ("other pose", octopus(2)),
        ("repeated faces", perturb::rotate(&repeated.unwrap(), 2)),
        ("subdivided", perturb::rotate(&subdivide(&mesh), 1)),
    ])
}

fn index(shapes: &Collection) -> Index {
    Recipe::named("shape-dna").unwrap().index(shapes).unwrap()
}

fn relations(group: &DuplicateGroup) -> Vec<(&str, Relation)> {
    let related = group.related.iter();
    related.map(|it| (it.id.as_str(), it.relation)).collect()
}

#[test]
fn an_index_verifies_on_the_meshes_that_it_has() {
    let (shapes, tolerance) = (collection(), Tolerance::default());
    let index = index(&shapes);
    assert_eq!(
        index.duplicates(),
        [["as given", "equal", "repeated faces", "subdivided"]]
    );
    let groups = index.duplicate_groups(tolerance).unwrap();
    assert_eq!(groups.len(), 1);
    assert_eq!(relations(&groups[0])[0], ("mirrored", Relation::Mirrored));

    let mut loaded: Index = postcard::from_bytes(&postcard::to_stdvec(&index).unwrap()).unwrap();
    assert_eq!(loaded.duplicates(), [["as given", "equal"]]);
    let unverified = loaded.duplicate_groups(tolerance).unwrap();
    assert!(relations(&unverified[0]).contains(&("subdivided", Relation::Unverified)));

    loaded.set_meshes(shapes.clone());
    assert_eq!(loaded.duplicate_groups(tolerance).unwrap(), groups);

    let mut cancelling = shapes;
    cancelling.on_progress(|_| ControlFlow::Break(()));
    loaded.set_meshes(cancelling);
    assert!(matches!(
        loaded.duplicate_groups(tolerance),
        Err(Error::Cancelled)
    ));
    assert_eq!(loaded.duplicates(), index.duplicates());
}

#[test]
fn groups_do_not_chain_and_do_not_depend_on_names() {
    // Each is within the tolerance of the next few, and the last is far from the first.
    let block = |step: usize| shapes::cuboid([40.0 + 0.05 * step as f64, 20.0, 10.0]);
    let tolerance = Tolerance::of_size(0.002).unwrap();
    let steps_in_groups = |step_of: fn(usize) -> usize| {
        let shapes = (0..12).map(|id| (id.to_string(), block(step_of(id))));
        let groups = index(&shapes.collect())
            .duplicate_groups(tolerance)
            .unwrap();
        let mut all = Vec::new();
        for ids in DuplicateGroup::ids_of(groups) {
            let mut steps = Vec::from_iter(ids.iter().map(|id| step_of(id.parse().unwrap())));
            assert!(
                steps.iter().all(|step| step.abs_diff(steps[0]) <= 3),
                "{steps:?}"
            );
            steps.sort_unstable();
            all.push(steps);
        }
        all.sort();
        all
    };
    let groups = steps_in_groups(|id| id);
    assert!(groups.len() >= 2);
    assert_eq!(groups, steps_in_groups(|id| 11 - id));
}
