//! The report of `match`: both shapes in matching colours, and where they differ in local size.

use std::f64::consts::TAU;

use anyhow::Result;
use askama::Template;
use isoshape::geometry::TriMesh;
use isoshape::geometry::vec3::{dot, scale};
use isoshape::matching::correspondence::Correspondence;
use isoshape::ndarray::ArrayView1;
use rayon::prelude::*;

use super::camera::{Camera, Point};
use super::pair::{ColorScale, RED, SIDE, side_by_side, tint};
use super::render::colored;
use crate::console::plain;

/// Red, green and blue are each a wave, with so many periods across the width, height and depth of
/// the view. A plain ramp would change too slowly to show small errors.
const WAVES: [Point; 3] = [[1.1, 0.4, 0.0], [-0.3, 1.4, 0.3], [0.3, -0.6, 0.7]];
/// The least value of a channel, so that no part is black.
const DARKEST: f64 = 60.0;

/// The ratio of local sizes at the red end of the scale; its inverse is at the blue end.
const LARGEST_RATIO: f64 = 1.4;
const BLUE: [f64; 3] = [20.0, 80.0, 200.0];

/// Both meshes in the size and orientation of the second, with a colour at each vertex.
pub struct Painted<'a> {
    found: &'a Correspondence,
    meshes: [TriMesh; 2],
    colors: [Vec<[u8; 3]>; 2],
    /// For the second mesh.
    camera: Camera,
}

#[derive(Template)]
#[template(path = "correspondence.html")]
struct Page {
    title: String,
    names: [String; 2],
    facts: Vec<(&'static str, String)>,
    is_doubted: bool,
    scale: ColorScale,
    pictures: Vec<(usize, String)>,
}

impl<'a> Painted<'a> {
    pub fn new([first, second]: [&TriMesh; 2], found: &'a Correspondence) -> Result<Self> {
        let place = |&position: &Point| {
            let turned = found.rotation().map(|row| dot(row, position));
            scale(turned, found.scale_ratio())
        };
        let placed = first.vertices().iter().map(place).collect();
        let camera = Camera::showing(second);
        let second_colors = colors_by_place(second, camera);
        let first_colors = found.transfer(ArrayView1::from(&second_colors))?.to_vec();
        Ok(Self {
            found,
            meshes: [
                TriMesh::new(placed, first.faces().to_vec())?,
                second.clone(),
            ],
            colors: [first_colors, second_colors],
            camera,
        })
    }

    /// Both as one mesh, and its colours.
    pub fn side_by_side(&self) -> (TriMesh, Vec<[u8; 3]>) {
        (side_by_side(&self.meshes), self.colors.concat())
    }

    /// The page, with a table of `facts`.
    pub fn html(&self, names: [&str; 2], facts: Vec<(&'static str, String)>) -> Result<String> {
        let sizes = Vec::from_iter(self.found.local_scales().iter().copied().map(size_color));
        let [first, second] = &self.meshes;
        let subjects = [
            (first, &self.colors[0]),
            (second, &self.colors[1]),
            (first, &sizes),
        ];
        // Each from the front, and then each from behind.
        let draw = |number: usize| {
            let (mesh, colors) = subjects[number % subjects.len()];
            let front = self.camera.framing(&[mesh]);
            let camera = [front, front.behind()][number / subjects.len()];
            Ok((number, colored(mesh, colors, camera, SIDE)?))
        };
        let mark = |power: f64| {
            let ratio = LARGEST_RATIO.powf(power);
            (size_color(ratio), format!("{:+.0}%", 100.0 * (ratio - 1.0)))
        };
        let page = Page {
            title: "Two shapes matched".into(),
            names: names.map(plain),
            facts,
            is_doubted: self.found.quality().doubt.is_some(),
            scale: ColorScale {
                marks: [-1.0, -0.5, 0.0, 0.5, 1.0].map(mark).into(),
            },
            pictures: (0..2 * subjects.len())
                .into_par_iter()
                .map(draw)
                .collect::<Result<_>>()?,
        };
        Ok(page.render()?)
    }
}

fn colors_by_place(mesh: &TriMesh, camera: Camera) -> Vec<[u8; 3]> {
    let color = |&position: &Point| {
        let place = camera.place_in_view(position);
        WAVES.map(|wave| {
            let share = 0.5 + 0.5 * (TAU * dot(wave, place)).cos();
            (DARKEST + (255.0 - DARKEST) * share).round() as u8
        })
    };
    mesh.vertices().iter().map(color).collect()
}

fn size_color(ratio: f64) -> [u8; 3] {
    let full = if ratio > 1.0 { RED } else { BLUE };
    tint(full, ratio.log(LARGEST_RATIO).abs())
}
