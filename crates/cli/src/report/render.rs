//! Pictures of meshes: orthographic, shaded on both sides, outlined and antialiased.

use anyhow::Result;
use isoshape::geometry::connectivity::Buckets;
use isoshape::geometry::vec3::{add, cross, dot, scale, sub, unit};
use isoshape::mesh_io::TriMesh;
use isoshape::mesh_ops::render::visible_faces;
use isoshape::mesh_ops::{drop_specks, repair};

use super::camera::{Camera, Point};
use super::picture::{data_uri, rgb_data_uri};

/// Samples along each side of a pixel.
const SAMPLES: usize = 3;
/// Faces whose normals have a smaller cosine than this meet in a crease, which is not smoothed.
const CREASE: f64 = 0.8;
/// A vertex with more faces than this is the hub of a fan, and is not smoothed either.
const LARGEST_FAN: usize = 32;
/// A sample that is this many samples in front of its neighbour's face is on an outline.
const STEP: f64 = 3.0;
/// The share of the light that is left on an outline.
const OUTLINE: f64 = 0.25;
/// Shadow, body, highlight and background. On one ramp, averaging shades also blends the outline.
const RAMP: [(f64, Point); 4] = [
    (0.0, [16.0, 38.0, 72.0]),
    (0.45, [62.0, 122.0, 186.0]),
    (0.8, [170.0, 208.0, 240.0]),
    (1.0, [255.0; 3]),
];
const SHADES: u8 = 40;
/// How much of the ramp a fully lit surface reaches.
const HIGHLIGHT: f64 = 0.8;
/// The share of a colour that shows without light, so that it can still be read off a scale.
const AMBIENT: f64 = 0.45;

/// A picture of `mesh`, `side` pixels square, as a data URI.
pub fn thumbnail(mesh: &TriMesh, side: usize) -> Result<String> {
    let (mesh, _) = drop_specks(&repair(mesh)?.mesh);
    let shade = |sample: &Sample| [HIGHLIGHT * sample.light, 0.0, 0.0];
    let pixels = draw(&mesh, Camera::showing(&mesh), side, [1.0; 3], shade);
    let index = |pixel: &Point| (pixel[0] * f64::from(SHADES)).round() as u8;
    let palette = Vec::from_iter((0..=SHADES).map(ramp_color));
    data_uri(&Vec::from_iter(pixels.iter().map(index)), &palette)
}

/// A picture of `mesh` with one of the `colors` at each vertex, `side` pixels square, as a data URI.
pub fn colored(mesh: &TriMesh, colors: &[[u8; 3]], camera: Camera, side: usize) -> Result<String> {
    let repaired = repair(mesh)?;
    let sources = repaired.input_vertices();
    let paint = |sample: &Sample| {
        let corners = repaired.mesh.faces()[sample.face];
        let colors = corners.map(|vertex| colors[sources[vertex as usize]].map(f64::from));
        let light = AMBIENT + (1.0 - AMBIENT) * sample.light;
        scale(blend(colors, sample.weights), light)
    };
    let pixels = draw(&repaired.mesh, camera, side, [255.0; 3], paint);
    let round = |pixel: &Point| pixel.map(|channel| channel.round() as u8);
    rgb_data_uri(&Vec::from_iter(pixels.iter().map(round)))
}

fn ramp_color(shade: u8) -> [u8; 3] {
    let t = f64::from(shade) / f64::from(SHADES);
    let upper = RAMP.partition_point(|stop| stop.0 < t).max(1);
    let ((from, low), (to, high)) = (RAMP[upper - 1], RAMP[upper]);
    add(low, scale(sub(high, low), (t - from) / (to - from))).map(|channel| channel.round() as u8)
}

/// A point of the surface that is in view.
struct Sample {
    face: usize,
    /// Of the face's corners.
    weights: Point,
    /// From 0 to 1.
    light: f64,
}

