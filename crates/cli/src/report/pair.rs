//! What the reports of two shapes share.

use askama::Template;
use isoshape::geometry::vec3::{add, scale, sub};
use isoshape::geometry::{Size, TriMesh};
use isoshape::mesh_ops::{perturb, shapes};

/// The side of a picture, in pixels.
pub const SIDE: usize = 560;

/// The colour of no difference. It is pale, so that the shading shows.
const PALE: [f64; 3] = [214.0, 226.0, 240.0];
pub const RED: [f64; 3] = [215.0, 0.0, 25.0];

/// Side by side, the shapes are apart by this share of their width.
const SPACING: f64 = 0.2;

/// The colour that is `share` of the way from pale to `full`, and no further.
pub fn tint(full: [f64; 3], share: f64) -> [u8; 3] {
    add(PALE, scale(sub(full, PALE), share.min(1.0))).map(|channel| channel.round() as u8)
}

/// A bar of colours in even steps, each with its label.
#[derive(Template)]
#[template(path = "color_scale.html")]
pub struct ColorScale {
    pub marks: Vec<([u8; 3], String)>,
}

/// One mesh with the second shape beside the first along x. The vertices of the first lead.
pub fn side_by_side([first, second]: &[TriMesh; 2]) -> TriMesh {
    let x = |vertex: &[f64; 3]| vertex[0];
    let end = first.vertices().iter().map(x).fold(f64::MIN, f64::max);
    let start = second.vertices().iter().map(x).fold(f64::MAX, f64::min);
    let gap = SPACING * Size::of(first).extent;
    shapes::join(
        first,
        &perturb::translate(second, [end - start + gap, 0.0, 0.0]),
    )
}
