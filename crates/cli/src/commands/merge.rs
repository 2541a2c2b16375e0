use std::path::PathBuf;

use anyhow::Result;
use isoshape::store::Library;
use serde_json::json;

use crate::console::{Console, plain};

/// Join libraries that were indexed with one model
#[derive(clap::Args)]
pub struct Args {
    /// The libraries to join
    #[arg(value_name = "PART", required = true)]
    parts: Vec<PathBuf>,
    /// The new library
    #[arg(long, visible_alias = "out", value_name = "FILE")]
    library: PathBuf,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let shapes = Library::merge(&self.parts, &self.library)?.len()?;
        let name = self.library.to_string_lossy();
        let text = format!("{} has {shapes} shapes", plain(&name));
        console.result(&json!({ "library": name, "shapes": shapes }), text)
    }
}
