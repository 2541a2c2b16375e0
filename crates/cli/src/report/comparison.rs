//! The report of `compare`: both shapes in one pose, coloured by their distance from the other.

use anyhow::Result;
use askama::Template;
use isoshape::geometry::TriMesh;
use isoshape::matching::{Alignment, distances_to};
use isoshape::mesh_ops::{refine, repair};
use rayon::prelude::*;

use super::camera::Camera;
use super::pair::{ColorScale, RED, SIDE, side_by_side, tint};
use super::render::colored;
use crate::console::plain;
use crate::table::significant;

/// A mesh gets this many more vertices, so that a mark in the middle of a large face has a colour.
const MORE_VERTICES: usize = 40_000;

/// The scale has this many steps, with a number at each end of each.
const STEPS: usize = 4;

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
    scale: ColorScale,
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
        let color = |distance: &f64| tint(RED, distance / self.top);
        distances.iter().map(color).collect()
    }

    /// One mesh with the second shape beside the first along x, and the distance at each vertex.
    pub fn side_by_side(&self) -> (TriMesh, Vec<f64>) {
        (side_by_side(&self.meshes), self.distances.concat())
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
        let labels = marks.iter().map(|&distance| significant(distance, 3));
        let names = names.map(plain);
        let page = Page {
            title: "Two shapes compared".into(),
            summary: format!("{} against {}", names[0], names[1]),
            names,
            facts,
            scale: ColorScale {
                marks: self.colors(&marks).into_iter().zip(labels).collect(),
            },
            pictures: (0..4).into_par_iter().map(draw).collect::<Result<_>>()?,
        };
        Ok(page.render()?)
    }
}
