//! The measures of many queries, and their averages.

use isoshape_numerics::{DistanceMatrix, Labels, linalg::check_finite};
use ndarray::ArrayView2;
use rayon::prelude::*;
use serde::Serialize;

use crate::hit_ranks::hit_ranks;
use crate::measures::gains;
use crate::{Curve, Error, Measures, Split, SplitFault};

/// Scores are given to four decimals. Any large f32 matrix has chance ties that matter less.
const VISIBLE: f64 = 5e-5;

/// How well distances retrieve classmates.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// The mean over queries: the figures that papers give.
    #[serde(rename = "micro")]
    pub micro_average: Measures,
    /// The mean over classes.
    #[serde(rename = "macro")]
    pub macro_average: Measures,
    /// Precision against recall, averaged over queries.
    pub curve: Curve,
    /// Precision against recall, averaged over classes.
    pub macro_curve: Curve,
    /// Each class that asked queries, in order of first appearance.
    pub classes: Vec<ClassScores>,
    /// Each query, in item order.
    pub queries: Vec<QueryScores>,
    /// The number of items searched.
    pub gallery: usize,
    /// Present only if the order of equal distances changes a score in the fourth decimal.
    pub ties: Option<TieRange>,
}

/// The mean over the queries of one class.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassScores {
    /// The class.
    pub name: String,
    /// How many queries it asked.
    pub queries: usize,
    /// Their mean measures.
    pub measures: Measures,
    /// Their mean curve.
    pub curve: Curve,
}

/// The result of one query.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct QueryScores {
    /// The query's row in the distances.
    pub item: usize,
    /// Its measures.
    pub measures: Measures,
    /// The rank, from 1, of its first classmate.
    pub first_hit: usize,
}

/// The micro averages that other orders of equal distances could give. It displays as a warning.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TieRange {
    /// If classmates lost every tie.
    pub worst: Measures,
    /// If classmates won every tie.
    pub best: Measures,
}

impl std::fmt::Display for TieRange {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "ties change the scores: equal distances went to the lower index"
        )?;
        let ranges = self.worst.values().into_iter().zip(self.best.values());
        for (name, (worst, best)) in Measures::NAMES.iter().zip(ranges) {
            if best - worst >= VISIBLE {
                write!(f, "; {name} could be {worst:.4} to {best:.4}")?;
            }
        }
        Ok(())
    }
}

impl Scores {
    /// The `count` queries of lowest average precision, worst first.
    pub fn worst_queries(&self, count: usize) -> Vec<&QueryScores> {
        let mut queries: Vec<_> = self.queries.iter().collect();
        queries.sort_by(|a, b| a.measures.map.total_cmp(&b.measures.map));
        queries.truncate(count);
        queries
    }
}

/// Scores each item as a query against all the others.
///
/// Unlabelled items and classes of one or two stay in the gallery but ask no queries.
pub fn score(distances: &DistanceMatrix, labels: &Labels) -> Result<Scores, Error> {
    Error::check_count("labels", labels.len(), distances.len())?;
    let mut members = labels.members();
    members
        .iter_mut()
        .filter(|class| class.len() < 3)
        .for_each(Vec::clear);
    score_rows(distances.view(), labels, &members, Some)
}

/// Scores q queries against a separate gallery of n items; `distances` is q x n.
///
/// Classes are matched by name. A query counts if the gallery holds an item of its class.
pub fn score_queries(
    distances: ArrayView2<f64>,
    queries: &Labels,
    gallery: &Labels,
) -> Result<Scores, Error> {
    Error::check_count("query labels", queries.len(), distances.nrows())?;
    Error::check_count("gallery labels", gallery.len(), distances.ncols())?;
    check_finite(distances)?;
    let mut by_name: std::collections::HashMap<_, _> = gallery
        .class_names()
        .iter()
        .zip(gallery.members())
        .collect();
    let names = queries.class_names().iter();
    let members: Vec<_> = names
        .map(|name| by_name.remove(name).unwrap_or_default())
        .collect();
    score_rows(
        distances.as_standard_layout().view(),
        queries,
        &members,
        |_| None,
    )
}

