//! Rows of captioned thumbnails. Each picture is stored once, however often it shows.

use std::collections::HashMap;
use std::hash::Hash;

use askama::Template;
use rayon::prelude::*;

use crate::console::plain;

/// Pictures shrink as their number grows, to about this many pixels in all: some 2.5 MB.
const PIXELS: usize = 12_000_000;

/// The shapes that a page shows, numbered in order of first appearance.
pub struct Pictures<K>(HashMap<K, usize>);

impl<K: Hash + Eq + Sync> Pictures<K> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn number(&mut self, shape: K) -> usize {
        let next = self.0.len();
        *self.0.entry(shape).or_insert(next)
    }

    /// The data URI of each number. `draw` gets a shape and the side in pixels; if it gives none,
    /// the tile stays blank.
    pub fn draw(&self, draw: impl Fn(&K, usize) -> Option<String> + Sync) -> Vec<(usize, String)> {
        let side = (PIXELS / self.0.len().max(1)).isqrt().clamp(80, 240);
        let mut uris: Vec<_> = (self.0.par_iter())
            .filter_map(|(shape, &number)| Some((number, draw(shape, side)?)))
            .collect();
        uris.sort_unstable();
        uris
    }
}

/// A query and its hits.
#[derive(Template)]
#[template(path = "row.html")]
pub struct Row {
    /// Follows the query's id in the heading.
    pub note: String,
    pub query: Tile,
    pub hits: Vec<Tile>,
}

pub struct Tile {
    pub picture: usize,
    pub id: String,
    pub class: Option<String>,
    /// Whether it is known to be of another class than the query.
    pub stranger: bool,
    /// Whether it is a hit only because nothing is more similar.
    pub unrelated: bool,
    /// Named values.
    pub figures: Vec<(&'static str, String)>,
}

impl Tile {
    pub fn new(picture: usize, id: &str, class: Option<&str>) -> Self {
        Self {
            picture,
            id: plain(id),
            class: class.map(plain),
            stranger: false,
            unrelated: false,
            figures: Vec::new(),
        }
    }
}
