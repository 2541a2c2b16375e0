//! Finds the vertices that nearly coincide.

use foldhash::HashMap;
use isoshape_geometry::vec3::{dot, sub};

use crate::topology::{Buckets, NONE, Point};

/// There is a grid for each range of reaches by this factor, which keeps cells nearly empty however
/// the mesh is graded.
const LEVEL_FACTOR: f64 = 4.0;

/// A cell is this many of its grid's longest reach wide. Wider cells fill up in dense foliage, and
/// narrower ones make a search look into more of them.
const CELL_WIDTH: f64 = 4.0;

/// Shifts the cells' walls off round coordinates, where a search would have to look on both sides.
const WALL_SHIFT: f64 = 0.37;

/// Pairs each vertex with an earlier one that is within the reach of both, if there is one.
pub(super) fn near_pairs(vertices: &[Point], mut reaches: Vec<(u32, f64)>) -> Vec<[u32; 2]> {
    reaches.retain(|(_, reach)| reach.is_normal());
    let Some(&(first, _)) = reaches.first() else {
        return Vec::new();
    };
    let longest = reaches.iter().map(|&(_, reach)| reach).fold(0.0, f64::max);
    let level = |reach: f64| (longest / reach).log(LEVEL_FACTOR) as u32;
    let levels: Vec<u32> = reaches.iter().map(|&(_, reach)| level(reach)).collect();
    let count = levels.iter().max().map_or(0, |&last| last as usize + 1);
    let by_level = Buckets::new(count, levels.iter().copied().zip(reaches.iter().copied()));

    let mut grids: Vec<Grid> = Vec::new();
    let mut pairs = Vec::new();
    for (members, level) in by_level.iter().zip(0..) {
        if members.is_empty() {
            continue;
        }
        let mut grid = Grid::new(
            CELL_WIDTH * longest / LEVEL_FACTOR.powi(level),
            members.len(),
        );
        for &(vertex, reach) in members {
            let position = sub(vertices[vertex as usize], vertices[first as usize]);
            let mut finest_first = std::iter::once(&grid).chain(grids.iter().rev());
            let copy = finest_first.find_map(|grid| grid.find(position, reach));
            pairs.extend(copy.map(|copy| [vertex, copy]));
            grid.insert(vertex, position, reach);
        }
        grids.push(grid);
    }
    pairs
}

/// Cubic cells, each with a linked list of the vertices in it.
struct Grid {
    density: f64,
    last_in_cell: HashMap<(i32, i32, i32), u32>,
    entries: Vec<Entry>,
}

struct Entry {
    vertex: u32,
    position: Point,
    reach: f64,
    /// The entry before it in its cell, or `NONE`.
    earlier: u32,
}

impl Grid {
    fn new(cell_width: f64, capacity: usize) -> Self {
        Self {
            density: cell_width.recip(),
            last_in_cell: HashMap::with_capacity_and_hasher(capacity, Default::default()),
            entries: Vec::with_capacity(capacity),
        }
    }

    /// The cell of `position`, moved by `shift` along each axis.
    fn cell(&self, [x, y, z]: Point, shift: f64) -> [i64; 3] {
        // Rounding towards zero only makes the cells at zero twice as wide.
        let index = |coordinate: f64| ((coordinate + shift) * self.density + WALL_SHIFT) as i64;
        [index(x), index(y), index(z)]
    }

    fn insert(&mut self, vertex: u32, position: Point, reach: f64) {
        let cell = key(self.cell(position, 0.0));
        let earlier = self.last_in_cell.insert(cell, self.entries.len() as u32);
        self.entries.push(Entry {
            vertex,
            position,
            reach,
            earlier: earlier.unwrap_or(NONE),
        });
    }

    /// A vertex that is within `reach` of `position`, and within its own.
    fn find(&self, position: Point, reach: f64) -> Option<u32> {
        let (low, high) = (self.cell(position, -reach), self.cell(position, reach));
        for x in low[0]..=high[0] {
            for y in low[1]..=high[1] {
                for z in low[2]..=high[2] {
                    let mut next = *self.last_in_cell.get(&key([x, y, z])).unwrap_or(&NONE);
                    while let Some(entry) = self.entries.get(next as usize) {
                        let gap = sub(entry.position, position);
                        if dot(gap, gap) <= reach.min(entry.reach).powi(2) {
                            return Some(entry.vertex);
                        }
                        next = entry.earlier;
                    }
                }
            }
        }
        None
    }
}

/// Cells that are 2³² apart share a list, which does no harm.
fn key([x, y, z]: [i64; 3]) -> (i32, i32, i32) {
    (x as i32, y as i32, z as i32)
}
