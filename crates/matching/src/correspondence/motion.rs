//! Motions of space, and the rigid one that best fits pairs of points.

use isoshape_geometry::vec3::{add, cross, dot, scale, sub, unit};

use super::given::Point;

/// Squaring this often leaves only the top eigenvector, if its eigenvalue leads by 0.2%.
const SQUARINGS: usize = 12;
/// How much a distance along the surface counts beside one across it. Less would let a patch on a
/// plane or a tube slide anywhere.
const SLIDING_COST: f64 = 0.1;

/// x ↦ A x + t, as the rows of [A t].
#[derive(Debug, Clone, Copy)]
pub(super) struct Motion(pub [[f64; 4]; 3]);

impl Motion {
    pub const NONE: Self = Self([
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
    ]);

    /// The rotation R with the greatest Σ Rᵢⱼ `covariance`ᵢⱼ, placed to take `from` to `to`.
    pub fn rigid(covariance: [Point; 3], from: Point, to: Point) -> Self {
        Self::taking(best_rotation(covariance), from, to)
    }

    fn taking(rows: [Point; 3], from: Point, to: Point) -> Self {
        Self([0, 1, 2].map(|axis| {
            let [x, y, z] = rows[axis];
            [x, y, z, to[axis] - dot(rows[axis], from)]
        }))
    }

    #[inline(always)]
    pub fn vector(&self, vector: Point) -> Point {
        let row = |[x, y, z, _]: [f64; 4]| dot([x, y, z], vector);
        [row(self.0[0]), row(self.0[1]), row(self.0[2])]
    }

    #[inline(always)]
    pub fn position(&self, position: Point) -> Point {
        add(
            self.vector(position),
            [self.0[0][3], self.0[1][3], self.0[2][3]],
        )
    }

    /// How far the rotations that this is a blend of differ, roughly in radians.
    pub fn bending(&self) -> f64 {
        // A rotation has 3 here, and a mean of unlike ones has less.
        let squares: f64 = self
            .0
            .iter()
            .map(|[x, y, z, _]| x * x + y * y + z * z)
            .sum();
        (3.0 - squares).max(0.0).sqrt()
    }

    /// The axis of the rotation from this motion to `other`, times the sine of its angle.
    fn turn_towards(&self, other: &Self) -> Point {
        let turn = |axis: usize| cross(self.column(axis), other.column(axis));
        scale(add(add(turn(0), turn(1)), turn(2)), 0.5)
    }

    fn column(&self, axis: usize) -> Point {
        self.0.map(|row| row[axis])
    }

    pub fn normal(&self, normal: Point) -> Point {
        unit(self.vector(normal))
    }
}

/// One Gauss-Newton step of the symmetric point-to-plane fit (Rusinkiewicz 2019). It lets a patch
/// slide until its bumps sit on the other's, where pairs of nearest points alone would hold it back.
pub(super) struct Slide {
    motion: Motion,
    /// The middle of the patch, before and after the motion.
    from: Point,
    to: Point,
    /// [JᵀJ  Jᵀr] for a small turn and a shift, padded to a whole vector.
    equations: [[f32; 8]; 6],
    weight: f64,
    /// Σ w |x - to|²
    inertia: f64,
}

impl Slide {
    pub fn new(motion: Motion, middle: Point) -> Self {
        Self {
            motion,
            from: middle,
            to: motion.position(middle),
            equations: [[0.0; 8]; 6],
            weight: 0.0,
            inertia: 0.0,
        }
    }

    /// Adds a pair of points, each as its position and normal.
    #[inline(always)]
    pub fn add(&mut self, weight: f32, source: [Point; 2], target: [Point; 2]) {
        let x = sub(self.motion.position(source[0]), self.to);
        let y = sub(target[0], self.to);
        let normal = scale(add(self.motion.vector(source[1]), target[1]), 0.5);
        let lever = cross(scale(add(x, y), 0.5), normal);
        let ([a, b, c], [d, e, f]) = (lever, normal);
        let row = [a, b, c, d, e, f, dot(sub(y, x), normal), 0.0].map(|entry| entry as f32);
        for (equation, factor) in self.equations.iter_mut().zip(row) {
            for (sum, entry) in equation.iter_mut().zip(row) {
                *sum += weight * factor * entry;
            }
        }
        self.weight += f64::from(weight);
        self.inertia += f64::from(weight) * dot(x, x);
    }

