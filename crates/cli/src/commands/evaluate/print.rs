//! An experiment's scores as tables or as JSON.

use anyhow::Result;
use isoshape::Findings;
use isoshape::eval::{ClassScores, Curve, Measures, Protocol};
use serde::Serialize;

use crate::console::{Console, plain};
use crate::table::{Table, scores};

#[derive(Serialize)]
struct Record<'a> {
    recipe: &'a str,
    rerank: Option<String>,
    protocol: Protocol,
    #[serde(flatten)]
    micro: Measures,
    spread: Measures,
    r#macro: Measures,
    runs: usize,
    classification: Option<f64>,
    statement: &'a str,
    curve: Curve,
    classes: &'a [ClassScores],
}

/// A table for each protocol, or a record for each recipe and protocol.
pub fn print(findings: &Findings, console: &Console) -> Result<()> {
    for result in &findings.results {
        let recipe = &result.recipe.name;
        if let Some(ties) = result.runs.iter().find_map(|run| run.scores.ties) {
            console.warn(format_args!("{recipe}: {ties}"));
        }
        for summary in &result.summaries {
            console.record(&Record {
                recipe,
                rerank: result.recipe.rerank.as_ref().map(ToString::to_string),
                protocol: summary.protocol,
                micro: summary.mean,
                spread: summary.spread,
                r#macro: summary.macro_mean,
                runs: summary.runs,
                classification: result.classification,
                statement: &summary.statement,
                curve: summary.curve,
                classes: &summary.classes,
            })?;
        }
    }

    // Every recipe has the same protocols, on the same splits.
    let mut sections = Vec::new();
    for (p, first) in findings.results[0].summaries.iter().enumerate() {
        let mut table = Table::new(&["recipe", ""], &Measures::NAMES);
        for result in &findings.results {
            let summary = &result.summaries[p];
            table.row(&[&result.recipe.name, "micro"], scores(&summary.mean));
            if summary.runs > 1 {
                table.row(
                    &["", &format!("± over {} runs", summary.runs)],
                    scores(&summary.spread),
                );
            }
            table.row(&["", "macro"], scores(&summary.macro_mean));
        }
        sections.push(format!("{}: {}\n{table}", first.protocol, first.statement));
    }
    let accuracies: Vec<_> = findings
        .results
        .iter()
        .filter_map(|result| Some((plain(&result.recipe.name), result.classification?)))
        .map(|(recipe, accuracy)| format!("{recipe} {accuracy:.4}"))
        .collect();
    if !accuracies.is_empty() {
        sections.push(format!(
            "held-out shapes whose nearest labelled shape is of their class: {}",
            accuracies.join(", ")
        ));
    }
    console.text(sections.join("\n\n"))
}

/// A table of the classes for each recipe and protocol. The records hold them already.
pub fn classes(findings: &Findings, console: &Console) -> Result<()> {
    for result in &findings.results {
        for summary in &result.summaries {
            let mut table = Table::new(&["class"], &Measures::NAMES);
            for class in &summary.classes {
                table.row(&[&class.name], scores(&class.measures));
            }
            let (recipe, protocol) = (plain(&result.recipe.name), summary.protocol);
            console.text(format_args!("\n{recipe}, {protocol}\n{table}"))?;
        }
    }
    Ok(())
}
