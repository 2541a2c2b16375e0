use std::path::PathBuf;

use anyhow::Result;
use isoshape::Recipe;
use isoshape::store::{Library, Refit};
use serde_json::json;

use crate::console::Console;

/// Fit a library's model to the shapes that it has now
#[derive(clap::Args)]
pub struct Args {
    /// The library
    #[arg(long, value_name = "FILE")]
    library: PathBuf,
    /// Change to this recipe, a name or a TOML file, and describe every shape again
    #[arg(long, value_name = "R")]
    recipe: Option<PathBuf>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut library = Library::open(&self.library)?;
        library.on_progress(console.callback());
        let mut refit = Refit::default();
        if let Some(recipe) = &self.recipe {
            refit = library.set_model_source(Recipe::load(recipe)?)?;
        }
        if refit.described == 0 {
            refit = library.refit()?;
        }
        warn_of_simplified(&refit, console);
        let info = library.info()?;
        let record = json!({
            "shapes": info.shapes,
            "model": info.model,
            "described": refit.described,
            "simplified": refit.simplified,
        });
        console.result(&record, format!("fitted to {} shapes", info.shapes))
    }
}

pub fn warn_of_simplified(refit: &Refit, console: &Console) {
    if let Some(first) = refit.simplified.first() {
        console.warn(format_args!(
            "for lack of their files, {} shapes such as {first} were described from their stored meshes",
            refit.simplified.len()
        ));
    }
}
