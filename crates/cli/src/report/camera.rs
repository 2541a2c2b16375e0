//! From where a shape is drawn: upright, and at an angle, so that its depth shows.

use isoshape::geometry::vec3::{add, cross, dot, scale, sub};
use isoshape::mesh_io::TriMesh;
use isoshape::mesh_ops::render::{BACKGROUND, depth_images};
use isoshape::ndarray::Array2;
use isoshape::numerics::linalg::symmetric_eigen;

pub type Point = [f64; 3];
/// Right, up and towards the viewer.
type Axes = [Point; 3];

const Y_UP: Axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
const Z_UP: Axes = [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]];
/// The share of a picture's side that the shape fills.
const FILL: f64 = 0.92;
/// The pixels a side of the images by which a view is judged.
const TRIAL_SIDE: usize = 64;
/// A shape lies askew in its file if its box there is this many times that of its principal axes.
const ASKEW: f64 = 1.6;
/// A shape stands on the part within this share of its height from the ground.
const BASE_HEIGHT: f32 = 0.04;
/// Top and bottom that differ by less than this share of the height mirror each other.
const MIRRORED: f32 = 0.02;
/// Degrees to the side of the front, and above the ground. None looks along an axis.
const AZIMUTHS: [f64; 4] = [30.0, 60.0, -30.0, -60.0];
const LOW: f64 = 18.0;
const HIGH: f64 = 50.0;
/// A view from high up is less natural, so its silhouette counts for this much.
const HIGH_DISCOUNT: f64 = 0.8;

/// An orthographic view, and the square of it that a picture shows.
#[derive(Clone, Copy)]
pub struct Camera {
    axes: Axes,
    /// The corners of the box that is in view, along the axes.
    low: Point,
    high: Point,
}

impl Camera {
    /// The view that shows most of `mesh`, among those that have it upright.
    pub fn showing(mesh: &TriMesh) -> Self {
        let upright = upright(mesh);
        let mut trials = Vec::new();
        for (elevation, worth) in [(LOW, 1.0), (HIGH, HIGH_DISCOUNT)] {
            for azimuth in AZIMUTHS {
                let camera = Self::along(orbit(upright, azimuth, elevation), &[mesh]);
                trials.push((worth * camera.silhouette(mesh), camera));
            }
        }
        first_best(trials)
    }

    /// The same direction, with all of `meshes` in view. They are then drawn at one scale.
    pub fn framing(self, meshes: &[&TriMesh]) -> Self {
        Self::along(self.axes, meshes)
    }

    /// From the opposite side, with the same things in view.
    pub fn behind(self) -> Self {
        let [right, up, towards] = self.axes;
        Self {
            axes: [scale(right, -1.0), up, scale(towards, -1.0)],
            low: [-self.high[0], self.low[1], -self.high[2]],
            high: [-self.low[0], self.high[1], -self.low[2]],
        }
    }

    fn along(axes: Axes, meshes: &[&TriMesh]) -> Self {
        let (mut low, mut high) = ([f64::MAX; 3], [f64::MIN; 3]);
        for mesh in meshes {
            for &corner in mesh.faces().as_flattened() {
                for axis in 0..3 {
                    let at = dot(axes[axis], mesh.vertices()[corner as usize]);
                    (low[axis], high[axis]) = (low[axis].min(at), high[axis].max(at));
                }
            }
        }
        Self { axes, low, high }
    }

    /// A vector as right, up and towards the viewer.
    pub fn turn(self, vector: Point) -> Point {
        self.axes.map(|axis| dot(axis, vector))
    }

    /// Where `position` lies in the box that is in view, from 0 to 1 along each of its sides.
    pub fn place_in_view(self, position: Point) -> Point {
        let (offset, sides) = (sub(self.turn(position), self.low), sub(self.high, self.low));
        [0, 1, 2].map(|axis| (offset[axis] / sides[axis].max(f64::MIN_POSITIVE)).clamp(0.0, 1.0))
    }

    /// The vertices in the pixels of a square of `side`, with depth 0 in the middle of the view.
    pub fn project(self, mesh: &TriMesh, side: usize) -> Vec<[f32; 3]> {
        let middle = scale(add(self.low, self.high), 0.5);
        let (zoom, half) = (side as f64 / self.width(), side as f64 / 2.0);
        let place = |&position: &Point| {
            let [x, y, z] = scale(sub(self.turn(position), middle), zoom);
            [half + x, half - y, z].map(|at| at as f32)
        };
        mesh.vertices().iter().map(place).collect()
    }

    /// The side of the picture, in the mesh's units.
    fn width(self) -> f64 {
        let [width, height, _] = sub(self.high, self.low);
        width.max(height) / FILL
    }

    fn trial_images(self, mesh: &TriMesh) -> [Vec<f32>; 2] {
        depth_images(&self.project(mesh, TRIAL_SIDE), mesh.faces(), TRIAL_SIDE)
    }

