use std::fs;
use std::ops::ControlFlow;

use isoshape_eval::LabelSource;
use isoshape_pipeline::{Collection, Recipe};
use isoshape_store::{Cause, Library, ModelSource, Shard};

use crate::{Place, answers, cause, quick, ring, with_codebook};

#[test]
fn only_new_and_changed_files_are_described() {
    let place = Place::new();
    place.write_rings("a", 0..6);
    // Old enough for their times to be trusted.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    let mut library = place.library("db");
    library.insert("mine", &ring(40)).unwrap();
    assert_eq!(place.update(&mut library, "a").added, 6);
    let bytes = fs::read(place.path("db")).unwrap();
    assert_eq!(place.update(&mut library, "a").unchanged, 6);
    assert!(fs::read(place.path("db")).unwrap() == bytes);

    // An edit that keeps the file's length and modification time.
    let edited = place.path("a/T1.off");
    let time = fs::metadata(&edited).unwrap().modified().unwrap();
    fs::write(
        &edited,
        fs::read_to_string(&edited)
            .unwrap()
            .replacen("\n1.", "\n2.", 1),
    )
    .unwrap();
    fs::File::options()
        .write(true)
        .open(&edited)
        .unwrap()
        .set_modified(time)
        .unwrap();
    place.write("a/T2.off", &ring(2));
    fs::write(place.path("a/T3.off"), "OFF\n9").unwrap();
    fs::remove_file(place.path("a/T4.off")).unwrap();
    place.write_rings("a", 6..7);

    let changes = place.update(&mut library, "a");
    assert_eq!(
        (changes.added, changes.replaced, changes.unchanged),
        (1, 1, 3)
    );
    assert_eq!((changes.gone, changes.removed), (vec!["T4.off".into()], 0));
    assert!(matches!(&changes.skipped[..], [skipped] if skipped.id == "T3.off"));
    assert_eq!(library.search(&ring(3), 1).unwrap()[0].id, "T3.off");

    let folder = place.folder("a").with_pruning();
    assert_eq!(library.update(&folder).unwrap().removed, 1);
    assert_eq!(library.info().unwrap().shapes, 7);
    assert!(library.get("mine").unwrap().is_some());
}

#[test]
fn labels_stay_unless_new_ones_are_given() {
    let place = Place::new();
    place.write_rings("a/thin", 0..3);
    place.write_rings("a/thick", 50..53);
    let (mut library, mut folder) = (place.library("db"), place.folder("a"));
    library.update(&folder).unwrap();
    folder.read_labels(&LabelSource::Folders).unwrap();
    let changes = library.update(&folder).unwrap();
    assert_eq!(
        (changes.relabeled, changes.unchanged, changes.refitted),
        (6, 6, true)
    );
    place.write("a/thin/T0.off", &ring(4));
    assert_eq!(place.update(&mut library, "a").replaced, 1);
    assert_eq!(library.info().unwrap().classes["thin"], 3);
    assert_eq!(
        library.search(&ring(45), 1).unwrap().likely_class(),
        Some("thick")
    );
}

#[test]
fn a_second_folder_clobbers_nothing_and_a_moved_one_is_followed() {
    let place = Place::new();
    place.write_rings("a", 0..4);
    place.write("b/T0.off", &ring(30));
    let mut library = place.library("db");
    place.update(&mut library, "a");
    let second = place.folder("b").with_pruning();
    let changes = library.update(&second).unwrap();
    assert_eq!(
        (changes.skipped.len(), changes.replaced, changes.gone.len()),
        (1, 0, 0)
    );
    let second = second.with_prefix("b/");
    assert_eq!(library.update(&second).unwrap().added, 1);
    assert_eq!(place.update(&mut library, "b").unchanged, 1);
    assert_eq!(library.search(&ring(0), 1).unwrap()[0].id, "T0.off");
    assert_eq!(library.search(&ring(30), 1).unwrap()[0].id, "b/T0.off");

    fs::rename(place.path("a"), place.path("moved")).unwrap();
    place.write("moved/T1.off", &ring(20));
    let changes = place.update(&mut library, "moved");
    assert_eq!(
        (changes.unchanged, changes.replaced, changes.skipped.len()),
        (3, 1, 0)
    );

    fs::rename(place.path("b"), place.path("c")).unwrap();
    assert_eq!(place.update(&mut library, "c").unchanged, 1);
    fs::remove_file(place.path("c/T0.off")).unwrap();
    let emptied = place.folder("c").with_pruning();
    assert!(library.update(&emptied).is_err());
    assert_eq!(library.info().unwrap().shapes, 5);
}

