//! What one triangle adds to the Laplacian.

use isoshape_geometry::vec3;

/// A linear finite element. Side i joins the corners i and i + 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Element {
    pub corners: [u32; 3],
    /// For each side, half the cotangent of the opposite angle.
    pub weights: [f64; 3],
    pub area: f64,
}

/// A flatter triangle is given this height, relative to its longest side. Its weights then stay
/// below 1e7, so that their rounding costs the low eigenvalues less than 1e-9.
const LEAST_HEIGHT: f64 = 1e-7;

/// Heron's formula.
#[inline]
pub(crate) fn area_from_sides([a, b, c]: [f64; 3]) -> f64 {
    ((a + b + c) * (b + c - a) * (a + c - b) * (a + b - c))
        .max(0.0)
        .sqrt()
        / 4.0
}

impl Element {
    /// From the lengths of the sides, which must keep the triangle inequality.
    #[inline]
    pub fn from_sides(corners: [u32; 3], sides: [f64; 3]) -> Self {
        let ([a, b, c], area) = (sides.map(|side| side * side), area_from_sides(sides));
        // cot γ = (a² + b² - c²) / 4A
        let scale = 0.125 / area;
        let weights = [b + c - a, a + c - b, a + b - c].map(|x| x * scale);
        Self {
            corners,
            weights,
            area,
        }
    }

    /// From the sides as vectors, in units of a typical edge.
    #[inline(always)]
    pub fn from_vectors(corners: [u32; 3], [a, b, c]: [[f64; 3]; 3]) -> Self {
        let longest = vec3::dot(a, a).max(vec3::dot(b, b)).max(vec3::dot(c, c));
        if longest < 1e-24 {
            // A point still joins its corners.
            return Self::from_sides(corners, [1e-12; 3]);
        }
        let area = vec3::norm(vec3::cross(a, b)).max(LEAST_HEIGHT * longest) / 2.0;
        let scale = -0.25 / area;
        let weights = [vec3::dot(b, c), vec3::dot(c, a), vec3::dot(a, b)].map(|x| x * scale);
        Self {
            corners,
            weights,
            area,
        }
    }

    /// The ends and the weight of each side.
    #[inline(always)]
    pub fn sides(&self) -> [(u32, u32, f64); 3] {
        let ([a, b, c], w) = (self.corners, self.weights);
        [(a, b, w[0]), (b, c, w[1]), (c, a, w[2])]
    }
}
