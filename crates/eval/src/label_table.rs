//! Tables of `file,class`, as people save them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use crate::Error;
use crate::label_source::Entry;
use crate::table::{Row, rows};

/// Column titles, likeliest first. A title may add `name` or `id`, as in `class_name`.
const CLASS_TITLES: &[&str] = &[
    "class", "label", "category", "species", "group", "type", "kind", "target",
];
const NAME_TITLES: &[&str] = &[
    "file",
    "filepath",
    "path",
    "objectpath",
    "mesh",
    "model",
    "shape",
    "object",
    "item",
    "",
];

pub(crate) fn parse(path: &Path, text: &str) -> Result<Vec<Entry>, Error> {
    let mut rows = rows(text);
    rows.retain(|row| row.filled().count() > 0);
    let titled = rows.iter().enumerate().take(20).find_map(|(at, row)| {
        let class = titled(row, CLASS_TITLES)?;
        let name = titled(row, NAME_TITLES);
        let plain = row.filled().count() > 1 && !row.cells.iter().any(|cell| is_file_like(cell));
        let alone = || {
            rows.iter()
                .filter(|other| other.cell(class) == row.cell(class))
                .count()
                == 1
        };
        (name.is_some() || plain && alone()).then_some((at, name, class))
    });
    let (name, class) = match titled {
        Some((at, name, class)) => {
            let header = rows
                .drain(..=at)
                .next_back()
                .map_or(Vec::new(), |row| row.cells);
            rows.retain(|row| row.cells != header);
            let others = (0..header.len()).filter(|&column| column != class);
            let name = name.or_else(|| most_varied(&rows, others)).unwrap_or(0);
            // An unquoted delimiter in a name would shift the class into another column.
            if let Some(row) = rows
                .iter()
                .find(|row| row.filled().any(|at| at >= header.len()))
            {
                let cause = "more cells than the header has; quote a name that holds the delimiter";
                return Err(Error::line(path, row.line, cause));
            }
            (name, class)
        }
        None => untitled_columns(path, &rows)?,
    };

    let mut sizes = HashMap::<&str, usize>::new();
    rows.iter()
        .for_each(|row| *sizes.entry(row.cell(class)).or_default() += 1);
    let mut leading = titled.is_none();
    let mut entries = Vec::new();
    for row in &rows {
        let (name, class) = (row.cell(name), row.cell(class));
        let unclassed = class.trim().is_empty();
        leading &= unclassed || sizes[class] == 1 && !is_file_like(name);
        if !name.trim().is_empty() {
            let doubtful = leading || unclassed || name.starts_with('#');
            entries.push(Entry {
                line: row.line,
                name: name.into(),
                class: class.into(),
                doubtful,
            });
        }
    }
    Ok(entries)
}

fn titled(row: &Row, titles: &[&str]) -> Option<usize> {
    let squeeze = |cell: &String| {
        cell.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let cells: Vec<String> = row.cells.iter().map(squeeze).collect();
    let mut spellings = titles
        .iter()
        .flat_map(|title| ["", "s", "name", "id"].map(|end| format!("{title}{end}")));
    spellings.find_map(|title| {
        cells
            .iter()
            .position(|cell| title.len() > 1 && *cell == title)
    })
}

/// Without known titles there must be two columns, and names vary more than classes do.
fn untitled_columns(path: &Path, rows: &[Row]) -> Result<(usize, usize), Error> {
    let full = || rows.iter().filter(|row| row.filled().count() > 1);
    let columns: BTreeSet<usize> = full().flat_map(Row::filled).collect();
    match Vec::from_iter(columns)[..] {
        [a, b] if most_varied(rows, [a, b].into_iter()) == Some(a) => Ok((a, b)),
        [a, b] => Ok((b, a)),
        [] => Err(Error::file(path, "expected two columns, `file,class`")),
        _ => {
            let wide = full()
                .find(|row| row.filled().count() > 2)
                .unwrap_or(&rows[0]);
            let cause =
                "more than two columns; add a header row that titles two `file` and `class`";
            Err(Error::line(path, wide.line, cause))
        }
    }
}

/// The first of the columns with the most distinct values.
fn most_varied(rows: &[Row], columns: impl DoubleEndedIterator<Item = usize>) -> Option<usize> {
    let full = || rows.iter().filter(|row| row.filled().count() > 1);
    columns
        .rev()
        .max_by_key(|&at| full().map(|row| row.cell(at)).collect::<HashSet<_>>().len())
}

/// Whether `cell` looks more like a file's name or a number than like a title.
fn is_file_like(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit() || matches!(c, '.' | '/' | '\\'))
}
