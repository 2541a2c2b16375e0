//! Where labels come from, and which items they belong to.

use std::collections::{BTreeSet, HashMap};
use std::io::ErrorKind::{IsADirectory, NotFound};
use std::path::{Path, PathBuf};

use isoshape_numerics::Labels;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::matching::{Match, Matcher};
use crate::{Error, cla, folders, label_table, table};

/// The Princeton Shape Benchmark's name for "belongs to no class".
const NO_CLASS: &str = "-1";

/// Where the classes of a collection are written down.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum LabelSource {
    /// A `.cla` file, or a table of `file,class`.
    File(PathBuf),
    /// The folder in each id: `ant` for `ant/1.off` and for `ant/train/1.off`.
    Folders,
}

/// The labels of a list of ids, and what did not fit.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Labeling {
    /// One for each id. An id that the source does not list has none.
    pub labels: Labels,
    /// To be shown to the user.
    pub warnings: Vec<LabelWarning>,
}

/// A label that was not used as written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LabelWarning {
    /// A name in the file is no item's.
    #[error("line {line}: the label for {name:?} matches no file")]
    NoMatch {
        /// Its line.
        line: usize,
        /// The name.
        name: String,
    },
    /// A name fits several items, and labels none.
    #[error("line {line}: the label for {name:?} matches both {:?} and {:?}; give its whole path", ids[0], ids[1])]
    Ambiguous {
        /// Its line.
        line: usize,
        /// The name.
        name: String,
        /// The first two ids that it fits.
        ids: [String; 2],
    },
    /// Two class names differ only in letter case, spacing or a final stop, and count as one.
    #[error("class {spelling:?} is taken to be {class:?}")]
    Respelled {
        /// The later spelling.
        spelling: String,
        /// The first spelling, which is kept.
        class: String,
    },
}

/// One line of a label file.
pub(crate) struct Entry {
    pub line: usize,
    pub name: String,
    pub class: String,
    /// It may be a title, a header or a remark instead.
    pub doubtful: bool,
}

/// The word `folders`, or else a path.
impl std::str::FromStr for LabelSource {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text {
            "folders" => Self::Folders,
            path => Self::File(path.into()),
        })
    }
}

impl std::fmt::Display for LabelSource {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Folders => f.write_str("folders"),
        }
    }
}

impl LabelSource {
    /// The labels that `dir` brings along: its one `.cla` file, or else two or more class folders
    /// among `ids`, the paths below it.
    pub fn discover(dir: impl AsRef<Path>, ids: &[impl AsRef<str>]) -> Result<Option<Self>, Error> {
        let dir = dir.as_ref();
        let mut found = BTreeSet::new();
        for entry in std::fs::read_dir(dir).map_err(Error::io(dir))? {
            let name = entry.map_err(Error::io(dir))?.file_name();
            if has_extension(name.as_ref(), "cla") && !name.as_encoded_bytes().starts_with(b".") {
                found.insert(name);
            }
        }
        if found.len() > 1 {
            let cause = format!("it holds several class files, {found:?}; name the one to use");
            return Err(Error::file(dir, cause));
        }
        let file = found.pop_first().map(|name| Self::File(dir.join(name)));
        Ok(file.or_else(|| {
            let labels = folders::labels(ids);
            let names = labels.class_names();
            let are_classes =
                names.len() > 1 && !names.iter().all(|name| folders::is_split_name(name));
            are_classes.then_some(Self::Folders)
        }))
    }

    /// The label of each of `ids`. It is an error if none gets one, or if one gets two.
    pub fn read(&self, ids: &[impl AsRef<str>]) -> Result<Labeling, Error> {
        match self {
            Self::File(path) => assign(path, &read_entries(path)?, ids),
            Self::Folders => match folders::labels(ids) {
                labels if labels.class_names().is_empty() => Err(Error::NoFolders),
                labels => Ok(Labeling {
                    labels,
                    warnings: Vec::new(),
                }),
            },
        }
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case(extension))
}