/// The fraction of the labelled test items whose nearest training item is of their class.
pub fn classification_accuracy(
    distances: &DistanceMatrix,
    labels: &Labels,
    split: &Split,
) -> Result<f64, Error> {
    Error::check_count("labels", labels.len(), distances.len())?;
    split.check(labels.len())?;
    let class = |item: usize| labels.name(item);
    let labelled = |items: &[usize]| -> Vec<usize> {
        items
            .iter()
            .copied()
            .filter(|&i| class(i).is_some())
            .collect()
    };
    let (train, test) = (labelled(&split.train), labelled(&split.test));
    if train.is_empty() || test.is_empty() {
        return Err(Error::Split(SplitFault::UnlabelledSide));
    }
    let is_right = |&&item: &&usize| {
        let row = distances.row(item);
        let nearest = train
            .iter()
            .min_by(|&&a, &&b| row[a].total_cmp(&row[b]).then(a.cmp(&b)));
        nearest.and_then(|&nearest| class(nearest)) == class(item)
    };
    Ok(test.iter().filter(is_right).count() as f64 / test.len() as f64)
}

struct Query {
    class: usize,
    scores: QueryScores,
    curve: Curve,
    tied: Option<[Measures; 2]>,
}

/// `members` has the columns of each class of `labels`, and `own_column` that of a query itself.
fn score_rows(
    distances: ArrayView2<f64>,
    labels: &Labels,
    members: &[Vec<usize>],
    own_column: fn(usize) -> Option<usize>,
) -> Result<Scores, Error> {
    let names = labels.class_names();
    let gains = gains(distances.ncols());
    let query = |item: usize| {
        let asks = |&class: &usize| !members[class].is_empty();
        let class = labels.classes()[item].filter(asks)?;
        let row = distances.row(item).to_slice().expect("rows are contiguous");
        let own = own_column(item);
        let ranks = hit_ranks(row, &members[class], own);
        let gains = &gains[..row.len() - usize::from(own.is_some())];
        Some(Query {
            class,
            scores: QueryScores {
                item,
                measures: Measures::from_ranks(&ranks.actual, gains),
                first_hit: ranks.actual[0],
            },
            curve: Curve::from_ranks(&ranks.actual),
            tied: ranks
                .tied
                .map(|ends| ends.map(|ranks| Measures::from_ranks(&ranks, gains))),
        })
    };
    let queries: Vec<Query> = (0..labels.len())
        .into_par_iter()
        .filter_map(query)
        .collect();
    if queries.is_empty() {
        return Err(Error::NoQueries);
    }

    let mut by_class: Vec<&Query> = queries.iter().collect();
    by_class.sort_by_key(|query| query.class);
    let class_scores = |queries: &[&Query]| ClassScores {
        name: names[queries[0].class].clone(),
        queries: queries.len(),
        measures: Measures::mean(queries.iter().map(|query| query.scores.measures)),
        curve: Curve::mean(queries.iter().map(|query| query.curve)),
    };
    let classes: Vec<_> = by_class
        .chunk_by(|a, b| a.class == b.class)
        .map(class_scores)
        .collect();
    let [worst, best] = [0, 1].map(|end| {
        Measures::mean(
            queries
                .iter()
                .map(|q| q.tied.map_or(q.scores.measures, |ends| ends[end])),
        )
    });
    let moved = worst
        .values()
        .into_iter()
        .zip(best.values())
        .any(|(a, b)| b - a >= VISIBLE);
    Ok(Scores {
        micro_average: Measures::mean(queries.iter().map(|query| query.scores.measures)),
        macro_average: Measures::mean(classes.iter().map(|class| class.measures)),
        curve: Curve::mean(queries.iter().map(|query| query.curve)),
        macro_curve: Curve::mean(classes.iter().map(|class| class.curve)),
        classes,
        queries: queries.into_iter().map(|query| query.scores).collect(),
        gallery: distances.ncols(),
        ties: moved.then_some(TieRange { worst, best }),
    })
}
