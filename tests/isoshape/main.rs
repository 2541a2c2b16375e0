//! The whole product, through the umbrella crate.

mod classes;
mod embedding;
mod one_surface;
mod outside;
mod parts;
mod real_data;
mod robustness;

use isoshape::eval::Measures;
use isoshape::mesh_io::TriMesh;
use isoshape::mesh_ops::{Creature, Species, perturb, subdivide};
use isoshape::numerics::Labels;
use isoshape::{Collection, Experiment, Recipe};

/// Shapes whose ids start with their class and a slash, labelled so.
fn labelled(meshes: impl IntoIterator<Item = (String, TriMesh)>) -> Collection {
    let mut shapes: Collection = meshes.into_iter().collect();
    let labels = Labels::new(shapes.ids().iter().map(|id| id.split('/').next().unwrap()));
    shapes.set_labels(&labels).unwrap();
    shapes
}

fn creatures(species: usize, poses: u64) -> Vec<(String, TriMesh)> {
    let of_species = |&species: &Species| {
        (0..poses).map(move |pose| {
            let mesh = Creature::new(species)
                .pose(pose)
                .mesh(600 + 40 * pose as usize);
            (format!("{species}/{pose}"), mesh)
        })
    };
    Species::ALL[..species]
        .iter()
        .flat_map(of_species)
        .collect()
}

/// Every other mesh made noisy, holed, subdivided 16-fold, or a mirrored and rescaled soup.
fn damaged(at: usize, mesh: TriMesh) -> TriMesh {
    match at % 8 {
        0 => perturb::noise(&mesh, 0.05, at as u64),
        2 => perturb::holes(&mesh, 0.02, at as u64),
        4 => subdivide(&subdivide(&mesh)),
        6 => perturb::soup(&perturb::scale(&perturb::mirror(&mesh), 37.0)),
        _ => mesh,
    }
}

/// The default's scores with no labels used.
fn default_scores(name: &str, shapes: &Collection) -> Measures {
    let experiment = Experiment {
        recipes: vec![Recipe::default()],
        ..Experiment::default()
    };
    let findings = experiment.run(shapes).unwrap();
    assert_eq!(findings.skipped, []);
    let scores = findings.results[0].summaries[0].mean;
    println!(
        "{name}: FT {:.2}, NN {:.2}",
        100.0 * scores.ft,
        100.0 * scores.nn
    );
    scores
}
