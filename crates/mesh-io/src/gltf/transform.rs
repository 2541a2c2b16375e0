use isoshape_geometry::vec3::{add, cross, dot, scale};

/// An affine map, as the images of the three axes and of the origin.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Transform([[f64; 3]; 4]);

impl Transform {
    pub const IDENTITY: Self = Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]]);

    /// From a 4 x 4 matrix in column order.
    pub fn from_matrix(m: [f64; 16]) -> Self {
        Self([0, 4, 8, 12].map(|column| [m[column], m[column + 1], m[column + 2]]))
    }

    /// Scales, then rotates by the quaternion (x, y, z, w), then translates.
    pub fn from_parts(
        translation: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
        factors: Option<[f64; 3]>,
    ) -> Self {
        let [x, y, z, w] = rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
        let q = [x, y, z];
        // Dividing by |q|² keeps a quaternion with rounded digits a rotation.
        let twice = 2.0 / (dot(q, q) + w * w).max(f64::MIN_POSITIVE);
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let e = Self::IDENTITY.0[axis];
            // e + 2 q × (q × e + w e) / |q|²
            let rotated = add(e, scale(cross(q, add(cross(q, e), scale(e, w))), twice));
            scale(rotated, factors.map_or(1.0, |factors| factors[axis]))
        });
        Self([x, y, z, translation.unwrap_or_default()])
    }

    #[inline]
    fn turn(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        add(
            add(scale(self.0[0], x), scale(self.0[1], y)),
            scale(self.0[2], z),
        )
    }

    #[inline]
    pub fn apply(&self, point: [f64; 3]) -> [f64; 3] {
        add(self.turn(point), self.0[3])
    }

    /// The map that applies `inner` first.
    pub fn after(&self, inner: &Self) -> Self {
        let [x, y, z, origin] = inner.0;
        Self([self.turn(x), self.turn(y), self.turn(z), self.apply(origin)])
    }

    pub fn mirrors(&self) -> bool {
        dot(cross(self.0[0], self.0[1]), self.0[2]) < 0.0
    }
}
