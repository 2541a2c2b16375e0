//! Machine parts as CAD programs tessellate them, and the ways in which files spoil them.

use std::collections::HashMap;
use std::f64::consts::TAU;

use isoshape::geometry::{TriMesh, vec3};
use isoshape::mesh_ops::{Size, perturb, shapes, subdivide};

type Point = [f64; 3];

/// Convex polygons as one mesh, in which corners at one place are one vertex.
fn from_polygons(polygons: Vec<Vec<Point>>) -> TriMesh {
    let (mut vertices, mut faces, mut index) = (Vec::new(), Vec::new(), HashMap::new());
    for polygon in polygons {
        let number = |corner: Point| {
            let place = corner.map(|x| (x * 1e6).round() as i64);
            *index.entry(place).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        };
        let corners: Vec<u32> = polygon.into_iter().map(number).collect();
        faces.extend(
            corners[1..]
                .windows(2)
                .map(|side| [corners[0], side[0], side[1]]),
        );
    }
    TriMesh::new(vertices, faces).unwrap()
}

/// The quadrilaterals between each closed ring of points and the next.
fn skin(rings: &[Vec<Point>]) -> Vec<Vec<Point>> {
    let mut quads = Vec::new();
    for pair in rings.windows(2) {
        for i in 0..pair[0].len() {
            let j = (i + 1) % pair[0].len();
            quads.push(vec![pair[0][i], pair[0][j], pair[1][j], pair[1][i]]);
        }
    }
    quads
}

/// `count` points around the z axis, at the height `z`.
fn ring(count: usize, z: f64, radius: impl Fn(usize) -> f64) -> Vec<Point> {
    let point = |i: usize| {
        let (sin, cos) = (TAU * i as f64 / count as f64).sin_cos();
        [radius(i) * cos, radius(i) * sin, z]
    };
    (0..count).map(point).collect()
}

/// A prism with a round bore.
fn bored(count: usize, bore: f64, length: f64, radius: impl Fn(usize) -> f64) -> TriMesh {
    from_polygons(skin(&[
        ring(count, 0.0, &radius),
        ring(count, length, &radius),
        ring(count, length, |_| bore),
        ring(count, 0.0, |_| bore),
        ring(count, 0.0, &radius),
    ]))
}

pub fn gear(teeth: usize, thickness: f64) -> TriMesh {
    let radius = |i: usize| teeth as f64 + if i % 4 < 2 { 2.0 } else { -2.5 };
    bored(4 * teeth, teeth as f64 / 4.0, thickness, radius)
}

/// Of diameter 1.
pub fn pipe(sides: usize, length: f64) -> TriMesh {
    bored(sides, 0.45, length, |_| 0.5)
}

/// A closed tube through `rings`.
fn tube(rings: &[Vec<Point>]) -> TriMesh {
    let mut polygons = skin(rings);
    polygons.push(rings[0].iter().rev().copied().collect());
    polygons.push(rings[rings.len() - 1].clone());
    from_polygons(polygons)
}

/// Of diameter 1.
pub fn wire(sides: usize, length: f64) -> TriMesh {
    tube(&[0.0, length].map(|z| ring(sides, z, |_| 0.5)))
}

/// A coil of `radius`, of wire of diameter 1.
pub fn spring(turns: usize, radius: f64) -> TriMesh {
    let section = |step: usize| {
        let turn = step as f64 / 32.0;
        let (sin, cos) = (TAU * turn).sin_cos();
        let place = |[x, y, _]: Point| [(radius + x) * cos, (radius + x) * sin, 2.5 * turn - y];
        ring(10, 0.0, |_| 0.5).into_iter().map(place).collect()
    };
    tube(&Vec::from_iter((0..=32 * turns).map(section)))
}

/// Interlocked rings of radius 4, of wire of `radius`.
pub fn chain(links: usize, radius: f64) -> TriMesh {
    let link = |at: usize| {
        let (vertices, faces) = shapes::torus(4.0, radius, 24, 10).into_parts();
        let turn = |[x, y, z]: Point| [[x, y, z], [x, -z, y]][at % 2];
        let link = TriMesh::new(vertices.into_iter().map(turn).collect(), faces).unwrap();
        perturb::translate(&link, [5.5 * at as f64, 0.0, 0.0])
    };
    (1..links).fold(link(0), |all, at| shapes::join(&all, &link(at)))
}

/// The surface of the solid cells of a grid that has its walls at `walls` along each axis.
fn blocks(walls: [Vec<f64>; 3], is_solid: impl Fn([usize; 3]) -> bool) -> TriMesh {
    let [nx, ny, nz] = [0, 1, 2].map(|axis| walls[axis].len() - 1);
    let is_inside = |[x, y, z]: [usize; 3]| x < nx && y < ny && z < nz && is_solid([x, y, z]);
    let cells = (0..nx * ny * nz).map(|at| [at % nx, at / nx % ny, at / nx / ny]);
    let mut quads = Vec::new();
    for cell in cells.filter(|&cell| is_solid(cell)) {
        for (axis, high) in (0..6).map(|side| (side / 2, side % 2)) {
            let mut beyond = cell;
            beyond[axis] = (cell[axis] + 2 * high).wrapping_sub(1);
            if is_inside(beyond) {
                continue;
            }
            let corner = |(u, v): (usize, usize)| {
                let mut at = cell;
                at[axis] += high;
                at[(axis + 2 - high) % 3] += u;
                at[(axis + 1 + high) % 3] += v;
                [0, 1, 2].map(|axis| walls[axis][at[axis]])
            };
            quads.push([(0, 0), (1, 0), (1, 1), (0, 1)].map(corner).to_vec());
        }
    }
    from_polygons(quads)
}

