//! The nearest point of a surface.

use std::ops::Range;

use isoshape_geometry::TriMesh;

use super::transform::Point;
use super::triangle::{self, Triangle, squared_distance};

/// A leaf holds at most this many triangles.
const LEAF: usize = 4;

/// The bits of a Morton code along each axis.
const BITS: u32 = 21;

/// Boxes within boxes around the triangles of a mesh, split where their Morton codes first differ
/// (Lauterbach et al. 2009). Building costs little more than one sort.
pub(super) struct TriangleTree {
    /// Neighbours in this order are mostly neighbours in space.
    triangles: Vec<Triangle>,
    /// The face of the mesh that each triangle is.
    faces: Vec<u32>,
    /// The root is the last.
    nodes: Vec<Node>,
}

/// A point on the surface.
#[derive(Debug, Clone, Copy)]
pub(super) struct Foot {
    pub position: Point,
    pub distance: f64,
    /// Its place in [`TriangleTree::triangles`].
    pub triangle: usize,
}

struct Node {
    bounds: Bounds,
    content: Content,
}

enum Content {
    /// The first, and the one past the last.
    Triangles([u32; 2]),
    Halves([u32; 2]),
}

#[derive(Clone, Copy)]
struct Bounds {
    low: Point,
    high: Point,
}

impl TriangleTree {
    pub fn new(mesh: &TriMesh) -> Self {
        let count = mesh.faces().len();
        let middles = Vec::from_iter((0..count).map(|face| triangle::middle(&mesh.corners(face))));
        let bounds = Bounds::around(&middles);
        let codes = middles.iter().map(|&middle| bounds.morton_code(middle));
        let mut order = Vec::from_iter(codes.zip(0_u32..));
        order.sort_unstable();
        let (codes, faces): (Vec<u64>, Vec<u32>) = order.into_iter().unzip();
        let mut tree = Self {
            triangles: Vec::from_iter(faces.iter().map(|&face| mesh.corners(face as usize))),
            faces,
            nodes: Vec::with_capacity(count),
        };
        tree.build(&codes, 0..count);
        tree
    }

    pub fn triangles(&self) -> &[Triangle] {
        &self.triangles
    }

    /// The face of the mesh that a triangle is.
    pub fn face(&self, triangle: usize) -> usize {
        self.faces[triangle] as usize
    }

    /// The nearest point of the surface, if it is nearer than `reach`. The search ends early at
    /// any point that is within `enough`.
    pub fn nearest_within(&self, point: Point, reach: f64, enough: f64) -> Option<Foot> {
        let mut nearest = None;
        let gap = |bounds: &Bounds| bounds.squared_distance(point);
        let mut visit = |triangle: usize, least: f64| {
            let position = triangle::nearest_point(&self.triangles[triangle], point, least)?;
            let squared = squared_distance(position, point);
            nearest = Some(Foot {
                position,
                distance: squared.sqrt(),
                triangle,
            });
            Some(if squared <= enough * enough {
                0.0
            } else {
                squared
            })
        };
        self.least(self.nodes.len() - 1, reach * reach, &gap, &mut visit);
        nearest
    }

    /// The nearest point of the surface. It is found sooner if the triangle `guess` is near.
    pub fn nearest(&self, point: Point, guess: usize) -> Foot {
        let guessed = self.nearest_on(guess, point);
        let nearer = self.nearest_within(point, guessed.distance, 0.0);
        nearer.unwrap_or(guessed)
    }

    /// The nearest point of one triangle.
    pub fn nearest_on(&self, triangle: usize, point: Point) -> Foot {
        let corners = &self.triangles[triangle];
        let position = triangle::nearest_point(corners, point, f64::INFINITY).unwrap_or(corners[0]);
        Foot {
            position,
            distance: squared_distance(position, point).sqrt(),
            triangle,
        }
    }

    /// How far from `origin`, either way but beyond `skip`, the line along the unit `direction`
    /// first meets the surface. It is infinite if it never does.
    pub fn first_crossing(&self, origin: Point, direction: Point, skip: f64) -> f64 {
        let gap = |bounds: &Bounds| bounds.distance_along(origin, direction);
        let mut visit = |triangle: usize, least: f64| {
            triangle::crossing(&self.triangles[triangle], origin, direction)
                .filter(|distance| (skip..least).contains(distance))
        };
        self.least(self.nodes.len() - 1, f64::INFINITY, &gap, &mut visit)
    }

    /// The least of `least` and the values of the triangles under `node`. `gap` is a lower bound
    /// of the values in a box, and `visit` gives a triangle's value if it is a new least.
    fn least(
        &self,
        mut node: usize,
        mut least: f64,
        gap: &impl Fn(&Bounds) -> f64,
        visit: &mut impl FnMut(usize, f64) -> Option<f64>,
    ) -> f64 {
        loop {
            match self.nodes[node].content {
                Content::Triangles([start, end]) => {
                    for triangle in start..end {
                        if least > 0.0 {
                            least = visit(triangle as usize, least).unwrap_or(least);
                        }
                    }
                    return least;
                }
                Content::Halves([first, second]) => {
                    let measure = |half| (half as usize, gap(&self.nodes[half as usize].bounds));
                    let (mut near, mut near_gap) = measure(first);
                    let (mut far, mut far_gap) = measure(second);
                    if far_gap < near_gap {
                        (near, near_gap, far, far_gap) = (far, far_gap, near, near_gap);
                    }
                    // Mostly one half is out of reach, and going on with the other needs no call.
                    node = near;
                    if far_gap < least {
                        least = self.least(near, least, gap, visit);
                        (node, near_gap) = (far, far_gap);
                    }
                    if near_gap >= least {
                        return least;
                    }
                }
            }
        }
    }

