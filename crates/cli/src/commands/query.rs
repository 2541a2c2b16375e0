use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use isoshape::mesh_io::{TriMesh, read};
use isoshape::store::{Cause, Library};
use isoshape::{Error, Hits, Search};

use crate::batch::{each_file, mesh_files};
use crate::console::{Console, plain};
use crate::destination::Destination;
use crate::report::query as report;
use crate::table::{Table, significant};
use crate::upgrade::open_upgraded;

/// Find the shapes of a library that are most like a mesh
#[derive(clap::Args)]
#[command(visible_alias = "search")]
pub struct Args {
    /// Mesh files, or folders of them
    #[arg(value_name = "MESH", required_unless_present = "id")]
    meshes: Vec<PathBuf>,
    /// The library
    #[arg(long, value_name = "FILE")]
    library: PathBuf,
    /// Start from this stored shape, which is left out of its hits; may be repeated
    #[arg(long)]
    id: Vec<String>,
    /// How many hits
    #[arg(short, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    k: u32,
    /// Only hits within this fingerprint distance: 0.02 is one surface, 0.2 admits other poses
    #[arg(long, value_name = "D", value_parser = distance)]
    cutoff: Option<f32>,
    /// Only shapes whose id starts with this; may be repeated
    #[arg(long, value_name = "PREFIX")]
    only: Vec<String>,
    /// Make one hit of each shape and its copies
    #[arg(long)]
    fold_copies: bool,
    /// Also write the queries and their hits as pictures
    #[arg(long, value_name = "R.html")]
    report: Option<PathBuf>,
}

fn distance(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|&value| value >= 0.0)
        .ok_or("give a distance of 0 or more")
}

/// A query that was answered.
struct Answer {
    name: String,
    /// Its file, unless it is a stored shape.
    file: Option<PathBuf>,
    hits: Hits,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let destination =
            |path: &PathBuf| Destination::new(path, &["html", "htm"], &[&self.library]);
        let report = self.report.as_ref().map(destination).transpose()?;
        let library = open_upgraded(&self.library, console)?;
        if !library.is_finished()? {
            console.warn("indexing has not finished, so the library may lack shapes");
        } else if library.is_empty()? {
            console.warn("the library has no shapes");
        }
        self.check_names(&library)?;
        let mut answers = Vec::new();
        let mut answer = |name: String, file, hits| {
            show(&name, &hits, console)?;
            answers.extend(report.is_some().then_some(Answer { name, file, hits }));
            anyhow::Ok(())
        };
        let (batch, mut unknown) = (self.id.len() + self.meshes.len() > 1, 0);
        for id in &self.id {
            match library.search(id.as_str(), self.search()) {
                Err(error)
                    if batch && matches!(error.cause(), Cause::Pipeline(Error::UnknownId(_))) =>
                {
                    console.skip([error]);
                    unknown += 1;
                }
                hits => answer(id.clone(), None, hits?)?,
            }
        }
        ensure!(
            unknown < self.id.len() + self.meshes.len(),
            "no query could be answered"
        );
        if !self.meshes.is_empty() {
            let (model, mut described) = (library.model()?, Vec::new());
            let describe = |file: &Path| Ok((file.to_owned(), model.describe(&read(file)?)?));
            let files = mesh_files(&self.meshes, console);
            each_file(&files, "describing", console, describe, |query| {
                described.push(query);
                Ok(())
            })?;
            console.specks(described.iter().map(|(_, query)| query.facts.specks).sum());
            for (file, description) in described {
                let hits = match library.search(&description, self.search()) {
                    // A writer has fitted the model again in the meantime.
                    Err(error)
                        if matches!(error.cause(), Cause::Pipeline(Error::OtherModel { .. })) =>
                    {
                        library.search(&read(&file)?, self.search())
                    }
                    hits => hits,
                };
                answer(file.to_string_lossy().into(), Some(file), hits?)?;
            }
        }
        if let Some(report) = report {
            report.write(self.html(&library, &answers)?)?;
            console.note(format_args!("wrote {}", report.path().display()));
        }
        Ok(())
    }

    /// Refuses two slips that would otherwise end in a puzzling answer.
    fn check_names(&self, library: &Library) -> Result<()> {
        if let [path] = &self.meshes[..]
            && !path.exists()
            && let Some(entry) = library.get(&path.to_string_lossy())?
        {
            bail!(
                "there is no file {:?}; for the stored shape, give it as `--id`",
                entry.id
            );
        }
        if !self.only.is_empty() {
            let entries = library.entries()?;
            ensure!(
                entries.iter().any(|entry| self.admits(&entry.id)),
                "no id starts with {:?}; `isoshape info --list` shows the ids",
                self.only
            );
        }
        Ok(())
    }

    fn admits(&self, id: &str) -> bool {
        self.only.iter().any(|prefix| id.starts_with(prefix))
    }

    fn search(&self) -> Search<'_> {
        let mut search = Search::top(self.k as usize);
        if let Some(cutoff) = self.cutoff {
            search = search.max_fingerprint_distance(cutoff);
        }
        if !self.only.is_empty() {
            search = search.only(|id| self.admits(id));
        }
        if self.fold_copies {
            search = search.fold_copies();
        }
        search
    }

    fn html(&self, library: &Library, answers: &[Answer]) -> Result<String> {
        let (mut stored, mut own) = (HashMap::<&str, TriMesh>::new(), Vec::new());
        for answer in answers {
            own.push(match &answer.file {
                Some(file) => (read(file)?, None),
                None => {
                    let label = library.get(&answer.name)?.and_then(|entry| entry.label);
                    (library.mesh(&answer.name)?, label)
                }
            });
            for hit in &answer.hits {
                if !stored.contains_key(hit.id.as_str()) {
                    stored.insert(&hit.id, library.mesh(&hit.id)?);
                }
            }
        }
        let mut queries = Vec::new();
        for (answer, (mesh, class)) in answers.iter().zip(&own) {
            let hits = answer.hits.iter().map(|hit| report::Hit {
                id: &hit.id,
                class: hit.label.as_deref(),
                distance: hit.distance,
                fingerprint_distance: hit.fingerprint_distance,
                scale_ratio: hit.scale_ratio,
                unrelated: hit.unrelated,
                copies: hit.copies.len(),
                mesh: &stored[hit.id.as_str()],
            });
            queries.push(report::Query {
                id: &answer.name,
                class: class.as_deref(),
                verdict: verdict(&answer.hits),
                mesh,
                hits: hits.collect(),
            });
        }
        let name = self.library.file_name().unwrap_or_default().display();
        let summary = format!("The shapes in {name} that are most like each query.");
        report::html("Similar shapes", &summary, &queries)
    }
}

