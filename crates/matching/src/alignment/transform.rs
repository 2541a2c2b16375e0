//! Rigid motions, with a scale and perhaps a mirror.

use isoshape_geometry::vec3::{add, cross, dot, norm, scale, unit};
use serde::{Serialize, Serializer};

pub(super) type Point = [f64; 3];

/// Three orthonormal directions, which are also the rows of a matrix.
pub(super) type Axes = [Point; 3];

pub(super) const XYZ: Axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// A rotation, perhaps with a mirror, then a uniform scale, then a shift.
///
/// It serialises as its [`matrix`](Self::matrix).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transform {
    pub(super) axes: Axes,
    pub(super) scale: f64,
    pub(super) shift: Point,
}

impl Transform {
    /// Where `point` goes.
    #[inline]
    pub fn apply(&self, point: [f64; 3]) -> [f64; 3] {
        add(scale(self.turn(point), self.scale), self.shift)
    }

    /// The way back.
    pub fn inverse(&self) -> Self {
        let mut inverse = Self::turning(transposed(self.axes));
        inverse.scale = self.scale.recip();
        inverse.shift = scale(inverse.apply(self.shift), -1.0);
        inverse
    }

    /// The factor by which lengths grow.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// Whether it turns a left hand into a right one.
    pub fn is_mirrored(&self) -> bool {
        let [x, y, z] = self.axes;
        dot(cross(x, y), z) < 0.0
    }

    /// The rows of the 4 x 4 matrix that multiplies the column (x, y, z, 1).
    pub fn matrix(&self) -> [[f64; 4]; 4] {
        let row = |axis: usize| {
            let [x, y, z] = scale(self.axes[axis], self.scale);
            [x, y, z, self.shift[axis]]
        };
        [row(0), row(1), row(2), [0.0, 0.0, 0.0, 1.0]]
    }

    /// Gives a point its coordinates along `axes`.
    pub(super) fn turning(axes: Axes) -> Self {
        Self {
            axes,
            scale: 1.0,
            shift: [0.0; 3],
        }
    }

    /// Turns each of the axes `from` into its like in `to`.
    pub(super) fn between(from: Axes, to: Axes) -> Self {
        Self::turning(from).then(&Self::turning(to).inverse())
    }

    /// The rotation about `vector` by its length in radians.
    pub(super) fn rotation(vector: Point) -> Self {
        let axis = unit(vector);
        let (sin, cos) = norm(vector).sin_cos();
        // Rodrigues: v cos θ + (k × v) sin θ + k (k · v)(1 - cos θ)
        let columns = XYZ.map(|v| {
            let around = add(scale(v, cos), scale(cross(axis, v), sin));
            add(around, scale(axis, dot(axis, v) * (1.0 - cos)))
        });
        Self::turning(transposed(columns))
    }

    /// This, and then `next`.
    pub(super) fn then(&self, next: &Self) -> Self {
        let columns = transposed(self.axes).map(|column| next.turn(column));
        Self {
            axes: transposed(columns),
            scale: self.scale * next.scale,
            shift: next.apply(self.shift),
        }
    }

    #[inline]
    fn turn(&self, vector: Point) -> Point {
        let [x, y, z] = self.axes;
        [dot(x, vector), dot(y, vector), dot(z, vector)]
    }
}

impl Serialize for Transform {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.matrix().serialize(serializer)
    }
}

/// Right-handed axes: the first along `first`, and the second as near to `second` as it can be.
/// Where either leaves the direction open, any serves.
pub(super) fn axes_along(first: Point, second: Point) -> Axes {
    let x = if norm(first) > 0.0 {
        unit(first)
    } else {
        XYZ[0]
    };
    // Below this sine, the direction of a cross product is rounding.
    const PARALLEL: f64 = 1e-10;
    let mut normal = cross(x, unit(second));
    if norm(normal) < PARALLEL {
        normal = cross(x, if x[0].abs() < 0.5 { XYZ[0] } else { XYZ[1] });
    }
    let y = unit(cross(normal, x));
    [x, y, cross(x, y)]
}

fn transposed(rows: Axes) -> Axes {
    [0, 1, 2].map(|column| rows.map(|row| row[column]))
}
