//! Finds the vertices that nearly coincide.

use foldhash::HashMap;
use isoshape_geometry::vec3::{dot, sub};

use crate::topology::{NONE, Point};

/// Cells are about the square of this many reaches wide, so that most searches stay in one. When
/// the reach has shrunk by this factor a finer grid begins, which keeps cells nearly empty.
const LEVEL_FACTOR: f64 = 4.0;

/// Shifts the cells' walls off round coordinates, where a search would have to look on both sides.
const WALL_SHIFT: f64 = 0.37;

/// Pairs each vertex with an earlier one that is within the reach of both, if there is one.
pub(super) fn near_pairs(vertices: &[Point], mut reaches: Vec<(u32, f64)>) -> Vec<[u32; 2]> {
    reaches.retain(|(_, reach)| reach.is_normal());
    reaches.sort_by(|a, b| b.1.total_cmp(&a.1));
    let Some(&(first, widest)) = reaches.first() else {
        return Vec::new();
    };
    let position = |at: u32| {
        let (v, _) = reaches[at as usize];
        sub(vertices[v as usize], vertices[first as usize])
    };
    let mut grids: Vec<Grid> = Vec::new();
    let mut cell_width = LEVEL_FACTOR * LEVEL_FACTOR * widest;
    let mut next_in_cell = vec![NONE; reaches.len()];
    let mut pairs = Vec::new();
    for (&(v, reach), at) in reaches.iter().zip(0..) {
        if grids.is_empty() || cell_width > LEVEL_FACTOR.powi(3) * reach {
            while cell_width > LEVEL_FACTOR * LEVEL_FACTOR * reach {
                cell_width /= LEVEL_FACTOR;
            }
            grids.push(Grid::new(cell_width));
        }
        let here = position(at);
        let is_copy = |other: u32| {
            let gap = sub(position(other), here);
            dot(gap, gap) <= reach * reach
        };
        let mut finest_first = grids.iter().rev();
        let copy = finest_first.find_map(|grid| grid.find(here, reach, &next_in_cell, is_copy));
        if let Some(copy) = copy {
            pairs.push([v, reaches[copy as usize].0]);
        }
        if let Some(grid) = grids.last_mut() {
            let earlier = grid.last_in_cell.insert(grid.cell(here, 0.0), at);
            next_in_cell[at as usize] = earlier.unwrap_or(NONE);
        }
    }
    pairs
}

/// Cubic cells, each with a linked list of the points in it.
struct Grid {
    density: f64,
    last_in_cell: HashMap<(i64, i64, i64), u32>,
}

impl Grid {
    fn new(cell_width: f64) -> Self {
        Self {
            density: cell_width.recip(),
            last_in_cell: HashMap::default(),
        }
    }

    /// The cell of `position`, moved by `shift` along each axis.
    fn cell(&self, [x, y, z]: Point, shift: f64) -> (i64, i64, i64) {
        // Rounding towards zero only makes the cells at zero twice as wide.
        let index = |coordinate: f64| ((coordinate + shift) * self.density + WALL_SHIFT) as i64;
        (index(x), index(y), index(z))
    }

    /// A point that `accept` takes, from the cells within `reach` of `position`.
    fn find(
        &self,
        position: Point,
        reach: f64,
        next_in_cell: &[u32],
        accept: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let (low, high) = (self.cell(position, -reach), self.cell(position, reach));
        for x in low.0..=high.0 {
            for y in low.1..=high.1 {
                for z in low.2..=high.2 {
                    let mut point = *self.last_in_cell.get(&(x, y, z)).unwrap_or(&NONE);
                    while point != NONE {
                        if accept(point) {
                            return Some(point);
                        }
                        point = next_in_cell[point as usize];
                    }
                }
            }
        }
        None
    }
}
