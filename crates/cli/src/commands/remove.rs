use std::path::PathBuf;

use anyhow::Result;
use isoshape::store::Library;
use serde_json::json;

use crate::console::Console;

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
        let mut library = Library::open(&self.library)?;
        library.on_progress(console.callback());
        let (removed, shapes) = (library.remove_many(&self.ids)?, library.len()?);
        let text = format!("removed {removed}, which leaves {shapes}");
        console.result(&json!({ "removed": removed, "shapes": shapes }), text)
    }
}
