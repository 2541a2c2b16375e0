//! Thumbnails: orthographic, shaded on both sides, and antialiased.

use std::f64::consts::PI;

use anyhow::Result;
use isoshape::geometry::vec3::{add, cross, dot, scale, sub, unit};
use isoshape::mesh_io::TriMesh;
use isoshape::mesh_ops::render::visible_faces;
use isoshape::mesh_ops::{drop_specks, orient, repair, simplify, vertex_normals};

use super::picture::data_uri;

type Point = [f64; 3];

/// More vertices than this do not show in a thumbnail.
const VERTICES: usize = 4000;
/// How many views are tried, and at how many pixels a side.
const VIEWS: usize = 48;
const TRIAL_SIDE: usize = 64;
/// Samples along each side of a pixel.
const SAMPLES: usize = 3;
/// A corner whose normal is further from its face's than this cosine lies on a crease.
const CREASE: f64 = 0.72;
/// Shadow, body, highlight and background. On one ramp, averaging shades also blends the outline.
const RAMP: [(f64, Point); 4] = [
    (0.0, [16.0, 38.0, 72.0]),
    (0.45, [62.0, 122.0, 186.0]),
    (0.8, [170.0, 208.0, 240.0]),
    (1.0, [255.0; 3]),
];
const SHADES: u8 = 40;

/// A picture of `mesh`, `side` pixels square, as a data URI.
pub fn thumbnail(mesh: &TriMesh, side: usize) -> Result<String> {
    let mesh = orient(&simplify(&drop_specks(&repair(mesh)?.mesh).0, VERTICES)?);
    let fine = side * SAMPLES;
    let samples = shade(&mesh, Camera::facing(telling_view(&mesh)), fine);
    let pixel = |at: usize| {
        let corner = (at / side * fine + at % side) * SAMPLES;
        let block = (0..SAMPLES).flat_map(|row| &samples[corner + row * fine..][..SAMPLES]);
        (block.sum::<f32>() * f32::from(SHADES) / (SAMPLES * SAMPLES) as f32).round() as u8
    };
    let pixels: Vec<_> = (0..side * side).map(pixel).collect();
    let palette: Vec<_> = (0..=SHADES).map(color).collect();
    data_uri(&pixels, &palette)
}

fn color(shade: u8) -> [u8; 3] {
    let t = f64::from(shade) / f64::from(SHADES);
    let upper = RAMP.partition_point(|stop| stop.0 < t).max(1);
    let ((from, low), (to, high)) = (RAMP[upper - 1], RAMP[upper]);
    add(low, scale(sub(high, low), (t - from) / (to - from))).map(|channel| channel.round() as u8)
}

/// The directions right, up, and towards the viewer.
#[derive(Clone, Copy)]
struct Camera([Point; 3]);

impl Camera {
    /// Models are built with z or y up; whichever lies more across the view stays up.
    fn facing(towards: Point) -> Self {
        let up = match towards[2].abs() > towards[1].abs().max(0.6) {
            true => [0.0, 1.0, 0.0],
            false => [0.0, 0.0, 1.0],
        };
        let right = unit(cross(up, towards));
        Self([right, cross(towards, right), towards])
    }

    fn turn(self, p: Point) -> Point {
        self.0.map(|axis| dot(axis, p))
    }

    /// The vertices in pixels, filling a square of `side`, and the pixels to one of the mesh's units.
    fn project(self, mesh: &TriMesh, side: usize) -> (Vec<[f32; 3]>, f64) {
        let turned: Vec<_> = mesh.vertices().iter().map(|&p| self.turn(p)).collect();
        let bound = |pick: fn(f64, f64) -> f64| -> Point {
            std::array::from_fn(|i| turned.iter().fold(turned[0][i], |m, p| pick(m, p[i])))
        };
        let (low, high) = (bound(f64::min), bound(f64::max));
        let (middle, span) = (scale(add(low, high), 0.5), sub(high, low));
        let (zoom, half) = (0.92 * side as f64 / span[0].max(span[1]), side as f64 / 2.0);
        let place = |&p: &Point| {
            let [x, y, z] = scale(sub(p, middle), zoom);
            [half + x, half - y, z].map(|at| at as f32)
        };
        (turned.iter().map(place).collect(), zoom)
    }
}

/// The direction with the largest silhouette, among those of a spiral over half the sphere.
fn telling_view(mesh: &TriMesh) -> Point {
    let trial = |i: usize| {
        let z = (i as f64 + 0.5) / VIEWS as f64;
        let (sin, cos) = (i as f64 * PI * (3.0 - 5f64.sqrt())).sin_cos();
        let radius = (1.0 - z * z).sqrt();
        let towards = [radius * cos, radius * sin, z];
        let (points, zoom) = Camera::facing(towards).project(mesh, TRIAL_SIDE);
        let faces = visible_faces(&points, mesh.faces(), TRIAL_SIDE);
        let pixels = faces.iter().flatten().count();
        (pixels as f64 / (zoom * zoom), towards)
    };
    let best = (0..VIEWS).map(trial).max_by(|a, b| a.0.total_cmp(&b.0));
    let (_, towards) = best.expect("there are views");
    // Opposite views have one silhouette; a fixed choice makes like models face the same way.
    scale(towards, dot(towards, [0.6, -1.0, 0.8]).signum())
}

/// The brightness of `side` x `side` samples, from 0 to 1 for the background.
fn shade(mesh: &TriMesh, camera: Camera, side: usize) -> Vec<f32> {
    let (points, _) = camera.project(mesh, side);
    let normals = vertex_normals(mesh);
    let light = unit([-0.45, 0.6, 0.66]);
    let brightness = |(at, visible): (usize, Option<u32>)| {
        let Some(face) = visible.map(|face| face as usize) else {
            return 1.0;
        };
        let vertices = mesh.faces()[face].map(|vertex| vertex as usize);
        let flat = camera.turn(unit(mesh.area_vector(face)));
        let normals = vertices.map(|vertex| {
            let smooth = camera.turn(normals[vertex]);
            let is_crease = dot(smooth, flat) <= CREASE;
            scale(if is_crease { flat } else { smooth }, flat[2].signum())
        });
        let centre = [(at % side) as f64 + 0.5, (at / side) as f64 + 0.5, 0.0];
        let weights = corner_weights(vertices.map(|at| points[at].map(f64::from)), centre);
        let normal = unit([0, 1, 2].map(|axis| dot(weights, normals.map(|normal| normal[axis]))));
        let lit = dot(normal, light).max(0.0);
        // The term that faces the viewer darkens outlines, and so parts crossing limbs.
        (0.04 + 0.24 * normal[2].max(0.0) + 0.4 * lit + 0.12 * lit.powi(16)) as f32
    };
    let faces = visible_faces(&points, mesh.faces(), side);
    faces.into_iter().enumerate().map(brightness).collect()
}

/// The barycentric weights of a point in a projected triangle, up to a common factor.
fn corner_weights([a, b, c]: [Point; 3], point: Point) -> Point {
    [(b, c), (c, a), (a, b)].map(|(p, q)| cross(sub(p, point), sub(q, point))[2].abs())
}
