//! One file for each command.

use anyhow::Result;

use crate::console::Console;

/// Lists the commands once, in the order of `--help`. Each module has an `Args` with a `run`.
macro_rules! commands {
    ($($name:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($name(Box<$module::Args>),)*
        }

        impl Command {
            pub fn run(self, console: &Console) -> Result<()> {
                match self {
                    $(Self::$name(args) => args.run(console),)*
                }
            }
        }
    };
}

mod compare;
mod completions;
mod correspond;
mod demo;
mod describe;
mod distances;
mod duplicates;
mod evaluate;
mod export;
mod index;
mod info;
mod inspect;
mod merge;
mod query;
mod recipe;
mod refit;
mod remove;
mod rerank;
mod score;
mod spectrum;

commands! {
    Demo => demo,
    Index => index,
    Query => query,
    Duplicates => duplicates,
    Info => info,
    Remove => remove,
    Refit => refit,
    Export => export,
    Merge => merge,
    Inspect => inspect,
    Spectrum => spectrum,
    Describe => describe,
    Compare => compare,
    Match => correspond,
    Distances => distances,
    Rerank => rerank,
    Score => score,
    Evaluate => evaluate,
    Recipe => recipe,
    Completions => completions,
}
