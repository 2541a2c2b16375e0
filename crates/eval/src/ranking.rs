//! Who comes where in a query's results. Ties go to the lower index.

use isoshape_numerics::{DistanceMatrix, Labels};
use ndarray::Array2;
use serde::Serialize;

use crate::Error;

/// All items but `query`, nearest first, as the measures rank them. Panics if there is no such item.
pub fn ranking(distances: &DistanceMatrix, query: usize) -> Vec<usize> {
    let row = distances.row(query);
    let mut others: Vec<usize> = (0..row.len()).filter(|&i| i != query).collect();
    others.sort_by(|&a, &b| row[a].total_cmp(&row[b]));
    others
}

/// How early an item comes in the results of a query with R classmates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    /// The query itself, or its first result.
    Nearest,
    /// Among the first R.
    First,
    /// Among the first 2R.
    Second,
    /// Later.
    Beyond,
}

/// Every query's tiers, with classes side by side: a perfect method fills the diagonal blocks.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TierImage {
    /// The item of each row and column: class by class, then the unlabelled.
    pub items: Vec<usize>,
    /// n x n; a row is a query.
    pub tiers: Array2<Tier>,
}

impl TierImage {
    /// Ranks the whole gallery for each of the n items.
    pub fn new(distances: &DistanceMatrix, labels: &Labels) -> Result<Self, Error> {
        let n = distances.len();
        Error::check_count("labels", labels.len(), n)?;
        let (classes, members) = (labels.classes(), labels.members());
        let mut items = members.concat();
        items.extend((0..n).filter(|&i| classes[i].is_none()));
        let mut tiers = Array2::from_elem((n, n), Tier::Beyond);
        for (mut row, &query) in tiers.outer_iter_mut().zip(&items) {
            let r = classes[query].map_or(0, |class| members[class].len() - 1);
            let mut by_item = vec![Tier::Nearest; n];
            for (before, item) in ranking(distances, query).into_iter().enumerate().skip(1) {
                by_item[item] = match before {
                    _ if before < r => Tier::First,
                    _ if before < 2 * r => Tier::Second,
                    _ => Tier::Beyond,
                };
            }
            row.iter_mut()
                .zip(&items)
                .for_each(|(tier, &item)| *tier = by_item[item]);
        }
        Ok(Self { items, tiers })
    }
}