/// What the hits say of the query, if anything.
fn verdict(hits: &Hits) -> Option<String> {
    if let (Some(class), Some(confidence)) = (hits.likely_class(), hits.confidence()) {
        return Some(format!(
            "likely {} (confidence {confidence:.2})",
            plain(class)
        ));
    }
    let is_labelled = hits.iter().any(|hit| hit.label.is_some());
    let is_alone = hits.iter().all(|hit| hit.unrelated);
    match (is_labelled, is_alone) {
        (true, true) => Some("nothing similar, and like no class".into()),
        (true, false) => Some("like no class".into()),
        (false, true) => Some("nothing similar".into()),
        (false, false) => None,
    }
}

fn show(query: &str, hits: &Hits, console: &Console) -> Result<()> {
    let is_labelled = hits.iter().any(|hit| hit.label.is_some());
    let columns = &["id", "class"][..1 + usize::from(is_labelled)];
    let mut table = Table::new(
        columns,
        &["distance", "fingerprint distance", "scale ratio", ""],
    );
    for hit in hits {
        let name = match hit.copies.len() {
            0 => hit.id.clone(),
            copies => format!("{} (+{copies})", hit.id),
        };
        let names = [&name, hit.label.as_deref().unwrap_or("")];
        let distances = [hit.distance, hit.fingerprint_distance].map(|value| format!("{value:.4}"));
        let scale = significant(hit.scale_ratio, 3);
        let mark = if hit.unrelated { "unrelated" } else { "" };
        table.row(
            &names[..columns.len()],
            distances.into_iter().chain([scale, mark.into()]),
        );
    }
    let mut text = plain(query);
    if let Some(verdict) = verdict(hits) {
        text += &format!(": {verdict}");
    }
    if !hits.is_empty() {
        text += &format!("\n{table}\n");
    } else if hits.likely_class().is_some() {
        text += ", but nothing is within the cutoff";
    }
    #[derive(serde::Serialize)]
    struct Record<'a> {
        query: &'a str,
        class: Option<&'a str>,
        confidence: Option<f32>,
        hits: &'a [isoshape::Hit],
    }
    let record = Record {
        query,
        class: hits.likely_class(),
        confidence: hits.confidence(),
        hits,
    };
    console.result(&record, text)
}
