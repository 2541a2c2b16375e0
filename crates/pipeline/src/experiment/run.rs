//! The papers' experiments: several recipes and splits on features that are computed once.

use isoshape_eval::{Evaluation, Protocol, Split, Summary, TrainSize, classification_accuracy};
use isoshape_numerics::{DistanceMatrix, Labels};

use super::matrix::{check_matrix_size, distances, fused};
use super::shared::Shared;
use crate::describe::features::Features;
use crate::{Collection, Error, Recipe, Skipped, Stage};

/// Recipes to score against the labels of a collection.
#[derive(Debug, Clone, Default)]
pub struct Experiment {
    /// Those with the same preparation and seed share their spectra, signatures and codebooks.
    pub recipes: Vec<Recipe>,
    /// Whose labels may be learned from.
    pub training: Training,
    /// Which shapes the steps that use no labels may see.
    pub unsupervised_scope: FitScope,
}

/// Whose labels an [`Experiment`] may learn from.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Training {
    /// Nobody's.
    #[default]
    None,
    /// A random part of each class, drawn anew for each run.
    Stratified {
        /// How much of each class.
        size: TrainSize,
        /// How many runs.
        runs: usize,
        /// Seeds the draws.
        seed: u64,
    },
    /// One run for each split, of positions in the collection.
    Splits(Vec<Split>),
}

/// Which shapes codebooks, PCA and the like are fitted on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum FitScope {
    /// All, as when a whole folder is indexed.
    #[default]
    AllShapes,
    /// Each run's training shapes alone, so the others are new to the model. Every run then
    /// describes the shapes again.
    TrainingShapes,
}

/// What an [`Experiment`] found. Positions refer to `ids`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Findings {
    /// The shapes that worked with every recipe.
    pub ids: Vec<String>,
    /// Their labels.
    pub labels: Labels,
    /// What was left out, and why.
    pub skipped: Vec<Skipped>,
    /// How many tiny loose pieces were dropped, from all the shapes together.
    pub specks: usize,
    /// The split of each run; with no training, one that trains on nothing.
    pub splits: Vec<Split>,
    /// One for each recipe.
    pub results: Vec<RecipeResult>,
}

/// The scores of one recipe.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RecipeResult {
    /// The recipe.
    pub recipe: Recipe,
    /// Mean and spread for each protocol: no labels, or else the whole set and the held-out shapes.
    pub summaries: Vec<Summary>,
    /// Every run under every protocol.
    pub runs: Vec<Evaluation>,
    /// With training: how often a held-out shape's nearest labelled shape is of its class.
    pub classification: Option<f64>,
    /// The first run's distances.
    pub distances: DistanceMatrix,
}

/// What one recipe scored on one split.
struct Run {
    evaluations: Vec<Evaluation>,
    classification: Option<f64>,
    /// Only the first run keeps them.
    distances: Option<DistanceMatrix>,
}

impl Experiment {
    /// Runs it. The collection's labels are the truth; fitting sees only those that `training` allows.
    pub fn run(&self, shapes: &Collection) -> Result<Findings, Error> {
        if self.recipes.is_empty() {
            return Err(Error::NoRecipes);
        }
        check_matrix_size(shapes.len())?;
        let shared = Shared::new(&self.recipes, shapes)?;
        let working = shapes.select(&shared.positions);
        let labels = working.labels();
        let splits = self.splits(&shared, &labels)?;
        let mut results = Vec::new();
        for (number, recipe) in self.recipes.iter().enumerate() {
            let features = shared.features(number);
            let numbered = splits.iter().enumerate().collect();
            let runs = shapes.run(Stage::Learning, numbered, |(number, split)| {
                let mut run = self.run_split(recipe, &working, &features, split)?;
                if number > 0 {
                    run.distances = None;
                }
                Ok(run)
            })?;
            let runs = runs.into_iter().collect::<Result<_, Error>>()?;
            results.push(RecipeResult::new(recipe, runs));
        }
        Ok(Findings {
            ids: working.ids().into_iter().map(String::from).collect(),
            labels,
            specks: shared.specks(),
            skipped: shared.skipped,
            splits,
            results,
        })
    }

    fn run_split(
        &self,
        recipe: &Recipe,
        shapes: &Collection,
        features: &[Features<()>],
        split: &Split,
    ) -> Result<Run, Error> {
        let labels = shapes.labels();
        let sees_only_training =
            self.unsupervised_scope == FitScope::TrainingShapes && !split.train.is_empty();
        let vectors = if sees_only_training {
            let model = recipe.fit(&shapes.select(&split.train))?.model;
            let described = model.describe_all(shapes)?;
            if !described.skipped.is_empty() {
                return Err(Error::NoShapes(described.skipped));
            }
            described.vectors()
        } else {
            fused(recipe, features, &labels.keep_only(&split.train))?
        };
        let distances = distances(&vectors, recipe.metric, recipe.rerank.as_ref())?;
        let mut run = Run::score(distances, &labels, split)?;
        if sees_only_training {
            for evaluation in &mut run.evaluations {
                evaluation.fitted_without_labels.clone_from(&split.train);
            }
        }
        Ok(run)
    }

    fn splits(&self, shared: &Shared, labels: &Labels) -> Result<Vec<Split>, Error> {
        Ok(match &self.training {
            &Training::Stratified { size, runs, seed } => {
                // Drawn in order of content, so that names and file order do not change them.
                let hashes = Vec::from_iter(shared.facts().map(|facts| facts.hash));
                let mut order = Vec::from_iter(0..labels.len());
                order.sort_by_key(|&position| hashes[position]);
                let splits = Split::stratified(&labels.select(&order), size, runs, seed)?;
                renumber(&splits, |rank| Some(order[rank]))
            }
            Training::Splits(splits) if !splits.is_empty() => renumber(splits, |position| {
                shared.positions.binary_search(&position).ok()
            }),
            _ => vec![Split::none(labels.len())],
        })
    }
}

/// `splits` with each item under its `new` number, or left out if it has none.
fn renumber(splits: &[Split], new: impl Fn(usize) -> Option<usize>) -> Vec<Split> {
    let part = |items: &[usize]| {
        let mut items = Vec::from_iter(items.iter().filter_map(|&item| new(item)));
        items.sort_unstable();
        items
    };
    let renumbered = splits.iter().map(|split| Split {
        train: part(&split.train),
        test: part(&split.test),
    });
    renumbered.collect()
}

impl Run {
    fn score(distances: DistanceMatrix, labels: &Labels, split: &Split) -> Result<Self, Error> {
        let under = |protocol: Protocol| protocol.evaluate(&distances, labels, split);
        let mut classification = None;
        let evaluations = if split.train.is_empty() {
            vec![under(Protocol::NoLabels)?]
        } else {
            classification = Some(classification_accuracy(&distances, labels, split)?);
            vec![under(Protocol::WholeSet)?, under(Protocol::HeldOut)?]
        };
        Ok(Self {
            evaluations,
            classification,
            distances: Some(distances),
        })
    }
}

impl RecipeResult {
    fn new(recipe: &Recipe, mut runs: Vec<Run>) -> Self {
        let distances = runs[0].distances.take().expect("the first run keeps them");
        let total: Option<f64> = runs.iter().map(|run| run.classification).sum();
        let classification = total.map(|total| total / runs.len() as f64);
        let runs = Vec::from_iter(runs.into_iter().flat_map(|run| run.evaluations));
        Self {
            recipe: recipe.clone(),
            summaries: Summary::by_protocol(&runs),
            runs,
            classification,
            distances,
        }
    }
}
