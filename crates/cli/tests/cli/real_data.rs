//! Public benchmarks, below the folder that `ISOSHAPE_DATA` names.
#![cfg(unix)]

use crate::sandbox::{MEASURES, Sandbox, assert_same_scores, number};

fn with_data() -> Sandbox {
    let data = std::env::var_os("ISOSHAPE_DATA").expect("set ISOSHAPE_DATA");
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(std::fs::canonicalize(data).unwrap(), sandbox.path("data")).unwrap();
    sandbox
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn the_matrices_of_kuang_et_al_have_their_known_scores() {
    let sandbox = with_data();
    for (matrix, expected) in [
        ("shrec10-pa", "0.9950 0.8579 0.9345 0.6886 0.9648 0.9015"),
        (
            "shrec10-pa-reranked",
            "0.9850 0.9547 0.9839 0.7290 0.9862 0.9719",
        ),
        ("mcgill-pa", "0.9922 0.8291 0.9086 0.7666 0.9591 0.8772"),
        (
            "mcgill-pa-reranked",
            "0.9843 0.9542 0.9819 0.8557 0.9856 0.9660",
        ),
    ] {
        let set = matrix.split('-').next().unwrap();
        let line = format!("score data/matrices/{matrix}.npy --labels data/matrices/{set}.cla");
        let record = &sandbox.json(&line)[0];
        let scores = MEASURES.map(|key| format!("{:.4}", number(&record[key])));
        assert_eq!(scores.join(" "), expected, "{matrix}");
    }
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn on_shrec11_distances_then_score_equals_evaluate() {
    let sandbox = with_data();
    sandbox.run(0, "distances data/shrec11 --recipe shape-dna --out d.npy");
    let evaluated = &sandbox.json("evaluate data/shrec11 --recipe shape-dna --report r.html")[0];
    assert!(number(&evaluated["ft"]) > 0.5);
    for labels in ["data/shrec11/test.cla", "folders"] {
        assert_same_scores(
            evaluated,
            &sandbox.json(&format!("score d.npy --labels {labels}"))[0],
        );
    }
    assert!(sandbox.read("r.html").len() < 5_000_000);
}
