//! Models and indexes that release 0.1.0 serialised, and what this release stores.
//!
//! The kept indexes hold two poses each of a generated hand, horse and octopus, and the query is a
//! third pose of the hand. The recipe of `index` has every encoder and every step of a fusion.

use std::path::PathBuf;

use isoshape_geometry::TriMesh;
use isoshape_mesh_ops::perturb;
use isoshape_pipeline::backend::{self, Versions};
use isoshape_pipeline::{Description, Error, Flaw, Index, Model, Recipe, Search, ViewProblem};
use serde_json::{Value, json};

fn kept(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("tests/kept")
        .join(name)
}

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(kept(name)).unwrap()
}

fn value(name: &str) -> Value {
    serde_json::from_slice(&bytes(name)).unwrap()
}

fn query() -> TriMesh {
    isoshape_mesh_io::read(kept("query.ply")).unwrap()
}

fn load(name: &str) -> Index {
    postcard::from_bytes(&bytes(&format!("{name}.postcard"))).unwrap()
}

#[test]
fn an_old_index_loads_alike_from_every_serde_format() {
    for name in ["index", "unfitted-index"] {
        let (index, json) = (load(name), format!("{name}.json"));
        assert_eq!(
            serde_json::from_slice::<Index>(&bytes(&json)).unwrap(),
            index
        );
        // A `Value` sorts its keys, so the format no longer comes first.
        assert_eq!(
            serde_json::from_value::<Index>(value(&json)).unwrap(),
            index
        );
        assert_eq!(index.len(), 6);
    }
    let index = load("index");
    assert_eq!(index.get("hand/1.ply").unwrap().label, None);
    assert_eq!(
        index.get("horse/2.ply").unwrap().label.as_deref(),
        Some("horse")
    );
    assert!(index.model().convergence().is_some());
}

#[test]
fn an_old_model_is_read_to_its_end_and_no_further() {
    let mut stream = bytes("model.postcard");
    assert_eq!(&Model::from_bytes(&stream).unwrap(), load("index").model());
    stream.push(42);
    let (model, next): (Model, u8) = postcard::from_bytes(&stream).unwrap();
    assert_eq!((&model, next), (load("index").model(), 42));
}

#[test]
fn an_old_model_keeps_its_id_also_when_stored_again() {
    for name in ["index", "unfitted-index"] {
        let index = load(name);
        assert_eq!(
            index.model().id().to_string(),
            value("answers.json")[name]["model"]
        );
        assert_eq!(
            index.model().is_outdated(),
            Versions::CURRENT != Versions::FORMAT_1
        );
        let again = postcard::to_stdvec(&index).unwrap();
        assert_eq!(postcard::from_bytes::<Index>(&again).unwrap(), index);
        assert_eq!(
            serde_json::from_value::<Index>(json!(index)).unwrap(),
            index
        );
    }
}

#[test]
fn an_old_index_answers_as_it_did() {
    for name in ["index", "unfitted-index"] {
        let (index, answers) = (load(name), value("answers.json")[name].take());
        let described: Description = serde_json::from_value(answers["query"].clone()).unwrap();
        let then = index.search(&described, 6).unwrap();
        assert_eq!(then.len(), 6);
        for (hit, kept) in then.iter().zip(answers["hits"].as_array().unwrap()) {
            assert_eq!(hit.id, kept["id"]);
            let ratio = f64::from(hit.fingerprint_distance)
                / kept["fingerprint_distance"].as_f64().unwrap();
            assert!((ratio - 1.0).abs() < 1e-4, "{name}: {ratio}");
        }

        // Today's preparation may move the query a little, but never out of its class.
        let now = index.search(&query(), 6).unwrap();
        assert!(now[..2].iter().all(|hit| hit.id.starts_with("hand/")));
        let near = index.search(&query(), Search::top(6).max_fingerprint_distance(0.15));
        assert_eq!(near.unwrap().len(), 2);
    }
}

#[test]
fn an_old_index_takes_new_shapes() {
    for name in ["index", "unfitted-index"] {
        let mut index = load(name);
        index.insert("new", &query()).unwrap();
        index
            .insert("twice as long", &perturb::scale(&query(), 2.0))
            .unwrap();
        assert_eq!(index.search("new", 1).unwrap()[0].id, "twice as long");
        index.insert("again", &query()).unwrap();
        assert_eq!(index.duplicates(), [["again", "new"]]);
    }
}

#[test]
fn fingerprints_with_more_values_are_compared_on_those_that_both_have() {
    let mut stored = value("unfitted-index.json");
    let mut longer = stored["entries"][0]["fingerprint"].clone();
    longer.as_array_mut().unwrap().push(json!(7.0));
    stored["entries"][1]["fingerprint"] = longer;
    let index: Index = serde_json::from_value(stored).unwrap();
    let hit = &index.search("hand/1.ply", 1).unwrap()[0];
    assert_eq!(hit.fingerprint_distance, 0.0);
    let group = &index.duplicate_groups(Default::default()).unwrap()[0];
    assert_eq!(
        [&group.ids[0], &group.related[0].id],
        ["hand/1.ply", "hand/2.ply"]
    );
}

#[test]
fn a_model_that_cannot_be_used_says_why() {
    let stored = bytes("model.postcard");
    let with = |position: usize, byte: u8| {
        let mut changed = stored.clone();
        changed[position] = byte;
        Model::from_bytes(&changed).unwrap_err()
    };
    // The bytes begin with the format, the number of views and the version of the first.
    assert!(matches!(with(0, 99), Error::NewerFormat(99)));
    assert!(matches!(
        with(2, 0),
        Error::View {
            problem: ViewProblem::OtherVersion { stored: 0, .. },
            ..
        }
    ));
    assert!(matches!(
        Model::from_bytes(&stored[..100]),
        Err(Error::Stored(Flaw::Undecodable(_)))
    ));

    let refusal = |change: fn(&mut Value)| {
        let mut stored = json!(load("index"));
        change(&mut stored);
        serde_json::from_value::<Index>(stored)
            .unwrap_err()
            .to_string()
    };
    let newer = refusal(|index| index["model"]["extras"][0]["Versions"]["preparation"] = json!(99));
    assert!(newer.contains("version 99 of the preparation"), "{newer}");
    let short = refusal(|index| index["entries"][0]["fingerprint"] = json!([1.0]));
    assert!(short.contains("fingerprint is too short"), "{short}");
    let bare = refusal(|index| index["model"]["extractor"]["encoders"] = json!([]));
    assert!(bare.contains("0 views"), "{bare}");
}

#[test]
fn only_a_former_default_has_another_successor() {
    let text = include_str!("../recipes/former/default-0.1.0.toml");
    let former = backend::stored_recipe(text).unwrap();
    assert_eq!(backend::successor(former.clone()), Recipe::default());
    let edited = Recipe { seed: 1, ..former };
    assert_eq!(backend::successor(edited.clone()), edited);
}
