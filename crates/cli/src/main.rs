//! The `isoshape` command: arguments, progress, tables and reports around the library.

#![forbid(unsafe_code)]

mod advice;
mod arguments;
mod batch;
mod commands;
mod console;
mod destination;
mod report;
mod table;
mod upgrade;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::console::Console;

/// Find the same 3D shape in any pose.
#[derive(Parser)]
#[command(
    name = "isoshape",
    version,
    after_help = "Start with `isoshape demo`.\n\
                  Exit status: 0 done, 1 bad input or failure, 2 wrong usage, 3 some files were skipped."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "Every command",
          value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print one JSON object a line
    #[arg(long, global = true, help_heading = "Every command")]
    json: bool,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new(cli.json);
    console.finish(run(cli, &console))
}

fn run(cli: Cli, console: &Console) -> anyhow::Result<()> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()?;
    }
    cli.command.run(console)
}
