mod print;

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use isoshape::eval::{LabelSource, Split, TrainSize, write_csv};
use isoshape::{Collection, Experiment, FitScope, Recipe, Training};

use self::print::print;
use crate::arguments::{self, Rerank};
use crate::console::{Console, usage};
use crate::destination::Destination;
use crate::report::{curves, evaluation};

/// Score recipes on a labelled folder, as the papers do
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("training").args(["train_fraction", "train_per_class", "splits"]))]
pub struct Args {
    /// The folder of meshes
    dir: PathBuf,
    /// A .cla file, a CSV of file,class, or the word `folders` [default: the folder's .cla file, or else its class folders]
    #[arg(long, value_name = "L")]
    labels: Option<LabelSource>,
    /// A recipe's name or a TOML file. May be repeated
    #[arg(long, value_name = "R", default_value = "default")]
    recipe: Vec<PathBuf>,
    /// A re-ranker in place of each recipe's
    #[arg(long, value_name = "M", value_parser = Rerank::parser())]
    rerank: Option<Rerank>,
    /// Print each class's scores too
    #[arg(long)]
    per_class: bool,
    /// Write a report that works offline
    #[arg(long, value_name = "R.html")]
    report: Option<PathBuf>,
    /// Write the precision-recall curves as .svg or .csv. May be repeated
    #[arg(long, value_name = "FILE")]
    curves: Vec<PathBuf>,

    /// Learn from the labels of this fraction of each class
    #[arg(long, value_name = "F", value_parser = fraction, help_heading = "Training")]
    train_fraction: Option<f64>,
    /// Learn from the labels of this many shapes of each class
    #[arg(long, value_name = "N", help_heading = "Training")]
    train_per_class: Option<NonZero<usize>>,
    /// Learn from the splits in this file, which --save-splits wrote
    #[arg(long, value_name = "S.csv", help_heading = "Training")]
    splits: Option<PathBuf>,
    /// How many random splits to average
    #[arg(long, value_name = "N", default_value = "1", conflicts_with = "splits",
          value_parser = clap::value_parser!(u16).range(1..=1000), help_heading = "Training")]
    runs: u16,
    /// Seeds the splits and the recipes [default: 0, and each recipe's own seed]
    #[arg(long, value_name = "N", help_heading = "Training")]
    seed: Option<u64>,
    /// Write the splits as run,id,role
    #[arg(
        long,
        value_name = "S.csv",
        requires = "training",
        help_heading = "Training"
    )]
    save_splits: Option<PathBuf>,
    /// The shapes that codebooks, PCA and other steps without labels may see
    #[arg(
        long,
        value_name = "SHAPES",
        default_value = "all",
        requires_if("training", "training"),
        help_heading = "Training"
    )]
    fit_on: FitOn,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FitOn {
    All,
    Training,
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    let valid = text.parse().ok().filter(|&f| f > 0.0 && f < 1.0);
    valid.ok_or("give a number above 0 and below 1, such as 0.6")
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let recipes = self.recipes()?;
        let mut shapes = arguments::collection(&self.dir, console)?;
        let source = self.label_source(&shapes, console)?;
        let inputs: Vec<_> = (arguments::label_file(&source).into_iter())
            .chain(self.splits.as_deref())
            .collect();
        let check = |path: &Path, extensions: &[&str]| Destination::new(path, extensions, &inputs);
        let saved_splits = self.save_splits.as_ref().map(|path| check(path, &["csv"]));
        let saved_splits = saved_splits.transpose()?;
        let report = self
            .report
            .as_ref()
            .map(|path| check(path, &["html", "htm"]));
        let report = report.transpose()?;
        let curve_files = self.curves.iter().map(|path| check(path, &["svg", "csv"]));
        let curve_files = curve_files.collect::<Result<Vec<_>>>()?;
        if self
            .save_splits
            .iter()
            .any(|path| self.curves.contains(path))
        {
            return Err(usage("--save-splits and --curves name the same file"));
        }
        arguments::label(&mut shapes, &source, console)?;

        let experiment = Experiment {
            recipes,
            training: self.training(&shapes, console)?,
            unsupervised_scope: match self.fit_on {
                FitOn::All => FitScope::AllShapes,
                FitOn::Training => FitScope::TrainingShapes,
            },
        };
        let findings = experiment.run(&shapes)?;
        console.skip(&findings.skipped);
        console.specks(findings.specks);
        print(&findings, console)?;
        if self.per_class {
            print::classes(&findings, console)?;
        }
        if let Some(file) = saved_splits {
            file.write_with(|draft| Ok(Split::write(draft, &findings.splits, &findings.ids)?))?;
        }
        for file in curve_files {
            match file.extension().as_str() {
                "svg" => file.write(curves::svg(&findings)?)?,
                _ => file.write_with(|draft| Ok(write_csv(draft, curves::rows(&findings))?))?,
            }
        }
        if let Some(file) = report {
            let dir = std::path::absolute(&self.dir)?;
            let title = dir.file_name().unwrap_or(dir.as_os_str()).to_string_lossy();
            file.write(evaluation::html(&title, &findings, &shapes)?)?;
            console.note(format_args!("wrote {}", file.path().display()));
        }
        Ok(())
    }

    /// The recipes, each under a name of its own: an edited copy often keeps the original's.
    fn recipes(&self) -> Result<Vec<Recipe>> {
        let mut recipes = Vec::<Recipe>::new();
        for path in &self.recipe {
            let mut recipe = arguments::recipe(path, self.rerank.as_ref())?;
            recipe.seed = self.seed.unwrap_or(recipe.seed);
            let (name, mut copy) = (recipe.name.clone(), 1);
            while recipes.iter().any(|other| other.name == recipe.name) {
                copy += 1;
                recipe.name = format!("{name} ({copy})");
            }
            recipes.push(recipe);
        }
        Ok(recipes)
    }

    fn label_source(&self, shapes: &Collection, console: &Console) -> Result<LabelSource> {
        if let Some(source) = &self.labels {
            return Ok(source.clone());
        }
        let source = LabelSource::discover(&self.dir, &shapes.ids())?.with_context(|| {
            let dir = self.dir.display();
            format!("{dir} has neither a .cla file nor class folders; give --labels")
        })?;
        console.note(format_args!("labels: {source}"));
        Ok(source)
    }

    fn training(&self, shapes: &Collection, console: &Console) -> Result<Training> {
        if let Some(path) = &self.splits {
            return Ok(Training::Splits(Split::read(path, &shapes.ids())?));
        }
        let per_class = self.train_per_class.map(|n| TrainSize::PerClass(n.get()));
        let Some(size) = self.train_fraction.map(TrainSize::Fraction).or(per_class) else {
            if self.runs > 1 {
                console.warn("with no training there is nothing to split, so there is one run");
            }
            return Ok(Training::None);
        };
        Ok(Training::Stratified {
            size,
            runs: self.runs.into(),
            seed: self.seed.unwrap_or(0),
        })
    }
}
