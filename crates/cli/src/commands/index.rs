use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use isoshape::Recipe;
use isoshape::eval::LabelSource;
use isoshape::store::{Cause, Changes, Folder, Library, ModelSource, Shard};
use serde::Serialize;

use crate::arguments::no_meshes;
use crate::console::{Console, plain};
use crate::upgrade;

/// Make a library from a folder of meshes, or bring it up to date
#[derive(clap::Args)]
pub struct Args {
    /// The folder; a shape's id is its path below it
    dir: PathBuf,
    /// The library, which is made if there is none
    #[arg(long, value_name = "FILE")]
    library: PathBuf,
    /// A recipe's name or a TOML file [default: the library's own, or `default` for a new one]
    #[arg(long, value_name = "R")]
    recipe: Option<PathBuf>,
    /// Labels to learn from, in place of the stored ones: a .cla file, a CSV of file,class, or `folders`
    #[arg(long, value_name = "L")]
    labels: Option<LabelSource>,
    /// Remove the shapes whose files are gone from the folder
    #[arg(long)]
    prune: bool,
    /// Put this before each id, to keep them apart from those of another folder
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
    /// Take the model of this library, and fit nothing
    #[arg(long, value_name = "FROM", conflicts_with = "recipe")]
    model: Option<PathBuf>,
    /// Index only part I of N, for `merge`; count I from 0 or from 1
    #[arg(long, value_name = "I/N", requires = "model")]
    shard: Option<Shard>,
}

#[derive(Serialize)]
struct Record<'a> {
    library: &'a str,
    shapes: usize,
    #[serde(flatten)]
    changes: &'a Changes,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (folder, source) = (self.folder(console)?, self.source(console)?);
        let mut library = match Library::open(&self.library) {
            Err(error) if matches!(error.cause(), Cause::Missing) => {
                if folder.is_empty() {
                    console.skip(folder.skipped());
                    bail!(no_meshes(&self.dir));
                }
                let source = source.clone().unwrap_or_else(|| Recipe::default().into());
                Library::create(&self.library, source)?
            }
            opened => opened?,
        };
        library.on_progress(console.callback());
        let changes = match source {
            Some(source) => library.update_with(&folder, source)?,
            None => library.update(&folder)?,
        };
        upgrade::report(changes.described, &changes.simplified, console);
        console.skip(&changes.skipped);
        console.specks(changes.specks);
        let worked = changes.added + changes.replaced + changes.unchanged + changes.removed;
        let info = library.info()?;
        let fate = if self.prune {
            "its shape was removed"
        } else {
            "its shape stays until `--prune` or `remove`"
        };
        for id in &changes.gone {
            console.warn(format_args!("{id} is gone: {fate}"));
        }
        if self.labels.is_none() && changes.added > 0 && !info.classes.is_empty() {
            console.note("the new shapes have no labels; `--labels` gives them some");
        }
        // A shard may well get no file that works, and must not stop the others for it.
        if worked == 0 && info.shard.is_none() {
            ensure!(changes.skipped.is_empty(), "no mesh could be used");
            ensure!(!changes.gone.is_empty(), no_meshes(&self.dir));
        }
        let record = Record {
            library: &self.library.to_string_lossy(),
            shapes: info.shapes,
            changes: &changes,
        };
        let mut text = format!("{} has {} shapes:", plain(record.library), info.shapes);
        text += &format!(" {} added", changes.added);
        for (count, what) in [
            (changes.replaced, "replaced"),
            (changes.unchanged, "unchanged"),
            (changes.mended, "of them mended"),
            (changes.relabeled, "relabelled"),
            (changes.gone.len() - changes.removed, "gone"),
            (changes.removed, "removed"),
            (changes.skipped.len(), "skipped"),
        ] {
            text.extend((count > 0).then(|| format!(", {count} {what}")));
        }
        console.result(&record, text)
    }

    fn folder(&self, console: &Console) -> Result<Folder> {
        let mut folder = Folder::scan(&self.dir)?;
        if let Some(source) = self.labels.as_ref().filter(|_| !folder.is_empty()) {
            for warning in folder.read_labels(source)? {
                console.warn(warning);
            }
        }
        if let Some(prefix) = &self.prefix {
            folder = folder.with_prefix(prefix);
        }
        if self.prune {
            folder = folder.with_pruning();
        }
        Ok(folder)
    }

    fn source(&self, console: &Console) -> Result<Option<ModelSource>> {
        let Some(from) = &self.model else {
            let recipe = self.recipe.as_ref().map(Recipe::load).transpose()?;
            return Ok(recipe.map(ModelSource::from));
        };
        let (model, shard) = (Library::open(from)?.stored_model()?, self.shard);
        let name = from.display();
        ensure!(
            model.is_fitted(),
            "{name} has no fitted model yet: finish indexing it first"
        );
        if model.is_outdated() {
            console.warn(format_args!("the model of {name} is of an earlier release; `isoshape refit` on it fits a new one"));
        }
        Ok(Some(ModelSource::Model { model, shard }))
    }
}
