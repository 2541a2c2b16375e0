use anyhow::Result;
use clap::CommandFactory;
use serde_json::json;

use crate::console::Console;

/// Print the completion script for a shell
#[derive(clap::Args)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut script = Vec::new();
        let mut command = crate::Cli::command();
        clap_complete::generate(self.shell, &mut command, "isoshape", &mut script);
        let script = String::from_utf8(script)?;
        let record = json!({ "shell": self.shell.to_string(), "script": script });
        console.result(&record, script.trim_end())
    }
}
