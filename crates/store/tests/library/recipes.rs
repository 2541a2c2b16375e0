//! Changing a library's recipe.

use std::fs;

use isoshape_pipeline::{Collection, Encoding, Learning, Recipe, View, backend};
use isoshape_store::{Cause, Library};

use crate::{Area, Place, cause, quick, ring, rings, with_codebook};

#[test]
fn a_new_recipe_needs_no_source_and_keeps_copies_first() {
    let place = Place::new();
    let mut library = place.library("a");
    library.insert_all(&rings(0..6)).unwrap();
    assert_eq!(library.set_model_source(quick()).unwrap().described, 0);
    let before = library.get("T2.off").unwrap().unwrap();
    assert_eq!(
        library
            .set_model_source(with_codebook())
            .unwrap()
            .simplified
            .len(),
        6
    );
    assert_eq!(library.recipe().unwrap(), with_codebook());
    assert_eq!(library.get("T2.off").unwrap().unwrap().size, before.size);
    let hit = &library.search(&ring(2), 1).unwrap()[0];
    assert_eq!((hit.id.as_str(), hit.distance), ("T2.off", 0.0));
}

#[test]
fn custom_views_and_plain_vectors_are_stored() {
    let place = Place::new();
    let views = vec![View::custom(Area), View::vectors("colour")];
    let mut library = Library::create(place.path("a"), Recipe { views, ..quick() }).unwrap();
    let mut shapes = rings(0..5);
    for (i, width) in [2, 2, 3, 2].into_iter().enumerate() {
        shapes
            .set_vector(&format!("T{i}.off"), "colour", vec![i as f32; width])
            .unwrap();
    }
    let changes = library.insert_all(&shapes).unwrap();
    assert_eq!((changes.added, changes.skipped.len()), (3, 2));

    let mut library = Library::open(place.path("a")).unwrap();
    let colour = shapes.vectors("T3.off").unwrap();
    let describe = |library: &Library| library.model().unwrap().describe_with(&ring(3), colour);
    assert!(describe(&library).is_err());
    assert!(library.insert_all(&shapes).is_err());
    library.attach(Area).unwrap();
    assert_eq!(
        library.search(&describe(&library).unwrap(), 1).unwrap()[0].id,
        "T3.off"
    );
    let views = vec![View::vectors("colour")];
    library
        .set_model_source(Recipe { views, ..quick() })
        .unwrap();
    assert_eq!(library.search("T0.off", 1).unwrap()[0].id, "T1.off");
}

#[test]
fn a_new_recipe_on_a_moved_folder_gives_a_fresh_library() {
    for recipe in [Recipe::named("shape-dna").unwrap(), with_codebook()] {
        let place = Place::new();
        // Fine enough for their stored meshes to be simplified.
        for i in 0..4 {
            let mesh = isoshape_mesh_ops::shapes::torus(1.0, 0.2 + 0.1 * f64::from(i), 50, 26);
            place.write(&format!("a/T{i}.off"), &mesh);
        }
        let [mut at_once, mut in_steps] = ["at once", "in steps"].map(|name| place.library(name));
        place.update(&mut at_once, "a");
        place.update(&mut in_steps, "a");
        fs::rename(place.path("a"), place.path("b")).unwrap();

        let changes = at_once
            .update_with(&place.folder("b"), recipe.clone())
            .unwrap();
        assert_eq!(
            (changes.described, changes.simplified.len(), changes.mended),
            (4, 0, 0)
        );

        let before = in_steps.entries().unwrap();
        assert_eq!(
            in_steps
                .set_model_source(recipe.clone())
                .unwrap()
                .simplified
                .len(),
            4
        );
        assert_eq!(in_steps.entries().unwrap(), before);
        let mut in_steps = Library::open(place.path("in steps")).unwrap();
        assert_eq!(in_steps.info().unwrap().simplified, 4);
        let changes = place.update(&mut in_steps, "b");
        assert_eq!(
            (changes.mended, changes.unchanged, changes.replaced),
            (4, 4, 0)
        );
        assert_eq!(place.update(&mut in_steps, "b").mended, 0);

        let fresh = recipe
            .index(&Collection::from_dir(place.path("b")).unwrap())
            .unwrap();
        assert_eq!(at_once.to_index().unwrap(), fresh);
        assert_eq!(in_steps.to_index().unwrap(), fresh);
    }
}

