use std::path::PathBuf;

use anyhow::Result;
use isoshape::store::{Info, Library};
use serde::Serialize;

use crate::console::{Console, plain};

/// Say what a library holds
#[derive(clap::Args)]
pub struct Args {
    /// The library
    #[arg(long, value_name = "FILE")]
    library: PathBuf,
    /// Read the whole file, and fail if any of it is damaged
    #[arg(long)]
    check: bool,
    /// List the shapes instead, with their labels and sizes
    #[arg(long, conflicts_with = "recipe")]
    list: bool,
    /// Print the recipe instead, as TOML
    #[arg(long)]
    recipe: bool,
}

#[derive(Serialize)]
struct Shape<'a> {
    id: &'a str,
    label: Option<&'a str>,
    #[serde(flatten)]
    size: isoshape::mesh_ops::Size,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let library = Library::open(&self.library)?;
        if self.check {
            library.check()?;
        }
        if self.recipe {
            let recipe = library.recipe()?;
            return console.result(&recipe, recipe.to_toml().trim_end());
        } else if !self.list {
            let info = library.info()?;
            return console.result(&info, summary(&info));
        }
        let mut entries = library.entries()?;
        entries.sort_by(|a, b| isoshape::numerics::natural_order(&a.id, &b.id));
        entries.iter().try_for_each(|entry| {
            let (id, label, size) = (&entry.id, entry.label.as_deref(), entry.size);
            let class = label.map(|label| format!("  ({})", plain(label)));
            console.result(
                &Shape { id, label, size },
                plain(id) + &class.unwrap_or_default(),
            )
        })
    }
}

fn summary(info: &Info) -> String {
    let labelled: usize = info.classes.values().sum();
    let model = match &info.model {
        Some(id) if info.fixed => format!("{id}, taken from another library"),
        Some(id) => format!("{id}; changes since it was fitted: {}", info.changes),
        None => "not fitted yet".into(),
    };
    let mut lines = vec![
        format!("shapes    {}", info.shapes),
        format!("labelled  {labelled}, in {} classes", info.classes.len()),
        format!("recipe    {}", plain(&info.recipe)),
        format!("model     {model}"),
        format!("vectors   {} values", info.dimensions),
        format!("format    {}", info.format),
    ];
    let folders = info.folders.iter();
    lines.extend(folders.map(|(path, shapes)| format!("folder    {} ({shapes})", plain(path))));
    lines.extend(info.shard.map(|shard| format!("shard     {shard}")));
    lines.extend((!info.finished).then(|| "indexing is under way, or was cut short".into()));
    if info.outdated {
        lines.push(
            "it is of an earlier release: the next query or change describes its shapes again"
                .into(),
        );
    }
    if info.simplified > 0 {
        lines.push(format!("{} shapes were described from their stored meshes: `isoshape index` on their folder mends them", info.simplified));
    }
    lines.join("\n")
}