    /// Where the surface leaves the turn free, as about a round limb, it goes towards that of `around`.
    pub fn solve(self, around: &Motion) -> Motion {
        if self.inertia <= 0.0 {
            return self.motion;
        }
        let mut equations = self.equations.map(|equation| equation.map(f64::from));
        let untwist = self.motion.turn_towards(around);
        for axis in 0..3 {
            // Two thirds of the inertia is about any one axis.
            let stiffness = SLIDING_COST * self.inertia * 2.0 / 3.0;
            equations[axis][axis] += stiffness;
            equations[axis][6] += stiffness * untwist[axis];
            equations[axis + 3][axis + 3] += SLIDING_COST * self.weight;
        }
        // Gauss-Jordan. The matrix is positive definite, so it needs no pivoting.
        for unknown in 0..6 {
            let pivot = equations[unknown];
            for other in (0..6).filter(|&other| other != unknown) {
                let factor = equations[other][unknown] / pivot[unknown];
                for (entry, pivot) in equations[other].iter_mut().zip(pivot) {
                    *entry -= factor * pivot;
                }
            }
        }
        let value = |unknown: usize| equations[unknown][6] / equations[unknown][unknown];
        let (turn, shift) = ([0, 1, 2].map(value), [3, 4, 5].map(value));
        let small = rotation([1.0, turn[0] / 2.0, turn[1] / 2.0, turn[2] / 2.0]);
        let rows = small.map(|row| [0, 1, 2].map(|axis| dot(row, self.motion.column(axis))));
        Motion::taking(rows, self.from, add(self.to, shift))
    }
}

/// Its quaternion is the top eigenvector of a 4 x 4 matrix (Horn 1987), so it never reflects.
fn best_rotation(covariance: [Point; 3]) -> [Point; 3] {
    let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = covariance;
    // No eigenvalue is below -√3 times the norm, so this makes the top one also the largest.
    let squares: f64 = covariance.iter().map(|&row| dot(row, row)).sum();
    let shift = (3.0 * squares).sqrt() + 1e-30;
    let mut power = [
        [shift + xx + yy + zz, zy - yz, xz - zx, yx - xy],
        [zy - yz, shift + xx - yy - zz, xy + yx, xz + zx],
        [xz - zx, xy + yx, shift - xx + yy - zz, yz + zy],
        [yx - xy, xz + zx, yz + zy, shift - xx - yy + zz],
    ];
    for _ in 0..SQUARINGS {
        let shrink = (0..4).map(|i| power[i][i]).sum::<f64>().powi(-2);
        let mut square = [[0.0; 4]; 4];
        for (sums, row) in square.iter_mut().zip(&power) {
            for (factor, other) in row.iter().zip(&power) {
                for (sum, entry) in sums.iter_mut().zip(other) {
                    *sum += shrink * factor * entry;
                }
            }
        }
        power = square;
    }
    let longest = (0..4).max_by(|&a, &b| power[a][a].total_cmp(&power[b][b]));
    rotation(power[longest.unwrap_or(0)])
}

/// The rows of the rotation of a quaternion of any length, real part first.
fn rotation(quaternion: [f64; 4]) -> [Point; 3] {
    let [w, x, y, z] = quaternion;
    let s = 2.0 / (w * w + x * x + y * y + z * z);
    [
        [
            1.0 - s * (y * y + z * z),
            s * (x * y - w * z),
            s * (x * z + w * y),
        ],
        [
            s * (x * y + w * z),
            1.0 - s * (x * x + z * z),
            s * (y * z - w * x),
        ],
        [
            s * (x * z - w * y),
            s * (y * z + w * x),
            1.0 - s * (x * x + y * y),
        ],
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_rotation_is_found_and_is_never_a_reflection() {
        for quaternion in [[0.3, -0.5, 0.7, 0.2], [0.0, 1.0, 0.0, 0.0]] {
            let truth = rotation(quaternion);
            // Points with these spreads along the axes, mirrored in the thinnest.
            let covariance = truth.map(|[x, y, z]| [3.0 * x, 2.0 * y, -0.5 * z]);
            let found = best_rotation(covariance);
            for (found, truth) in found.as_flattened().iter().zip(truth.as_flattened()) {
                assert!((found - truth).abs() < 1e-9);
            }
        }
    }
}
