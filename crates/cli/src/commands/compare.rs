use std::path::PathBuf;

use anyhow::{Context, Result};
use isoshape::matching::Relation;
use isoshape::mesh_io::{VertexData, read, write_with};
use isoshape::{Comparison, compare_within};
use serde::Serialize;

use crate::arguments::ToleranceOption;
use crate::console::Console;
use crate::destination::Destination;
use crate::report::comparison::Deviations;
use crate::table::{scale_ratio, significant};

/// Say how alike two meshes are, align them, and measure how far they differ
#[derive(clap::Args)]
pub struct Args {
    /// A mesh file
    a: PathBuf,
    /// Another
    b: PathBuf,
    #[command(flatten)]
    tolerance: ToleranceOption,
    /// Also write pictures of both, coloured by their deviation
    #[arg(long, value_name = "R.html")]
    report: Option<PathBuf>,
    /// Also write both as one mesh, side by side and coloured by their deviation
    #[arg(long, value_name = "P.ply")]
    ply: Option<PathBuf>,
}

#[derive(Serialize)]
struct Record<'a> {
    files: [&'a str; 2],
    /// The comparison's `distance`, under the name that it has in hits.
    fingerprint_distance: f32,
    #[serde(flatten)]
    comparison: &'a Comparison,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let inputs = [self.a.as_path(), &self.b];
        let report = Destination::optional(self.report.as_deref(), &["html", "htm"], &inputs)?;
        let ply = Destination::optional(self.ply.as_deref(), &["ply"], &inputs)?;
        let (a, b) = (self.a.to_string_lossy(), self.b.to_string_lossy());
        let (first, second) = rayon::join(|| read(&self.a), || read(&self.b));
        let (first, second) = (first?, second?);
        let comparison = compare_within(&first, &second, self.tolerance.get())
            .with_context(|| format!("comparing {a} with {b}"))?;
        console.specks(comparison.specks.iter().sum());

        let facts = facts(&comparison);
        if report.is_some() || ply.is_some() {
            let deviations = Deviations::new([&first, &second], &comparison.alignment)?;
            if let Some(report) = &report {
                report.write(deviations.html([&a, &b], facts.clone())?)?;
            }
            if let Some(ply) = &ply {
                let (mesh, distances) = deviations.side_by_side();
                let data = VertexData {
                    colors: Some(&deviations.colors(&distances)),
                    values: &[("quality", &distances)],
                };
                ply.write_with(|draft| Ok(write_with(draft, &mesh, data)?))?;
            }
        }
        for written in report.iter().chain(&ply) {
            console.note(format_args!("wrote {}", written.path().display()));
        }
        let lines = facts
            .iter()
            .map(|(name, value)| format!("{name:22}{value}"));
        let record = Record {
            files: [&a, &b],
            fingerprint_distance: comparison.distance,
            comparison: &comparison,
        };
        console.result(&record, Vec::from_iter(lines).join("\n"))
    }
}

/// The comparison for people, as names and values.
fn facts(comparison: &Comparison) -> Vec<(&'static str, String)> {
    let alignment = &comparison.alignment;
    let meaning = match alignment.relation {
        Relation::Same => "one surface, size and hand",
        Relation::Rescaled => "one surface at another size",
        Relation::Mirrored => "one surface, mirrored",
        Relation::Near if alignment.transform.is_mirrored() => "they align in a mirror, but differ",
        Relation::Near => "they align, but differ",
        _ => "they do not align",
    };
    let [largest, mean, tolerance] = [
        alignment.deviation,
        alignment.mean_deviation,
        alignment.tolerance,
    ]
    .map(|length| significant(length, 3));
    let mut deviation = format!("{largest} at most, {mean} on average  (in the first's units");
    if alignment.transform.scale() != 1.0 {
        deviation += ", with the second brought to its size";
    }
    let ratio = scale_ratio(comparison.scale_ratio);
    let duplicate = if comparison.duplicate { "yes" } else { "no" };
    vec![
        ("relation", format!("{}  ({meaning})", alignment.relation)),
        ("duplicate", duplicate.into()),
        ("deviation", deviation + ")"),
        (
            "tolerance",
            format!("{tolerance}  (the deviation up to which they are one surface)"),
        ),
        (
            "scale ratio",
            format!("{ratio}  (lengths in the second over lengths in the first)"),
        ),
        (
            "fingerprint distance",
            format!(
                "{:.4}  (below 0.02 for one surface at any size, up to 0.2 for another pose)",
                comparison.distance
            ),
        ),
    ]
}
