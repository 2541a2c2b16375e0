//! Where a shape is put before it is drawn, so that its place in the file does not matter.

use std::f64::consts::{FRAC_PI_4, FRAC_PI_8, SQRT_2};

use isoshape_geometry::TriMesh;
use isoshape_geometry::vec3::{add, cross, dot, norm, scale, sub, unit};
use isoshape_numerics::linalg::symmetric_eigen;
use ndarray::Array2;

use crate::Error;

type Point = [f64; 3];

/// The core of a shape is the ball about its centroid that holds this share of its area.
const CORE_AREA: f64 = 0.99;
/// A face that begins this many radii of the core away is debris. It would shrink all the rest.
const DEBRIS_DISTANCE: f64 = 1.5;
/// Distances are counted in this many bins to find the core.
const BINS: usize = 256;
/// How strongly flat walls draw the axes to their normals. At this weight they decide where two
/// spreads are within about a tenth of the whole, as in a cube or a square table.
const WALLS_WEIGHT: f64 = 0.02;
/// How often each two axes are turned to their best angle.
const SWEEPS: usize = 6;

/// A shape along its principal axes, inside the unit ball.
pub(super) struct Framed {
    pub vertices: Vec<[f32; 3]>,
    pub faces: Vec<[u32; 3]>,
}

impl Framed {
    /// All integrals are exact on each triangle, so the tessellation does not matter either.
    pub fn new(mesh: &TriMesh) -> Result<Self, Error> {
        let faces = without_debris(mesh)?;
        let (centre, _) = centroid(mesh.vertices(), &faces)?;
        let offsets = Vec::from_iter(mesh.vertices().iter().map(|&p| sub(p, centre)));
        let axes = principal_axes(&offsets, &faces)?;
        let mut turned = offsets;
        for point in &mut turned {
            *point = axes.map(|axis| dot(axis, *point));
        }
        let signs = skew_signs(&turned, &faces);
        let (middle, radius) = enclosing_ball(&turned, &faces);
        let place = |&point: &Point| {
            [0, 1, 2].map(|axis| (signs[axis] * (point[axis] - middle[axis]) / radius) as f32)
        };
        Ok(Self {
            vertices: turned.iter().map(place).collect(),
            faces,
        })
    }
}

/// A face, with its normal at the length of its area.
struct Triangle {
    corners: [Point; 3],
    area_vector: Point,
    area: f64,
}

fn triangles<'a>(points: &'a [Point], faces: &'a [[u32; 3]]) -> impl Iterator<Item = Triangle> {
    faces.iter().map(|face| {
        let [a, b, c] = face.map(|vertex| points[vertex as usize]);
        let area_vector = scale(cross(sub(b, a), sub(c, a)), 0.5);
        Triangle {
            corners: [a, b, c],
            area_vector,
            area: norm(area_vector),
        }
    })
}

/// The centroid and the area.
fn centroid(points: &[Point], faces: &[[u32; 3]]) -> Result<(Point, f64), Error> {
    let (mut sum, mut area) = ([0.0; 3], 0.0);
    for triangle in triangles(points, faces) {
        let [a, b, c] = triangle.corners;
        sum = add(sum, scale(add(add(a, b), c), triangle.area / 3.0));
        area += triangle.area;
    }
    if !area.is_normal() {
        return Err(isoshape_mesh_ops::Error::NoArea { faces: faces.len() }.into());
    }
    Ok((scale(sum, area.recip()), area))
}

/// The faces that have area and are not far from the core.
fn without_debris(mesh: &TriMesh) -> Result<Vec<[u32; 3]>, Error> {
    let (points, faces) = (mesh.vertices(), mesh.faces());
    let (centre, area) = centroid(points, faces)?;
    let distances = Vec::from_iter(points.iter().map(|&p| norm(sub(p, centre))));
    let of_corners = |face: &[u32; 3]| face.map(|vertex| distances[vertex as usize]);
    let reach = |face: &[u32; 3]| of_corners(face).into_iter().fold(0.0, f64::max);
    let start = |face: &[u32; 3]| of_corners(face).into_iter().fold(f64::MAX, f64::min);

    let areas = Vec::from_iter(mesh.face_areas());
    let with_area = || faces.iter().zip(&areas).filter(|(_, area)| **area > 0.0);
    let farthest = with_area().map(|(face, _)| reach(face)).fold(0.0, f64::max);
    let mut area_by_reach = [0.0; BINS];
    for (face, area) in with_area() {
        let bin = (reach(face) / farthest * BINS as f64) as usize;
        area_by_reach[bin.min(BINS - 1)] += area;
    }
    let mut inside = 0.0;
    let bins_within_core = area_by_reach.iter().take_while(|&&bin| {
        inside += bin;
        inside < CORE_AREA * area
    });
    let core = farthest * (bins_within_core.count() + 1) as f64 / BINS as f64;
    let kept = with_area().filter(|(face, _)| start(face) <= DEBRIS_DISTANCE * core);
    Ok(kept.map(|(face, _)| *face).collect())
}