/// The walls of bars of width 1 at every `pitch`, with `gaps` between them.
fn bars(gaps: usize, pitch: f64) -> Vec<f64> {
    let walls = 0..2 * gaps + 2;
    walls
        .map(|i| (i / 2) as f64 * pitch + (i % 2) as f64)
        .collect()
}

/// Square struts of width 1 along the edges of `cells` cubes.
pub fn lattice(cells: [usize; 3], pitch: f64) -> TriMesh {
    let is_strut = |[x, y, z]: [usize; 3]| x % 2 + y % 2 + z % 2 <= 1;
    blocks(cells.map(|gaps| bars(gaps, pitch)), is_strut)
}

/// A plate with square holes, between bars of width 1.
pub fn grille([columns, rows]: [usize; 2], pitch: f64, thickness: f64) -> TriMesh {
    let walls = [
        bars(columns, pitch),
        bars(rows, pitch),
        vec![0.0, thickness],
    ];
    blocks(walls, |[x, y, _]| x % 2 + y % 2 <= 1)
}

/// A plate with round holes of diameter 1, each of `8 * arc` sides.
pub fn sieve([columns, rows]: [usize; 2], pitch: f64, thickness: f64, arc: usize) -> TriMesh {
    let to_cell_wall = |i: usize| {
        let (sin, cos) = (TAU * i as f64 / (8 * arc) as f64).sin_cos();
        0.5 * pitch / sin.abs().max(cos.abs())
    };
    let mut quads = Vec::new();
    for (x, y) in (0..columns * rows).map(|at| (at % columns, at / columns)) {
        let cell = skin(&[
            ring(8 * arc, thickness, to_cell_wall),
            ring(8 * arc, thickness, |_| 0.5),
            ring(8 * arc, 0.0, |_| 0.5),
            ring(8 * arc, 0.0, to_cell_wall),
            ring(8 * arc, thickness, to_cell_wall),
        ]);
        let is_inner_wall = |quad: &Vec<Point>| {
            let lies_at =
                |axis: usize, side: f64| quad.iter().all(|p| (p[axis] - side * pitch).abs() < 1e-9);
            (x > 0 && lies_at(0, -0.5))
                || (y > 0 && lies_at(1, -0.5))
                || (x + 1 < columns && lies_at(0, 0.5))
                || (y + 1 < rows && lies_at(1, 0.5))
        };
        let place = |p: Point| vec3::add(p, [x as f64 * pitch, y as f64 * pitch, 0.0]);
        let outer = cell.into_iter().filter(|quad| !is_inner_wall(quad));
        quads.extend(outer.map(|quad| quad.into_iter().map(place).collect()));
    }
    from_polygons(quads)
}

/// An angle of plate.
pub fn bracket([length, width, height]: Point, thickness: f64) -> TriMesh {
    let walls = [
        vec![0.0, thickness, length],
        vec![0.0, width],
        vec![0.0, thickness, height],
    ];
    blocks(walls, |[x, _, z]| x == 0 || z == 0)
}

/// As a file of `f32` coordinates has it.
fn saved(mesh: &TriMesh) -> TriMesh {
    let coordinates = mesh.vertices().as_flattened().iter().map(|&x| x as f32);
    TriMesh::from_flat(coordinates, mesh.faces().as_flattened().iter().copied()).unwrap()
}

/// A soup whose corners are off by about a millionth of the extent.
fn loose_seams(mesh: &TriMesh, seed: u64) -> TriMesh {
    let sides = (0..mesh.faces().len()).map(|face| {
        let [a, b, c] = mesh.corners(face);
        [(a, b), (b, c), (c, a)].map(|(p, q)| vec3::norm(vec3::sub(p, q)))
    });
    let mean_side = sides.flatten().sum::<f64>() / (3 * mesh.faces().len()) as f64;
    let fraction = 1e-6 * Size::of(mesh).extent / mean_side;
    perturb::noise(&perturb::soup(mesh), fraction, seed)
}

/// The same surface, saved in other ways.
pub fn copies(mesh: &TriMesh, seed: u64) -> Vec<(&'static str, TriMesh)> {
    let extent = Size::of(mesh).extent;
    let turned = perturb::translate(&perturb::rotate(mesh, seed), [extent; 3]);
    let cracked = perturb::t_junctions(&turned, seed);
    let copies = [
        ("reordered", perturb::shuffle(mesh, seed)),
        ("subdivided", subdivide(mesh)),
        ("T-junctions", perturb::t_junctions(mesh, seed)),
        ("two-sided", perturb::two_sided(mesh)),
        ("loose seams", loose_seams(mesh, seed)),
        ("quantised halves", perturb::quantised_halves(mesh, 16)),
        ("inches", perturb::scale(&turned, 1.0 / 25.4)),
        ("mirrored", perturb::mirror(&turned)),
        (
            "all at once",
            loose_seams(&perturb::shuffle(&cracked, seed), seed),
        ),
    ];
    copies.map(|(fault, copy)| (fault, saved(&copy))).to_vec()
}
