//! Who comes where in a query's results. Ties go to the lower index.

use isoshape_numerics::{DistanceMatrix, Labels};
use ndarray::Array2;
use serde::Serialize;

use crate::Error;

/// The ascending ranks, from 1, of a query's classmates.
pub(crate) struct HitRanks {
    pub actual: Vec<usize>,
    /// With every tie lost and with every tie won, if a classmate ties with a stranger.
    pub tied: Option<[Vec<usize>; 2]>,
}

/// Sorts only the classmates, and counts the strangers that fall in each gap between them.
/// `members` ascends and may hold the query itself.
pub(crate) fn hit_ranks(row: &[f64], members: &[usize], query: Option<usize>) -> HitRanks {
    let mut mates: Vec<usize> = members
        .iter()
        .copied()
        .filter(|&i| Some(i) != query)
        .collect();
    mates.sort_by(|&a, &b| (row[a] + 0.0).total_cmp(&(row[b] + 0.0)));
    let sorted: Vec<f64> = mates.iter().map(|&i| row[i]).collect();
    let farthest = sorted[sorted.len() - 1];

    // Without a branch, which could not be predicted, keep the strangers that precede a classmate.
    let mut strangers = vec![0; row.len()];
    let (mut count, mut start) = (0, 0);
    for &end in members.iter().chain([&row.len()]) {
        for (i, &distance) in (start..end).zip(&row[start..end]) {
            strangers[count] = i;
            count += usize::from(distance <= farthest);
        }
        start = end + 1;
    }

    let mut clear = vec![0; mates.len()];
    let mut ties = None;
    for &i in &strangers[..count] {
        let first = sorted.partition_point(|&mate| mate < row[i]);
        if sorted[first] > row[i] {
            clear[first] += 1;
            continue;
        }
        let end = sorted.partition_point(|&mate| mate <= row[i]);
        let by_index = first + mates[first..end].partition_point(|&mate| mate < i);
        let gaps = ties.get_or_insert_with(|| [(); 3].map(|_| vec![0; mates.len() + 1]));
        for (gaps, gap) in gaps.iter_mut().zip([by_index, first, end]) {
            gaps[gap] += 1;
        }
    }
    let ranks = |tied: &[usize]| {
        let mut rank = 0;
        let next = |(gap, strangers): (usize, &usize)| {
            rank += strangers + tied.get(gap).unwrap_or(&0) + 1;
            rank
        };
        clear.iter().enumerate().map(next).collect()
    };
    HitRanks {
        actual: ranks(ties.as_ref().map_or(&[], |gaps| &gaps[0])),
        tied: ties.map(|[_, lost, won]| [ranks(&lost), ranks(&won)]),
    }
}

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
