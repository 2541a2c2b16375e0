use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail, ensure};
use isoshape::eval::{Measures, ranking, score};
use isoshape::mesh_io::{self, TriMesh};
use isoshape::mesh_ops::{Creature, Species};
use isoshape::numerics::{DistanceMatrix, Labels};
use isoshape::{Collection, DescribedCollection, Recipe};
use rayon::prelude::*;
use serde_json::json;

use crate::console::{Console, plain};
use crate::destination::{Destination, make_folder};
use crate::report::query::{Hit, Query, html};
use crate::table::Table;

const POSES: usize = 8;
const VERTICES: usize = 1500;
/// Marks a folder whose files a later demo may replace.
const MARKER: &str = ".isoshape-demo";

/// Find generated creatures in any pose, and write a report
#[derive(clap::Args)]
pub struct Args {
    /// The folder for the meshes and the report
    #[arg(long, value_name = "DIR", default_value = "isoshape-demo")]
    out: PathBuf,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (folder, report) = (self.out.join("meshes"), self.out.join("report.html"));
        self.claim(&[&folder, &report])?;
        let report = Destination::new(&report, &["html"], &[])?;
        let creatures = generate(&folder, console)?;

        let mut shapes: Collection = creatures
            .iter()
            .map(|(id, _, mesh)| (id, mesh.clone()))
            .collect();
        shapes.on_progress(console.callback());
        let described = Recipe::default().fit(&shapes)?;
        if let Some(skipped) = described.skipped.first() {
            bail!("{skipped}");
        }
        let distances = described.distances()?;
        // The species are known only from here on, to judge the result.
        let labels = Labels::new(creatures.iter().map(|(_, species, _)| species));
        let measures = score(&distances, &labels)?.micro_average;

        let meshes: Vec<_> = creatures.iter().map(|(.., mesh)| mesh).collect();
        let queries: Vec<_> = (0..creatures.len())
            .step_by(POSES)
            .map(|at| query(at, &described, &distances, &labels, &meshes))
            .collect();
        let summary = format!(
            "{} generated creatures: {} species in {POSES} poses, each with its own proportions \
             and mesh. No labels were used.",
            creatures.len(),
            Species::ALL.len(),
        );
        let scored = format!("{summary} First tier: {:.1}%.", 100.0 * measures.ft);
        report.write(html("The same shape in any pose", &scored, &queries)?)?;

        console.text(format_args!("{summary}\n"))?;
        print(&queries, &measures, console)?;
        let mut record = json!(measures);
        record["shapes"] = json!(creatures.len());
        record["meshes"] = json!(folder.to_string_lossy());
        record["report"] = json!(report.path().to_string_lossy());
        let (report, folder) = (plain(report.path().display()), plain(folder.display()));
        let (first, second) = (&creatures[0].0, &creatures[1].0);
        let text = format!(
            "\nOpen {report} to see them. Then try:\n  \
             isoshape compare {folder}/{first} {folder}/{second}\n  \
             isoshape evaluate {folder} --recipe default --recipe shape-dna --report scores.html"
        );
        console.result(&record, text)
    }

    /// Makes the folder, unless `outputs` are there already and no demo wrote them.
    fn claim(&self, outputs: &[&Path]) -> Result<()> {
        let marker = self.out.join(MARKER);
        for path in outputs {
            ensure!(
                marker.exists() || !path.exists(),
                "{} is not from an earlier demo; choose another folder with --out",
                path.display()
            );
        }
        make_folder(&self.out)?;
        Ok(fs::write(marker, "")?)
    }
}

/// Makes the creatures, each with its id and species, and writes them below `folder`.
fn generate(folder: &Path, console: &Console) -> Result<Vec<(String, Species, TriMesh)>> {
    let total = Species::ALL.len() * POSES;
    let done = AtomicUsize::new(0);
    console.progress("generating", 0, total);
    let creature = |at: usize| {
        let (species, seed) = (Species::ALL[at / POSES], at as u64);
        let mesh = Creature::new(species)
            .individual(seed)
            .pose(seed)
            .mesh(VERTICES);
        let id = format!("{species}/{}.off", at % POSES + 1);
        make_folder(&folder.join(species.to_string()))?;
        let content = mesh_io::to_bytes(&mesh, mesh_io::Format::Off, Default::default())?;
        Destination::new(&folder.join(&id), &["off"], &[])?.write(content)?;
        let done = done.fetch_add(1, Ordering::Relaxed);
        console.progress("generating", done + 1, total);
        Ok((id, species, mesh))
    };
    (0..total).into_par_iter().map(creature).collect()
}

fn query<'a>(
    at: usize,
    described: &'a DescribedCollection,
    distances: &DistanceMatrix,
    labels: &'a Labels,
    meshes: &[&'a TriMesh],
) -> Query<'a> {
    let own = &described.descriptions[at];
    let hit = |other: usize| {
        let found = &described.descriptions[other];
        Hit {
            id: &described.ids[other],
            class: labels.name(other),
            distance: distances.row(at)[other] as f32,
            fingerprint_distance: own.fingerprint.distance(&found.fingerprint),
            scale_ratio: (found.facts.size.area / own.facts.size.area).sqrt(),
            unrelated: false,
            copies: 0,
            mesh: meshes[other],
        }
    };
    Query {
        id: &described.ids[at],
        class: labels.name(at),
        verdict: None,
        mesh: meshes[at],
        hits: (ranking(distances, at).into_iter().take(POSES - 1))
            .map(hit)
            .collect(),
    }
}

fn print(queries: &[Query], measures: &Measures, console: &Console) -> Result<()> {
    let mut rankings = Table::new(&["query", "nearest", "second", "third"], &[]);
    for query in queries {
        let hits = query
            .hits
            .iter()
            .map(|hit| json!({ "id": hit.id, "distance": hit.distance }));
        console.record(&json!({ "query": query.id, "hits": hits.collect::<Vec<_>>() }))?;
        let cell = |hit: &Hit| format!("{:.3} {}", hit.distance, hit.id);
        rankings.row(&[query.id], query.hits[..3].iter().map(cell));
    }
    console.text(format_args!(
        "{rankings}\n\n\
         With each creature as the query in turn:\n  \
         nearest neighbour {:5.1}%  of first hits are of its species\n  \
         first tier        {:5.1}%  of the first {} hits are of its species",
        100.0 * measures.nn,
        100.0 * measures.ft,
        POSES - 1,
    ))
}
