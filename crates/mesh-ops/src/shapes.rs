//! Simple shapes with known areas and spectra. Closed ones are wound outward.
//!
//! Counts too small to make the shape are raised to the least that does.
//!
//! # Panics
//! If a length is not finite.

use std::f64::consts::{FRAC_PI_2, TAU};

use isoshape_geometry::{TriMesh, vec3};

use crate::subdivide;
use crate::topology::{Face, assemble};

/// The corners of each wall of a cube, anticlockwise from outside, along -x, +x, -y, +y, -z, +z.
/// Bit i of a corner is its coordinate along axis i.
pub(crate) const WALLS: [[usize; 4]; 6] = [
    [0, 4, 6, 2],
    [1, 3, 7, 5],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 2, 3, 1],
    [4, 5, 7, 6],
];

/// The unit sphere with 10·4^`level` + 2 vertices, and the symmetry of the icosahedron.
pub fn icosphere(level: u32) -> TriMesh {
    let mut vertices = vec![[0.0, 0.0, 1.0], [0.0, 0.0, -1.0]];
    let mut faces = Vec::new();
    for i in 0..10 {
        // Ten vertices zigzag around the equator.
        let (sin, cos) = (TAU * f64::from(i) / 10.0).sin_cos();
        let [a, b, c] = [0, 1, 2].map(|step| 2 + (i + step) % 10);
        if i % 2 == 0 {
            vertices.push(vec3::unit([cos, sin, 0.5]));
            faces.extend([[a, b, c], [0, a, c]]);
        } else {
            vertices.push(vec3::unit([cos, sin, -0.5]));
            faces.extend([[a, c, b], [1, c, a]]);
        }
    }
    (0..level).fold(assemble(vertices, faces), |mesh, _| {
        let (vertices, faces) = subdivide(&mesh).into_parts();
        assemble(vertices.into_iter().map(vec3::unit).collect(), faces)
    })
}

/// A torus around the z axis, with `rings` x `segments` vertices: `rings` circles of radius
/// `minor`, whose centres are `major` from the axis.
pub fn torus(major: f64, minor: f64, rings: usize, segments: usize) -> TriMesh {
    let (rings, segments) = (rings.max(3), segments.max(3));
    let profile = (0..segments).map(|i| {
        let (sin, cos) = (TAU * i as f64 / segments as f64).sin_cos();
        (major + minor * cos, minor * sin)
    });
    let faces = quads(rings, segments, |x, y| y % segments * rings + x % rings);
    assemble(revolve(profile, rings), faces)
}

/// A cylinder of `length` along the z axis with a half sphere on each end, `segments` vertices
/// around, and nearly square cells. A small `radius` makes it a needle.
pub fn capsule(radius: f64, length: f64, segments: usize) -> TriMesh {
    let segments = segments.max(3);
    let arcs = segments.div_ceil(4);
    let steps = ((length * segments as f64 / (TAU * radius)).round() as usize).max(1);
    let cap = (1..arcs).map(|i| {
        let (sin, cos) = (FRAC_PI_2 * i as f64 / arcs as f64).sin_cos();
        (radius * cos, length / 2.0 + radius * sin)
    });
    let shaft = (0..=steps).map(|i| (radius, length * (i as f64 / steps as f64 - 0.5)));
    let profile = cap
        .clone()
        .rev()
        .map(|(r, z)| (r, -z))
        .chain(shaft)
        .chain(cap);
    let mut vertices = revolve(profile, segments);
    let (pole, around) = (vertices.len() as u32, segments as u32);
    let mut faces = quads(segments, vertices.len() / segments - 1, |x, y| {
        y * segments + x % segments
    });
    vertices.extend([-1.0, 1.0].map(|end| [0.0, 0.0, end * (length / 2.0 + radius)]));
    for i in 0..around {
        let (next, top) = ((i + 1) % around, pole - around);
        faces.extend([[pole, next, i], [pole + 1, top + i, top + next]]);
    }
    assemble(vertices, faces)
}

/// The open rectangle [0, `width`] x [0, `height`] in `columns` x `rows` cells, facing +z.
/// Vertex (x, y) has the index y (`columns` + 1) + x.
pub fn grid(width: f64, height: f64, columns: usize, rows: usize) -> TriMesh {
    let (columns, rows) = (columns.max(1), rows.max(1));
    let vertices = (0..=rows).flat_map(|y| {
        let y = height * y as f64 / rows as f64;
        (0..=columns).map(move |x| [width * x as f64 / columns as f64, y, 0.0])
    });
    assemble(
        vertices.collect(),
        quads(columns, rows, |x, y| y * (columns + 1) + x),
    )
}

/// The box from the origin to the corner `sides`, in 12 triangles.
pub fn cuboid(sides: [f64; 3]) -> TriMesh {
    let vertices = (0..8).map(|v| [0, 1, 2].map(|axis| sides[axis] * f64::from(v >> axis & 1)));
    let faces = WALLS.into_iter().flat_map(|wall| {
        let [a, b, c, d] = wall.map(|corner| corner as u32);
        [[a, b, c], [a, c, d]]
    });
    assemble(vertices.collect(), faces.collect())
}

/// Two meshes as one, where they are and unconnected. The vertices and faces of `first` lead.
pub fn join(first: &TriMesh, second: &TriMesh) -> TriMesh {
    let offset = first.vertices().len() as u32;
    let mut faces = first.faces().to_vec();
    faces.extend(second.faces().iter().map(|face| face.map(|v| v + offset)));
    assemble([first.vertices(), second.vertices()].concat(), faces)
}

/// A circle of `count` points around the z axis for each (radius, z).
fn revolve(profile: impl Iterator<Item = (f64, f64)>, count: usize) -> Vec<[f64; 3]> {
    let circle = |(radius, z): (f64, f64)| {
        (0..count).map(move |i| {
            let (sin, cos) = (TAU * i as f64 / count as f64).sin_cos();
            [radius * cos, radius * sin, z]
        })
    };
    profile.flat_map(circle).collect()
}

fn quads(columns: usize, rows: usize, index: impl Fn(usize, usize) -> usize) -> Vec<Face> {
    let cells = (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y)));
    let halves = cells.flat_map(|(x, y)| {
        let corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)];
        let [a, b, c, d] = corners.map(|(x, y)| index(x, y) as u32);
        [[a, b, c], [a, c, d]]
    });
    halves.collect()
}
