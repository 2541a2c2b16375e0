//! How a depth image slopes, averaged over cells of several sizes.

use isoshape_mesh_ops::render::BACKGROUND;
use isoshape_numerics::simd::vectorized;

/// Pixels along each side of a depth image.
pub(super) const SIDE: usize = 128;
/// The circular harmonics of the slope's direction go up to this one.
pub(super) const HARMONICS: usize = 3;
/// The slope's strength, and a cosine and a sine for each harmonic.
pub(super) const CHANNELS: usize = 1 + 2 * HARMONICS;
/// A step in depth counts as at most this many pixels, so that outlines do not drown the rest.
const STEEPEST: f32 = 8.0;
/// Pixels along each side of the finest cells.
const CELL: usize = 4;
/// A cell takes in half of each neighbour, by these weights.
const TENT: [f32; 2 * CELL] = [1.0, 3.0, 5.0, 7.0, 7.0, 5.0, 3.0, 1.0];
/// The same for a cell that is made of 2 x 2 finer ones.
const COARSE_TENT: [f32; 4] = [0.125, 0.375, 0.375, 0.125];

/// The channels, padded to fill a vector register.
pub(super) type Cell = [f32; 8];

/// A square of cells. For a slope of steepness g and direction θ, the channels are the means of
/// √g, and of √g cos mθ and √g sin mθ for each harmonic m.
pub(super) struct Slopes {
    side: usize,
    cells: Vec<Cell>,
}

impl Slopes {
    /// The finest cells of an image whose depths are in pixels.
    pub fn new(depths: &[f32]) -> Self {
        let (rows, _) = depths.as_chunks::<SIDE>();
        let side = SIDE / CELL;
        let mut cells = vec![Cell::default(); side * side];
        vectorized(
            #[inline(always)]
            || {
                let mut channels = [[0.0; SIDE]; CHANNELS];
                // The sums of the two rows of cells that the present row of pixels falls in.
                let mut sums = [[[0.0; SIDE]; CHANNELS]; 2];
                let mut is_blank = [true; 2];
                for shifted in 0..SIDE + CELL {
                    // A cell's tent begins half a cell before it.
                    let row = shifted.wrapping_sub(CELL / 2);
                    let (cell_row, tap) = (shifted / CELL, shifted % CELL);
                    let (rising, falling) = (cell_row % 2, 1 - cell_row % 2);
                    if row < SIDE - 1 && shows_shape(&rows[row]) | shows_shape(&rows[row + 1]) {
                        fill_channels(&rows[row], &rows[row + 1], &mut channels);
                        let channels = channels.as_flattened();
                        add_scaled(sums[rising].as_flattened_mut(), TENT[tap], channels);
                        add_scaled(sums[falling].as_flattened_mut(), TENT[tap + CELL], channels);
                        is_blank = [false; 2];
                    }
                    if tap == CELL - 1 && !is_blank[falling] {
                        if let Some(finished) = cell_row.checked_sub(1) {
                            pool_row(&sums[falling], &mut cells[finished * side..][..side]);
                        }
                        sums[falling] = [[0.0; SIDE]; CHANNELS];
                        is_blank[falling] = true;
                    }
                }
            },
        );
        Self { side, cells }
    }

    /// Cells of twice the width.
    pub fn coarser(&self) -> Self {
        let side = self.side / 2;
        let mut cells = vec![Cell::default(); side * side];
        vectorized(
            #[inline(always)]
            || {
                for (at, cell) in cells.iter_mut().enumerate() {
                    let (left, top) = (2 * (at % side) as i32 - 1, 2 * (at / side) as i32 - 1);
                    for (row, row_weight) in (top..).zip(COARSE_TENT) {
                        for (column, weight) in (left..).zip(COARSE_TENT) {
                            add_scaled(cell, row_weight * weight, self.cell(column, row));
                        }
                    }
                }
            },
        );
        Self { side, cells }
    }

    /// The channels at a place, whose coordinates run from 0 to 1 across the image.
    #[inline(always)]
    pub fn at(&self, [x, y]: [f32; 2]) -> Cell {
        let (x, y) = (x * self.side as f32 - 0.5, y * self.side as f32 - 0.5);
        let (column, row) = (x.floor() as i32, y.floor() as i32);
        let (right, down) = (x - x.floor(), y - y.floor());
        let (left, up) = (1.0 - right, 1.0 - down);
        let mut blend = Cell::default();
        add_scaled(&mut blend, left * up, self.cell(column, row));
        add_scaled(&mut blend, right * up, self.cell(column + 1, row));
        add_scaled(&mut blend, left * down, self.cell(column, row + 1));
        add_scaled(&mut blend, right * down, self.cell(column + 1, row + 1));
        blend
    }

