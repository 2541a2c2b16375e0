//! The papers' experiments: several recipes and splits on features that are computed once.

use isoshape_eval::{Evaluation, Protocol, Split, Summary, TrainSize, classification_accuracy};
use isoshape_numerics::{DistanceMatrix, Labels};

use crate::experiment::matrix::{check_matrix_size, distances, fused};
use crate::experiment::shared::Shared;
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

impl Experiment {
    /// Runs it. The collection's labels are the truth; fitting sees only those that `training` allows.
    pub fn run(&self, shapes: &Collection) -> Result<Findings, Error> {
        if self.recipes.is_empty() {
            return Err(Error::Recipe("an experiment needs at least one".into()));
        }
        check_matrix_size(shapes.len())?;
        let shared = Shared::new(&self.recipes, shapes)?;
        let working = shapes.select(&shared.positions);
        let labels = working.labels();
        let splits = self.splits(&shared, &labels)?;
        let mut results = Vec::new();
        for (r, recipe) in self.recipes.iter().enumerate() {
            let features = shared.features(r);
            let features: Vec<_> = features.iter().collect();
            let runs = shapes.run(
                Stage::Learning,
                splits.iter().enumerate().collect(),
                |(run, split)| {
                    let alone = self.unsupervised_scope == FitScope::TrainingShapes
                        && !split.train.is_empty();
                    let vectors = if alone {
                        let described = recipe
                            .fit(&working.select(&split.train))?
                            .model
                            .describe_all(&working)?;
                        if !described.skipped.is_empty() {
                            return Err(Error::NoShapes(described.skipped));
                        }
                        described.vectors()
                    } else {
                        fused(recipe, &features, &labels.keep_only(&split.train))?
                    };
                    let distances = distances(&vectors, recipe.metric, recipe.rerank.as_ref())?;
                    let (mut evaluations, accuracy) = evaluate(&distances, &labels, split)?;
                    if alone {
                        evaluations
                            .iter_mut()
                            .for_each(|run| run.fitted_without_labels = split.train.clone());
                    }
                    Ok((evaluations, accuracy, (run == 0).then_some(distances)))
                },
            )?;
            let (runs, accuracies, distances): (Vec<_>, Vec<_>, Vec<_>) =
                runs.into_iter().collect::<Result<_, Error>>()?;
            let runs = runs.concat();
            results.push(RecipeResult {
                recipe: recipe.clone(),
                summaries: Summary::by_protocol(&runs),
                runs,
                classification: accuracies
                    .into_iter()
                    .sum::<Option<f64>>()
                    .map(|sum| sum / splits.len() as f64),
                distances: distances
                    .into_iter()
                    .flatten()
                    .next()
                    .expect("there is a first run"),
            });
        }
        let ids = working.ids().into_iter().map(String::from).collect();
        Ok(Findings {
            ids,
            labels,
            specks: shared.specks(),
            skipped: shared.skipped,
            splits,
            results,
        })
    }

    fn splits(&self, shared: &Shared, labels: &Labels) -> Result<Vec<Split>, Error> {
        let renumber = |splits: &[Split], new: &dyn Fn(usize) -> Option<usize>| {
            let part = |items: &[usize]| {
                let mut items: Vec<_> = items.iter().filter_map(|&at| new(at)).collect();
                items.sort_unstable();
                items
            };
            splits
                .iter()
                .map(|split| Split {
                    train: part(&split.train),
                    test: part(&split.test),
                })
                .collect()
        };
        Ok(match &self.training {
            &Training::Stratified { size, runs, seed } => {
                // Drawn in order of content, so that names and file order do not change them.
                let mut order: Vec<usize> = (0..labels.len()).collect();
                order.sort_by_key(|&at| shared.groups[0][at].facts.hash);
                renumber(
                    &Split::stratified(&labels.select(&order), size, runs, seed)?,
                    &|at| Some(order[at]),
                )
            }
            Training::Splits(splits) if !splits.is_empty() => {
                renumber(splits, &|at| shared.positions.binary_search(&at).ok())
            }
            _ => vec![Split::none(labels.len())],
        })
    }
}

fn evaluate(
    distances: &DistanceMatrix,
    labels: &Labels,
    split: &Split,
) -> Result<(Vec<Evaluation>, Option<f64>), Error> {
    let under = |protocol: Protocol| protocol.evaluate(distances, labels, split);
    if split.train.is_empty() {
        return Ok((vec![under(Protocol::NoLabels)?], None));
    }
    let accuracy = classification_accuracy(distances, labels, split)?;
    Ok((
        vec![under(Protocol::WholeSet)?, under(Protocol::HeldOut)?],
        Some(accuracy),
    ))
}