fn coloured() -> Collection {
    let mut shapes = rings(0..5);
    for i in 0..5 {
        let colour = vec![(i * i) as f32, 1.0];
        shapes
            .set_vector(&format!("T{i}.off"), "colour", colour)
            .unwrap();
    }
    shapes
}

fn on(views: Vec<View>) -> Recipe {
    Recipe { views, ..quick() }
}

#[test]
fn own_vectors_outlast_every_recipe_as_given() {
    let place = Place::new();
    let encoded = |encoding| {
        on(vec![View {
            encoding,
            ..View::vectors("colour")
        }])
    };
    let (plain, quantiles) = (
        encoded(Encoding::Mean),
        encoded(Encoding::Quantiles { count: 3 }),
    );
    let bag = encoded(with_codebook().views[0].encoding);
    let mut library = Library::create(place.path("a"), bag.clone()).unwrap();
    library.insert_all(&coloured()).unwrap();
    for recipe in [plain, quick(), quantiles, bag] {
        library.set_model_source(recipe.clone()).unwrap();
        assert_eq!(
            library.model().unwrap(),
            recipe.fit(&coloured()).unwrap().model
        );
    }

    // They follow their shapes through a removal and a merge.
    library.remove("T1.off").unwrap();
    let mut merged = Library::merge(&[place.path("a")], place.path("b")).unwrap();
    merged.set_model_source(encoded(Encoding::Mean)).unwrap();
    let hits = merged.search("T4.off", 3).unwrap();
    assert!(
        hits.iter()
            .map(|hit| &hit.id)
            .eq(["T3.off", "T2.off", "T0.off"])
    );
}

#[test]
fn custom_code_outlasts_a_change_of_recipe_whether_or_not_it_fails() {
    let place = Place::new();
    let custom = on(vec![View::custom(Area)]);
    let mut library = Library::create(place.path("a"), custom.clone()).unwrap();
    library.insert_all(&rings(0..3)).unwrap();
    let bytes = fs::read(place.path("a")).unwrap();
    let failing = on(vec![View::vectors("that no shape has")]);
    assert!(matches!(
        cause(library.set_model_source(failing)),
        Cause::Shape { .. }
    ));
    assert!(fs::read(place.path("a")).unwrap() == bytes);
    assert_eq!(library.search(&ring(4), 1).unwrap()[0].id, "T2.off");

    library.set_model_source(quick()).unwrap();
    let without_code = Recipe::from_toml(&custom.to_toml()).unwrap();
    assert_eq!(library.set_model_source(without_code).unwrap().described, 3);
    library.insert("new", &ring(9)).unwrap();
}

#[test]
fn bad_learning_is_refused_before_anything_is_written() {
    let place = Place::new();
    for good in [quick(), with_codebook()] {
        let text = good.to_toml().replace(
            r#"method = "join""#,
            "method = \"adaptive\"\ndimensions = 0",
        );
        let bad = backend::stored_recipe(&text).unwrap();
        assert!(matches!(bad.learning, Learning::Adaptive(_)));
        let refusal = cause(Library::create(place.path("a"), bad.clone())).to_string();
        assert!(refusal.contains("dimensions is 0"), "{refusal}");
        assert_eq!(fs::read_dir(place.path("")).unwrap().count(), 0);

        let mut library = place.library("a");
        library.insert_all(&rings(0..2)).unwrap();
        library.on_progress(|_| panic!("work began"));
        assert!(library.set_model_source(bad).is_err());
        drop(library);
        fs::remove_file(place.path("a")).unwrap();
    }
}
