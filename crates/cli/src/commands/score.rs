use std::path::PathBuf;

use anyhow::Result;
use isoshape::eval::{
    ClassScores, Curve, LabelSource, LabeledMatrix, Measures, RowOrder, TieRange, score,
};
use serde::Serialize;

use crate::arguments::row_order;
use crate::console::Console;
use crate::table::{Table, scores};

/// Score anyone's distance matrix against labels
#[derive(clap::Args)]
pub struct Args {
    /// A .npy, binary .matrix or text file
    matrix: PathBuf,
    /// A .cla file, a CSV of file,class, or the word `folders`
    #[arg(long, value_name = "L")]
    labels: LabelSource,
    /// The order of the rows, if there is no ids file
    #[arg(long, value_parser = row_order())]
    order: Option<RowOrder>,
    /// Print each class's scores too
    #[arg(long)]
    per_class: bool,
}

#[derive(Serialize)]
struct Record<'a> {
    #[serde(flatten)]
    micro: Measures,
    r#macro: Measures,
    queries: usize,
    gallery: usize,
    order: Option<RowOrder>,
    statement: &'a str,
    ties: Option<TieRange>,
    curve: Curve,
    classes: &'a [ClassScores],
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let matrix = LabeledMatrix::read(&self.matrix, &self.labels, self.order)?;
        matrix
            .warnings
            .iter()
            .for_each(|warning| console.warn(warning));
        console.note(&matrix.statement);
        let result = score(&matrix.distances, &matrix.labels)?;
        result.ties.iter().for_each(|ties| console.warn(ties));

        let (queries, gallery) = (result.queries.len(), result.gallery);
        let statement = format!(
            "{queries} queries in a gallery of {gallery} items; a matrix does not say what was fitted"
        );
        let mut table = Table::new(&["mean over"], &Measures::NAMES);
        table.row(&["queries (micro)"], scores(&result.micro_average));
        table.row(&["classes (macro)"], scores(&result.macro_average));
        for class in result.classes.iter().filter(|_| self.per_class) {
            table.row(&[&format!("  {}", class.name)], scores(&class.measures));
        }
        let record = Record {
            micro: result.micro_average,
            r#macro: result.macro_average,
            queries,
            gallery,
            order: matrix.order,
            statement: &statement,
            ties: result.ties,
            curve: result.curve,
            classes: &result.classes,
        };
        console.result(&record, format_args!("{table}\n\n{statement}"))
    }
}
