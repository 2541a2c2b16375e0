use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use isoshape::matching::correspondence::{
    Correspondence, Doubt, Quality, correspond, parse_landmarks,
};
use isoshape::mesh_io::{VertexData, read, write_with};
use isoshape::ndarray::Array1;
use serde::Serialize;

use crate::console::Console;
use crate::destination::Destination;
use crate::report::correspondence::Painted;
use crate::table::scale_ratio;

/// Find, for each vertex of one mesh, the same point on another pose or individual
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("results").args(["out", "report", "ply"]).required(true).multiple(true)))]
pub struct Args {
    /// The mesh whose vertices are mapped
    a: PathBuf,
    /// The mesh that they are mapped to
    b: PathBuf,
    /// Write, for each vertex of A in the file's order, the index of its vertex in B, from 0
    #[arg(long, value_name = "M.npy")]
    out: Option<PathBuf>,
    /// Known pairs: a text file with a vertex of A and its vertex of B on each line, from 0
    #[arg(long, value_name = "FILE")]
    landmarks: Option<PathBuf>,
    /// Write pictures of both in matching colours, and of where they differ in local size
    #[arg(long, value_name = "R.html")]
    report: Option<PathBuf>,
    /// Write both as one mesh, side by side and in matching colours
    #[arg(long, value_name = "P.ply")]
    ply: Option<PathBuf>,
}

#[derive(Serialize)]
struct Record<'a> {
    files: [&'a str; 2],
    vertices: [usize; 2],
    #[serde(flatten)]
    quality: &'a Quality,
    scale_ratio: f64,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let inputs = [&self.a, &self.b].into_iter().chain(&self.landmarks);
        let inputs = Vec::from_iter(inputs.map(PathBuf::as_path));
        let out = Destination::optional(self.out.as_deref(), &["npy"], &inputs)?;
        let report = Destination::optional(self.report.as_deref(), &["html", "htm"], &inputs)?;
        let ply = Destination::optional(self.ply.as_deref(), &["ply"], &inputs)?;
        let landmarks = self.landmarks.as_deref().map(read_landmarks).transpose()?;
        let (a, b) = (self.a.to_string_lossy(), self.b.to_string_lossy());
        let (first, second) = rayon::join(|| read(&self.a), || read(&self.b));
        let (first, second) = (first?, second?);
        let found = correspond(&first, &second, &landmarks.unwrap_or_default())
            .with_context(|| format!("matching {a} to {b}"))?;

        let facts = facts(&found);
        if let Some(out) = &out {
            out.write_npy(&Array1::from_iter(
                found.map().iter().map(|&vertex| vertex as i64),
            ))?;
        }
        if report.is_some() || ply.is_some() {
            let painted = Painted::new([&first, &second], &found)?;
            if let Some(report) = &report {
                report.write(painted.html([&a, &b], facts.clone())?)?;
            }
            if let Some(ply) = &ply {
                let (mesh, colors) = painted.side_by_side();
                let data = VertexData {
                    colors: Some(&colors),
                    ..VertexData::default()
                };
                ply.write_with(|draft| Ok(write_with(draft, &mesh, data)?))?;
            }
        }
        for written in out.iter().chain(&report).chain(&ply) {
            console.note(format_args!("wrote {}", written.path().display()));
        }
        if let Some(doubt) = found.quality().doubt {
            console.warn(format_args!(
                "the map may be wrong: {doubt}; {}",
                advice(doubt)
            ));
        }
        let lines = facts
            .iter()
            .map(|(name, value)| format!("{name:13}{value}"));
        let record = Record {
            files: [&a, &b],
            vertices: [&first, &second].map(|mesh| mesh.vertices().len()),
            quality: found.quality(),
            scale_ratio: found.scale_ratio(),
        };
        console.result(&record, Vec::from_iter(lines).join("\n"))
    }
}

fn read_landmarks(path: &Path) -> Result<Vec<[usize; 2]>> {
    let read = || anyhow::Ok(parse_landmarks(&std::fs::read(path)?)?);
    read().with_context(|| format!("reading the landmarks in {}", path.display()))
}

fn advice(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Landmarks => "check that each line has the vertex of A first, and counts from 0",
        _ => "look at it with --report, or give a few --landmarks",
    }
}

/// The result for people, as names and values.
fn facts(found: &Correspondence) -> Vec<(&'static str, String)> {
    let quality = found.quality();
    let verdict = match quality.doubt {
        Some(doubt) => format!("may be wrong: {doubt}"),
        None => "fits well, and better than any other that was tried".into(),
    };
    let length =
        |value: f64, meaning: &str| format!("{value:.4}  ({meaning}, over the root of the area)");
    vec![
        ("map", verdict),
        (
            "distortion",
            length(
                quality.distortion,
                "mean change of distances along the surface",
            ),
        ),
        (
            "misfit",
            length(
                quality.misfit,
                "mean gap once the first is bent onto the second",
            ),
        ),
        ("scale ratio", scale_ratio(found.scale_ratio())),
    ]
}