#[test]
fn a_folder_that_leaves_an_empty_mount_point_is_followed_and_pruned() {
    let place = Place::new();
    place.write_rings("old", 0..4);
    let mut library = place.library("db");
    library
        .update(&place.folder("old").with_prefix("p/"))
        .unwrap();
    fs::rename(place.path("old"), place.path("new")).unwrap();
    fs::create_dir(place.path("old")).unwrap();
    fs::remove_file(place.path("new/T2.off")).unwrap();
    let changes = library.update(&place.folder("new").with_pruning()).unwrap();
    assert_eq!(
        (changes.unchanged, changes.removed, changes.added),
        (3, 1, 0)
    );
    assert_eq!(changes.gone, ["p/T2.off"]);

    // A copy is no move.
    place.write_rings("copy", 0..2);
    let changes = library.update(&place.folder("copy").with_prefix("p/").with_pruning());
    assert_eq!(changes.unwrap().removed, 0);
    let folders = library.info().unwrap().folders;
    assert!(folders.len() == 1 && folders.keys().all(|folder| folder.ends_with("new")));
}

#[test]
#[cfg(target_os = "linux")]
fn codebooks_are_fitted_again_with_a_file_name_that_is_not_utf8() {
    use std::os::unix::ffi::OsStrExt;

    let place = Place::new();
    place.write_rings("a", 0..3);
    let latin = std::ffi::OsStr::from_bytes(b"caf\xE9.off");
    fs::rename(place.path("a/T0.off"), place.path("a").join(latin)).unwrap();
    let mut library = Library::create(place.path("db"), with_codebook()).unwrap();
    place.update(&mut library, "a");
    place.write_rings("a", 3..8);
    place.update(&mut library, "a");
    let fresh = with_codebook().fit(&Collection::from_dir(place.path("a")).unwrap());
    assert_eq!(library.model().unwrap(), fresh.unwrap().model);
    assert_eq!(library.refit().unwrap().described, 8);
}

#[test]
fn a_folder_inside_another_adds_no_file_twice() {
    let place = Place::new();
    place.write_rings("a/inner", 0..3);
    let mut library = place.library("db");
    place.update(&mut library, "a");
    let changes = place.update(&mut library, "a/inner");
    assert_eq!((changes.added, changes.skipped.len()), (0, 3));
    assert!(changes.skipped[0].cause.contains("inner/T0.off"));
}

#[test]
fn a_collection_can_cancel_its_own_insertion() {
    let place = Place::new();
    let (mut library, mut shapes) = (place.library("db"), crate::rings(0..3));
    shapes.on_progress(|_| ControlFlow::Break(()));
    assert!(library.insert_all(&shapes).unwrap_err().is_cancelled());
    assert_eq!(library.insert_all(&crate::rings(0..3)).unwrap().added, 3);
}

#[test]
fn a_cancelled_run_resumes_to_the_same_library() {
    let place = Place::new();
    place.write_rings("a", 0..12);
    let bags = r#"views = [{ descriptor = { kind = "wks", eigenpairs = 20 }, encoding = { kind = "bag", words = 4 } }]"#;
    for (name, recipe) in [("x", quick()), ("y", Recipe::from_toml(bags).unwrap())] {
        let mut library = Library::create(place.path(name), recipe.clone()).unwrap();
        library.on_progress(|progress| match (progress.stage, progress.done) {
            (isoshape_pipeline::Stage::Describing, 5..) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        });
        assert!(library.update(&place.folder("a")).is_err());

        let mut library = Library::open(place.path(name)).unwrap();
        assert!(!library.is_finished().unwrap());
        assert_eq!(library.search(&ring(2), 1).unwrap()[0].id, "T2.off");
        assert!(place.update(&mut library, "a").unchanged >= 5);
        let unbroken = recipe.index(&Collection::from_dir(place.path("a")).unwrap());
        assert_eq!(library.to_index().unwrap(), unbroken.unwrap());
    }
}

#[test]
fn merged_shards_equal_one_run() {
    let place = Place::new();
    place.write_rings("a", 0..14);
    let mut whole = place.library("whole");
    place.update(&mut whole, "a");
    let parts = [0, 1, 2].map(|i| {
        let (model, shard) = (whole.model().unwrap(), Shard::new(i, 3));
        let path = place.path(&format!("part{i}"));
        let mut part = Library::create(&path, ModelSource::Model { model, shard }).unwrap();
        let unfinished = cause(Library::merge(&[&path], place.path("all")));
        assert!(unfinished.to_string().contains("not finished"));
        assert!(place.update(&mut part, "a").added < 14);
        path
    });
    let refusal = |parts: &[_]| cause(Library::merge(parts, place.path("all"))).to_string();
    assert!(refusal(&parts[..2]).contains("shard 2/3"));
    place.library("other").insert("x", &ring(0)).unwrap();
    assert!(refusal(&[place.path("whole"), place.path("other")]).contains("another model"));
    assert!(matches!(
        cause(Library::merge(&parts, &parts[0])),
        Cause::Exists
    ));

    let mut all = Library::merge(&parts, place.path("all")).unwrap();
    all.check().unwrap();
    assert_eq!(all.export().unwrap(), whole.export().unwrap());
    assert_eq!(answers(&all), answers(&whole));
    assert_eq!(place.update(&mut all, "a").unchanged, 14);
}
