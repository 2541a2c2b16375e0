//! Arguments that several commands share.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use isoshape::descriptors::Normalization;
use isoshape::eval::{LabelSource, RowOrder};
use isoshape::matching::Tolerance;
use isoshape::rerank::Reranker;
use isoshape::{Collection, Recipe};
use serde::de::DeserializeOwned;

use crate::console::Console;

/// Parses one of `names` into the library's enum of those names.
pub fn choice<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: impl Into<PossibleValuesParser>,
) -> impl TypedValueParser<Value = T> {
    let names: PossibleValuesParser = names.into();
    names.try_map(|name| serde_json::from_value(name.into()))
}

pub fn row_order() -> impl TypedValueParser<Value = RowOrder> {
    choice(RowOrder::ALL.map(RowOrder::name))
}

pub fn normalization() -> impl TypedValueParser<Value = Normalization> {
    choice(["none", "area", "volume"])
}

/// A re-ranker, or `none`.
#[derive(Clone)]
pub struct Rerank(pub Option<Reranker>);

impl Rerank {
    pub fn parser() -> impl TypedValueParser<Value = Self> {
        let methods = Reranker::all().map(|method| method.to_string());
        PossibleValuesParser::new(["none".to_owned()].into_iter().chain(methods))
            .map(|name| Self(name.parse().ok()))
    }
}

/// The recipe of that name or in that file, with the re-ranker of `--rerank` if one was given.
pub fn recipe(name_or_path: &Path, rerank: Option<&Rerank>) -> Result<Recipe> {
    let mut recipe = Recipe::load(name_or_path)?;
    let method = |reranker: &Option<Reranker>| reranker.as_ref().map(std::mem::discriminant);
    // Naming the recipe's own method keeps the recipe's settings for it.
    if let Some(Rerank(chosen)) = rerank
        && method(chosen) != method(&recipe.rerank)
    {
        recipe.rerank.clone_from(chosen);
    }
    Ok(recipe)
}

/// The meshes below `dir`, which report to the progress bar.
pub fn collection(dir: &Path, console: &Console) -> Result<Collection> {
    let mut shapes = Collection::from_dir(dir)?;
    if shapes.is_empty() {
        console.skip(shapes.skipped());
    }
    ensure!(!shapes.is_empty(), no_meshes(dir));
    shapes.on_progress(console.callback());
    Ok(shapes)
}

/// Labels `shapes` from `source`, and warns of what did not fit.
pub fn label(shapes: &mut Collection, source: &LabelSource, console: &Console) -> Result<()> {
    let labelling = source.read(&shapes.ids())?;
    labelling
        .warnings
        .iter()
        .for_each(|warning| console.warn(warning));
    Ok(shapes.set_labels(&labelling.labels)?)
}

pub fn no_meshes(dir: &Path) -> String {
    format!(
        "{} below {}",
        isoshape::Error::NoShapes(Vec::new()),
        dir.display()
    )
}

/// The file that the labels come from, if any.
pub fn label_file(source: &LabelSource) -> Option<&Path> {
    match source {
        LabelSource::File(path) => Some(path),
        _ => None,
    }
}

/// How near is the same.
#[derive(clap::Args)]
pub struct ToleranceOption {
    /// How far the same surfaces may be apart, as a share of their size: 0.001 allows 0.2 mm in
    /// 200 mm, or less on a thin part [default: only the rounding of files]
    #[arg(long, value_name = "SHARE", value_parser = tolerance)]
    tolerance: Option<Tolerance>,
}

impl ToleranceOption {
    pub fn get(&self) -> Tolerance {
        self.tolerance.unwrap_or_default()
    }
}

fn tolerance(text: &str) -> Result<Tolerance> {
    Ok(Tolerance::of_size(text.parse()?)?)
}