/// For points about their centroid: three unit axes, the one of least spread first.
fn principal_axes(points: &[Point], faces: &[[u32; 3]]) -> Result<[Point; 3], Error> {
    let moments = Moments::new(points, faces);
    let spread = Array2::from_shape_fn((3, 3), |(row, column)| moments.positions[row][column]);
    let (_, columns) = symmetric_eigen(spread.view())?;
    let mut axes = [0, 1, 2].map(|axis| [0, 1, 2].map(|row| columns[[row, axis]]));
    for (first, second) in [(0, 1), (0, 2), (1, 2)].repeat(SWEEPS) {
        let turned = |angle: f64| {
            let (u, v, (sin, cos)) = (axes[first], axes[second], angle.sin_cos());
            [
                add(scale(u, cos), scale(v, sin)),
                sub(scale(v, cos), scale(u, sin)),
            ]
        };
        // A quartic, summed over two axes at the angle θ, is c + a cos 4θ + b sin 4θ.
        let fit = |angle| {
            turned(angle)
                .map(|axis| moments.fit(axis))
                .iter()
                .sum::<f64>()
        };
        let constant = 0.5 * (fit(0.0) + fit(FRAC_PI_4));
        let best = 0.25 * (fit(FRAC_PI_8) - constant).atan2(fit(0.0) - constant);
        [axes[first], axes[second]] = turned(best);
    }
    axes.sort_by(|&a, &b| moments.spread(a).total_cmp(&moments.spread(b)));
    Ok(axes)
}

/// What decides the axes.
struct Moments {
    /// The mean of p pᵀ, scaled to a trace of 1.
    positions: [Point; 3],
    /// The mean of q qᵀ, for the [`products`] q of the normal.
    normals: [[f64; 6]; 6],
}

impl Moments {
    fn new(points: &[Point], faces: &[[u32; 3]]) -> Self {
        let (mut positions, mut normals, mut area) = ([[0.0; 3]; 3], [[0.0; 6]; 6], 0.0);
        for triangle in triangles(points, faces) {
            let [a, b, c] = triangle.corners;
            // ∫ p pᵀ = area / 12 · (a aᵀ + b bᵀ + c cᵀ + s sᵀ), for s = a + b + c
            for p in [a, b, c, add(add(a, b), c)] {
                for row in 0..3 {
                    positions[row] = add(positions[row], scale(p, p[row] * triangle.area));
                }
            }
            let q = products(unit(triangle.area_vector));
            for row in 0..6 {
                for column in 0..6 {
                    normals[row][column] += triangle.area * q[row] * q[column];
                }
            }
            area += triangle.area;
        }
        let trace = positions[0][0] + positions[1][1] + positions[2][2];
        Self {
            positions: positions.map(|row| scale(row, trace.recip())),
            normals: normals.map(|row| row.map(|sum| sum / area)),
        }
    }

    fn spread(&self, axis: Point) -> f64 {
        dot(axis, self.positions.map(|row| dot(row, axis)))
    }

    /// Summed over three axes, the first term is greatest for the principal ones, and the second,
    /// the mean of (normal · axis)⁴, for those that face the walls.
    fn fit(&self, axis: Point) -> f64 {
        let q = products(axis);
        let term = |at: usize| self.normals[at / 6][at % 6] * q[at / 6] * q[at % 6];
        self.spread(axis).powi(2) + WALLS_WEIGHT * (0..36).map(term).sum::<f64>()
    }
}

/// Six values whose dot product is the square of that of the vectors.
fn products([x, y, z]: Point) -> [f64; 6] {
    [
        x * x,
        y * y,
        z * z,
        SQRT_2 * x * y,
        SQRT_2 * x * z,
        SQRT_2 * y * z,
    ]
}

/// The sign of the third moment along each axis. A mirrored copy so gets the same frame.
fn skew_signs(points: &[Point], faces: &[[u32; 3]]) -> Point {
    let mut skews = [0.0; 3];
    for triangle in triangles(points, faces) {
        for (axis, skew) in skews.iter_mut().enumerate() {
            let [a, b, c] = triangle.corners.map(|corner| corner[axis]);
            // ∫ x³ = area / 10 · the sum of all products of three of a, b and c
            *skew += triangle.area * ((a + b + c) * (a * a + b * b + c * c) + a * b * c);
        }
    }
    skews.map(f64::signum)
}

/// The middle of the faces' box, and the distance from there to their farthest corner.
fn enclosing_ball(points: &[Point], faces: &[[u32; 3]]) -> (Point, f64) {
    let corners = || faces.iter().flatten().map(|&at| points[at as usize]);
    let (mut low, mut high) = ([f64::MAX; 3], [f64::MIN; 3]);
    for corner in corners() {
        for axis in 0..3 {
            low[axis] = low[axis].min(corner[axis]);
            high[axis] = high[axis].max(corner[axis]);
        }
    }
    let middle = scale(add(low, high), 0.5);
    let squares = corners().map(|corner| dot(sub(corner, middle), sub(corner, middle)));
    (middle, squares.fold(0.0, f64::max).sqrt())
}
