//! Kuang et al.'s own distance matrices, found through `ISOSHAPE_DATA`.

use std::path::PathBuf;

use isoshape_eval::{LabelSource, LabeledMatrix, RowOrder, score};
use isoshape_rerank::{Diffusion, Reranker};

use crate::data::Set;

fn read(name: &str, version: &str) -> Set {
    let data = std::env::var_os("ISOSHAPE_DATA").expect("set ISOSHAPE_DATA to the data folder");
    let folder = PathBuf::from(data).join("matrices");
    let labels = LabelSource::File(folder.join(format!("{name}.cla")));
    let path = folder.join(format!("{name}-{version}.npy"));
    let matrix = LabeledMatrix::read(path, &labels, Some(RowOrder::Id)).unwrap();
    Set {
        distances: matrix.distances,
        labels: matrix.labels,
    }
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn reciprocal_is_as_good_as_its_authors() {
    let names = ["shrec10", "mcgill"];
    let sets = names.map(|name| read(name, "pa"));
    let row = |title: &str, method: Option<Reranker>, sets: &[Set; 2]| {
        let scores = sets.each_ref().map(|set| {
            let reranked = method.as_ref().map(|m| m.rerank(&set.distances).unwrap());
            score(reranked.as_ref().unwrap_or(&set.distances), &set.labels)
                .unwrap()
                .micro_average
        });
        let cells = scores.map(|s| format!("{:.1} / {:.1}", 100.0 * s.nn, 100.0 * s.ft));
        println!("| {title} | {} |", cells.join(" | "));
        scores
    };
    println!("| NN / FT | SHREC'10 | McGill-10 |\n|---|---|---|");
    let before = row("none", None, &sets);
    row(
        "the authors'",
        None,
        &names.map(|name| read(name, "pa-reranked")),
    );
    let ours =
        Vec::from_iter(Reranker::all().map(|method| row(&method.to_string(), Some(method), &sets)));
    for (title, process) in [
        ("donoser_bischof(6)", Diffusion::donoser_bischof(6)),
        ("locally_constrained(6)", Diffusion::locally_constrained(6)),
        ("tensor_product(6)", Diffusion::tensor_product(6)),
    ] {
        row(title, Some(Reranker::Diffusion(process)), &sets);
    }
    for (set, target) in [0.955, 0.954].into_iter().enumerate() {
        assert!(ours[0][set].ft >= target);
        for scores in &ours {
            assert!(scores[set].nn >= before[set].nn - 0.005 - 1e-9);
            assert!(scores[set].ft > before[set].ft + 0.03);
        }
    }
}
