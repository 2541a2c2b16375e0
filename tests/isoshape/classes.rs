//! Saying when nothing is similar.

use isoshape::mesh_ops::{Creature, Species, perturb, shapes};
use isoshape::{Collection, Recipe, Search};

use crate::real_data::set;
use crate::{creatures, labelled};

#[test]
fn a_known_kind_gets_its_class_and_a_stranger_gets_none() {
    for poses in [1, 6] {
        let index = Recipe::default()
            .index(&labelled(creatures(5, poses)))
            .unwrap();
        for &species in &Species::ALL[..5] {
            let hits = index
                .search(&Creature::new(species).pose(41).mesh(900), 1)
                .unwrap();
            assert_eq!(
                hits.likely_class(),
                Some(species.to_string().as_str()),
                "{poses}"
            );
            assert!((0.5..=1.0).contains(&hits.confidence().unwrap()) && !hits[0].unrelated);
        }
        for stranger in [
            shapes::torus(1.0, 0.3, 30, 12),
            shapes::cuboid([1.0, 2.0, 0.2]),
        ] {
            let hits = index.search(&stranger, 5).unwrap();
            assert_eq!(
                (hits.likely_class(), hits.confidence()),
                (None, None),
                "{poses}"
            );
            assert!(hits.iter().all(|hit| hit.unrelated), "{poses}: {hits:?}");
        }
    }
}

#[test]
fn one_class_alone_is_not_given_to_everything() {
    for poses in [1, 8] {
        let index = Recipe::default()
            .index(&labelled(creatures(1, poses)))
            .unwrap();
        let has_class = |mesh| index.search(&mesh, 1).unwrap().likely_class().is_some();
        assert!(
            has_class(Creature::new(Species::ALL[0]).pose(20).mesh(700)),
            "{poses}"
        );
        assert!(
            !has_class(Creature::new(Species::Snake).mesh(700)),
            "{poses}"
        );
    }
}

#[test]
fn a_cutoff_leaves_the_class_as_it_is_and_a_filter_chooses_among_what_passes() {
    let index = Recipe::default().index(&labelled(creatures(4, 5))).unwrap();
    let query = perturb::rotate(&Creature::new(Species::Horse).pose(30).mesh(800), 1);
    let query = index.model().describe(&query).unwrap();
    let plain = index.search(&query, 3).unwrap();
    assert_eq!(plain.likely_class(), Some("horse"));
    for cutoff in [0.0, 0.05, 0.2, 5.0] {
        let hits = index
            .search(&query, Search::top(3).max_fingerprint_distance(cutoff))
            .unwrap();
        assert_eq!(
            (hits.likely_class(), hits.confidence()),
            (plain.likely_class(), plain.confidence())
        );
    }
    let others = index.search(&query, Search::top(3).only(|id| !id.starts_with("horse")));
    assert_eq!(others.unwrap().likely_class(), None);
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn classes_that_are_left_out_get_none() {
    let shapes = set("mcgill");
    let (labels, ids) = (shapes.labels(), shapes.ids());
    let (mut known, mut unknown) = (Vec::new(), Vec::new());
    for quarter in 0..4 {
        let is_left_out = |at: usize| labels.classes()[at].unwrap() % 4 == quarter;
        let is_query = |&at: &usize| is_left_out(at) || at % 4 == quarter;
        let (queries, stored): (Vec<_>, Vec<_>) = (0..ids.len()).partition(is_query);
        let collect = |positions: &[usize]| {
            let mesh = |&at: &usize| (ids[at], shapes.mesh(ids[at]).unwrap().into_owned());
            positions.iter().map(mesh).collect::<Collection>()
        };
        let mut library = collect(&stored);
        library.set_labels(&labels.select(&stored)).unwrap();
        let index = Recipe::default().index(&library).unwrap();
        let described = index.model().describe_all(&collect(&queries)).unwrap();
        for (&at, query) in queries.iter().zip(&described.descriptions) {
            let hits = index.search(query, 1).unwrap();
            if is_left_out(at) {
                unknown.push(hits.likely_class().is_none());
            } else {
                known.push(hits.likely_class() == labels.name(at));
            }
        }
    }
    let share = |rights: Vec<bool>| {
        rights.iter().filter(|&&right| right).count() as f64 / rights.len() as f64
    };
    let (named, refused) = (share(known), share(unknown));
    println!("mcgill: {named:.3} of known classes named rightly, {refused:.3} of others refused");
    assert!(named >= 0.9 && refused >= 0.9);
}

#[test]
fn copies_fold_into_one_hit_and_other_poses_do_not() {
    let mut shapes: Collection = creatures(3, 3).into_iter().collect();
    let horse = shapes.mesh("horse/0").unwrap().into_owned();
    shapes.insert("exact", horse.clone());
    shapes.insert("inches", perturb::scale(&perturb::rotate(&horse, 1), 25.4));
    shapes.insert("finer", isoshape::mesh_ops::subdivide(&horse));
    let index = Recipe::default().index(&shapes).unwrap();

    let hits = index.search(&horse, Search::top(3).fold_copies()).unwrap();
    let mut folded = [vec![hits[0].id.clone()], hits[0].copies.clone()].concat();
    folded.sort();
    assert_eq!(folded, ["exact", "finer", "horse/0", "inches"]);
    assert!(
        hits[1..]
            .iter()
            .all(|hit| hit.id.starts_with("horse/") && hit.copies.is_empty())
    );
    assert_eq!(hits.len(), 3);
    assert!(
        index
            .search(&horse, 3)
            .unwrap()
            .iter()
            .all(|hit| hit.copies.is_empty())
    );
}
