use std::path::PathBuf;

use anyhow::{Context, Result};
use isoshape::mesh_io::read;
use isoshape::{Comparison, compare};
use serde::Serialize;

use crate::console::Console;
use crate::table::significant;

/// Say how alike two meshes are, with nothing fitted
#[derive(clap::Args)]
pub struct Args {
    /// A mesh file
    a: PathBuf,
    /// Another
    b: PathBuf,
}

#[derive(Serialize)]
struct Record<'a> {
    files: [&'a str; 2],
    #[serde(flatten)]
    comparison: &'a Comparison,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (a, b) = (self.a.to_string_lossy(), self.b.to_string_lossy());
        let (first, second) = rayon::join(|| read(&self.a), || read(&self.b));
        let comparison =
            compare(&first?, &second?).with_context(|| format!("comparing {a} with {b}"))?;
        console.specks(comparison.specks.iter().sum());
        let text = format!(
            "distance     {:.4}  (0 for the same shape at any size)\n\
             scale ratio  {}  (lengths in the second over lengths in the first)\n\
             duplicate    {}  (one object in one pose, even if mirrored or remeshed)",
            comparison.distance,
            significant(comparison.scale_ratio, 5),
            if comparison.duplicate { "yes" } else { "no" },
        );
        let record = Record {
            files: [&a, &b],
            comparison: &comparison,
        };
        console.result(&record, text)
    }
}
