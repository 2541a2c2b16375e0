use std::path::PathBuf;

use isoshape_eval::LabelSource;
use isoshape_pipeline::backend::{self, Features};
use isoshape_pipeline::{Collection, Hits, Model, Recipe, Vectors};
use isoshape_store::Library;
use rayon::prelude::*;

use crate::Place;

fn class(id: &str) -> &str {
    id.split('/').next().unwrap()
}

/// The share of `hits` that are of the class of `id`.
fn tier(id: &str, hits: &Hits) -> f64 {
    hits.iter()
        .filter(|hit| class(&hit.id) == class(id))
        .count() as f64
        / hits.len() as f64
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn mcgill_answers_new_queries_and_grows_as_if_built_at_once() {
    let dir = PathBuf::from(std::env::var_os("ISOSHAPE_DATA").unwrap()).join("mcgill/articulated");
    let (files, model, place) = (
        Collection::from_dir(dir).unwrap(),
        Model::default(),
        Place::new(),
    );
    assert_eq!(
        LabelSource::Folders
            .read(&files.ids())
            .unwrap()
            .labels
            .class_names()
            .len(),
        10
    );
    let extract = |id: &&str| {
        let mesh = files.mesh(id).unwrap();
        let shape = backend::extract(&model, &mesh, &Vectors::new()).unwrap();
        (id.to_string(), shape.features, shape.prepared)
    };
    let shapes: Vec<(String, Features, _)> = files.ids().par_iter().map(extract).collect();
    let create = |name| Library::create(place.path(name), Recipe::default()).unwrap();
    let size = |id: &str, among: &[(String, _, _)]| {
        among.iter().filter(|it| class(&it.0) == class(id)).count()
    };

    let stored = shapes.iter().enumerate().filter(|(i, _)| i % 4 != 0);
    let stored = Vec::from_iter(stored.map(|(_, shape)| shape.clone()));
    let mut library = create("three quarters");
    library.insert_features(stored.iter().cloned()).unwrap();
    let unseen = |(id, ..): &(String, _, _)| {
        tier(
            id,
            &library
                .search(&*files.mesh(id).unwrap(), size(id, &stored))
                .unwrap(),
        )
    };
    let unseen =
        shapes.iter().step_by(4).map(unseen).sum::<f64>() / shapes.len().div_ceil(4) as f64;

    // The hardest case: class by class, so that the last shapes are of a class that is new.
    let shapes = &shapes[..253];
    let (mut whole, mut grown) = (create("whole"), create("grown"));
    whole.insert_features(shapes.iter().cloned()).unwrap();
    for shape in shapes {
        grown.insert_features([shape.clone()].into_iter()).unwrap();
    }
    let [whole, grown] = [whole, grown].map(|library| {
        let own = |(id, ..): &(String, _, _)| {
            tier(id, &library.search(&**id, size(id, shapes) - 1).unwrap())
        };
        shapes.iter().map(own).sum::<f64>() / shapes.len() as f64
    });
    println!("first tier: unseen {unseen:.4}, at once {whole:.4}, grown {grown:.4}");
    assert!(unseen >= 0.96 && grown >= whole - 0.01);
}
