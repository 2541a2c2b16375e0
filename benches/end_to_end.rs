//! The pipeline as a whole, from files to distances and from a mesh to its hits.

mod common;

use isoshape::mesh_ops::{Creature, Species};
use isoshape::{Collection, Recipe, compare, mesh_io};

fn main() {
    common::run(|criterion| {
        for vertices in [1000, 10_000] {
            let folder = tempfile::tempdir().unwrap();
            for (species, pose) in Species::ALL
                .into_iter()
                .flat_map(|species| [(species, 0), (species, 1)])
            {
                let mesh = Creature::new(species).pose(pose).mesh(vertices);
                mesh_io::write(folder.path().join(format!("{species}{pose}.off")), &mesh).unwrap();
            }
            let shapes = Collection::from_dir(folder.path()).unwrap();
            for name in ["default", "mfml"] {
                let recipe = Recipe::named(name).unwrap();
                criterion.bench_function(&format!("distances/{name}/20 x {vertices}"), |b| {
                    b.iter(|| recipe.distances(&shapes).unwrap())
                });
            }
            criterion.bench_function(&format!("index/20 x {vertices}"), |b| {
                b.iter(|| Recipe::default().index(&shapes).unwrap())
            });
            let index = Recipe::default().index(&shapes).unwrap();
            let query = Creature::new(Species::Horse).pose(2).mesh(vertices);
            criterion.bench_function(&format!("search/{vertices}"), |b| {
                b.iter(|| index.search(&query, 5).unwrap())
            });
            criterion.bench_function(&format!("compare/{vertices}"), |b| {
                b.iter(|| compare(&query, &query).unwrap())
            });
        }
        let model = Recipe::default().fit(
            &[("a", Creature::new(Species::Ant).mesh(500))]
                .into_iter()
                .collect(),
        );
        let (model, large) = (
            model.unwrap().model,
            Creature::new(Species::Horse).mesh(500_000),
        );
        criterion.bench_function("describe/1000000 faces", |b| {
            b.iter(|| model.describe(&large).unwrap())
        });
    });
}
