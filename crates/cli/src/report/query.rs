//! The report of `query` and `demo`: each query beside its hits.

use std::collections::HashMap;

use anyhow::Result;
use askama::Template;
use isoshape::mesh_io::TriMesh;

use super::render::thumbnail;
use super::tiles::{Pictures, Row, Tile};
use crate::console::plain;
use crate::table::significant;

/// A shape that was searched for.
pub struct Query<'a> {
    pub id: &'a str,
    /// Its class, if that is known. Hits of another class are marked.
    pub class: Option<&'a str>,
    /// What its hits say of it.
    pub verdict: Option<String>,
    pub mesh: &'a TriMesh,
    pub hits: Vec<Hit<'a>>,
}

/// A shape that was found. Hits with one id are one shape.
pub struct Hit<'a> {
    pub id: &'a str,
    pub class: Option<&'a str>,
    /// What the ranking is by.
    pub distance: f32,
    /// The distance that does not depend on the collection.
    pub fingerprint_distance: f32,
    /// Its lengths over the query's.
    pub scale_ratio: f64,
    /// Whether it is no nearer than unrelated shapes are.
    pub unrelated: bool,
    /// How many copies were folded into it.
    pub copies: usize,
    pub mesh: &'a TriMesh,
}

#[derive(Template)]
#[template(path = "query.html")]
struct Page {
    title: String,
    summary: String,
    rows: Vec<Row>,
    pictures: Vec<(usize, String)>,
}

/// A query's mesh is its own, even if a hit has the same id.
#[derive(PartialEq, Eq, Hash)]
enum Shown<'a> {
    Query(usize),
    Hit(&'a str),
}

/// The page, with a sentence of `summary` under its `title`.
pub fn html(title: &str, summary: &str, queries: &[Query]) -> Result<String> {
    let (mut pictures, mut rows) = (Pictures::new(), Vec::new());
    let mut meshes = HashMap::new();
    for (at, query) in queries.iter().enumerate() {
        let tile = |hit: &Hit, picture| Tile {
            stranger: query
                .class
                .zip(hit.class)
                .is_some_and(|(own, other)| own != other),
            unrelated: hit.unrelated,
            figures: [
                ("distance", format!("{:.3}", hit.distance)),
                ("fingerprint", format!("{:.3}", hit.fingerprint_distance)),
                ("scale", significant(hit.scale_ratio, 3)),
            ]
            .into_iter()
            .chain((hit.copies > 0).then(|| ("copies", hit.copies.to_string())))
            .collect(),
            ..Tile::new(picture, hit.id, hit.class)
        };
        meshes.extend(query.hits.iter().map(|hit| (hit.id, hit.mesh)));
        rows.push(Row {
            note: query.verdict.clone().unwrap_or_default(),
            query: Tile::new(pictures.number(Shown::Query(at)), query.id, query.class),
            hits: query
                .hits
                .iter()
                .map(|hit| tile(hit, pictures.number(Shown::Hit(hit.id))))
                .collect(),
        });
    }
    let pictures = pictures.draw(|shown, side| match shown {
        Shown::Query(at) => thumbnail(queries[*at].mesh, side).ok(),
        Shown::Hit(id) => thumbnail(meshes[id], side).ok(),
    });
    let page = Page {
        title: plain(title),
        summary: plain(summary),
        rows,
        pictures,
    };
    Ok(page.render()?)
}
