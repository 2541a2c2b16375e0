use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::console::Console;
use crate::upgrade::open_upgraded;

/// Remove shapes from a library; their files stay
#[derive(clap::Args)]
pub struct Args {
    /// Their ids. If one is unknown, none is removed
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// The library
    #[arg(long, value_name = "FILE")]
    library: PathBuf,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut library = open_upgraded(&self.library, console)?;
        let (removed, shapes) = (library.remove_many(&self.ids)?, library.len()?);
        let text = format!("removed {removed}, which leaves {shapes}");
        console.result(&json!({ "removed": removed, "shapes": shapes }), text)
    }
}
