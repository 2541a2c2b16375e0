use std::path::PathBuf;

use anyhow::Result;
use isoshape::Recipe;
use serde_json::json;

use crate::console::Console;
use crate::table::Table;

/// List the built-in recipes, or print one as TOML to edit
#[derive(clap::Args)]
pub struct Args {
    /// A recipe's name, or a TOML file to check and print with every setting
    name: Option<PathBuf>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        if let Some(name) = self.name {
            let recipe = Recipe::load(name)?;
            let toml = recipe.to_toml();
            let record = json!({ "name": recipe.name, "toml": toml });
            return console.result(&record, toml.trim_end());
        }
        let mut table = Table::new(&["recipe", "re-ranker", "views"], &[]);
        for recipe in Recipe::names().filter_map(Recipe::named) {
            let views: Vec<_> = recipe
                .views
                .iter()
                .map(|view| view.descriptor.name())
                .collect();
            let rerank = recipe.rerank.as_ref().map(ToString::to_string);
            console.record(&json!({ "name": recipe.name, "views": views, "rerank": rerank }))?;
            let rerank = rerank.as_deref().unwrap_or("none");
            table.row(&[&recipe.name, rerank, &views.join(", ")], []);
        }
        console.text(table)
    }
}
