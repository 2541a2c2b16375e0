//! Which label belongs to which row of a matrix.

use std::path::Path;

use isoshape_numerics::{DistanceMatrix, Labels, natural_order};
use serde::{Deserialize, Serialize};

use crate::label_source::{Entry, classes, has_extension, read_entries};
use crate::matching::trailing_number;
use crate::{Error, LabelSource, LabelWarning, MatrixFile, RowIdentity, score};

/// The order of the rows of a matrix that has no ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RowOrder {
    /// Ascending by the number that ends each name, as in SHREC's matrices.
    Id,
    /// As the label file lists them, as in binary `.matrix` files.
    Labels,
    /// By path, with `T2` before `T10`.
    Path,
}

impl RowOrder {
    /// Every order.
    pub const ALL: [Self; 3] = [Self::Id, Self::Labels, Self::Path];

    /// `id`, `labels` or `path`, which it parses from.
    pub fn name(self) -> &'static str {
        match self {
            Self::Id => "id",
            Self::Labels => "labels",
            Self::Path => "path",
        }
    }

    fn arrange(self, entries: &[Entry]) -> Vec<&Entry> {
        let mut entries: Vec<_> = entries.iter().collect();
        if self != Self::Labels {
            entries.sort_by(|a, b| natural_order(a.name.trim(), b.name.trim()));
        }
        if self == Self::Id {
            entries.sort_by_cached_key(|entry| trailing_number(&entry.name));
        }
        entries
    }
}

impl std::str::FromStr for RowOrder {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = if name == "cla" { "labels" } else { name };
        let order = Self::ALL.into_iter().find(|order| order.name() == name);
        order.ok_or_else(|| format!("unknown order {name:?}; use id, labels (or cla) or path"))
    }
}

/// In words, for the user.
impl std::fmt::Display for RowOrder {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Id => "ascending id order",
            Self::Labels => "the label file's order",
            Self::Path => "natural path order",
        })
    }
}

/// In words, for the user.
impl std::fmt::Display for RowIdentity {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Ids(_) => f.write_str("rows are matched by their ids"),
            Self::Order(order) => write!(
                f,
                "the matrix has no ids; rows are assumed to be in {order}"
            ),
            Self::Unknown => f.write_str(
                "the matrix has no ids; rows are assumed to be in the order given, and keep it",
            ),
        }
    }
}

/// A matrix from a file with the label of each row, ready for [`score`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LabeledMatrix {
    /// n x n, in the file's order.
    pub distances: DistanceMatrix,
    /// The label of each row.
    pub labels: Labels,
    /// The id of each row, or its name in the label file.
    pub ids: Vec<String>,
    /// The order that was assumed; none if rows were matched by id.
    pub order: Option<RowOrder>,
    /// How rows and labels were matched, to be shown to the user.
    pub statement: String,
    /// Labels that were not used as written.
    pub warnings: Vec<LabelWarning>,
}

impl LabeledMatrix {
    /// Reads a matrix and labels its rows: by their ids if it has any, or else in `order`.
    ///
    /// With neither, the order is the customary one for the two formats, unless another scores
    /// higher by more than chance allows, which scrambled labels cannot do.
    pub fn read(
        path: impl AsRef<Path>,
        source: &LabelSource,
        order: Option<RowOrder>,
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        let MatrixFile { distances, rows } = MatrixFile::read(path, order)?;
        let mut statement = rows.to_string();
        let (labelling, ids, order) = match (rows, source) {
            (RowIdentity::Ids(ids), _) => {
                if order.is_some() {
                    statement += ", so the order given is not used";
                }
                (source.read(&ids)?, ids, None)
            }
            (_, LabelSource::Folders) => {
                let beside = MatrixFile::ids_path(path);
                let cause = format!(
                    "class folders need the ids in {}; without it give a .cla or CSV file",
                    beside.display()
                );
                return Err(Error::file(path, cause));
            }
            (rows, LabelSource::File(file)) => {
                let entries = one_per_row(file, read_entries(file)?, distances.len())?;
                let is_numbered = entries
                    .iter()
                    .all(|entry| entry.name.trim().parse::<u64>().is_ok());
                let customary = match rows {
                    RowIdentity::Order(order) => order,
                    _ if is_numbered || has_extension(file, "cla") => RowOrder::Id,
                    _ => RowOrder::Labels,
                };
                let (chosen, remark) = weigh_orders(&distances, &entries, customary, order);
                statement = format!("{}{remark}", RowIdentity::Order(chosen));
                let entries = chosen.arrange(&entries);
                let ids = entries
                    .iter()
                    .map(|entry| entry.name.trim().into())
                    .collect();
                (classes(entries.into_iter().map(Some)), ids, Some(chosen))
            }
        };
        Ok(Self {
            distances,
            labels: labelling.labels,
            ids,
            order,
            statement,
            warnings: labelling.warnings,
        })
    }
}

/// Drops the titles and remarks, which the number of rows tells from unlabelled items.
fn one_per_row(path: &Path, mut entries: Vec<Entry>, n: usize) -> Result<Vec<Entry>, Error> {
    let firm = entries.iter().filter(|entry| !entry.doubtful).count();
    let surplus = entries.len().saturating_sub(n);
    if firm == n {
        entries.retain(|entry| !entry.doubtful);
    } else if entries[..surplus].iter().all(|entry| entry.doubtful) {
        entries.drain(..surplus);
    }
    if entries.len() != n {
        let cause = format!(
            "it lists {} items and the matrix has {n} rows; without an ids file each row needs a label",
            entries.len()
        );
        return Err(Error::file(path, cause));
    }
    let mut lines = std::collections::HashMap::new();
    for entry in &entries {
        if let Some(first) = lines.insert(entry.name.trim(), entry.line) {
            return Err(Error::line(
                path,
                entry.line,
                format!("{:?} is also on line {first}", entry.name),
            ));
        }
    }
    Ok(entries)
}

/// The order to use, and a remark if the distances speak against the customary one.
fn weigh_orders(
    distances: &DistanceMatrix,
    entries: &[Entry],
    customary: RowOrder,
    given: Option<RowOrder>,
) -> (RowOrder, String) {
    let scored = |order: RowOrder| {
        let labels = classes(order.arrange(entries).into_iter().map(Some)).labels;
        let scores = score(distances, &labels).ok()?;
        Some((order, scores.micro_average.ft, scores.queries.len() as f64))
    };
    let all: Vec<_> = RowOrder::ALL.into_iter().filter_map(scored).collect();
    let usual = all.iter().find(|(order, ..)| *order == customary);
    let best = all.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
    let (Some(&(_, usual, queries)), Some(&(best, most, _))) = (usual, best) else {
        return (customary, String::new());
    };
    // Three standard deviations of the difference, were both chance and each query one trial.
    if most - usual <= 3.0 * ((most + usual) / queries).sqrt() {
        return (customary, String::new());
    }
    let evidence = format!("the first tier is {most:.2} in {best} and {usual:.2} in {customary}");
    match given {
        Some(given) => (given, format!(", as given, although {evidence}")),
        None => (best, format!(", because {evidence}")),
    }
}
