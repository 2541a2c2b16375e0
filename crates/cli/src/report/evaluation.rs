//! The report of `evaluate`.

use anyhow::{Context, Result};
use askama::Template;
use isoshape::eval::{Evaluation, Measures, Tier, TierImage, ranking};
use isoshape::numerics::{DistanceMatrix, Labels};
use isoshape::{Collection, Findings, RecipeResult};

use super::curves;
use super::picture::data_uri;
use super::render::thumbnail;
use super::tiles::{Pictures, Row, Tile};
use crate::console::plain;

const WORST_QUERIES: usize = 5;
const HITS: usize = 7;
/// A larger tier image shows every few rows and columns.
const TIER_SIDE: usize = 800;
/// Nearest, first tier, second tier, a classmate beyond them, and the rest; as in the legend.
const TIER_COLORS: [[u8; 3]; 5] = [
    [16, 38, 72],
    [47, 111, 179],
    [240, 160, 48],
    [221, 226, 233],
    [255; 3],
];

#[derive(Template)]
#[template(path = "evaluation.html")]
struct Page {
    title: String,
    shapes: usize,
    classes: usize,
    skipped: Vec<String>,
    tables: Vec<ScoreTable>,
    chart: String,
    recipes: Vec<Details>,
    pictures: Vec<(usize, String)>,
}

/// The recipes under one protocol.
struct ScoreTable {
    protocol: String,
    statement: String,
    runs: usize,
    rows: Vec<ScoreRow>,
}

struct ScoreRow {
    recipe: String,
    micro: [String; 6],
    spread: [String; 6],
    by_class: [String; 6],
}

/// One recipe under the strictest protocol.
struct Details {
    name: String,
    protocol: String,
    toml: String,
    classification: Option<String>,
    classes: Vec<(String, [String; 6])>,
    tier_image: String,
    /// The classes down the tier image, with their sizes. One too small for its name has none.
    bands: Vec<(String, usize)>,
    worst: Vec<Row>,
}

/// The page for what an experiment on `shapes` found.
pub fn html(title: &str, findings: &Findings, shapes: &Collection) -> Result<String> {
    let mut pictures = Pictures::new();
    let recipes = findings
        .results
        .iter()
        .map(|result| details(result, findings, &mut pictures));
    let page = Page {
        title: plain(title),
        shapes: findings.ids.len(),
        classes: findings.labels.class_names().len(),
        skipped: findings.skipped.iter().map(plain).collect(),
        tables: score_tables(&findings.results),
        chart: curves::svg(findings)?,
        recipes: recipes.collect::<Result<_>>()?,
        pictures: pictures.draw(|id, side| thumbnail(shapes.mesh(id).ok()?.as_ref(), side).ok()),
    };
    Ok(page.render()?)
}

fn percent(fraction: f64) -> String {
    format!("{:.1}", 100.0 * fraction)
}

fn percents(measures: &Measures) -> [String; 6] {
    measures.values().map(percent)
}

fn score_tables(results: &[RecipeResult]) -> Vec<ScoreTable> {
    let row = |result: &RecipeResult, p: usize| ScoreRow {
        recipe: plain(&result.recipe.name),
        micro: percents(&result.summaries[p].mean),
        spread: percents(&result.summaries[p].spread),
        by_class: percents(&result.summaries[p].macro_mean),
    };
    (results[0].summaries.iter().enumerate())
        .map(|(p, summary)| ScoreTable {
            protocol: summary.protocol.to_string(),
            statement: summary.statement.clone(),
            runs: summary.runs,
            rows: results.iter().map(|result| row(result, p)).collect(),
        })
        .collect()
}

fn details<'a>(
    result: &RecipeResult,
    findings: &'a Findings,
    pictures: &mut Pictures<&'a str>,
) -> Result<Details> {
    let summary = result.summaries.last().context("nothing was scored")?;
    let run = (result
        .runs
        .iter()
        .find(|run| run.protocol == summary.protocol))
    .context("nothing was scored")?;
    let distances = result.distances.select(&run.gallery);
    let labels = findings.labels.select(&run.gallery);

    let mut classes: Vec<_> = summary.classes.iter().collect();
    classes.sort_by(|a, b| a.measures.ft.total_cmp(&b.measures.ft));
    let mut bands: Vec<_> = (labels.class_names().iter().zip(labels.members()))
        .map(|(name, members)| (plain(name), members.len()))
        .collect();
    let unlabelled = labels.classes().iter().filter(|class| class.is_none());
    bands.push(("no class".into(), unlabelled.count()));
    (bands
        .iter_mut()
        .filter(|(_, size)| 40 * size < labels.len()))
    .for_each(|(name, _)| name.clear());
    Ok(Details {
        name: plain(&result.recipe.name),
        protocol: summary.protocol.to_string(),
        toml: result.recipe.to_toml(),
        classification: result.classification.map(percent),
        classes: classes
            .iter()
            .map(|class| (plain(&class.name), percents(&class.measures)))
            .collect(),
        tier_image: tier_image(&distances, &labels)?,
        bands,
        worst: worst_queries(run, &distances, findings, pictures),
    })
}

fn tier_image(distances: &DistanceMatrix, labels: &Labels) -> Result<String> {
    let image = TierImage::new(distances, labels)?;
    let (n, side) = (labels.len(), labels.len().min(TIER_SIDE));
    let class = |at: usize| labels.classes()[image.items[at]];
    let pixel = |at: usize| {
        let (row, column) = (at / side * n / side, at % side * n / side);
        match image.tiers[[row, column]] {
            Tier::Nearest => 0,
            Tier::First => 1,
            Tier::Second => 2,
            Tier::Beyond if class(row).is_some() && class(row) == class(column) => 3,
            Tier::Beyond => 4,
        }
    };
    data_uri(
        &(0..side * side).map(pixel).collect::<Vec<_>>(),
        &TIER_COLORS,
    )
}

/// `distances` are those within the run's gallery.
fn worst_queries<'a>(
    run: &Evaluation,
    distances: &DistanceMatrix,
    findings: &'a Findings,
    pictures: &mut Pictures<&'a str>,
) -> Vec<Row> {
    let mut tile = |item: usize| {
        let id = findings.ids[item].as_str();
        Tile::new(pictures.number(id), id, findings.labels.name(item))
    };
    let classes = findings.labels.classes();
    let mut rows = Vec::new();
    for query in run.scores.worst_queries(WORST_QUERIES) {
        let at = run.gallery.iter().position(|&item| item == query.item);
        let at = at.expect("every query is in the gallery");
        let ranked = ranking(distances, at);
        let is_stranger = |hit: usize| classes[run.gallery[hit]] != classes[query.item];
        // A hit list that is right as far as it shows would not say what went wrong.
        let first_miss = ranked.iter().position(|&hit| is_stranger(hit));
        let from = first_miss.filter(|_| query.measures.ft < 1.0).unwrap_or(0);
        let from = if from < HITS { 0 } else { from - 1 };
        rows.push(Row {
            note: format!(
                "average precision {}%, first tier {}%, first classmate at rank {}",
                percent(query.measures.map),
                percent(query.measures.ft),
                query.first_hit
            ),
            query: tile(query.item),
            hits: (ranked.iter().enumerate().skip(from).take(HITS))
                .map(|(rank, &hit)| Tile {
                    stranger: is_stranger(hit),
                    figures: vec![
                        ("rank", (rank + 1).to_string()),
                        ("distance", format!("{:.3}", distances.row(at)[hit])),
                    ],
                    ..tile(run.gallery[hit])
                })
                .collect(),
        });
    }
    rows
}