pub(crate) fn read_entries(path: &Path) -> Result<Vec<Entry>, Error> {
    let text = table::read_text(path).map_err(|error| match error {
        Error::Io { cause, .. } if matches!(cause.kind(), NotFound | IsADirectory) => Error::file(
            path,
            "there is no such file; labels are a .cla file, a CSV of file,class, or the word `folders`",
        ),
        other => other,
    })?;
    if has_extension(path, "cla") || cla::is_cla(&text) {
        cla::parse(path, &text)
    } else {
        label_table::parse(path, &text)
    }
}

fn assign(path: &Path, entries: &[Entry], ids: &[impl AsRef<str>]) -> Result<Labeling, Error> {
    let matcher = Matcher::new(ids);
    let mut matches: Vec<_> = entries
        .iter()
        .map(|entry| (entry, matcher.find(&entry.name)))
        .collect();
    // Where two names fit one item, the closer has it and the other means some absent item.
    matches.sort_by_key(|(_, found)| found.as_ref().map(|found| found.looseness));
    let mut claims: Vec<Option<(&Entry, usize)>> = vec![None; ids.len()];
    let mut warnings = Vec::new();
    for (entry, found) in matches {
        let (line, name) = (entry.line, entry.name.clone());
        match found {
            Some(Match {
                items: &[item],
                looseness,
            }) => match claims[item] {
                None => claims[item] = Some((entry, looseness)),
                Some((first, _)) if fold(&first.class) == fold(&entry.class) => {}
                Some((_, closer)) if closer < looseness && name.contains(['/', '\\']) => {
                    warnings.push((line, LabelWarning::NoMatch { line, name }));
                }
                Some((first, _)) => {
                    let cause = format!(
                        "{:?} is put in class {:?}, but in {:?} on line {}; keep one",
                        ids[item].as_ref(),
                        entry.class,
                        first.class,
                        first.line
                    );
                    return Err(Error::line(path, line, cause));
                }
            },
            Some(Match {
                items: &[a, b, ..], ..
            }) => {
                let ids = [a, b].map(|item| ids[item].as_ref().into());
                warnings.push((line, LabelWarning::Ambiguous { line, name, ids }));
            }
            _ if entry.doubtful => {}
            _ => warnings.push((line, LabelWarning::NoMatch { line, name })),
        }
    }
    warnings.sort_by_key(|(line, _)| *line);
    let mut labelling = classes(claims.iter().map(|claim| claim.map(|(entry, _)| entry)));
    labelling
        .warnings
        .splice(..0, warnings.into_iter().map(|(_, warning)| warning));
    if labelling.labels.class_names().is_empty() {
        let why = labelling
            .warnings
            .first()
            .map_or("it lists no classes".into(), |first| first.to_string());
        let like = ids.first().map_or(String::new(), |id| {
            format!("; ids look like {:?}", id.as_ref())
        });
        return Err(Error::file(
            path,
            format!("no item gets a label ({why}){like}"),
        ));
    }
    Ok(labelling)
}

/// The labels of items that have these entries.
pub(crate) fn classes<'a>(entries: impl Iterator<Item = Option<&'a Entry>>) -> Labeling {
    let mut spellings = HashMap::new();
    let mut respelled = BTreeSet::new();
    let labels = Labels::partial(entries.map(|entry| {
        let spelling =
            Some(entry?.class.trim()).filter(|&class| !matches!(class, "" | NO_CLASS))?;
        let class = *spellings.entry(fold(spelling)).or_insert(spelling);
        if class != spelling {
            respelled.insert((spelling, class));
        }
        Some(class)
    }));
    let warn = |(spelling, class): (&str, &str)| LabelWarning::Respelled {
        spelling: spelling.into(),
        class: class.into(),
    };
    Labeling {
        labels,
        warnings: respelled.into_iter().map(warn).collect(),
    }
}

fn fold(class: &str) -> String {
    let class: String = class.trim().trim_end_matches('.').nfkc().collect();
    class
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
}