    /// In proportion to the area that `mesh` covers.
    fn silhouette(self, mesh: &TriMesh) -> f64 {
        let [front, _] = self.trial_images(mesh);
        let pixels = front.iter().filter(|&&depth| depth != BACKGROUND).count();
        pixels as f64 * self.width().powi(2)
    }
}

/// The first of the choices with the highest score. There is at least one.
fn first_best<T>(choices: impl IntoIterator<Item = (f64, T)>) -> T {
    let best = choices.into_iter().min_by(|a, b| b.0.total_cmp(&a.0));
    best.expect("there are choices").1
}

fn orbit([right, up, front]: Axes, azimuth: f64, elevation: f64) -> Axes {
    let turned = |from: Point, to: Point, degrees: f64| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        add(scale(from, cos), scale(to, sin))
    };
    let level = turned(front, right, azimuth);
    let towards = turned(level, up, elevation);
    let right = cross(up, level);
    [right, cross(towards, right), towards]
}

/// Files do not say which way is up. Most have y or z up; a shape that lies askew may have any
/// of its principal axes.
fn upright(mesh: &TriMesh) -> Axes {
    let volume = |axes: Axes| {
        let camera = Camera::along(axes, &[mesh]);
        let sides = sub(camera.high, camera.low);
        // The margin gives a flat sheet a volume.
        let margin = 0.02 * camera.width();
        sides.iter().map(|side| side + margin).product::<f64>()
    };
    let mut choices = vec![Z_UP, Y_UP];
    if let Some(axes) = principal_axes(mesh).filter(|&axes| volume(Y_UP) > ASKEW * volume(axes)) {
        choices.clear();
        for (up, front) in [(0, 1), (1, 0), (2, 0)] {
            for sign in [1.0, -1.0] {
                let (up, front) = (scale(axes[up], sign), axes[front]);
                choices.push([cross(up, front), up, front]);
            }
        }
    }
    first_best(choices.into_iter().map(|axes| (standing(mesh, axes), axes)))
}

/// From the thinnest direction to the longest.
fn principal_axes(mesh: &TriMesh) -> Option<Axes> {
    let (areas, total) = (mesh.vertex_areas(), mesh.area());
    let mut centre = [0.0; 3];
    for (&position, area) in mesh.vertices().iter().zip(&areas) {
        centre = add(centre, scale(position, area / total));
    }
    let mut spread = Array2::<f64>::zeros((3, 3));
    for (&position, area) in mesh.vertices().iter().zip(&areas) {
        let offset = sub(position, centre);
        for ((i, j), entry) in spread.indexed_iter_mut() {
            *entry += area / total * offset[i] * offset[j] / total;
        }
    }
    let (_, vectors) = symmetric_eigen(spread.view()).ok()?;
    Some([0, 1, 2].map(|axis| [0, 1, 2].map(|row| vectors[[row, axis]])))
}

/// How likely `mesh` is to stand this way up: things have a wide base, and a top that is unlike
/// their bottom (after Fu, Cohen-Or, Dror and Sheffer 2008).
fn standing(mesh: &TriMesh, [right, up, front]: Axes) -> f64 {
    let from_above = Camera::along([right, scale(front, -1.0), up], &[mesh]);
    let [top, bottom] = from_above.trial_images(mesh);
    let covered = Vec::from_iter((0..top.len()).filter(|&pixel| top[pixel] != BACKGROUND));
    let greatest = |image: &[f32]| image.iter().copied().fold(BACKGROUND, f32::max);
    let ground = greatest(&bottom);
    // At least a pixel, so that a flat sheet is all base.
    let height = (greatest(&top) + ground).max(1.0);
    let touches = |pixel: &usize| bottom[*pixel] >= ground - BASE_HEIGHT * height;
    let base = Vec::from_iter(covered.iter().copied().filter(touches));
    let width_of_base = (box_area(&base) / box_area(&covered).max(1.0)).sqrt();

    let difference = |&pixel: &usize| (top[pixel] - bottom[pixel]).abs();
    let unlike = covered.iter().map(difference).sum::<f32>() / covered.len().max(1) as f32;
    f64::from(width_of_base + (unlike / (MIRRORED * height)).min(1.0))
}

/// The area of the smallest upright box around `pixels` of a trial image.
fn box_area(pixels: &[usize]) -> f32 {
    let span = |coordinate: fn(&usize) -> usize| {
        let coordinates = pixels.iter().map(coordinate);
        let ends = coordinates.clone().min().zip(coordinates.max());
        ends.map_or(0, |(least, most)| most - least + 1)
    };
    (span(|pixel| pixel % TRIAL_SIDE) * span(|pixel| pixel / TRIAL_SIDE)) as f32
}