/// The pixels, row by row: each the mean of what `paint` makes of its samples.
fn draw(
    mesh: &TriMesh,
    camera: Camera,
    side: usize,
    background: Point,
    paint: impl Fn(&Sample) -> Point,
) -> Vec<Point> {
    let fine = side * SAMPLES;
    let points = camera.project(mesh, fine);
    let visible = visible_faces(&points, mesh.faces(), fine);
    let mut normals = CornerNormals::new(mesh, camera);
    let corners =
        |face: u32| mesh.faces()[face as usize].map(|v| points[v as usize].map(f64::from));
    let centre = |at: usize| [(at % fine) as f64 + 0.5, (at / fine) as f64 + 0.5, 0.0];
    // Of the plane of a face, so also beyond its edges.
    let depth = |face: u32, at: usize| {
        let corners = corners(face);
        blend(corners, corner_weights(corners, centre(at)))[2]
    };

    let mut pixels = vec![[0.0; 3]; side * side];
    for (at, &face) in visible.iter().enumerate() {
        let color = face.map_or(background, |face| {
            // At a crease the two planes meet between the samples, and at an outline they do not.
            let is_step = |next: usize| match visible.get(next) {
                Some(&Some(other)) if other == face => false,
                Some(&Some(other)) => {
                    let [here, there] = [at, next].map(|at| depth(face, at) - depth(other, at));
                    here.min(there) > STEP || here.max(there) < -STEP
                }
                _ => true,
            };
            let around = [at + 1, at + fine, at.wrapping_sub(1), at.wrapping_sub(fine)];
            let dimming = if around.into_iter().any(is_step) {
                OUTLINE
            } else {
                1.0
            };
            let weights = corner_weights(corners(face), centre(at));
            let face = face as usize;
            let light = dimming * lighting(unit(blend(normals.of(face), weights)));
            paint(&Sample {
                face,
                weights,
                light,
            })
        });
        let pixel = &mut pixels[at / fine / SAMPLES * side + at % fine / SAMPLES];
        *pixel = add(*pixel, scale(color, 1.0 / (SAMPLES * SAMPLES) as f64));
    }
    pixels
}

/// From 0 to 1, for a lamp above the viewer's left shoulder.
fn lighting(normal: Point) -> f64 {
    let lit = dot(normal, unit([-0.45, 0.6, 0.66])).max(0.0);
    // The term that faces the viewer keeps the unlit side from going flat.
    0.05 + 0.3 * normal[2].max(0.0) + 0.5 * lit + 0.15 * lit.powi(16)
}

/// The normals at the corners of faces, as the camera sees them. Each is the mean of only those
/// faces that continue its own, so that a flat side stays flat up to the rim of a hole.
struct CornerNormals<'a> {
    mesh: &'a TriMesh,
    camera: Camera,
    faces_around: Buckets<u32>,
    known: Vec<Option<[Point; 3]>>,
}

impl<'a> CornerNormals<'a> {
    fn new(mesh: &'a TriMesh, camera: Camera) -> Self {
        let faces = mesh.faces().iter().zip(0..);
        let corners = faces.flat_map(|(corners, face)| corners.map(|vertex| (vertex, face)));
        Self {
            mesh,
            camera,
            faces_around: Buckets::new(mesh.vertices().len(), corners),
            known: vec![None; mesh.faces().len()],
        }
    }

    fn of(&mut self, face: usize) -> [Point; 3] {
        *self.known[face].get_or_insert_with(|| {
            let area_vector = |face: usize| self.camera.turn(self.mesh.area_vector(face));
            let own = unit(area_vector(face));
            let own = scale(own, own[2].signum());
            self.mesh.faces()[face].map(|vertex| {
                let around = self.faces_around.of(vertex);
                if around.len() > LARGEST_FAN {
                    return own;
                }
                let mut sum = [0.0; 3];
                for other in around.iter().map(|&other| area_vector(other as usize)) {
                    // The sign makes up for faces that are wound the other way.
                    let cosine = dot(unit(other), own);
                    if cosine.abs() > CREASE {
                        sum = add(sum, scale(other, cosine.signum()));
                    }
                }
                unit(sum)
            })
        })
    }
}

fn blend(corners: [Point; 3], weights: Point) -> Point {
    [0, 1, 2].map(|axis| dot(weights, corners.map(|corner| corner[axis])))
}

/// The barycentric weights of a point in the plane of a projected triangle.
fn corner_weights([a, b, c]: [Point; 3], point: Point) -> Point {
    let areas = [(b, c), (c, a), (a, b)].map(|(p, q)| cross(sub(p, point), sub(q, point))[2]);
    let whole: f64 = areas.iter().sum();
    if whole == 0.0 {
        return [1.0 / 3.0; 3];
    }
    scale(areas, 1.0 / whole)
}