    /// Adds the nodes over a range of the triangles, and returns the index of their root.
    fn build(&mut self, codes: &[u64], range: Range<usize>) -> u32 {
        let node = if range.len() <= LEAF {
            Node {
                bounds: Bounds::around(self.triangles[range.clone()].as_flattened()),
                content: Content::Triangles([range.start as u32, range.end as u32]),
            }
        } else {
            let own = &codes[range.clone()];
            let lower_half = match (own[0] ^ own[own.len() - 1]).checked_ilog2() {
                Some(bit) => own.partition_point(|code| code >> bit & 1 == 0),
                None => own.len() / 2,
            };
            let split = range.start + lower_half;
            let halves = [range.start..split, split..range.end].map(|half| self.build(codes, half));
            let [first, second] = halves.map(|half| self.nodes[half as usize].bounds);
            Node {
                bounds: Bounds::around(&[first.low, first.high, second.low, second.high]),
                content: Content::Halves(halves),
            }
        };
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }
}

impl Bounds {
    #[inline]
    fn around(points: &[Point]) -> Self {
        let (mut low, mut high) = (points[0], points[0]);
        for point in points {
            for axis in 0..3 {
                low[axis] = lesser(low[axis], point[axis]);
                high[axis] = greater(high[axis], point[axis]);
            }
        }
        Self { low, high }
    }

    #[inline(always)]
    fn squared_distance(&self, point: Point) -> f64 {
        let clamp = |axis: usize| lesser(greater(point[axis], self.low[axis]), self.high[axis]);
        squared_distance(point, [clamp(0), clamp(1), clamp(2)])
    }

    /// How far from `origin`, either way, a line enters the box. It is infinite if it misses.
    fn distance_along(&self, origin: Point, direction: Point) -> f64 {
        let (mut enters, mut leaves) = (f64::NEG_INFINITY, f64::INFINITY);
        for axis in 0..3 {
            let [low, high] =
                [self.low, self.high].map(|wall| (wall[axis] - origin[axis]) / direction[axis]);
            enters = enters.max(low.min(high));
            leaves = leaves.min(low.max(high));
        }
        if enters > leaves {
            return f64::INFINITY;
        }
        enters.max(-leaves).max(0.0)
    }

    /// The interleaved bits of the cubic cell that holds `point`.
    #[inline]
    fn morton_code(&self, point: Point) -> u64 {
        let width = (0..3).fold(0.0, |width, axis| {
            greater(width, self.high[axis] - self.low[axis])
        });
        let cells_per_unit = f64::from((1 << BITS) - 1) / width;
        let cell = |axis: usize| ((point[axis] - self.low[axis]) * cells_per_unit) as u32;
        spread_bits(cell(0)) | spread_bits(cell(1)) << 1 | spread_bits(cell(2)) << 2
    }
}

/// Moves bit i of 21 to bit 3i.
#[inline]
fn spread_bits(value: u32) -> u64 {
    let mut bits = u64::from(value);
    bits = (bits | bits << 32) & 0x001f_0000_0000_ffff;
    bits = (bits | bits << 16) & 0x001f_0000_ff00_00ff;
    bits = (bits | bits << 8) & 0x100f_00f0_0f00_f00f;
    bits = (bits | bits << 4) & 0x10c3_0c30_c30c_30c3;
    (bits | bits << 2) & 0x1249_2492_4924_9249
}

// One instruction each, which `f64::min` and `f64::max` are not, for their care of NaN.
#[inline]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[cfg(test)]
mod tests {
    use isoshape_mesh_ops::{perturb, sample_surface, shapes};

    use super::*;

    #[test]
    fn the_nearest_point_is_that_of_a_full_scan() {
        let torus = shapes::torus(1.0, 0.3, 20, 9);
        let lines = vec![[0, 0, 0], [1, 1, 90], [7, 120, 120]];
        let lines = TriMesh::new(torus.vertices().to_vec(), lines).unwrap();
        let mesh = shapes::join(&torus, &lines);
        let tree = TriangleTree::new(&mesh);
        let dense = sample_surface(&mesh, 20_000, 0);
        for &point in perturb::noise(&torus, 2.0, 1).vertices() {
            let scanned = (0..mesh.faces().len()).map(|face| tree.nearest_on(face, point).distance);
            let found = tree.nearest(point, 0).distance;
            assert!((found - scanned.fold(f64::INFINITY, f64::min)).abs() < 1e-12);
            let is_nearer = |position| squared_distance(position, point).sqrt() < found - 1e-12;
            assert!(!dense.iter().any(|sample| is_nearer(sample.position)));
        }
    }

    #[test]
    fn a_line_meets_the_nearer_wall_on_either_side() {
        let tree = TriangleTree::new(&shapes::cuboid([1.0, 2.0, 3.0]));
        let crossing = |z, skip| tree.first_crossing([0.25, 0.75, z], [0.0, 0.0, 1.0], skip);
        assert_eq!([crossing(1.0, 0.0), crossing(2.5, 0.0)], [1.0, 0.5]);
        assert_eq!(
            [crossing(0.0, 0.1), crossing(0.0, 4.0)],
            [3.0, f64::INFINITY]
        );
    }
}
