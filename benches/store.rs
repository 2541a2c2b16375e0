//! The index in memory and the library on disk, on variations of one shape's features.

mod common;

use criterion::Criterion;
use isoshape::backend::{self, Features};
use isoshape::mesh_ops::{Creature, Species, shapes};
use isoshape::store::{Library, ModelSource};
use isoshape::{Fingerprint, Index, Model, Recipe, Vectors};
use rand::{Rng, SeedableRng};

fn varied(shape: &Features, i: usize) -> Features {
    let (mut shape, mut rng) = (
        shape.clone(),
        rand_chacha::ChaCha8Rng::seed_from_u64(i as u64),
    );
    let mut vary = |x: f32| x * rng.random_range(0.9..1.1);
    shape
        .views
        .iter_mut()
        .for_each(|view| view.mapv_inplace(&mut vary));
    let values = shape.fingerprint.values().iter().map(|&x| vary(x));
    shape.fingerprint = Fingerprint::from_values(values.collect()).unwrap();
    shape.facts.hash = rng.random();
    shape
}

fn library(c: &mut Criterion, n: usize) {
    let (dir, mesh) = (
        tempfile::tempdir().unwrap(),
        Creature::new(Species::Octopus).mesh(1000),
    );
    let features = backend::extract(&Model::default(), &mesh, &Vectors::new())
        .unwrap()
        .features;
    let shape = |i: usize| (i.to_string(), varied(&features, i), shapes::icosphere(0));
    let path = dir.path().join("library");
    let mut library = Library::create(&path, Recipe::default()).unwrap();
    library.insert_features((0..n).map(shape)).unwrap();
    let (index, model) = (library.to_index().unwrap(), library.model().unwrap());
    let query = model.describe(&mesh).unwrap();

    c.bench_function(&format!("index/search/{n}"), |b| {
        b.iter(|| index.search(&query, 10).unwrap())
    });
    c.bench_function(&format!("index/save and load/{n}"), |b| {
        b.iter(|| serde_json::from_slice::<Index>(&serde_json::to_vec(&index)?))
    });
    c.bench_function(&format!("library/export/{n}"), |b| {
        b.iter(|| library.export().unwrap())
    });
    c.bench_function(&format!("library/check/{n}"), |b| {
        b.iter(|| library.check().unwrap())
    });
    c.bench_function(&format!("library/search/{n}"), |b| {
        b.iter(|| library.search(&query, 10).unwrap())
    });
    c.bench_function(&format!("library/open and search/{n}"), |b| {
        b.iter(|| Library::open(&path).unwrap().search(&query, 10).unwrap())
    });
    c.bench_function(&format!("library/refit/{n}"), |b| {
        b.iter(|| library.refit().unwrap())
    });
    let (model, shard) = (library.model().unwrap(), None);
    library
        .set_model_source(ModelSource::Model { model, shard })
        .unwrap();
    c.bench_function(&format!("library/merge/{n}"), |b| {
        b.iter(|| {
            Library::merge(&[&path], tempfile::tempdir().unwrap().path().join("all")).unwrap()
        })
    });
    c.bench_function(&format!("library/insert and remove/{n}"), |b| {
        b.iter(|| {
            library.insert_features([shape(n)].into_iter()).unwrap();
            library.remove(&n.to_string()).unwrap()
        })
    });
}

fn main() {
    common::run(|c| {
        library(c, 200);
        library(c, 2_000);
    });
}
