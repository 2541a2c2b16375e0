//! Adds vertices, and leaves the surface as it is.

use foldhash::HashMap;
use isoshape_geometry::{TriMesh, vec3};

use crate::topology::{Edges, Face, Point, assemble, ends, gather, is_collapsed, scramble};

/// Splits every face into four at the midpoints of its edges, leaving the surface as it is.
///
/// The old vertices come first, and face `f` becomes faces `4f` to `4f + 3`.
pub fn subdivide(mesh: &TriMesh) -> TriMesh {
    let mut vertices = mesh.vertices().to_vec();
    // A collapsed face has no edges, and so stays on its own corners.
    let mut middles = mesh.faces().to_vec();
    for sides in Edges::new(vertices.len(), mesh.faces()).iter() {
        for side in sides {
            middles.as_flattened_mut()[side.id as usize] = vertices.len() as u32;
        }
        let [a, b] = ends(mesh.faces(), sides[0].id).map(|v| vertices[v as usize]);
        vertices.push(Cut::Middle.place(a, b, 0));
    }
    let faces = mesh
        .faces()
        .iter()
        .zip(middles)
        .flat_map(|(&[a, b, c], [ab, bc, ca])| {
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        });
    assemble(vertices, faces.collect())
}

/// Each pass splits the edges that are longer than this share of the longest. That is nearly the
/// order of a priority queue, at a fraction of its cost.
const LONG: f64 = 0.9;

/// Cuts the longest edges in two until there are about `vertices`, leaving the surface as it is.
/// A mesh that has as many comes back equal.
///
/// ```
/// let cube = isoshape_mesh_ops::shapes::cuboid([1.0; 3]);
/// let fine = isoshape_mesh_ops::refine(&cube, 500);
/// assert!(fine.vertices().len() >= 500 && (fine.area() - 6.0).abs() < 1e-12);
/// ```
pub fn refine(mesh: &TriMesh, vertices: usize) -> TriMesh {
    split_longest(mesh, f64::INFINITY, vertices, vertices, Cut::Middle)
        .unwrap_or_else(|| mesh.clone())
}

/// Where [`split_longest`] cuts an edge.
#[derive(Clone, Copy)]
pub(crate) enum Cut {
    Middle,
    /// Anywhere near the middle, so that the cuts of parallel edges do not line up in rings.
    Staggered,
}

/// How far from the middle a staggered cut may be, as a share of the edge.
const STAGGER: f64 = 0.15;

impl Cut {
    /// The position of the new vertex `number`, between `a` and `b`.
    fn place(self, a: Point, b: Point, number: u32) -> Point {
        let offset = match self {
            Self::Middle => 0.0,
            Self::Staggered => STAGGER * (scramble(number.into()) as i64 as f64 / i64::MAX as f64),
        };
        vec3::add(vec3::scale(a, 0.5 + offset), vec3::scale(b, 0.5 - offset))
    }
}

/// Bisects the longest edges until there are `least` vertices and no edge is over `limit`, or
/// there are `most`. Returns `None` if that is already so.
pub(crate) fn split_longest(
    mesh: &TriMesh,
    limit: f64,
    least: usize,
    most: usize,
    cut: Cut,
) -> Option<TriMesh> {
    let longest = |&face: &Face| longest_square(mesh.vertices(), face);
    let squares: Vec<f64> = mesh.faces().iter().map(longest).collect();
    let limit = limit * limit;
    if mesh.vertices().len() >= least && squares.iter().all(|&square| square <= limit) {
        return None;
    }
    let (vertices, faces) = mesh.clone().into_parts();
    let mut splitter = Splitter {
        vertices,
        faces,
        squares,
        middles: HashMap::default(),
        cut,
    };
    loop {
        let longest = splitter.squares.iter().copied().fold(0.0, f64::max);
        let (floor, enough) = if longest > limit {
            (limit, most)
        } else {
            (0.0, least)
        };
        if splitter.vertices.len() >= enough || longest == 0.0 {
            return Some(assemble(splitter.vertices, splitter.faces));
        }
        splitter.pass((LONG * LONG * longest).max(floor), enough);
    }
}

/// The squared length of each side of a face.
#[inline]
fn side_squares(vertices: &[Point], face: Face) -> [f64; 3] {
    let [a, b, c] = gather(vertices, face);
    let square = |side: Point| vec3::dot(side, side);
    [
        square(vec3::sub(b, a)),
        square(vec3::sub(c, b)),
        square(vec3::sub(a, c)),
    ]
}

/// The square of the longest side of a face; zero if it is collapsed, and so has no edges.
#[inline]
pub(crate) fn longest_square(vertices: &[Point], face: Face) -> f64 {
    let [a, b, c] = side_squares(vertices, face);
    if is_collapsed(face) {
        0.0
    } else {
        a.max(b).max(c)
    }
}

struct Splitter {
    vertices: Vec<Point>,
    faces: Vec<Face>,
    /// The [`longest_square`] of each face.
    squares: Vec<f64>,
    /// The vertex on each edge that this pass has split.
    middles: HashMap<(u32, u32), u32>,
    cut: Cut,
}

impl Splitter {
    /// Splits the edges whose square is above `threshold`, until there are `enough` vertices.
    fn pass(&mut self, threshold: f64, enough: usize) {
        self.middles.clear();
        let mut face = 0;
        while face < self.faces.len() {
            // The half that stays in the place of a face may have to be split again.
            if self.squares[face] <= threshold || !self.split(face, threshold, enough) {
                face += 1;
            }
        }
    }

    /// Splits a face at its longest side above `threshold`, and tells whether it did. With `enough`
    /// vertices, only a side that a neighbour has split counts, so that no crack stays open.
    fn split(&mut self, face: usize, threshold: f64, enough: usize) -> bool {
        let corners = self.faces[face];
        let squares = side_squares(&self.vertices, corners);
        let edge = |side: usize| {
            let (a, b) = (corners[side], corners[(side + 1) % 3]);
            (a.min(b), a.max(b))
        };
        let has_room = self.vertices.len() < enough;
        let may_split = |&side: &usize| {
            squares[side] > threshold && (has_room || self.middles.contains_key(&edge(side)))
        };
        let sides = (0..3).filter(may_split);
        let Some(side) = sides.max_by(|&a, &b| squares[a].total_cmp(&squares[b])) else {
            return false;
        };
        let [a, b, c] = [
            corners[side],
            corners[(side + 1) % 3],
            corners[(side + 2) % 3],
        ];
        let middle = *self.middles.entry(edge(side)).or_insert_with(|| {
            let number = self.vertices.len() as u32;
            let (from, to) = (self.vertices[a as usize], self.vertices[b as usize]);
            self.vertices.push(self.cut.place(from, to, number));
            number
        });
        self.faces[face] = [a, middle, c];
        self.squares[face] = longest_square(&self.vertices, [a, middle, c]);
        self.faces.push([middle, b, c]);
        self.squares
            .push(longest_square(&self.vertices, [middle, b, c]));
        true
    }
}
