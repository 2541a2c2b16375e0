//! Matrices as text, with or without titles and the names of rows and columns.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use ndarray::Array2;

use crate::table::{Row, records};
use crate::{Error, RowIdentity};

/// A comma that is left inside a cell is a decimal one.
fn number(cell: &str) -> Option<f64> {
    let cell = cell.trim();
    cell.parse()
        .or_else(|_| cell.replace(',', ".").replace('\u{2212}', "-").parse())
        .ok()
}

/// A row of the matrix. Its first cell may be a name.
struct Line {
    number: usize,
    first: String,
    rest: Vec<f64>,
}

pub(crate) fn parse(path: &Path, text: &str) -> Result<(Array2<f64>, RowIdentity), Error> {
    let (sample, delimiter) = sample_and_delimiter(text);
    let untabbed = |text| {
        if delimiter == b' ' && str::contains(text, '\t') {
            Cow::Owned(text.replace('\t', " "))
        } else {
            Cow::Borrowed(text)
        }
    };
    let width = records(&untabbed(sample), delimiter)
        .find_map(filled)
        .map_or(0, |row| row.cells.len());
    let (mut header, mut lines) = header_and_lines(path, &untabbed(text), delimiter, width)?;
    drop_numeric_header(&mut header, &mut lines, width);

    let (n, names) = (lines.len(), firsts(&lines));
    let has_words = names.iter().all(|name| number(name).is_none());
    let named = width == n + 1 && (has_words || header.ends_with(&names));
    let columns: HashSet<_> = header.iter().collect();
    if named && !header.ends_with(&names) && names.iter().all(|name| columns.contains(name)) {
        return Err(Error::file(
            path,
            "its rows and columns are named in different orders",
        ));
    }
    let values = square(path, lines, named)?;
    let ids = if named {
        Some(names)
    } else {
        // Between spaces, the words of a title would pass for names.
        Some(header).filter(|header| header.len() == n && delimiter != b' ')
    };
    let rows = ids
        .filter(|ids| !counts(ids))
        .map_or(RowIdentity::Unknown, RowIdentity::Ids);
    Ok((values, rows))
}

/// The fullest of the last few lines, which is a row if any is, and what divides its cells.
fn sample_and_delimiter(text: &str) -> (&str, u8) {
    let digits = |line: &&str| line.bytes().filter(u8::is_ascii_digit).count();
    let ending = text
        .trim_end_matches(|c: char| !c.is_ascii_digit())
        .rsplit(['\r', '\n']);
    let sample = ending.take(9).max_by_key(digits).unwrap_or("");
    let is_number = |word: &str| !word.ends_with(',') && number(word).is_some();
    let spaced = sample.trim().contains(' ') && sample.split_whitespace().all(is_number);
    let delimiter = b";\t|,"
        .iter()
        .find(|&d| !spaced && sample.as_bytes().contains(d));
    (sample, *delimiter.unwrap_or(&b' '))
}

/// `row` without its blank cells, if any are left.
fn filled(mut row: Row) -> Option<Row> {
    row.cells.retain(|cell| !cell.trim().is_empty());
    (!row.cells.is_empty()).then_some(row)
}

/// The last line of words above the numbers, and the lines of numbers; there is at least one.
fn header_and_lines(
    path: &Path,
    text: &str,
    delimiter: u8,
    width: usize,
) -> Result<(Vec<String>, Vec<Line>), Error> {
    let (mut header, mut lines) = (Vec::new(), Vec::new());
    for row in records(text, delimiter).filter_map(filled) {
        let rest: Vec<f64> = row.cells[1..]
            .iter()
            .filter_map(|cell| number(cell))
            .collect();
        let is_data = !rest.is_empty() && 2 * rest.len() + 1 >= row.cells.len();
        let is_clean = rest.len() + 1 == row.cells.len();
        if row.cell(0).starts_with('#') && !(is_clean && row.cells.len() == width) {
            continue;
        }
        let is_title = row.cells.len() < width || !is_clean && number(row.cell(0)).is_none();
        // No title or header is mostly fractions: that is a damaged first row.
        let is_damaged = || 2 * rest.iter().filter(|x| x.fract() != 0.0).count() > width;
        if lines.is_empty() && (is_title || !is_data) && !is_damaged() {
            header = row.cells;
        } else if is_data {
            if let Some(cell) = row.cells[1..]
                .iter()
                .find(|cell| !is_clean && number(cell).is_none())
            {
                return Err(Error::line(
                    path,
                    row.line,
                    format!("{cell:?} is not a number"),
                ));
            }
            lines.push(Line {
                number: row.line,
                first: row.cell(0).into(),
                rest,
            });
        }
    }
    if lines.is_empty() {
        return Err(Error::file(path, "it holds no rows of numbers"));
    }
    Ok((header, lines))
}

fn firsts(lines: &[Line]) -> Vec<String> {
    lines.iter().map(|line| line.first.clone()).collect()
}

/// A header of numbers was taken for a row if its corner is a word, or if it counts the columns.
fn drop_numeric_header(header: &mut Vec<String>, lines: &mut Vec<Line>, width: usize) {
    let top = &lines[0];
    let top_cells = || {
        [top.first.clone()]
            .into_iter()
            .chain(top.rest.iter().map(f64::to_string))
    };
    let below = lines[1..].iter().map(|line| number(&line.first));
    let are_ids = top.rest.iter().all(|x| x.fract() == 0.0);
    if are_ids && number(&top.first).is_none() && below.eq(top.rest.iter().copied().map(Some)) {
        *header = firsts(lines);
        lines.remove(0);
    } else if lines.len() == width + 1 && counts(&Vec::from_iter(top_cells())) {
        lines.remove(0);
    }
}

/// The values of n `lines`, which start with a name if `named`.
fn square(path: &Path, lines: Vec<Line>, named: bool) -> Result<Array2<f64>, Error> {
    let n = lines.len();
    let mut values = Vec::new();
    for line in lines {
        let refuse = |cause: String| Error::line(path, line.number, cause);
        let found = line.rest.len() + usize::from(!named);
        if found != n {
            return Err(refuse(format!(
                "{found} values, in a matrix of {n} rows; it must be square"
            )));
        }
        if !named {
            values.push(
                number(&line.first)
                    .ok_or_else(|| refuse(format!("{:?} is not a number", line.first)))?,
            );
        }
        values.extend(line.rest);
    }
    Ok(Array2::from_shape_vec((n, n), values).expect("n rows of n values"))
}

/// Whether `names` are the positions that data frames use in place of names: 0, 1, ... or V1, V2, ...
fn counts(names: &[String]) -> bool {
    let counts_from = |start: usize| {
        (start..)
            .zip(names)
            .all(|(i, name)| name.trim().trim_start_matches('V').parse() == Ok(i))
    };
    counts_from(0) || counts_from(1)
}
