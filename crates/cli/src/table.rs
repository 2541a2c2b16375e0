//! Aligned columns and readable numbers.

use std::fmt;

use isoshape::eval::Measures;
use unicode_width::UnicodeWidthStr;

use crate::console::plain;

/// Rows of cells: names on the left, then numbers aligned to the right.
pub struct Table {
    name_columns: usize,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(names: &[&str], numbers: &[&str]) -> Self {
        Self {
            name_columns: names.len(),
            rows: vec![names.iter().chain(numbers).map(plain).collect()],
        }
    }

    /// Adds a row, with a cell for each column.
    pub fn row(&mut self, names: &[&str], numbers: impl IntoIterator<Item = String>) {
        self.rows
            .push(names.iter().map(plain).chain(numbers).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let widths: Vec<_> = (0..self.rows[0].len())
            .map(|column| self.rows.iter().map(|row| row[column].width()).max())
            .collect();
        let line = |row: &Vec<String>| {
            let cells = row.iter().enumerate().map(|(column, cell)| {
                let gap = " ".repeat(widths[column].unwrap_or(0) - cell.width());
                if column < self.name_columns {
                    format!("{cell}{gap}")
                } else {
                    format!("{gap}{cell}")
                }
            });
            cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        };
        f.write_str(&self.rows.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

/// The six measures to four decimals.
pub fn scores(measures: &Measures) -> [String; 6] {
    measures.values().map(|value| format!("{value:.4}"))
}

/// A ratio of lengths, with the change of units that it is, if any.
pub fn scale_ratio(ratio: f64) -> String {
    let digits = significant(ratio, 5);
    match isoshape::matching::unit_change(ratio) {
        Some(change) => format!("{digits}, as from {change}"),
        None => digits,
    }
}

/// `value` to `digits` significant digits, with an exponent only if it is very large or small.
pub fn significant(value: f64, digits: i32) -> String {
    // The exponent is taken after rounding, which can carry 0.9999 over to 1.00.
    let scientific = format!("{value:.*e}", digits as usize - 1);
    match scientific
        .split_once('e')
        .map(|(_, power)| power.parse::<i32>())
    {
        _ if value == 0.0 => "0".into(),
        Some(Ok(power @ -4..7)) => format!("{value:.*}", (digits - 1 - power).max(0) as usize),
        _ => scientific,
    }
}
