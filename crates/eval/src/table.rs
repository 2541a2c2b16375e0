//! Delimited text, in and out.

use std::path::Path;

use crate::Error;

/// The cells of one record, and the line on which it starts.
pub(crate) struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The columns that are not blank.
    pub fn filled(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&column| !self.cell(column).trim().is_empty())
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    decode(path, &std::fs::read(path).map_err(Error::io(path))?)
}

pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<String, Error> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(Error::file(path, "it is not UTF-8 text; save it as UTF-8")),
    }
}

/// The records of `text`, empty ones included.
pub(crate) fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter);
    let (mut counted, mut line) = (0, 1);
    // Reading ragged records from valid text in memory cannot fail.
    builder
        .from_reader(text.as_bytes())
        .into_records()
        .flatten()
        .map(move |record| {
            // The reader's position lies before any empty lines that it skipped.
            let from = record
                .position()
                .map_or(0, |position| position.byte() as usize);
            let start = text.len() - text[from..].trim_start_matches(['\r', '\n']).len();
            line += line_ends(&text.as_bytes()[counted..start]);
            counted = start;
            Row {
                line,
                cells: record.iter().map(|cell| unescape(cell).into()).collect(),
            }
        })
}

/// Counts LF, CR and CRLF once each.
fn line_ends(text: &[u8]) -> usize {
    let count = |end: u8| text.iter().filter(|&&byte| byte == end).count();
    match count(b'\r') {
        0 => count(b'\n'),
        returns => returns + count(b'\n') - text.windows(2).filter(|pair| pair == b"\r\n").count(),
    }
}

/// The records of `text` under the delimiter that divides the most of them. The rarer a delimiter
/// is inside names, the earlier it is preferred; a space serves only if nothing else does.
pub(crate) fn rows(text: &str) -> Vec<Row> {
    let divided = |&delimiter: &u8| {
        records(text, delimiter)
            .filter(|row| row.cells.len() > 1)
            .count()
    };
    let mut delimiter = b",|;\t".iter().copied().max_by_key(divided).unwrap_or(b',');
    if 2 * divided(&delimiter) < divided(&b' ') {
        delimiter = b' ';
    }
    let tidy = |mut row: Row| {
        row.cells
            .retain(|cell| delimiter != b' ' || !cell.is_empty());
        row
    };
    records(text, delimiter).map(tidy).collect()
}

/// The rows below `header` in a file of ours, which a spreadsheet may have saved again.
pub(crate) fn read_csv(path: &Path, header: &[&str]) -> Result<Vec<Row>, Error> {
    let text = read_text(path)?;
    let is_header = |row: &Row| {
        (0..)
            .zip(header)
            .all(|(column, name)| row.cell(column).trim().eq_ignore_ascii_case(name))
    };
    let below = |&delimiter: &u8| {
        let mut rows = records(&text, delimiter);
        rows.find(is_header)?;
        Some(
            rows.filter(|row| header.len() == 1 || row.filled().count() > 0)
                .collect(),
        )
    };
    let missing = || {
        Error::file(
            path,
            format!("the header row `{}` is missing", header.join(",")),
        )
    };
    b",;\t".iter().find_map(below).ok_or_else(missing)
}

/// Writes rows of cells as CSV in which text stays text.
///
/// Whatever is not a number is quoted, and what a spreadsheet would run as a formula gets a
/// leading `'`, which this crate's readers take off again.
pub fn write_csv<R>(path: impl AsRef<Path>, rows: impl IntoIterator<Item = R>) -> Result<(), Error>
where
    R: IntoIterator<Item: AsRef<str>>,
{
    let path = path.as_ref();
    let write = || -> std::io::Result<()> {
        let mut builder = csv::WriterBuilder::new();
        let mut writer = builder
            .quote_style(csv::QuoteStyle::NonNumeric)
            .from_path(path)?;
        for row in rows {
            writer.write_record(row.into_iter().map(|cell| match cell.as_ref() {
                cell if is_formula(cell) => format!("'{cell}"),
                cell => cell.into(),
            }))?;
        }
        writer.flush()
    };
    write().map_err(Error::io(path))
}

/// Leading apostrophes are looked past, so that escaping can be undone without doubt.
fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_start_matches('\'');
    cell.trim_start_matches(' ')
        .starts_with(['=', '+', '-', '@', '\t', '\r', '\n'])
        && !cell.parse().is_ok_and(f64::is_finite)
}

fn unescape(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| is_formula(rest))
        .unwrap_or(cell)
}
