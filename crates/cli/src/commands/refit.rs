use std::path::PathBuf;

use anyhow::Result;
use isoshape::Recipe;
use serde_json::json;

use crate::console::Console;
use crate::upgrade;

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
        let mut library = upgrade::open(&self.library, console)?;
        let mut refit = match &self.recipe {
            Some(recipe) => {
                let refit = library.set_model_source(Recipe::load(recipe)?)?;
                upgrade::report(refit.described, &refit.simplified, console);
                refit
            }
            None => upgrade::upgrade(&mut library, console)?,
        };
        // Describing the shapes again has fitted the model, unless that is a fixed one.
        if refit.described == 0 {
            refit = library.refit()?;
        } else if library.info()?.fixed {
            library.refit()?;
        }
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
