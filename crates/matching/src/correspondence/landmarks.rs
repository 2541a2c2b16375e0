//! Landmarks as people type them, or as spreadsheets and scripts save them.

const OPENING: [char; 2] = ['[', '('];
const CLOSING: [char; 2] = [']', ')'];
const CELL_ENDS: [char; 4] = [',', ';', '\t', '|'];

/// Why a text holds no list of landmarks.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LandmarksError {
    /// It is a workbook, an array file or other binary data.
    #[error("it is not plain text; landmarks are lines of two vertex numbers, as in a .csv file")]
    NotText,
    /// It has nothing but blank lines, comments and a header.
    #[error("it has no landmarks; each is a line of two vertex numbers, one for each mesh")]
    Empty,
    /// A list of pairs stops in the middle of one.
    #[error("it ends before its last bracket is closed")]
    Unclosed,
    /// A line has more or fewer numbers than two.
    #[error("line {line} should have 2 vertex numbers, one for each mesh, but has {numbers}")]
    Count {
        /// From 1.
        line: usize,
        /// How many it has.
        numbers: usize,
    },
    /// A number is negative or has a fraction, as a coordinate would.
    #[error("line {line} has {number}, but a vertex number is a whole number from 0")]
    NotAVertex {
        /// From 1.
        line: usize,
        /// As it was read.
        number: f64,
    },
}

/// Reads pairs of vertex numbers, a pair to a line, from the bytes of a text file.
///
/// Spaces, tabs, commas, semicolons, colons and arrows all separate. A header, names beside the
/// numbers, `#` comments, quotes, `12.0` for 12, a JSON list of pairs, any line ending, and UTF-16
/// with a byte order mark are fine.
///
/// ```
/// use isoshape_matching::correspondence::parse_landmarks;
///
/// let landmarks = parse_landmarks(b"name,cat,lion\nnose,12,340\ntail,7,9  # the tip")?;
/// assert_eq!(landmarks, [[12, 340], [7, 9]]);
/// # Ok::<(), isoshape_matching::correspondence::LandmarksError>(())
/// ```
pub fn parse_landmarks(bytes: &[u8]) -> Result<Vec<[usize; 2]>, LandmarksError> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(LandmarksError::NotText);
    }
    let mut landmarks = Vec::new();
    // The numbers of the pair that is being read, and how many brackets are open around them.
    let (mut numbers, mut depth) = (Vec::new(), 0_usize);
    for (content, line) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        let content = content.split('#').next().unwrap_or_default();
        for part in content.split_inclusive(CLOSING) {
            numbers.extend(numbers_in(part));
            depth += part.matches(OPENING).count();
            // Within a list of pairs, only a bracket ends a pair.
            let is_closed = part.ends_with(CLOSING);
            if is_closed || depth < 2 {
                match numbers[..] {
                    [first, second] => {
                        landmarks.push([vertex(first, line)?, vertex(second, line)?])
                    }
                    [] if landmarks.is_empty() || !part.contains(char::is_alphanumeric) => {}
                    _ => {
                        let numbers = numbers.len();
                        return Err(LandmarksError::Count { line, numbers });
                    }
                }
                numbers.clear();
            }
            depth = depth.saturating_sub(usize::from(is_closed));
        }
    }
    if !numbers.is_empty() {
        return Err(LandmarksError::Unclosed);
    }
    if landmarks.is_empty() {
        return Err(LandmarksError::Empty);
    }
    Ok(landmarks)
}

/// The numbers among the words of `text`. In a table a cell such as `finger 2` is one word.
fn numbers_in(text: &str) -> Vec<f64> {
    let text = text.replace("->", ">");
    let is_quote_or_bracket =
        |c: char| "\"'".contains(c) || OPENING.contains(&c) || CLOSING.contains(&c);
    let text = text.replace(is_quote_or_bracket, " ");
    let parse = |word: &str| word.trim().parse::<f64>().ok();
    let cells = Vec::from_iter(text.split(CELL_ENDS));
    let whole_cells = Vec::from_iter(cells.iter().copied().filter_map(parse));
    let is_header = cells.len() > 1
        && cells
            .iter()
            .all(|cell| cell.trim().starts_with(char::is_alphabetic));
    if whole_cells.len() == 2 || is_header {
        return whole_cells;
    }
    let is_separator = |c: char| c.is_whitespace() || CELL_ENDS.contains(&c) || ":=>→".contains(c);
    text.split(is_separator).filter_map(parse).collect()
}

fn vertex(number: f64, line: usize) -> Result<usize, LandmarksError> {
    if number >= 0.0 && number.fract() == 0.0 {
        Ok(number as usize)
    } else {
        Err(LandmarksError::NotAVertex { line, number })
    }
}
