//! Scores together with what was asked, what was searched and what was fitted.

use std::fmt;

use isoshape_numerics::{DistanceMatrix, Labels};
use serde::{Deserialize, Serialize};

use crate::measures::mean;
use crate::{ClassScores, Curve, Error, Measures, Scores, Split, SplitFault, score};

/// Which items are scored, given whose labels were used in fitting.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    /// No label was used. All items are queries and gallery.
    NoLabels,
    /// All items are queries and gallery, those whose labels were used included, as in Wang, Li
    /// and Fu's tables. It flatters a method that learns.
    WholeSet,
    /// Queries and gallery are both the items whose labels were held out.
    HeldOut,
}

impl Protocol {
    /// Scores the distances among all n items, of a method that saw the labels of `split.train`
    /// alone. For [`Self::NoLabels`] pass [`Split::none`].
    pub fn evaluate(
        self,
        distances: &DistanceMatrix,
        labels: &Labels,
        split: &Split,
    ) -> Result<Evaluation, Error> {
        let n = distances.len();
        Error::check_count("labels", labels.len(), n)?;
        split.check(n)?;
        let (mut scores, gallery) = match self {
            Self::NoLabels if !split.train.is_empty() => {
                return Err(Error::Split(SplitFault::TrainingNotAllowed));
            }
            Self::NoLabels | Self::WholeSet => (score(distances, labels)?, (0..n).collect()),
            Self::HeldOut => {
                let test = &split.test;
                (
                    score(&distances.select(test), &labels.select(test))?,
                    test.clone(),
                )
            }
        };
        scores
            .queries
            .iter_mut()
            .for_each(|query| query.item = gallery[query.item]);
        Ok(Evaluation {
            protocol: self,
            gallery,
            fitted_with_labels: split.train.clone(),
            fitted_without_labels: (0..n).collect(),
            scores,
        })
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::NoLabels => "no labels",
            Self::WholeSet => "whole set",
            Self::HeldOut => "held out",
        })
    }
}

/// One run under one protocol. Items are positions in the whole collection, in `scores` too.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The protocol.
    pub protocol: Protocol,
    /// The items searched. The queries are in `scores`.
    pub gallery: Vec<usize>,
    /// The items whose labels were used in fitting.
    pub fitted_with_labels: Vec<usize>,
    /// The items that steps without labels could see: all, unless the caller narrows this.
    pub fitted_without_labels: Vec<usize>,
    /// The result.
    pub scores: Scores,
}

impl Evaluation {
    /// One sentence on the queries, the gallery, and what was fitted on which items.
    pub fn statement(&self) -> String {
        let (queries, gallery) = (self.scores.queries.len(), self.gallery.len());
        let (labelled, seen) = (
            self.fitted_with_labels.len(),
            self.fitted_without_labels.len(),
        );
        let fitted = match self.protocol {
            Protocol::NoLabels => "no labels were used in fitting".into(),
            Protocol::WholeSet => {
                format!("fitting could see the labels of {labelled} of these same items")
            }
            Protocol::HeldOut => format!("fitting could see the labels of {labelled} other items"),
        };
        format!(
            "{queries} queries in a gallery of {gallery} items; {fitted}; \
             steps without labels could see {seen} items"
        )
    }
}

/// Mean and spread over the runs of one protocol.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The protocol of every run.
    pub protocol: Protocol,
    /// The first run's [`Evaluation::statement`]; stratified runs all have the same.
    pub statement: String,
    /// The number of runs.
    pub runs: usize,
    /// The mean of the runs' micro averages.
    pub mean: Measures,
    /// Their sample standard deviation; 0 for one run.
    pub spread: Measures,
    /// The mean of the runs' macro averages.
    pub macro_mean: Measures,
    /// The mean of the runs' micro curves.
    pub curve: Curve,
    /// Each class's mean over the runs in which it asked queries, with the queries of all of them.
    pub classes: Vec<ClassScores>,
}

impl Summary {
    /// One summary for each protocol among `runs`, so that protocols are never averaged together.
    pub fn by_protocol(runs: &[Evaluation]) -> Vec<Self> {
        let summary = |protocol| {
            let runs: Vec<_> = runs.iter().filter(|run| run.protocol == protocol).collect();
            let statement = runs.first()?.statement();
            let scores = || runs.iter().map(|run| &run.scores);
            let center = mean(scores().map(|scores| scores.micro_average.values()));
            let squares = mean(scores().map(|scores| {
                std::array::from_fn(|i| (scores.micro_average.values()[i] - center[i]).powi(2))
            }));
            let bessel = runs.len() as f64 / (runs.len() - 1).max(1) as f64;
            Some(Self {
                protocol,
                statement,
                runs: runs.len(),
                mean: Measures::from_values(center),
                spread: Measures::from_values(squares.map(|square| (square * bessel).sqrt())),
                macro_mean: Measures::mean(scores().map(|scores| scores.macro_average)),
                curve: Curve::mean(scores().map(|scores| scores.curve)),
                classes: class_means(scores().flat_map(|scores| &scores.classes)),
            })
        };
        let protocols = [Protocol::NoLabels, Protocol::WholeSet, Protocol::HeldOut];
        protocols.into_iter().filter_map(summary).collect()
    }
}

/// One mean for each class name, in order of first appearance.
fn class_means<'a>(all: impl Iterator<Item = &'a ClassScores> + Clone) -> Vec<ClassScores> {
    let names = Labels::new(all.clone().map(|class| &class.name));
    let all: Vec<_> = all.collect();
    let mean = |members: Vec<usize>| {
        let runs = || members.iter().map(|&at| all[at]);
        ClassScores {
            name: all[members[0]].name.clone(),
            queries: runs().map(|class| class.queries).sum(),
            measures: Measures::mean(runs().map(|class| class.measures)),
            curve: Curve::mean(runs().map(|class| class.curve)),
        }
    };
    names.members().into_iter().map(mean).collect()
}
