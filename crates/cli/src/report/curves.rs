//! Precision-recall curves, as a chart and as a table.

use anyhow::Result;
use askama::Template;
use isoshape::Findings;
use isoshape::eval::{Protocol, Summary};

use crate::console::plain;

/// Okabe and Ito's colours, which colour-blind readers tell apart, and then some more.
const COLORS: [&str; 12] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#7b3294",
    "#8c510a", "#999933", "#b2182b", "#888888",
];

/// The plot's width and height in the units of `curves.svg`.
const WIDTH: f64 = 380.0;
const HEIGHT: f64 = 260.0;

#[derive(Template)]
#[template(path = "curves.svg", escape = "html")]
struct Chart {
    lines: Vec<Line>,
    /// The position and label of each grid line.
    recalls: Vec<(f64, String)>,
    precisions: Vec<(f64, String)>,
}

struct Line {
    name: String,
    color: &'static str,
    dashes: &'static str,
    points: String,
}

fn summaries(findings: &Findings) -> impl Iterator<Item = (usize, &str, &Summary)> {
    findings.results.iter().enumerate().flat_map(|(r, result)| {
        result
            .summaries
            .iter()
            .map(move |summary| (r, result.recipe.name.as_str(), summary))
    })
}

/// A curve for each recipe and protocol.
pub fn svg(findings: &Findings) -> Result<String> {
    // Good methods differ only near the top, so the axis starts just below the lowest curve.
    let values = summaries(findings).flat_map(|(.., summary)| summary.curve.0);
    let lowest = values.fold(1.0, f64::min);
    let step = [0.01, 0.02, 0.05, 0.1]
        .into_iter()
        .find(|step| 1.0 - 5.0 * step <= lowest)
        .unwrap_or(0.2);
    let line = |(r, recipe, summary): (usize, &str, &Summary)| {
        let points = summary.curve.points().map(|(recall, precision)| {
            let (x, y) = (recall * WIDTH, (1.0 - precision) / (5.0 * step) * HEIGHT);
            format!("{x:.1},{y:.1}")
        });
        Line {
            name: format!("{}, {}", plain(recipe), summary.protocol),
            color: COLORS[r % COLORS.len()],
            dashes: match summary.protocol {
                Protocol::WholeSet => "5 4",
                _ => "none",
            },
            points: points.join(" "),
        }
    };
    let ticks = || (0..=5).map(f64::from);
    let chart = Chart {
        lines: summaries(findings).map(line).collect(),
        recalls: ticks()
            .map(|i| (i * WIDTH / 5.0, format!("{:.1}", i / 5.0)))
            .collect(),
        precisions: ticks()
            .map(|i| (i * HEIGHT / 5.0, format!("{:.2}", 1.0 - i * step)))
            .collect(),
    };
    Ok(chart.render()?)
}

/// A header, and a row for each point of each curve.
pub fn rows(findings: &Findings) -> impl Iterator<Item = [String; 4]> {
    let points = summaries(findings).flat_map(|(_, recipe, summary)| {
        summary.curve.points().map(|(recall, precision)| {
            let protocol = summary.protocol.to_string().replace(' ', "-");
            [
                recipe.into(),
                protocol,
                recall.to_string(),
                precision.to_string(),
            ]
        })
    });
    std::iter::once(["recipe", "protocol", "recall", "precision"].map(String::from)).chain(points)
}
