//! `distances`, `rerank`, `score` and `evaluate`.

use isoshape::ndarray::Array2;

use crate::sandbox::{Sandbox, assert_same_scores, number};

#[test]
fn distances_then_score_equals_evaluate() {
    let sandbox = Sandbox::with_classes(&["thin", "medium", "thick"]);
    // Classes across the folders, so that the scores are far from 1 and depend on every row.
    let rows = (6..24).map(|n| format!("T{n},{}\n", n % 4));
    sandbox.write("mixed.csv", rows.collect::<String>());
    sandbox.run(0, "distances shapes --recipe shape-dna --out d.npy");
    let ids = sandbox.read("d.npy.ids.csv");
    assert!(ids.find("thin/T9.off").unwrap() < ids.find("thin/T10.off").unwrap());
    for (labels, perfect) in [("folders", true), ("mixed.csv", false)] {
        let scored = &sandbox.json(&format!("score d.npy --labels {labels}"))[0];
        let line = format!("evaluate shapes --recipe shape-dna --labels {labels}");
        assert_same_scores(scored, &sandbox.json(&line)[0]);
        assert_eq!(scored["ft"] == 1.0, perfect);
    }
}

#[test]
fn rerank_of_a_matrix_equals_the_option_and_keeps_the_ids() {
    let sandbox = Sandbox::with_classes(&["a", "b"]);
    sandbox.run(0, "distances shapes --recipe shape-dna --out plain.npy");
    for method in ["reciprocal", "diffusion", "neighbor-set"] {
        sandbox.run(
            0,
            &format!("rerank plain.npy --method {method} --out after.npy"),
        );
        let options = format!("--recipe shape-dna --rerank {method} --threads 1");
        sandbox.run(0, &format!("distances shapes {options} --out direct.npy"));
        let [plain, after, direct]: [Array2<f64>; 3] =
            ["plain.npy", "after.npy", "direct.npy"].map(|name| sandbox.npy(name));
        assert!(after == direct && after != plain, "{method}");
        assert_eq!(
            sandbox.read("after.npy.ids.csv"),
            sandbox.read("plain.npy.ids.csv")
        );
    }
}

#[test]
fn a_matrix_without_ids_has_its_order_stated() {
    let sandbox = Sandbox::new();
    let row =
        |i: i32| (0..6).map(move |j| format!("{} ", (i - j).abs() + 9 * (i / 3 - j / 3).abs()));
    let rows = (0..6).map(|i| row(i).collect::<String>() + "\n");
    sandbox.write("d.txt", rows.collect::<String>());
    sandbox.write("l.csv", "T1,a\nT4,b\nT2,a\nT5,b\nT3,a\nT6,b\n");
    let outcome = sandbox.run(0, "score d.txt --labels l.csv --order id --json");
    assert_eq!(outcome.says("no ids").records()[0]["ft"], 1.0);
    assert!(number(&sandbox.json("score d.txt --labels l.csv --order labels")[0]["ft"]) < 0.5);
}

#[test]
fn a_bad_file_is_skipped_and_the_rest_is_written() {
    let sandbox = Sandbox::with_classes(&["a", "b"]);
    sandbox.write("shapes/a/cut.off", "OFF\n9 9 0\n");
    sandbox.write("shapes/b/part.step", "ISO-10303-21;");
    let outcome = sandbox.run(3, "distances shapes --recipe shape-dna --out d.npy");
    outcome.says("cut.off").says("part.step");
    let distances: Array2<f64> = sandbox.npy("d.npy");
    assert_eq!(distances.dim(), (12, 12));
    let outcome = sandbox.run(3, "evaluate shapes --recipe shape-dna --json");
    assert_eq!(outcome.says("cut.off").records()[0]["ft"], 1.0);
}

#[test]
fn training_gives_a_record_for_each_recipe_and_protocol() {
    let sandbox = Sandbox::with_classes(&["a", "b"]);
    sandbox.write("copy.toml", sandbox.run(0, "recipe shape-dna").stdout);
    let line = "evaluate shapes --recipe shape-dna --recipe copy.toml --train-per-class 2 --runs 3";
    let records = sandbox.json(line);
    let column = |key: &str| {
        records
            .iter()
            .map(|record| record[key].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        column("recipe"),
        ["shape-dna", "shape-dna", "shape-dna (2)", "shape-dna (2)"]
    );
    assert_eq!(
        column("protocol"),
        ["whole-set", "held-out", "whole-set", "held-out"]
    );
    let held_out = &records[1];
    assert_eq!(held_out["runs"], 3);
    assert_eq!(held_out["classes"][1]["name"], "b");
    assert_eq!(held_out["classes"][1]["queries"], 3 * 4);
    assert_same_scores(held_out, &held_out["macro"]);
    let statement = held_out["statement"].as_str().unwrap();
    assert!(statement.starts_with("8 queries") && statement.ends_with("see 12 items"));
    let text = sandbox
        .run(0, &format!("{line} --fit-on training --per-class"))
        .stdout;
    assert!(text.contains("see 4 items") && text.contains("shape-dna (2), held out"));
}

#[test]
fn saved_splits_repeat_a_run() {
    let sandbox = Sandbox::with_classes(&["a", "b", "c"]);
    let rows = (6..24).map(|n| format!("T{n},{}\n", n % 2));
    sandbox.write("l.csv", rows.collect::<String>());
    let run = |options| {
        sandbox.json(&format!(
            "evaluate shapes --recipe shape-dna --labels l.csv {options}"
        ))
    };
    let drawn = run("--train-fraction 0.5 --runs 2 --seed 5 --save-splits s.csv");
    assert_same_scores(&drawn[1], &run("--splits s.csv --seed 5")[1]);
    assert_ne!(
        drawn[1]["map"],
        run("--train-fraction 0.5 --runs 2 --seed 6")[1]["map"]
    );
}
