//! The look from outside, and when it counts.

use isoshape::eval::{LabelSource, Measures, score};
use isoshape::mesh_io::{TriMesh, read};
use isoshape::mesh_ops::{Creature, Species, perturb, shapes};
use isoshape::numerics::{DistanceMatrix, Labels};
use isoshape::{Collection, Index, Recipe, Training};

use crate::real_data::{data, run, set};
use crate::{default_scores, labelled};

/// A slab on `legs` legs, each cut into `pieces` overlapping blocks, as web models are built.
fn table(legs: usize, height: f64, pieces: usize) -> TriMesh {
    let block = |sides: [f64; 3], corner: [f64; 3]| {
        let block = shapes::cuboid(sides);
        let low =
            [0, 1, 2].map(|axis| block.vertices().iter().fold(0.0, |low, p| p[axis].min(low)));
        perturb::translate(&block, [0, 1, 2].map(|axis| corner[axis] - low[axis]))
    };
    let mut all = block([2.0, 2.0, 0.15], [-1.0, -1.0, height]);
    let step = height / pieces as f64;
    for leg in 0..legs {
        let (y, x) = (std::f64::consts::TAU * leg as f64 / legs as f64).sin_cos();
        for piece in 0..pieces {
            let corner = [0.8 * x - 0.08, 0.8 * y - 0.08, piece as f64 * step];
            all = shapes::join(&all, &block([0.16, 0.16, step + 0.05], corner));
        }
    }
    all
}

/// Six kinds of table, each built in five ways.
fn tables() -> Vec<(String, TriMesh)> {
    let kinds = [(1, 1.5), (2, 0.6), (3, 2.5), (4, 1.2), (8, 0.5), (10, 2.0)];
    let builds = |(legs, height): (usize, f64)| {
        (1..=5).map(move |pieces| {
            let mesh = table(legs, height * (1.0 + 0.02 * pieces as f64), pieces);
            (
                format!("{legs} legs/{pieces}"),
                perturb::rotate(&mesh, (legs * pieces) as u64),
            )
        })
    };
    kinds.into_iter().flat_map(builds).collect()
}

#[test]
fn heaps_of_parts_group_by_their_look() {
    let shapes = labelled(tables());
    let first_tier = |recipe| {
        run(recipe, &shapes, Training::None).results[0].summaries[0]
            .mean
            .ft
    };
    let scores = ["default", "rigid", "any-pose"].map(first_tier);
    assert!(
        scores[0] >= 0.95 && scores[1] >= 0.95 && scores[2] < 0.7,
        "{scores:?}"
    );
}

#[test]
fn a_body_among_heaps_is_found_in_another_pose_also_after_saving() {
    let mut shapes: Collection = tables().into_iter().collect();
    for species in Species::ALL {
        shapes.insert(
            species.to_string(),
            Creature::new(species).pose(1).mesh(800),
        );
    }
    let index = Recipe::default().index(&shapes).unwrap();
    let loaded: Index = serde_json::from_str(&serde_json::to_string(&index).unwrap()).unwrap();
    assert_eq!(loaded.model(), index.model());
    for species in Species::ALL {
        let query = Creature::new(species).pose(8).mesh(1100);
        assert_eq!(loaded.search(&query, 1).unwrap()[0].id, species.to_string());
    }
}

#[test]
fn the_built_in_words_are_refused_for_other_descriptors() {
    let text = "[[views]]\ndescriptor = { kind = \"wks\" }\nencoding = { kind = \"vlad\" }";
    let error = Recipe::from_toml(text).unwrap_err().to_string();
    assert!(error.contains("depth-patches"), "{error}");
}

fn measures(name: &str, distances: &DistanceMatrix, labels: &Labels) -> Measures {
    let scores = score(distances, labels).unwrap().micro_average;
    println!(
        "{name}: FT {:.2}, NN {:.2}",
        100.0 * scores.ft,
        100.0 * scores.nn
    );
    scores
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn web_models_are_found_alone_and_beside_clean_ones() {
    let (web, clean) = (set("psb"), set("shrec10"));
    let findings = run("default", &web, Training::None);
    assert_eq!(findings.skipped, []);
    let (distances, labels) = (&findings.results[0].distances, &findings.labels);
    let alone = measures("psb", distances, labels);
    assert!(alone.ft >= 0.63 && alone.nn >= 0.8);

    // Settings were chosen on the queries of every other class, from the first in byte order.
    let mut classes = score(distances, labels).unwrap().classes;
    classes.sort_by(|a, b| a.name.cmp(&b.name));
    for (skipped, name) in ["chosen on", "held out"].into_iter().enumerate() {
        let half = || classes.iter().skip(skipped).step_by(2);
        let queries: f64 = half().map(|class| class.queries as f64).sum();
        let mean = |of: fn(&Measures) -> f64| {
            let sums = half().map(|class| of(&class.measures) * class.queries as f64);
            100.0 * sums.sum::<f64>() / queries
        };
        println!(
            "psb, {name}: FT {:.2}, NN {:.2}",
            mean(|m| m.ft),
            mean(|m| m.nn)
        );
    }

    let mut both = Collection::new();
    for (folder, shapes) in [("psb", &web), ("shrec10", &clean)] {
        for id in shapes.ids() {
            both.insert_file(format!("{folder}/{id}"), data(folder).join(id));
        }
    }
    let mixed = Recipe::default().distances(&both).unwrap().matrix;
    let among = |range: std::ops::Range<usize>| mixed.select(&Vec::from_iter(range));
    let web_mixed = measures("psb, mixed", &among(0..web.len()), labels);
    let clean_mixed = measures(
        "shrec10, mixed",
        &among(web.len()..both.len()),
        &clean.labels(),
    );
    assert!(web_mixed.ft >= alone.ft - 0.03);
    assert!(clean_mixed.ft >= default_scores("shrec10", &clean).ft - 0.03);
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn overlapping_solids_find_their_union_among_web_models() {
    let mut shapes = Collection::from_dir(data("psb")).unwrap();
    let pair = |name: &str| data("pairs").join(format!("{name}.ply"));
    let parts = ["bolt-in-two-parts", "table-in-five-parts"];
    for name in parts {
        shapes.insert_file(name, pair(&format!("{name}-b")));
    }
    let index = Recipe::default().index(&shapes).unwrap();
    for name in parts {
        let query = perturb::rotate(&read(pair(&format!("{name}-a"))).unwrap(), 3);
        assert_eq!(index.search(&query, 1).unwrap()[0].id, name);
    }
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn the_default_is_never_below_shape_dna_on_teeth_and_twins() {
    let mut teeth = Collection::from_dir(data("teeth")).unwrap();
    let genera = LabelSource::File(data("teeth/genus.csv"));
    teeth
        .set_labels(&genera.read(&teeth.ids()).unwrap().labels)
        .unwrap();
    for (name, shapes) in [("teeth", teeth), ("twins", set("twins"))] {
        let ours = default_scores(name, &shapes);
        let plain = run("shape-dna", &shapes, Training::None).results[0].summaries[0].mean;
        assert!(
            ours.ft >= plain.ft && ours.nn >= plain.nn.max(0.92),
            "{name}"
        );
    }
}
