use std::path::PathBuf;

use anyhow::Result;
use isoshape::eval::{MatrixFile, RowIdentity, RowOrder};
use serde_json::json;

use crate::arguments::{Rerank, row_order};
use crate::console::{Console, plain};
use crate::destination::MatrixDestination;

/// Re-rank anyone's distance matrix
#[derive(clap::Args)]
pub struct Args {
    /// A .npy, binary .matrix or text file
    matrix: PathBuf,
    /// The re-ranker; `none` only converts the file
    #[arg(long, value_name = "M", value_parser = Rerank::parser())]
    method: Rerank,
    /// The new matrix: .npy, .matrix, .txt or .csv
    #[arg(long, value_name = "D.npy")]
    out: PathBuf,
    /// The order of the rows, if there is no ids file; it is recorded for `score`
    #[arg(long, value_parser = row_order())]
    order: Option<RowOrder>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let out = MatrixDestination::new(&self.out, &[&self.matrix])?;
        let mut matrix = MatrixFile::read(&self.matrix, self.order)?;
        console.note(&matrix.rows);
        if let Some(method) = &self.method.0 {
            matrix.distances = method.rerank(&matrix.distances)?;
        }
        let ids = out.write(&matrix)?;
        let n = matrix.distances.len();
        let record = json!({
            "out": self.out.to_string_lossy(),
            "ids": ids.map(|path| path.to_string_lossy()),
            "items": n,
            "method": self.method.0.map(|method| method.to_string()),
            "order": match matrix.rows {
                RowIdentity::Order(order) => Some(order),
                _ => None,
            },
        });
        let out = plain(self.out.display());
        console.result(&record, format_args!("wrote {n} x {n} distances to {out}"))
    }
}
