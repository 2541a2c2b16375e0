//! Libraries that earlier releases wrote, which every later one must open whole.
//!
//! `kept/README.md` says what each holds.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use isoshape_eval::LabelSource;
use isoshape_pipeline::backend::{self, Versions};
use isoshape_pipeline::{Collection, Entry, Recipe, Stage, Vectors, View};
use isoshape_store::{Cause, FORMAT, Library, ModelSource, Shard};
use serde_json::{Value, json};

use crate::{Area, Place, cause};

const CLASSES: [&str; 3] = ["hand", "horse", "octopus"];

fn kept(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/kept")
        .join(name)
}

impl Place {
    /// A copy of a library of 0.1.0, which has its files from this place's folder `shapes`.
    fn old_library(&self, name: &str) -> Library {
        fs::write(
            self.path(name),
            fs::read(kept(&format!("0.1.0/{name}.db"))).unwrap(),
        )
        .unwrap();
        let folder = self.path("").canonicalize().unwrap().join("shapes");
        self.sql(
            name,
            &format!("UPDATE files SET folder = '{}'", folder.display()),
        );
        Library::open(self.path(name)).unwrap()
    }

    /// Puts the files of those libraries into `dir`, and returns them with their labels.
    fn old_shapes(&self, dir: &str) -> Collection {
        for id in Collection::from_dir(kept("0.1.0/shapes")).unwrap().ids() {
            let target = self.path(dir).join(id);
            fs::create_dir_all(target.parent().unwrap()).unwrap();
            fs::copy(kept("0.1.0/shapes").join(id), target).unwrap();
        }
        let mut shapes = Collection::from_dir(self.path(dir)).unwrap();
        let labels = LabelSource::Folders.read(&shapes.ids()).unwrap().labels;
        shapes.set_labels(&labels).unwrap();
        shapes
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn make_read_only(&self, name: &str) {
        let mut permissions = fs::metadata(self.path(name)).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(self.path(name), permissions).unwrap();
    }

    /// Makes it seem that the first descriptor of a library has changed since it was written.
    fn age_a_descriptor(&self, name: &str) {
        let db = rusqlite::Connection::open(self.path(name)).unwrap();
        let mut model: Vec<u8> = db
            .query_row("SELECT data FROM model", [], |row| row.get(0))
            .unwrap();
        // The format and the number of views come first, and the checksum last.
        model[2] = 0;
        model.truncate(model.len() - 4);
        model.extend(crc32fast::hash(&model).to_le_bytes());
        db.execute("UPDATE model SET data = ?", [model]).unwrap();
    }
}

#[track_caller]
fn assert_finds_each_class(library: &Library) {
    for class in CLASSES {
        let query = isoshape_mesh_io::read(kept(&format!("0.1.0/queries/{class}.ply"))).unwrap();
        let hits = library.search(&query, 2).unwrap();
        let labels = Vec::from_iter(hits.iter().map(|hit| hit.label.as_deref()));
        assert_eq!(labels, [Some(class); 2]);
    }
}

#[track_caller]
fn assert_same_shapes(before: &[Entry], after: &[Entry]) {
    let facts = |entry: &Entry| {
        (
            entry.id.clone(),
            entry.label.clone(),
            entry.hash,
            entry.size,
        )
    };
    assert_eq!(
        Vec::from_iter(before.iter().map(facts)),
        Vec::from_iter(after.iter().map(facts))
    );
}

#[test]
fn with_its_files_an_old_library_becomes_a_fresh_one() {
    for name in ["default", "mfml", "msc"] {
        let place = Place::new();
        let (library, shapes) = (place.old_library(name), place.old_shapes("shapes"));
        let (bytes, before) = (place.bytes(name), library.info().unwrap());
        library.check().unwrap();
        assert!(before.outdated && before.format == 1 && place.bytes(name) == bytes);
        let recipe = backend::successor(library.recipe().unwrap());

        assert_finds_each_class(&library);
        let library = Library::open(place.path(name)).unwrap();
        library.check().unwrap();
        let after = library.info().unwrap();
        assert_eq!(
            (after.outdated, after.format, after.simplified),
            (false, FORMAT, 0)
        );
        assert_eq!(
            (after.classes, after.folders),
            (before.classes, before.folders)
        );
        assert_eq!(
            library.to_index().unwrap(),
            recipe.index(&shapes).unwrap(),
            "{name}"
        );
        assert!(name != "default" || recipe == Recipe::default());
    }
}

#[test]
fn without_its_files_an_old_library_answers_and_is_mended_later() {
    for name in ["default", "mfml", "msc"] {
        let place = Place::new();
        let mut library = place.old_library(name);
        let before = library.entries().unwrap();
        assert_eq!(library.upgrade().unwrap().simplified.len(), 6);
        assert_same_shapes(&before, &library.entries().unwrap());
        assert_finds_each_class(&library);

        let shapes = place.old_shapes("moved");
        let mut library = Library::open(place.path(name)).unwrap();
        assert_eq!(library.upgrade().unwrap().described, 0);
        assert_eq!(place.update(&mut library, "moved").mended, 6);
        let fresh = library.recipe().unwrap().index(&shapes).unwrap();
        assert_eq!(library.to_index().unwrap(), fresh, "{name}");
    }
}

#[test]
fn an_update_upgrades_from_the_folder_where_it_is_now() {
    let place = Place::new();
    let mut library = place.old_library("sample");
    place.old_shapes("moved");
    let changes = place.update(&mut library, "moved");
    assert_eq!(
        (changes.described, changes.unchanged, changes.mended),
        (6, 6, 0)
    );
    assert_eq!(library.info().unwrap().simplified, 0);
}

#[test]
fn an_upgrade_that_is_cut_short_leaves_the_old_file() {
    for stage in [Stage::Describing, Stage::Learning] {
        let place = Place::new();
        let (mut library, bytes) = (place.old_library("sample"), place.bytes("sample"));
        library.on_progress(move |progress| {
            if progress.stage == stage && progress.done > 0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        assert!(library.search("hand/1.ply", 1).unwrap_err().is_cancelled());
        assert!(place.bytes("sample") == bytes);
        library.on_progress(|_| ControlFlow::Continue(()));
        assert_finds_each_class(&library);
        assert!(!library.info().unwrap().outdated);
    }
}

#[test]
fn a_read_only_old_library_answers_from_its_stored_vectors() {
    for name in ["default", "mfml", "msc"] {
        let place = Place::new();
        place.old_library(name);
        place.make_read_only(name);
        let (mut library, bytes) = (Library::open(place.path(name)).unwrap(), place.bytes(name));
        library.on_progress(|_| panic!("nothing need be described again"));
        assert_finds_each_class(&library);
        assert_eq!(library.export().unwrap().entries.len(), 6);
        assert!(matches!(cause(library.upgrade()), Cause::ReadOnly));
        assert!(place.bytes(name) == bytes);
        assert_eq!(fs::read_dir(place.path("")).unwrap().count(), 1);
    }
}

#[test]
fn a_library_whose_descriptor_has_changed_answers_even_if_read_only() {
    for is_read_only in [false, true] {
        let place = Place::new();
        place.old_library("sample");
        place.age_a_descriptor("sample");
        if is_read_only {
            place.make_read_only("sample");
        }
        let (mut library, bytes) = (
            Library::open(place.path("sample")).unwrap(),
            place.bytes("sample"),
        );
        library.check().unwrap();
        assert!(matches!(cause(library.stored_model()), Cause::Outdated));
        assert_finds_each_class(&library);
        assert_eq!(library.remove("hand/1.ply").is_err(), is_read_only);
        assert_eq!(place.bytes("sample") == bytes, is_read_only);
    }
}

#[test]
fn own_vectors_and_custom_views_of_an_old_library_are_kept() {
    let place = Place::new();
    let mut library = place.old_library("own");
    // Without the code of its view it cannot be upgraded, but it can be searched and changed.
    assert_eq!(library.search("hand/1.ply", 1).unwrap()[0].id, "hand/2.ply");
    library.remove("hand/2.ply").unwrap();
    let info = library.info().unwrap();
    assert_eq!((info.outdated, info.format), (true, FORMAT));

    let before = library.entries().unwrap();
    library.attach(Area).unwrap();
    let vectors = Vectors::from([
        ("colour".into(), vec![3.0, 0.5]),
        ("weight".into(), vec![1.0, 9.0]),
    ]);
    let horse = isoshape_mesh_io::read(kept("0.1.0/shapes/horse/2.ply")).unwrap();
    let query = library
        .model()
        .unwrap()
        .describe_with(&horse, &vectors)
        .unwrap();
    assert!(!library.info().unwrap().outdated);
    assert_same_shapes(&before, &library.entries().unwrap());
    assert_eq!(library.search(&query, 1).unwrap()[0].id, "horse/2.ply");

    // Format 1 had this view only as its quantiles.
    let views = vec![View::vectors("weight")];
    library
        .set_model_source(Recipe {
            views,
            ..library.recipe().unwrap()
        })
        .unwrap();
    let query = library
        .model()
        .unwrap()
        .describe_with(&horse, &vectors)
        .unwrap();
    let hit = &library.search(&query, 1).unwrap()[0];
    assert_eq!((hit.id.as_str(), hit.distance), ("horse/2.ply", 0.0));
}

#[test]
fn old_shards_keep_their_model_and_merge_whether_or_not_they_were_upgraded() {
    let place = Place::new();
    place.old_shapes("shapes");
    let model = place.old_library("sample").stored_model().unwrap();
    let [mut first, _] = ["part1", "part2"].map(|name| place.old_library(name));
    let (parts, second_bytes) = (
        ["part1", "part2"].map(|name| place.path(name)),
        place.bytes("part2"),
    );
    let all_old = Library::merge(&parts, place.path("all old")).unwrap();

    let source = ModelSource::Model {
        model: model.clone(),
        shard: Shard::new(1, 2),
    };
    assert_eq!(
        first
            .update_with(&place.folder("shapes"), source)
            .unwrap()
            .described,
        5
    );
    let mixed = Library::merge(&parts, place.path("mixed")).unwrap();
    assert!(mixed.info().unwrap().outdated && place.bytes("part2") == second_bytes);
    assert_finds_each_class(&mixed);
    assert_eq!(mixed.to_index().unwrap(), all_old.to_index().unwrap());
    assert_eq!(mixed.model().unwrap(), model);
    assert!(mixed.info().unwrap().fixed);
}

#[test]
fn an_old_shard_takes_the_model_of_its_upgraded_sample_once() {
    let place = Place::new();
    place.old_shapes("shapes");
    let mut sample = place.old_library("sample");
    let source = |sample: &Library| ModelSource::Model {
        model: sample.model().unwrap(),
        shard: Shard::new(1, 2),
    };
    let mut part = place.old_library("part1");
    assert_eq!(part.set_model_source(source(&sample)).unwrap().described, 5);
    assert_eq!(part.model().unwrap(), sample.model().unwrap());
    sample.remove("hand/1.ply").unwrap();
    assert!(matches!(
        cause(part.set_model_source(source(&sample))),
        Cause::OtherModel
    ));
}

#[test]
fn damage_to_an_old_recipe_is_reported_and_not_upgraded() {
    let place = Place::new();
    place.old_library("sample");
    place.sql(
        "sample",
        "UPDATE library SET recipe = replace(recipe, 'count = 20', 'count = 21')",
    );
    let mut library = Library::open(place.path("sample")).unwrap();
    assert!(matches!(cause(library.check()), Cause::Damaged(_)));
    assert!(matches!(cause(library.upgrade()), Cause::Damaged(_)));
}

#[test]
fn a_library_of_meshes_from_memory_gives_the_kept_hits() {
    let expected: Vec<Value> = serde_json::from_slice(&fs::read(kept("1.json")).unwrap()).unwrap();
    let place = Place::new();
    fs::write(place.path("db"), fs::read(kept("1.db")).unwrap()).unwrap();
    let query = isoshape_mesh_io::read(kept("query.off")).unwrap();
    let hits = Library::open(place.path("db"))
        .unwrap()
        .search(&query, 6)
        .unwrap();
    assert_eq!((expected.len(), hits.len()), (6, 6));
    for (hit, expected) in hits.iter().map(|hit| json!(hit)).zip(expected) {
        assert_eq!(
            [&hit["id"], &hit["label"]],
            [&expected["id"], &expected["label"]]
        );
        let mut keys = vec!["distance", "scale_ratio"];
        if Versions::CURRENT.fingerprint == Versions::FORMAT_1.fingerprint {
            keys.push("fingerprint_distance");
        }
        for key in keys {
            let ratio = hit[key].as_f64().unwrap() / expected[key].as_f64().unwrap();
            assert!((ratio - 1.0).abs() < 0.01, "{key} of {hit}: {ratio}");
        }
    }
}
