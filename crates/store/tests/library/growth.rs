use isoshape_mesh_ops::perturb;
use isoshape_pipeline::{Index, Model, Recipe, Search, Vectors, backend};
use isoshape_store::{Library, ModelSource};

use crate::{Place, answers, quick, ring, rings, with_codebook};

#[test]
fn it_answers_as_an_index_does() {
    let place = Place::new();
    place.library("a").insert_all(&rings(0..30)).unwrap();
    let library = Library::open(place.path("a")).unwrap();
    let index = quick().index(&rings(0..30)).unwrap();
    assert_eq!(library.to_index().unwrap(), index);
    let query = ring(31);
    assert_eq!(
        library.search(&query, 7).unwrap(),
        index.search(&query, 7).unwrap()
    );
    let narrow = || {
        Search::top(4)
            .max_fingerprint_distance(0.5)
            .only(|id| id.contains('2'))
    };
    let hits = library.search("T5.off", narrow()).unwrap();
    assert_eq!(hits, index.search("T5.off", narrow()).unwrap());
    assert!(!hits.is_empty());
}

#[test]
fn grown_and_refitted_it_equals_one_built_at_once() {
    for recipe in [quick(), with_codebook()] {
        let place = Place::new();
        let mut grown = Library::create(place.path("a"), recipe.clone()).unwrap();
        assert!(grown.search(&ring(0), 3).unwrap().is_empty());
        for i in 0..8 {
            grown.insert(&format!("T{i}.off"), &ring(i)).unwrap();
            assert_eq!(
                grown.search(&ring(i), 1).unwrap()[0].id,
                format!("T{i}.off")
            );
        }
        assert!(grown.refit().unwrap().simplified.is_empty());
        assert_eq!(
            grown.to_index().unwrap(),
            recipe.index(&rings(0..8)).unwrap()
        );
    }
}

#[test]
fn the_stored_graph_follows_every_change() {
    let place = Place::new();
    let model = quick().fit(&rings(0..10)).unwrap().model;
    let mut index = Index::new(model.clone());
    let mut library =
        Library::create(place.path("a"), ModelSource::Model { model, shard: None }).unwrap();
    library.insert_all(&rings(0..80)).unwrap();
    (0..80).for_each(|i| index.insert(format!("T{i}.off"), &ring(i)).unwrap());
    library.insert("T3.off", &ring(90)).unwrap();
    index.insert("T3.off", &ring(90)).unwrap();
    // One shape is taken out of the graph; for several it is built again.
    for ids in [&["T7.off"][..], &["T78.off", "T20.off", "T0.off"]] {
        assert_eq!(library.remove_many(ids).unwrap(), ids.len());
        ids.iter().for_each(|id| drop(index.remove(id).unwrap()));
        let reopened = Library::open(place.path("a")).unwrap();
        reopened.check().unwrap();
        assert_eq!(reopened.to_index().unwrap(), index);
    }
    assert!(library.remove_many(&["T1.off", "nothing"]).is_err());
    let ids = Vec::from_iter(index.entries().iter().map(|entry| &entry.id));
    assert_eq!(library.remove_many(&ids).unwrap(), 76);
    library.insert("again", &ring(0)).unwrap();
    assert_eq!(library.search(&ring(5), 9).unwrap().len(), 1);
}

#[test]
fn another_handle_sees_each_change() {
    let place = Place::new();
    let (mut writer, reader) = (place.library("a"), Library::open(place.path("a")).unwrap());
    for range in [0..4, 4..9] {
        writer.insert_all(&rings(range)).unwrap();
        assert_eq!(answers(&reader), answers(&writer));
    }
    writer.set_label("T1.off", Some("thin")).unwrap();
    writer.insert("T1.off", &ring(20)).unwrap();
    assert_eq!(
        reader.search(&ring(20), 1).unwrap().likely_class(),
        Some("thin")
    );
}

#[test]
fn a_stored_mesh_is_small_and_in_its_own_units() {
    let place = Place::new();
    let mesh = isoshape_mesh_ops::shapes::torus(1.0, 0.3, 60, 30);
    let mesh = perturb::translate(&perturb::scale(&mesh, 1e-5), [7.0, 0.0, -2.0]);
    let mut library = place.library("a");
    library.insert("far", &mesh).unwrap();
    let stored = library.mesh("far").unwrap();
    assert_eq!(stored.vertices().len(), 1200);
    assert!((stored.area() / mesh.area() - 1.0).abs() < 0.01);
    assert!(stored.vertices().iter().all(|p| (p[0] - 7.0).abs() < 2e-5));
}

#[test]
fn copies_take_no_room_in_the_sample_of_a_large_fit() {
    const DISTINCT: usize = 8200;
    let place = Place::new();
    let recipe =
        Recipe::from_toml(r#"views = [{ descriptor = { kind = "shape-dna", count = 2 } }]"#)
            .unwrap();
    let pattern = backend::extract(
        &place.library("pattern").model().unwrap(),
        &ring(0),
        &Vectors::new(),
    )
    .unwrap()
    .features;
    let mesh = isoshape_mesh_ops::shapes::cuboid([1.0; 3]);
    let model = |name: &str, count: usize| -> Model {
        let shape = |number: usize| {
            let (mut features, kind) = (pattern.clone(), number % DISTINCT);
            features.views = vec![ndarray::array![kind as f32, 1.0]];
            features.facts.hash[..8].copy_from_slice(&kind.to_be_bytes());
            (number.to_string(), features, mesh.clone())
        };
        let mut library = Library::create(place.path(name), recipe.clone()).unwrap();
        assert_eq!(
            library
                .insert_features((0..count).map(shape))
                .unwrap()
                .added,
            count
        );
        library.model().unwrap()
    };
    // An index drops copies before it takes its 8,192 shapes, so they do not change its model.
    assert_eq!(
        model("with copies", DISTINCT + 100),
        model("without", DISTINCT)
    );
}
