use std::path::PathBuf;

use anyhow::Result;
use isoshape::eval::{LabelSource, MatrixFile, RowIdentity};
use serde_json::json;

use crate::arguments::{self, Rerank};
use crate::console::{Console, plain};
use crate::destination::MatrixDestination;

/// Write the distances between all meshes in a folder
#[derive(clap::Args)]
pub struct Args {
    /// The folder; rows are in natural order of the paths below it
    dir: PathBuf,
    /// The matrix: .npy, .matrix, .txt or .csv. The ids go in a file beside it
    #[arg(long, value_name = "D.npy")]
    out: PathBuf,
    /// A recipe's name or a TOML file
    #[arg(long, value_name = "R", default_value = "default")]
    recipe: PathBuf,
    /// Labels to learn from: a .cla file, a CSV of file,class, or the word `folders`
    #[arg(long, value_name = "L")]
    labels: Option<LabelSource>,
    /// A re-ranker in place of the recipe's
    #[arg(long, value_name = "M", value_parser = Rerank::parser())]
    rerank: Option<Rerank>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let label_file = self.labels.as_ref().and_then(arguments::label_file);
        let out = MatrixDestination::new(&self.out, label_file.as_slice())?;
        let recipe = arguments::recipe(&self.recipe, self.rerank.as_ref())?;
        let mut shapes = arguments::collection(&self.dir, console)?;
        if let Some(source) = &self.labels {
            arguments::label(&mut shapes, source, console)?;
        }
        let found = recipe.distances(&shapes)?;
        console.skip(&found.skipped);
        console.specks(found.specks);

        let n = found.ids.len();
        let matrix = MatrixFile {
            distances: found.matrix,
            rows: RowIdentity::Ids(found.ids),
        };
        out.write(&matrix)?;
        let ids = MatrixFile::ids_path(&self.out);
        let record = json!({
            "out": self.out.to_string_lossy(),
            "ids": ids.to_string_lossy(),
            "items": n,
            "recipe": recipe.name,
            "labeled": found.labels.classes().iter().flatten().count(),
            "skipped": found.skipped,
        });
        let (out, ids) = (plain(self.out.display()), plain(ids.display()));
        let text = format!("wrote {n} x {n} distances to {out}, and their ids to {ids}");
        console.result(&record, text)
    }
}
