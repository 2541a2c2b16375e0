//! Where a shape is put before it is drawn, so that its place in the file does not matter.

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
/// The weight of the normals' moments beside those of position. They settle the axes of a shape
/// that is spread equally, such as a cube.
const NORMALS_WEIGHT: f64 = 0.1;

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
    let (mut positions, mut normals) = ([[0.0; 3]; 3], [[0.0; 3]; 3]);
    for triangle in triangles(points, faces) {
        let [a, b, c] = triangle.corners;
        let normal = unit(triangle.area_vector);
        for row in 0..3 {
            // ∫ p pᵀ = area / 12 · (a aᵀ + b bᵀ + c cᵀ + s sᵀ), for s = a + b + c
            for p in [a, b, c, add(add(a, b), c)] {
                positions[row] = add(positions[row], scale(p, p[row] * triangle.area));
            }
            normals[row] = add(normals[row], scale(triangle.area_vector, normal[row]));
        }
    }
    let share = |moments: &[Point; 3], row: usize, column: usize| {
        moments[row][column] / (moments[0][0] + moments[1][1] + moments[2][2])
    };
    // A plate is spread least along its normal, so the two agree with opposite signs.
    let spread = Array2::from_shape_fn((3, 3), |(row, column)| {
        share(&positions, row, column) - NORMALS_WEIGHT * share(&normals, row, column)
    });
    let (_, axes) = symmetric_eigen(spread.view())?;
    Ok([0, 1, 2].map(|axis| [0, 1, 2].map(|row| axes[[row, axis]])))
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
