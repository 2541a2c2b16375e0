//! A library of each format version is kept, and every later version must answer from it alike.

use std::path::Path;

use isoshape_mesh_ops::{Creature, Species};
use isoshape_pipeline::{Collection, Recipe};
use isoshape_store::{FORMAT, Library};
use serde_json::{Value, json};

const KEPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kept");

const RECIPE: &str = r#"
name = "kept"
rerank = { method = "diffusion" }

[[views]]
descriptor = { kind = "shape-dna", count = 30, values = "logarithmic" }
dimensions = 6

[[views]]
descriptor = { kind = "hks", eigenpairs = 30, times = 4 }
dimensions = 3
"#;

fn answer(dir: &Path, format: u32) -> Value {
    let library = Library::open(dir.join(format!("{format}.db"))).unwrap();
    library.check().unwrap();
    let query = isoshape_mesh_io::read(dir.join("query.off")).unwrap();
    json!(*library.search(&query, 6).unwrap())
}

#[test]
fn kept_libraries_give_the_kept_hits() {
    let dir = Path::new(KEPT);
    for format in 1..=FORMAT {
        let kept = std::fs::read(dir.join(format!("{format}.json"))).unwrap();
        let kept: Vec<Value> = serde_json::from_slice(&kept).unwrap();
        let hits = answer(dir, format);
        assert_eq!((kept.len(), hits.as_array().unwrap().len()), (6, 6));
        for (at, kept) in kept.iter().enumerate() {
            assert_eq!(
                [&hits[at]["id"], &hits[at]["label"]],
                [&kept["id"], &kept["label"]]
            );
            for key in ["distance", "fingerprint_distance", "scale_ratio"] {
                let ratio = hits[at][key].as_f64().unwrap() / kept[key].as_f64().unwrap();
                assert!((ratio - 1.0).abs() < 0.01, "{key} of hit {at}: {ratio}");
            }
        }
    }
}

/// Makes this version's library, and keeps it if `ISOSHAPE_KEEP` is set.
#[test]
fn make_the_kept_library() {
    let scratch = tempfile::tempdir().unwrap();
    let keeps = std::env::var_os("ISOSHAPE_KEEP").is_some();
    let dir = if keeps {
        Path::new(KEPT)
    } else {
        scratch.path()
    };
    let (species, path) = (&Species::ALL[..4], dir.join(format!("{FORMAT}.db")));
    let mesh = |species, pose| Creature::new(species).individual(pose).pose(pose).mesh(200);
    let all = species
        .iter()
        .flat_map(|&it| [1, 2, 3].map(|pose| (it, pose)));
    let named = |(it, pose)| (format!("{it:?}/{pose}"), mesh(it, pose));
    let mut shapes: Collection = all.map(named).collect();
    let labels = isoshape_eval::LabelSource::Folders
        .read(&shapes.ids())
        .unwrap();
    shapes.set_labels(&labels.labels).unwrap();

    drop(std::fs::remove_file(&path));
    let mut library = Library::create(&path, Recipe::from_toml(RECIPE).unwrap()).unwrap();
    assert_eq!(library.insert_all(&shapes).unwrap().added, 12);
    if !dir.join("query.off").exists() {
        isoshape_mesh_io::write(dir.join("query.off"), &mesh(species[1], 4)).unwrap();
    }
    let hits = answer(dir, FORMAT);
    assert_eq!(hits[0]["label"], format!("{:?}", species[1]));
    std::fs::write(path.with_extension("json"), format!("{hits:#}\n")).unwrap();
}
