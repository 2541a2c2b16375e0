use std::f64::consts::TAU;

use isoshape_geometry::vec3::{add, cross, dot, scale};
use rand::Rng;

use crate::topology::Point;

/// A rotation, as a unit quaternion.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rotation {
    real: f64,
    imaginary: Point,
}

impl Rotation {
    pub const IDENTITY: Self = Self {
        real: 1.0,
        imaginary: [0.0; 3],
    };

    /// By `angle` radians about the unit vector `axis`.
    pub fn about(axis: Point, angle: f64) -> Self {
        let (sin, real) = (angle / 2.0).sin_cos();
        Self {
            real,
            imaginary: scale(axis, sin),
        }
    }

    /// `first`, and then this.
    pub fn after(self, first: Self) -> Self {
        let (u, v) = (self.imaginary, first.imaginary);
        Self {
            real: self.real * first.real - dot(u, v),
            imaginary: add(add(scale(v, self.real), scale(u, first.real)), cross(u, v)),
        }
    }

    pub fn inverse(self) -> Self {
        Self {
            real: self.real,
            imaginary: scale(self.imaginary, -1.0),
        }
    }

    /// Uniform over all rotations: four normal deviates point uniformly in four dimensions.
    pub fn random(rng: &mut impl Rng) -> Self {
        let [real, x, y, z] = [(); 4].map(|()| gaussian(rng));
        let length = (real * real + dot([x, y, z], [x, y, z])).sqrt();
        Self {
            real: real / length,
            imaginary: scale([x, y, z], 1.0 / length),
        }
    }

    pub fn apply(self, p: Point) -> Point {
        let twice = scale(cross(self.imaginary, p), 2.0);
        add(
            add(p, scale(twice, self.real)),
            cross(self.imaginary, twice),
        )
    }
}

/// A standard normal deviate (Box and Muller).
pub(crate) fn gaussian(rng: &mut impl Rng) -> f64 {
    let (u, v): (f64, f64) = rng.random();
    (-2.0 * (1.0 - u).ln()).sqrt() * (TAU * v).cos()
}
