use std::f64::consts::TAU;

use isoshape_mesh_io::vec3::{add, cross, dot, scale};
use rand::Rng;

use crate::topology::Point;

/// A rotation, as a unit quaternion.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rotation {
    real: f64,
    imaginary: Point,
}

impl Rotation {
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
