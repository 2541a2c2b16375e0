use std::path::PathBuf;

use anyhow::Result;
use isoshape::eval::MatrixFile;
use serde_json::json;

use crate::console::{Console, plain};
use crate::destination::Destination;
use crate::upgrade::open_upgraded;

/// Write a library's vectors and ids
#[derive(clap::Args)]
pub struct Args {
    /// The library
    #[arg(long, value_name = "FILE")]
    library: PathBuf,
    /// A .npy file, with the ids and labels in a CSV file beside it, or a .csv file of both
    #[arg(long, value_name = "V.npy")]
    out: PathBuf,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let out = Destination::new(&self.out, &["npy", "csv"], &[&self.library])?;
        let export = open_upgraded(&self.library, console)?.export()?;
        let mut ids = self.out.clone();
        if out.extension() == "csv" {
            out.write_with(|draft| Ok(export.write_csv(draft)?))?;
        } else {
            ids = MatrixFile::ids_path(&self.out);
            // Both are drafted before either takes its place.
            Destination::new(&ids, &["csv"], &[&self.library])?.write_with(|draft| {
                export.write_ids(draft)?;
                out.write_with(|draft| Ok(export.write_npy(draft)?))
            })?;
        }
        let (n, d) = export.vectors.dim();
        let (out, ids) = (self.out.to_string_lossy(), ids.to_string_lossy());
        let record = json!({ "out": out, "ids": ids, "shapes": n, "dimensions": d });
        let (out, ids) = (plain(out), plain(ids));
        let text = format!("wrote {n} x {d} values to {out}, and their ids to {ids}");
        console.result(&record, text)
    }
}
