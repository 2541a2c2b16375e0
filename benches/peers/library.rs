//! `library meshes DIR N VERTICES`: writes N creatures.
//! `library build FILE N`: makes a library of N generated shapes, and times its neighbour graph.
//! `library search FILE`: the time of a search with re-ranking, and of the re-ranking alone.
//! `library vectors FILE N DIR`: writes N generated vectors of its model, and some queries.
//! `library insert FILE MESH`: the time to open the library and add a mesh.

use std::path::Path;

use isoshape::backend::{self, Features, Gallery};
use isoshape::mesh_ops::{Creature, Species, shapes};
use isoshape::ndarray::{Array1, Array2, Axis, stack};
use isoshape::numerics::NeighborGraph;
use isoshape::store::Library;
use isoshape::{Fingerprint, Model, Recipe, Vectors, mesh_io};
use rand::{Rng, SeedableRng};
use rayon::prelude::*;
use serde_json::json;

use crate::{Outcome, best_of};

/// Generated shapes are mixtures of this many creatures, in clusters of about `CLUSTER`.
const CREATURES: u64 = 200;
const CLUSTER: usize = 20;
const QUERIES: usize = 20;

fn creature(i: u64) -> Creature {
    let species = Species::ALL[i as usize % Species::ALL.len()];
    Creature::new(species).individual(i).pose(i)
}

fn creatures(model: &Model) -> Result<Vec<Features>, isoshape::Error> {
    let extract =
        |i| Ok(backend::extract(model, &creature(i).mesh(1000), &Vectors::new())?.features);
    (0..CREATURES).into_par_iter().map(extract).collect()
}

/// Shape `i` of a collection of `n`, from one `row` for each creature. An `i` from `n` on is a query.
fn mixture<'a>(i: usize, n: usize, row: impl Fn(usize) -> &'a [f32]) -> Array1<f32> {
    let mut sum = Array1::from(row(0).to_vec());
    for (seed, weight) in [(i % n.div_ceil(CLUSTER), 0.3), (n + i, 0.075)] {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed as u64);
        for sign in [1.0, -1.0].repeat(4) {
            let creature = row(rng.random_range(0..CREATURES as usize));
            sum.scaled_add(sign * weight, &isoshape::ndarray::aview1(creature));
        }
    }
    sum
}

fn shape(i: usize, n: usize, bases: &[Features]) -> Features {
    let mut shape = bases[0].clone();
    for (v, view) in shape.views.iter_mut().enumerate() {
        *view = mixture(i, n, |at| bases[at].views[v].as_slice().unwrap_or_default());
    }
    let values = mixture(i, n, |at| bases[at].fingerprint.values());
    shape.fingerprint = Fingerprint::from_values(values.to_vec()).expect("a mixture is finite");
    shape.facts.hash = rand_chacha::ChaCha8Rng::seed_from_u64(i as u64).random();
    shape
}

fn build(path: &str, n: usize) -> Outcome {
    let mut library = Library::create(path, Recipe::default())?;
    let (bases, mesh) = (creatures(&library.model()?)?, shapes::icosphere(0));
    let shapes = (0..n).map(|i| (i.to_string(), shape(i, n, &bases), mesh.clone()));
    library.insert_features(shapes)?;
    let index = library.to_index()?;
    let stored = index.graph().ok_or("no shapes")?;
    let (graph, _) = best_of(1, || {
        NeighborGraph::new(stored.vectors().clone(), stored.k())
    });
    println!("{}", json!({ "graph": graph }));
    Ok(())
}

fn search(path: &str) -> Outcome {
    let library = Library::open(path)?;
    let (index, model) = (library.to_index()?, library.model()?);
    let (bases, n) = (creatures(&model)?, index.len());
    let mut queries = vec![model.describe(&creature(0).mesh(1000))?; QUERIES];
    for (i, query) in queries.iter_mut().enumerate() {
        query.vector = backend::embed(&model, &shape(n + i, n, &bases))?;
    }
    let all = || {
        queries
            .iter()
            .try_for_each(|it| library.search(it, 10).map(drop))
    };
    let (seconds, outcome) = best_of(5, all);
    outcome?;
    let graph = index.graph().ok_or("no shapes")?;
    let near = queries
        .iter()
        .map(|it| graph.vectors().search(&it.vector, 256));
    let near = near.collect::<Result<Vec<_>, _>>()?;
    let reranker = model.recipe().rerank.clone().ok_or("no re-ranker")?;
    let (rerank, _) = best_of(5, || {
        Vec::from_iter(
            near.iter()
                .map(|it| reranker.rerank_query(graph.neighbors(), it).unwrap()),
        )
    });
    let [seconds, rerank] = [seconds, rerank].map(|total| total / QUERIES as f64);
    println!("{}", json!({ "seconds": seconds, "rerank": rerank }));
    Ok(())
}

/// Mixtures of the creatures' vectors, which cluster as the library's mixtures of features do.
fn vectors(path: &str, n: usize, dir: &Path) -> Outcome {
    let model = Library::open(path)?.model()?;
    let bases = creatures(&model)?;
    let bases = bases.iter().map(|it| backend::embed(&model, it));
    let bases = bases.collect::<Result<Vec<_>, _>>()?;
    for (name, range) in [("vectors.npy", 0..n), ("queries.npy", n..n + QUERIES)] {
        let rows = Vec::from_iter(range.map(|i| mixture(i, n, |at| &bases[at])));
        let rows: Array2<f32> = stack(Axis(0), &Vec::from_iter(rows.iter().map(|it| it.view())))?;
        ndarray_npy::write_npy(dir.join(name), &rows)?;
    }
    Ok(())
}

pub fn run(arguments: &[String]) -> Outcome {
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["meshes", dir, n, vertices] => {
            let (n, vertices): (u64, usize) = (n.parse()?, vertices.parse()?);
            std::fs::create_dir_all(dir)?;
            let write = |i| mesh_io::write(format!("{dir}/{i}.off"), &creature(i).mesh(vertices));
            Ok((0..n).into_par_iter().try_for_each(write)?)
        }
        ["build", path, n] => build(path, n.parse()?),
        ["search", path] => search(path),
        ["vectors", path, n, dir] => vectors(path, n.parse()?, dir.as_ref()),
        ["insert", path, id] => {
            let mesh = mesh_io::read(id)?;
            let (seconds, outcome) = best_of(1, || Library::open(path)?.insert(id, &mesh));
            println!("{}", json!({ "seconds": seconds }));
            Ok(outcome?)
        }
        _ => Err("unknown arguments: see library.rs".into()),
    }
}
