//! Machine parts, made from a few numbers.

use std::f64::consts::TAU;

use isoshape_geometry::TriMesh;

/// The closed surface of `around` x `along` points that wraps both ways.
fn wrapped(around: usize, along: usize, point: impl Fn(usize, usize) -> [f64; 3]) -> TriMesh {
    let cells = || (0..along).flat_map(|j| (0..around).map(move |i| (i, j)));
    let index = |i: usize, j: usize| (j % along * around + i % around) as u32;
    let halves = |(i, j)| {
        let [a, b, c, d] =
            [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)].map(|(i, j)| index(i, j));
        [[a, b, c], [a, c, d]]
    };
    let vertices = cells().map(|(i, j)| point(i, j)).collect();
    TriMesh::new(vertices, cells().flat_map(halves).collect()).unwrap()
}

fn polar(radius: f64, turns: f64, z: f64) -> [f64; 3] {
    let (sin, cos) = (TAU * turns).sin_cos();
    [radius * cos, radius * sin, z]
}

/// A prism with a bore, whose inner and outer radius at each of `sides` corners are given.
pub fn ring(sides: usize, height: f64, radii: impl Fn(usize) -> [f64; 2]) -> TriMesh {
    wrapped(sides, 4, |corner, edge| {
        let [inner, outer] = radii(corner);
        let (radius, z) = [(inner, 0.0), (outer, 0.0), (outer, height), (inner, height)][edge];
        polar(radius, corner as f64 / sides as f64, z)
    })
}

/// With an inner radius of 0 it is a rod, which has faces with no area along its axis.
pub fn tube(inner: f64, outer: f64, length: f64, sides: usize) -> TriMesh {
    ring(sides, length, |_| [inner, outer])
}

/// A gear of radius 50, with a notch of some depth in its bore at each of some corners.
pub fn gear(teeth: usize, notches: &[usize], depth: f64) -> TriMesh {
    ring(4 * teeth, 8.0, |corner| {
        let notch = if notches.contains(&corner) {
            depth
        } else {
            0.0
        };
        [10.0 + notch, if corner % 4 < 2 { 50.0 } else { 48.0 }]
    })
}

/// A hollow screw with a thread of some depth, right-handed if `hand` is 1 and left-handed if -1.
pub fn screw(hand: f64, depth: f64) -> TriMesh {
    let (sides, rows) = (24, 60);
    wrapped(sides, rows + 2, |corner, row| {
        let turns = hand * corner as f64 / sides as f64;
        if row >= rows {
            return polar(1.0, turns, if row == rows { 29.5 } else { 0.0 });
        }
        let z = 0.5 * row as f64;
        polar(
            4.0 + depth * (TAU * (z / 3.0 - hand * turns)).sin(),
            turns,
            z,
        )
    })
}

/// The lowest and the highest corner of a box.
pub type Cut = [[f64; 3]; 2];

/// The box from the origin to `sides`, less the boxes `cuts`, as a soup.
pub fn block(sides: [f64; 3], cuts: &[Cut]) -> TriMesh {
    let planes = [0, 1, 2].map(|axis| {
        let mut planes = vec![-1.0, 0.0, sides[axis], sides[axis] + 1.0];
        planes.extend(cuts.as_flattened().iter().map(|corner| corner[axis]));
        planes.sort_by(f64::total_cmp);
        planes.dedup();
        planes
    });
    let corner = |cell: [usize; 3]| [0, 1, 2].map(|axis| planes[axis][cell[axis]]);
    let is_solid = |cell| {
        let holds =
            |[low, high]: &Cut| (0..3).all(|i| (low[i]..high[i]).contains(&corner(cell)[i]));
        holds(&[[0.0; 3], sides]) && !cuts.iter().any(holds)
    };
    let [columns, rows, layers] = planes.each_ref().map(|planes| planes.len() - 1);
    let mut vertices = Vec::new();
    for index in 0..columns * rows * layers {
        let cell = [
            index % columns,
            index / columns % rows,
            index / columns / rows,
        ];
        for axis in (0..3).filter(|&axis| cell[axis] > 0) {
            let mut before = cell;
            before[axis] -= 1;
            if is_solid(before) != is_solid(cell) {
                vertices.extend(
                    [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(u, v)| {
                        let mut at = cell;
                        at[(axis + 1) % 3] += u;
                        at[(axis + 2) % 3] += v;
                        corner(at)
                    }),
                );
            }
        }
    }
    let count = vertices.len();
    TriMesh::from_flat(vertices.into_flattened(), 0..count).unwrap()
}

/// A block with a letter of 3 x 5 dots, each 1 wide, cut to some depth into the middle of its top.
pub fn engraved(sides: [f64; 3], letter: &str, depth: f64) -> TriMesh {
    let dots = letter.split(' ').flat_map(str::chars).enumerate();
    let cut = |(index, _)| {
        let x = sides[0] / 2.0 - 1.5 + (index % 3) as f64;
        let y = sides[1] / 2.0 - 2.5 + (index / 3) as f64;
        [[x, y, sides[2] - depth], [x + 1.0, y + 1.0, sides[2]]]
    };
    block(
        sides,
        &Vec::from_iter(dots.filter(|&(_, dot)| dot == '#').map(cut)),
    )
}

pub const E: &str = "### #.. ##. #.. ###";
pub const F: &str = "### #.. ##. #.. #..";
pub const P: &str = "### #.# ### #.. #..";
