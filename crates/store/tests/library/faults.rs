use std::fs;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use isoshape_pipeline::Stage;
use isoshape_store::{Cause, Library};

use crate::{Place, answers, cause, quick, ring, rings, with_codebook};

#[test]
fn other_files_are_refused_and_left_alone() {
    let place = Place::new();
    assert!(matches!(
        cause(Library::open(place.path("none"))),
        Cause::Missing
    ));
    assert!(!place.path("none").exists());
    assert!(matches!(
        cause(Library::open(place.path(""))),
        Cause::NotALibrary
    ));
    place.sql("foreign", "CREATE TABLE notes (text)");
    fs::write(place.path("byte"), "x").unwrap();
    fs::write(place.path("text"), "my thesis ".repeat(500)).unwrap();
    place.library("newer");
    place.sql("newer", "PRAGMA user_version = 99");
    for name in ["foreign", "byte", "text", "newer"] {
        let bytes = fs::read(place.path(name)).unwrap();
        match cause(Library::open(place.path(name))) {
            Cause::Newer(99) => assert_eq!(name, "newer"),
            Cause::NotALibrary => assert_ne!(name, "newer"),
            other => panic!("{name}: {other}"),
        }
        assert!(matches!(
            cause(Library::create(place.path(name), quick())),
            Cause::Exists
        ));
        assert!(fs::read(place.path(name)).unwrap() == bytes);
    }
}

#[test]
fn damage_gives_an_error_and_never_another_answer() {
    let place = Place::new();
    let mut library = place.library("good");
    library.insert_all(&rings(0..12)).unwrap();
    let query = library.model().unwrap().describe(&ring(20)).unwrap();
    let expected = library.search(&query, 12).unwrap();
    let bytes = fs::read(place.path("good")).unwrap();
    let search = |bytes: &[u8]| {
        fs::write(place.path("bad"), bytes).unwrap();
        Library::open(place.path("bad"))?.search(&query, 12)
    };
    assert!(matches!(
        cause(search(&bytes[..bytes.len() / 2])),
        Cause::Damaged(_)
    ));
    let mut errors = 0;
    for at in (0..bytes.len()).filter(|&at| bytes[at] != 0).step_by(61) {
        let mut bytes = bytes.clone();
        bytes[at] ^= 0x10;
        match search(&bytes) {
            Ok(hits) => assert_eq!(hits, expected, "byte {at}"),
            Err(_) => errors += 1,
        }
    }
    assert!(errors > 20);
}

#[test]
fn a_second_writer_is_refused_while_readers_go_on() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let place = Place::new();
    let (mut library, path) = (place.library("db"), place.path("db"));
    library.insert_all(&rings(0..3)).unwrap();
    library.on_progress(move |_| {
        let mut other = Library::open(&path).unwrap();
        assert!(matches!(cause(other.remove("T0.off")), Cause::Busy));
        assert_eq!(other.search("T0.off", 1).unwrap()[0].id, "T1.off");
        CALLS.fetch_add(1, Ordering::Relaxed);
        ControlFlow::Continue(())
    });
    library.insert_all(&rings(10..13)).unwrap();
    assert!(CALLS.load(Ordering::Relaxed) > 3);
    let mut other = Library::open(place.path("db")).unwrap();
    other.remove("T0.off").unwrap();
    assert_eq!(answers(&other), answers(&library));
    assert_eq!(fs::read_dir(place.path("")).unwrap().count(), 1);
}

#[test]
fn a_removal_whose_fit_fails_removes_nothing() {
    let place = Place::new();
    let mut library = place.library("db");
    library.insert_all(&rings(0..6)).unwrap();
    let (before, bytes) = (
        library.to_index().unwrap(),
        fs::read(place.path("db")).unwrap(),
    );
    let path = place.path("db");
    library.on_progress(move |progress| {
        // This is what a kill would leave.
        let other = Library::open(&path).unwrap();
        assert_eq!((progress.stage, other.len().unwrap()), (Stage::Learning, 6));
        ControlFlow::Break(())
    });
    assert!(library.remove("T1.off").unwrap_err().is_cancelled());
    assert!(
        library
            .set_label("T1.off", Some("thin"))
            .unwrap_err()
            .is_cancelled()
    );
    assert_eq!(library.to_index().unwrap(), before);
    assert!(fs::read(place.path("db")).unwrap() == bytes);
}

#[test]
fn a_removal_that_fits_codebooks_reads_the_right_meshes() {
    let place = Place::new();
    let mut library = Library::create(place.path("db"), with_codebook()).unwrap();
    library.insert_all(&rings(0..2)).unwrap();
    // The fit that the growth brings is cut short, so the removal brings it instead.
    library.on_progress(|progress| match progress.stage {
        Stage::Sampling => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    assert!(library.insert_all(&rings(2..6)).is_err());
    let mut library = Library::open(place.path("db")).unwrap();
    library.remove("T0.off").unwrap();
    assert_eq!(
        library.model().unwrap(),
        with_codebook().fit(&rings(1..6)).unwrap().model
    );
}

#[test]
fn a_flipped_bit_in_the_recipe_or_among_the_files_is_reported() {
    let place = Place::new();
    place.write_rings("folder", 0..3);
    place.update(&mut place.library("good"), "folder");
    for flip in [
        "UPDATE library SET recipe = replace(recipe, 'count = 20', 'count = 21')",
        "UPDATE library SET fixed = 1",
        "UPDATE files SET folder = replace(folder, 'folder', 'golder') WHERE position = 1",
        "UPDATE files SET name = 'T3.off' WHERE position = 1",
        "UPDATE files SET stamp = '1' WHERE position = 1",
        "UPDATE files SET digest = zeroblob(32) WHERE position = 1",
        "UPDATE files SET position = 3 WHERE position = 2",
    ] {
        fs::copy(place.path("good"), place.path("bad")).unwrap();
        place.sql("bad", flip);
        let checked = Library::open(place.path("bad")).and_then(|library| library.check());
        assert!(matches!(cause(checked), Cause::Damaged(_)), "{flip}");
    }
}
