//! Which items lend their labels to fitting.

use std::path::Path;

use isoshape_numerics::Labels;
use rand::{SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::matching::{Match, Matcher};
use crate::table::{read_csv, write_csv};
use crate::{Error, SplitFault};

/// How much of each class is labelled for training.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TrainSize {
    /// This fraction, above 0 and below 1, rounded to the nearest count.
    Fraction(f64),
    /// This many items.
    PerClass(usize),
}

/// Items by position, each on one side only.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Split {
    /// The items whose labels fitting may use.
    pub train: Vec<usize>,
    /// The items whose labels are held out.
    pub test: Vec<usize>,
}

impl Split {
    /// No training: all `n` items are held out.
    pub fn none(n: usize) -> Self {
        Self {
            train: Vec::new(),
            test: (0..n).collect(),
        }
    }

    /// `runs` random splits that take `size` of each class, with both sides in ascending order.
    ///
    /// A class of two or more keeps an item on each side. Items alone in their class, or in none,
    /// are test items. The splits depend only on which positions share a class, and on `seed`;
    /// asking for more runs does not change the first ones.
    pub fn stratified(
        labels: &Labels,
        size: TrainSize,
        runs: usize,
        seed: u64,
    ) -> Result<Vec<Self>, Error> {
        let refuse = |fault| Err(Error::Split(fault));
        match size {
            TrainSize::Fraction(f) if !(f > 0.0 && f < 1.0) => {
                return refuse(SplitFault::Fraction(f));
            }
            TrainSize::PerClass(0) => return refuse(SplitFault::NoTraining),
            _ if runs == 0 => return refuse(SplitFault::NoRuns),
            _ => {}
        }
        let mut classes = labels.members();
        classes.retain(|class| class.len() > 1);
        if classes.is_empty() {
            return refuse(SplitFault::NoPairs);
        }
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let draw = |_| {
            let mut trains = vec![false; labels.len()];
            for class in &mut classes {
                let count = match size {
                    TrainSize::Fraction(f) => (f * class.len() as f64).round() as usize,
                    TrainSize::PerClass(count) => count,
                };
                class.shuffle(&mut rng);
                class[..count.clamp(1, class.len() - 1)]
                    .iter()
                    .for_each(|&i| trains[i] = true);
            }
            let (train, test) = (0..labels.len()).partition(|&i| trains[i]);
            Self { train, test }
        };
        Ok((0..runs).map(draw).collect())
    }

    /// Saves splits as a CSV of `run,id,role`, so that they outlive the order of the items.
    pub fn write(
        path: impl AsRef<Path>,
        splits: &[Self],
        ids: &[impl AsRef<str>],
    ) -> Result<(), Error> {
        let mut rows = vec![["run", "id", "role"].map(String::from)];
        for (run, split) in (1..).zip(splits) {
            split.check(ids.len())?;
            for (role, items) in [("train", &split.train), ("test", &split.test)] {
                let row = |&i: &usize| [format!("{run}"), ids[i].as_ref().into(), role.into()];
                rows.extend(items.iter().map(row));
            }
        }
        write_csv(path, rows)
    }

    /// Reads what [`Self::write`] saved, for items in the order of `ids`. Each row must name one
    /// of them; an item that a run does not list is on neither side.
    pub fn read(path: impl AsRef<Path>, ids: &[impl AsRef<str>]) -> Result<Vec<Self>, Error> {
        let path = path.as_ref();
        let matcher = Matcher::new(ids);
        let mut runs = std::collections::BTreeMap::<u64, Self>::new();
        for row in read_csv(path, &["run", "id", "role"])? {
            let refuse = |cause: String| Error::line(path, row.line, cause);
            let (run, id, role) = (row.cell(0).trim(), row.cell(1), row.cell(2).trim());
            let run = run
                .parse()
                .map_err(|_| refuse(format!("{run:?} is not a run number")))?;
            let Some(Match { items: &[item], .. }) = matcher.find(id) else {
                return Err(refuse(format!("{id:?} matches no item, or several")));
            };
            let split = runs.entry(run).or_default();
            match role.to_lowercase().as_str() {
                "train" => split.train.push(item),
                "test" => split.test.push(item),
                _ => {
                    return Err(refuse(format!(
                        "the role must be train or test, not {role:?}"
                    )));
                }
            }
        }
        if runs.is_empty() {
            return Err(Error::file(path, "it lists no items"));
        }
        let finish = |(run, mut split): (u64, Self)| {
            split.train.sort_unstable();
            split.test.sort_unstable();
            let Some(item) = split.misfit(ids.len()) else {
                return Ok(split);
            };
            Err(Error::file(
                path,
                format!("run {run} lists {:?} twice", ids[item].as_ref()),
            ))
        };
        runs.into_iter().map(finish).collect()
    }

    pub(crate) fn check(&self, n: usize) -> Result<(), Error> {
        self.misfit(n).map_or(Ok(()), |item| {
            Err(Error::Split(SplitFault::Item { item, items: n }))
        })
    }

    /// The first item that is repeated or out of range.
    fn misfit(&self, n: usize) -> Option<usize> {
        let mut seen = vec![false; n];
        let mut items = self.train.iter().chain(&self.test).copied();
        items.find(|&item| item >= n || std::mem::replace(&mut seen[item], true))
    }
}
