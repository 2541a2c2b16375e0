//! The accuracy targets, on the public sets below `ISOSHAPE_DATA`. `--nocapture` prints the figures.

use std::path::PathBuf;

use isoshape::eval::{LabelSource, Protocol, Split, TrainSize};
use isoshape::numerics::Labels;
use isoshape::{Collection, Experiment, Findings, Recipe, Training};

use crate::{damaged, default_scores, labelled};

pub fn data(folder: &str) -> PathBuf {
    PathBuf::from(std::env::var("ISOSHAPE_DATA").expect("set ISOSHAPE_DATA")).join(folder)
}

pub fn set(folder: &str) -> Collection {
    let mut shapes = Collection::from_dir(data(folder)).unwrap();
    let source = LabelSource::discover(data(folder), &shapes.ids())
        .unwrap()
        .unwrap();
    let labels: Labels = source.read(&shapes.ids()).unwrap().labels;
    shapes.set_labels(&labels).unwrap();
    shapes
}

pub fn run(recipe: &str, shapes: &Collection, training: Training) -> Findings {
    let recipes = vec![Recipe::named(recipe).unwrap()];
    Experiment {
        recipes,
        training,
        ..Experiment::default()
    }
    .run(shapes)
    .unwrap()
}

fn five_runs(size: TrainSize) -> Training {
    Training::Stratified {
        size,
        runs: 5,
        seed: 0,
    }
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn the_default_beats_both_papers_without_labels() {
    let targets = [
        ("shrec11", 0.999, 0.998),
        ("shrec10", 0.99, 0.99),
        ("mcgill/articulated", 0.99, 0.99),
        ("mcgill", 0.94, 0.97),
    ];
    let scores = targets.map(|(folder, ..)| default_scores(folder, &set(folder)));
    for ((folder, ft, nn), scores) in targets.into_iter().zip(scores) {
        assert!(scores.ft >= ft && scores.nn >= nn, "{folder}");
    }
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn the_default_survives_glued_parts() {
    let mut shapes = set("shrec11");
    for id in Collection::from_dir(data("shrec11-glued")).unwrap().ids() {
        shapes.insert_file(id, data("shrec11-glued").join(id));
    }
    assert_eq!(shapes.len(), 600);
    assert!(default_scores("shrec11, glued", &shapes).ft >= 0.99);
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn the_default_survives_damage() {
    let clean = set("shrec11");
    let damage =
        |(at, id): (usize, &str)| (id.into(), damaged(at, clean.mesh(id).unwrap().into_owned()));
    let shapes = labelled(clean.ids().into_iter().enumerate().map(damage));
    assert!(default_scores("shrec11, damaged", &shapes).ft >= 0.99);
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn the_default_gains_from_labels() {
    let findings = run(
        "default",
        &set("mcgill"),
        five_runs(TrainSize::Fraction(0.6)),
    );
    let ft = findings.results[0].summaries[1].mean.ft;
    let findings = run(
        "default",
        &set("shrec11"),
        five_runs(TrainSize::PerClass(10)),
    );
    let accuracy = findings.results[0].classification.unwrap();
    println!(
        "mcgill, 60% labelled: held-out FT {ft:.4}; shrec11, 10 a class: accuracy {accuracy:.4}"
    );
    assert!(ft >= 0.94 && accuracy >= 0.999);
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn labels_of_some_classes_do_not_hurt_the_others() {
    let shapes = set("mcgill");
    let labels = shapes.labels();
    // Every other class, every other pair of classes and every other four, each way round.
    let half = |run: usize| {
        let (train, test) = (0..labels.len())
            .partition(|&at| (labels.classes()[at].unwrap() >> (run / 2)) % 2 == run % 2);
        Split { train, test }
    };
    let halves: Vec<_> = (0..6).map(half).collect();
    let unlabelled = &run("default", &shapes, Training::None).results[0].distances;
    let score = |split| {
        Protocol::HeldOut
            .evaluate(unlabelled, &labels, split)
            .unwrap()
            .scores
            .micro_average
            .ft
    };
    let without = halves.iter().map(score).sum::<f64>() / 6.0;
    let with = run("default", &shapes, Training::Splits(halves.clone())).results[0].summaries[1]
        .mean
        .ft;
    println!(
        "mcgill, FT on the unlabelled half of the classes: {with:.4}; with no labels {without:.4}"
    );
    assert!(with >= without);
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn mfml_reaches_its_targets() {
    for (folder, whole, held_out) in [
        ("shrec11", 0.995, 0.99),
        ("shrec10", 0.975, 0.95),
        ("mcgill/articulated", 0.97, 0.94),
    ] {
        let findings = run("mfml", &set(folder), five_runs(TrainSize::Fraction(0.6)));
        let ft = [0, 1].map(|protocol| findings.results[0].summaries[protocol].mean.ft);
        println!(
            "mfml on {folder}: whole set {:.4}, held out {:.4}",
            ft[0], ft[1]
        );
        assert!(ft[0] >= whole && ft[1] >= held_out, "{folder}");
    }
}
