//! The report of `duplicates`: each group beside its relatives.

use anyhow::Result;
use askama::Template;
use isoshape::matching::unit_change;
use isoshape::mesh_io::TriMesh;
use isoshape::{DuplicateGroup, Relative};

use super::render::thumbnail;
use super::tiles::{Pictures, Tile};
use crate::console::plain;
use crate::table::significant;

#[derive(Template)]
#[template(path = "duplicates.html")]
struct Page {
    title: String,
    summary: String,
    groups: Vec<Group>,
    pictures: Vec<(usize, String)>,
}

/// Its members look alike, so they share one picture.
struct Group {
    ids: Vec<String>,
    note: String,
    picture: usize,
    related: Vec<Tile>,
}

/// The page. `mesh` gives the mesh of an id, or none if its tile is to stay blank.
pub fn html(
    summary: &str,
    groups: &[DuplicateGroup],
    mesh: impl Fn(&str) -> Option<TriMesh> + Sync,
) -> Result<String> {
    let (mut pictures, mut shown) = (Pictures::new(), Vec::new());
    for group in groups {
        let picture = pictures.number(&group.ids[0]);
        let related = group.related.iter();
        shown.push(Group {
            ids: group.ids.iter().map(plain).collect(),
            note: match group.ids.len() {
                1 => "no duplicate".into(),
                2 => "1 duplicate".into(),
                count => format!("{} duplicates", count - 1),
            },
            picture,
            related: related
                .map(|relative| tile(relative, pictures.number(&relative.id)))
                .collect(),
        });
    }
    let page = Page {
        title: "Duplicates".into(),
        summary: plain(summary),
        groups: shown,
        pictures: pictures.draw(|id, side| thumbnail(&mesh(id)?, side).ok()),
    };
    Ok(page.render()?)
}

fn tile(relative: &Relative, picture: usize) -> Tile {
    let mut heading = relative.relation.to_string();
    if let Some(change) = unit_change(relative.scale_ratio) {
        heading = format!("{heading}: {change}");
    }
    let mut tile = Tile::new(picture, &relative.id, Some(&heading));
    tile.figures
        .push(("scale", significant(relative.scale_ratio, 4)));
    let deviation = relative
        .deviation
        .map(|deviation| ("deviation", significant(deviation, 2)));
    tile.figures.extend(deviation);
    tile
}
