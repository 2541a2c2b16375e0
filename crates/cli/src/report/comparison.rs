//! The report of `compare`: both shapes in one pose, coloured by their distance from the other.

use anyhow::Result;
use askama::Template;
use isoshape::geometry::vec3::{add, scale, sub};
use isoshape::geometry::{Size, TriMesh};
use isoshape::matching::{Alignment, distances_to};
use isoshape::mesh_ops::{perturb, refine, repair, shapes};
use rayon::prelude::*;

use super::camera::Camera;
use super::render::colored;
use crate::console::plain;
use crate::table::significant;

/// A mesh gets this many more vertices, so that a mark in the middle of a large face has a colour.
const MORE_VERTICES: usize = 40_000;

/// The side of a picture, in pixels.
const SIDE: usize = 560;

/// The ends of the colour scale. The first is pale, so that the shading shows.
const ON_SURFACE: [f64; 3] = [214.0, 226.0, 240.0];
const FARTHEST: [f64; 3] = [215.0, 0.0, 25.0];

/// The scale has this many steps, with a number at each end of each.
const STEPS: usize = 4;

/// Side by side, the shapes are apart by this share of their width.
const SPACING: f64 = 0.2;

/// Both meshes in the place and units of the first, with the distance of each vertex from the other.
pub struct Deviations {
    meshes: [TriMesh; 2],
    distances: [Vec<f64>; 2],
    /// The distance at the end of the colour scale.
    top: f64,
}

#[derive(Template)]
#[template(path = "comparison.html")]
struct Page {
    title: String,
    summary: String,
    names: [String; 2],
    facts: Vec<(&'static str, String)>,
    /// Each as a CSS colour, and its distance.
    scale: Vec<(String, String)>,
    pictures: Vec<(usize, String)>,
}

impl Deviations {
    pub fn new([first, second]: [&TriMesh; 2], alignment: &Alignment) -> Result<Self> {
        let (first, second) = (repair(first)?.mesh, repair(second)?.mesh);
        let back = alignment.transform.inverse();
        let (vertices, mut faces) = second.into_parts();
        if back.is_mirrored() {
            faces.iter_mut().for_each(|face| face.reverse());
        }
        let vertices = vertices.into_iter().map(|vertex| back.apply(vertex));
        let second = TriMesh::new(vertices.collect(), faces)?;

        let measure = |mesh: &TriMesh, other| {
            let fine = refine(mesh, mesh.vertices().len() + MORE_VERTICES);
            distances_to(other, fine.vertices()).map(|distances| (fine, distances))
        };
        let measured = rayon::join(|| measure(&first, &second), || measure(&second, &first));
        let ((first, of_first), (second, of_second)) = (measured.0?, measured.1?);
        Ok(Self {
            meshes: [first, second],
            distances: [of_first, of_second],
            // Rounding then stays at the pale end, and does not look like a difference.
            top: alignment.deviation.max(alignment.tolerance),
        })
    }

    /// The colour of each of `distances`.
    pub fn colors(&self, distances: &[f64]) -> Vec<[u8; 3]> {
        let color = |distance: &f64| {
            let share = (distance / self.top).min(1.0);
            add(ON_SURFACE, scale(sub(FARTHEST, ON_SURFACE), share)).map(|it| it.round() as u8)
        };
        distances.iter().map(color).collect()
    }

    /// One mesh with the second shape beside the first along x, and the distance at each vertex.
    pub fn side_by_side(&self) -> (TriMesh, Vec<f64>) {
        let [first, second] = &self.meshes;
        let along_x = |mesh: &TriMesh| {
            let values = mesh.vertices().iter().map(|vertex| vertex[0]);
            (
                values.clone().fold(f64::MAX, f64::min),
                values.fold(f64::MIN, f64::max),
            )
        };
        let ((_, end), (start, _)) = (along_x(first), along_x(second));
        let gap = SPACING * Size::of(first).extent;
        let beside = perturb::translate(second, [end - start + gap, 0.0, 0.0]);
        (shapes::join(first, &beside), self.distances.concat())
    }

    /// The page, with a table of `facts`.
    pub fn html(&self, names: [&str; 2], facts: Vec<(&'static str, String)>) -> Result<String> {
        let [first, second] = &self.meshes;
        let front = Camera::showing(first).framing(&[first, second]);
        let draw = |number: usize| {
            let (side, camera) = (number % 2, [front, front.behind()][number / 2]);
            let colors = self.colors(&self.distances[side]);
            Ok((number, colored(&self.meshes[side], &colors, camera, SIDE)?))
        };
        let marks = Vec::from_iter((0..=STEPS).map(|step| self.top * step as f64 / STEPS as f64));
        let mark = |([red, green, blue], &distance): ([u8; 3], _)| {
            (
                format!("rgb({red} {green} {blue})"),
                significant(distance, 3),
            )
        };
        let names = names.map(plain);
        let page = Page {
            title: "Two shapes compared".into(),
            summary: format!("{} against {}", names[0], names[1]),
            names,
            facts,
            scale: self
                .colors(&marks)
                .into_iter()
                .zip(&marks)
                .map(mark)
                .collect(),
            pictures: (0..4).into_par_iter().map(draw).collect::<Result<_>>()?,
        };
        Ok(page.render()?)
    }
}
