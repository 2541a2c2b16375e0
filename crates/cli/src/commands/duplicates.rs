use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::console::{Console, plain};
use crate::upgrade::open_upgraded;

/// List the groups of shapes that are one object in one pose, even if mirrored, rescaled or remeshed
#[derive(clap::Args)]
pub struct Args {
    /// The library
    #[arg(long, value_name = "FILE")]
    library: PathBuf,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let groups = open_upgraded(&self.library, console)?.duplicates()?;
        for ids in &groups {
            let lines: String = ids.iter().map(|id| plain(id) + "\n").collect();
            console.result(&json!({ "ids": ids }), lines)?;
        }
        console.note(format_args!("groups of duplicates: {}", groups.len()));
        Ok(())
    }
}