    /// Beyond the image, nothing slopes.
    #[inline(always)]
    fn cell(&self, column: i32, row: i32) -> &Cell {
        let within = 0..self.side as i32;
        if within.contains(&column) && within.contains(&row) {
            &self.cells[row as usize * self.side + column as usize]
        } else {
            &[0.0; 8]
        }
    }
}

#[inline(always)]
fn shows_shape(row: &[f32; SIDE]) -> bool {
    // Unlike `any`, this vectorises.
    let is_shape = row.iter().map(|&depth| depth != BACKGROUND);
    is_shape.fold(false, |found, is_shape| found | is_shape)
}

#[inline(always)]
fn add_scaled(sums: &mut [f32], weight: f32, values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += weight * value;
    }
}

/// The channels at the corners between two rows of pixels.
#[inline(always)]
fn fill_channels(upper: &[f32; SIDE], lower: &[f32; SIDE], channels: &mut [[f32; SIDE]; CHANNELS]) {
    let (mut upper_next, mut lower_next) = ([BACKGROUND; SIDE], [BACKGROUND; SIDE]);
    upper_next[..SIDE - 1].copy_from_slice(&upper[1..]);
    lower_next[..SIDE - 1].copy_from_slice(&lower[1..]);
    let step = |from: f32, to: f32| 0.5 * (to - from).clamp(-STEEPEST, STEEPEST);
    for x in 0..SIDE {
        let across = step(upper[x], upper_next[x]) + step(lower[x], lower_next[x]);
        let down = step(upper[x], lower[x]) + step(upper_next[x], lower_next[x]);
        let steepness = (across * across + down * down).sqrt();
        let per_steepness = (steepness + f32::EPSILON).recip();
        let direction = [across * per_steepness, down * per_steepness];
        let mut harmonic = [steepness.sqrt(), 0.0];
        channels[0][x] = harmonic[0];
        for m in 0..HARMONICS {
            harmonic = turn(harmonic, direction);
            channels[1 + 2 * m][x] = harmonic[0];
            channels[2 + 2 * m][x] = harmonic[1];
        }
    }
}

/// Applies the tent along a row that has had it applied downwards.
#[inline(always)]
fn pool_row(sums: &[[f32; SIDE]; CHANNELS], cells: &mut [Cell]) {
    let mut columns = [Cell::default(); SIDE + CELL];
    for (x, column) in columns[CELL / 2..][..SIDE].iter_mut().enumerate() {
        for channel in 0..CHANNELS {
            column[channel] = sums[channel][x];
        }
    }
    let total = TENT.iter().sum::<f32>().powi(2);
    for (at, cell) in cells.iter_mut().enumerate() {
        for (column, weight) in columns[at * CELL..].iter().zip(TENT) {
            add_scaled(cell, weight / total, column);
        }
    }
}

/// The product of two complex numbers: `vector`, turned by the angle of a unit `direction`.
#[inline(always)]
pub(super) fn turn(vector: [f32; 2], direction: [f32; 2]) -> [f32; 2] {
    let ([x, y], [cos, sin]) = (vector, direction);
    [x * cos - y * sin, x * sin + y * cos]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_has_the_harmonics_of_its_direction_in_cells_of_every_size() {
        let (steepness, angle) = (2.25_f32, 0.7_f32);
        let depth = |at: usize| {
            steepness * ((at % SIDE) as f32 * angle.cos() + (at / SIDE) as f32 * angle.sin())
        };
        let fine = Slopes::new(&Vec::from_iter((0..SIDE * SIDE).map(depth)));
        for slopes in [&fine, &fine.coarser(), &fine.coarser().coarser()] {
            let cell = slopes.at([0.47, 0.55]);
            assert!((cell[0] - 1.5).abs() < 1e-3);
            for m in 1..=HARMONICS {
                let (sin, cos) = (m as f32 * angle).sin_cos();
                assert!((cell[2 * m - 1] - 1.5 * cos).hypot(cell[2 * m] - 1.5 * sin) < 1e-3);
            }
        }
    }
}
