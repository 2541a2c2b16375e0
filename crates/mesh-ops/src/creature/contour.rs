//! Marching cubes that follows one surface and always gives a closed manifold.

use foldhash::HashMap;
use isoshape_geometry::vec3::{add, scale, sub};

use crate::shapes::WALLS;
use crate::topology::{Face, Point};

/// A grid point, with the cube and the three edges that start at it.
struct Node {
    value: f64,
    crossings: [Option<u32>; 3],
    queued: bool,
}

/// The boundary of the region of negative `field` that holds `inside`, wound outward.
pub(super) fn contour(
    field: impl Fn(Point) -> f64,
    inside: Point,
    spacing: f64,
) -> (Vec<Point>, Vec<Face>) {
    let position = |at: [i16; 3]| add(inside, scale(at.map(f64::from), spacing));
    let mut nodes: Vec<Node> = Vec::new();
    let mut index: HashMap<[i16; 3], usize> = HashMap::default();
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    let mut start = [0; 3];
    while field(position([start[0] + 1, 0, 0])) < 0.0 {
        start[0] += 1;
    }
    let mut cubes = vec![start];
    let mut polygon = Vec::new();

    index.insert(start, 0);
    nodes.push(Node {
        value: field(position(start)),
        crossings: [None; 3],
        queued: true,
    });
    while let Some(cube) = cubes.pop() {
        let corner = |c: usize| [0, 1, 2].map(|axis| cube[axis] + (c >> axis & 1) as i16);
        let mut node = |nodes: &mut Vec<Node>, at: [i16; 3]| {
            *index.entry(at).or_insert_with(|| {
                nodes.push(Node {
                    value: field(position(at)),
                    crossings: [None; 3],
                    queued: false,
                });
                nodes.len() - 1
            })
        };
        let corners: [usize; 8] = std::array::from_fn(|c| node(&mut nodes, corner(c)));
        let values = corners.map(|node| nodes[node].value);
        // On each wall the surface cuts off every run of outside corners. The neighbouring cube
        // draws the same segments backwards, so they close up.
        let mut segments = [[0; 2]; 12];
        let mut count = 0;
        for (w, wall) in WALLS.iter().enumerate() {
            let outside = |i: usize| values[wall[i % 4]] >= 0.0;
            let mut crossing = |i: usize| {
                let (from, to) = (wall[i % 4], wall[(i + 1) % 4]);
                let (low, high) = (from.min(to), from.max(to));
                let axis = (low ^ high).trailing_zeros() as usize;
                *nodes[corners[low]].crossings[axis].get_or_insert_with(|| {
                    let ends = [values[low], values[high]];
                    let (low, high) = (position(corner(low)), position(corner(high)));
                    let at = |t: f64| add(low, scale(sub(high, low), t));
                    vertices.push(at(root(|t| field(at(t)), ends)));
                    vertices.len() as u32 - 1
                })
            };
            let before = count;
            for exit in (0..4).filter(|&i| !outside(i) && outside(i + 1)) {
                let entry = (exit + 1..exit + 4)
                    .find(|&i| !outside(i + 1))
                    .unwrap_or(exit);
                segments[count] = [crossing(entry), crossing(exit)];
                count += 1;
            }
            if count > before {
                let mut beyond = cube;
                beyond[w / 2] += if w % 2 == 0 { -1 } else { 1 };
                let node = node(&mut nodes, beyond);
                if !std::mem::replace(&mut nodes[node].queued, true) {
                    cubes.push(beyond);
                }
            }
        }
        while count > 0 {
            polygon.clear();
            let mut at = segments[0][0];
            while let Some(i) = segments[..count]
                .iter()
                .position(|segment| segment[0] == at)
            {
                polygon.push(at);
                at = segments[i][1];
                count -= 1;
                segments[i] = segments[count];
            }
            triangulate(&mut polygon, &mut vertices, &mut faces);
        }
    }
    (vertices, faces)
}

/// Where `field` changes sign between 0 and 1, by two steps of false position: one thins limbs.
fn root(field: impl Fn(f64) -> f64, [first, last]: [f64; 2]) -> f64 {
    let t = first / (first - last);
    let middle = field(t);
    let (end, value) = if (middle < 0.0) == (first < 0.0) {
        (1.0, last)
    } else {
        (0.0, first)
    };
    // Kept off the corners, where faces would lose their area.
    (t + (end - t) * middle / (middle - value)).clamp(0.01, 0.99)
}

fn triangulate(polygon: &mut Vec<u32>, vertices: &mut Vec<Point>, faces: &mut Vec<Face>) {
    // A longer loop can cross a wall twice, and a diagonal there could repeat the neighbour's.
    if polygon.len() > 5 {
        let sum = polygon
            .iter()
            .fold([0.0; 3], |sum, &v| add(sum, vertices[v as usize]));
        vertices.push(scale(sum, 1.0 / polygon.len() as f64));
        polygon.push(polygon[0]);
        polygon.insert(0, vertices.len() as u32 - 1);
    }
    faces.extend(
        polygon[1..]
            .windows(2)
            .map(|side| [polygon[0], side[0], side[1]]),
    );
}
