//! Even samples of a set of points, by taking the farthest one again and again.

use isoshape_numerics::simd::vectorized;
use ndarray::ArrayView2;

/// Up to `count` of the points that are the columns of `coordinates`, from `start` on, each as far
/// as can be from those before it. Time is the points times `count`.
pub(super) fn farthest_first(
    coordinates: ArrayView2<f32>,
    start: usize,
    count: usize,
) -> Vec<usize> {
    let points = coordinates.ncols();
    let rows = Vec::from_iter(coordinates.outer_iter().map(|row| row.to_vec()));
    let mut squares = vec![0.0; points];
    let mut walk = Farthest::new(points, start);
    for _ in 0..count.min(points) {
        vectorized(
            #[inline(always)]
            || {
                squares.fill(0.0);
                for row in &rows {
                    let centre = row[walk.next];
                    for (square, value) in squares.iter_mut().zip(row) {
                        *square += (value - centre) * (value - centre);
                    }
                }
                walk.take(&squares);
            },
        );
    }
    walk.taken
}

/// The state of a farthest-point sampling, under any distance.
pub(super) struct Farthest {
    pub taken: Vec<usize>,
    /// The point that is farthest from those taken.
    pub next: usize,
    /// From each point to the nearest that is taken, as the bits of a float, which order as it
    /// does and vectorise better. Points that are taken have -1.
    gaps: Vec<i32>,
}

impl Farthest {
    pub fn new(points: usize, start: usize) -> Self {
        Self {
            taken: Vec::new(),
            next: start,
            gaps: vec![i32::MAX; points],
        }
    }

    /// Takes `next`, which has these `distances` to the points.
    #[inline(always)]
    pub fn take(&mut self, distances: &[f32]) {
        self.taken.push(self.next);
        self.gaps[self.next] = -1;
        let mut widest = -1;
        for (gap, distance) in self.gaps.iter_mut().zip(distances) {
            *gap = (*gap).min(distance.abs().to_bits() as i32);
            widest = widest.max(*gap);
        }
        self.next = self.gaps.iter().position(|&gap| gap == widest).unwrap_or(0);
    }
}
