use isoshape_geometry::vec3::{add, dot, scale, sub};

use crate::topology::Point;

/// The error (x - p)ᵀ A (x - p) of standing at x for a patch of surface, least at its vertex p.
#[derive(Clone, Copy)]
pub(super) struct Quadric {
    pub position: Point,
    /// A, as xx, yy, zz, xy, xz, yz.
    form: [f64; 6],
}

/// A = `weight` n nᵀ + `spread` I: the squared distances to a plane and to a point.
pub(super) fn form([x, y, z]: Point, weight: f64, spread: f64) -> [f64; 6] {
    let [u, v, w] = scale([x, y, z], weight);
    [
        u * x + spread,
        v * y + spread,
        w * z + spread,
        u * y,
        u * z,
        v * z,
    ]
}

#[inline]
fn times([xx, yy, zz, xy, xz, yz]: [f64; 6], v: Point) -> Point {
    [
        dot([xx, xy, xz], v),
        dot([xy, yy, yz], v),
        dot([xz, yz, zz], v),
    ]
}

impl Quadric {
    pub fn new(position: Point) -> Self {
        // Keeps A invertible where faces have no area; the whole mesh has area 1.
        Self {
            position,
            form: form([0.0; 3], 0.0, 1e-30),
        }
    }

    #[inline]
    pub fn include(&mut self, form: [f64; 6]) {
        self.form = std::array::from_fn(|i| self.form[i] + form[i]);
    }

    /// The trace of A, which is in proportion to the area that it stands for.
    pub fn weight(&self) -> f64 {
        self.form[0] + self.form[1] + self.form[2]
    }

    /// The sum of two quadrics, and how much error merging them adds.
    #[inline(always)]
    pub fn merge(&self, other: &Self) -> (Self, f64) {
        let mut sum = *self;
        sum.include(other.form);
        let [xx, yy, zz, xy, xz, yz] = sum.form;
        let adjugate = [
            yy * zz - yz * yz,
            xx * zz - xz * xz,
            xx * yy - xy * xy,
            xz * yz - xy * zz,
            xy * yz - xz * yy,
            xy * xz - xx * yz,
        ];
        let determinant = xx * adjugate[0] + xy * adjugate[3] + xz * adjugate[4];
        // With d = p₂ - p₁, the minimum is at p₁ + s, s = (A₁ + A₂)⁻¹ A₂ d, and is dᵀ A₁ s.
        let edge = sub(other.position, self.position);
        let step = scale(times(adjugate, times(other.form, edge)), 1.0 / determinant);
        sum.position = add(self.position, step);
        (sum, dot(times(self.form, edge), step))
    }
}
