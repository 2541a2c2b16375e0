//! Improves a pose: iterative closest points, from point to plane (Chen and Medioni 1992), both
//! ways, and with little weight on the places where the surfaces differ.

use isoshape_geometry::vec3::{cross, dot, norm, sub};
use isoshape_numerics::linalg::{cholesky, invert_lower};
use ndarray::{arr1, arr2};

use super::pair::{Contact, Pair, Probe};
use super::shape::quantile;
use super::transform::{Point, Transform, XYZ};

/// A probe at this many times the median distance has half the weight.
const OUTLIER: f64 = 3.0;

/// Each round narrows what counts as near by at most this factor. The rim of a plate then pulls it
/// into place before its two faces, which fit at once, make the rim an outlier.
const NARROWING: f64 = 3.0;

/// The least cost of moving a point, beside that of leaving it as far off the other surface. It
/// keeps a cylinder from spinning on noise.
const DAMPING: f64 = 1e-4;

/// A step or a distance below this is the rounding of single precision.
const NEGLIGIBLE: f64 = 1e-7;

/// A step below this share of the median distance is not worth another.
const SETTLED: f64 = 0.02;

/// Three for the turn, three for the shift and one for the scale.
const UNKNOWNS: usize = 7;

/// How to improve a pose.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub may_scale: bool,
    /// About how far the surfaces may be from their best fit at the start.
    pub reach: f64,
    pub rounds: usize,
}

impl Fit {
    /// `pose`, improved. The `pinned` probes keep their full weight however far off they are.
    pub fn run(
        self,
        pair: Pair,
        mut pose: Transform,
        probes: &mut [Probe],
        pinned: &mut [Probe],
    ) -> Transform {
        let mut near = self.reach * NARROWING;
        for _ in 0..self.rounds {
            let posed = pair.posed(&pose);
            let contacts = Vec::from_iter(probes.iter_mut().map(|probe| posed.contact(probe)));
            let median = quantile(contacts.iter().map(|contact| contact.distance), 0.5);
            let narrowest = NEGLIGIBLE.max(OUTLIER * median);
            near = narrowest.max(near / NARROWING);

            let mut equations = Equations::new(self.may_scale, DAMPING + median);
            for contact in &contacts {
                equations.add(contact, (1.0 + (contact.distance / near).powi(2)).recip());
            }
            for probe in &mut *pinned {
                equations.add(&posed.contact(probe), 1.0);
            }
            let Some((step, length)) = equations.solve() else {
                break;
            };
            pose = pose.then(&step);
            if length < NEGLIGIBLE || (near == narrowest && length < SETTLED * median) {
                break;
            }
        }
        pose
    }
}

/// The normal equations of a small step, which moves p by turn × p + shift + growth p.
struct Equations {
    matrix: [[f64; UNKNOWNS]; UNKNOWNS],
    right_side: [f64; UNKNOWNS],
    may_scale: bool,
    damping: f64,
}

impl Equations {
    fn new(may_scale: bool, damping: f64) -> Self {
        let mut matrix = [[0.0; UNKNOWNS]; UNKNOWNS];
        // An unknown that nothing depends on then stays at zero.
        for (index, row) in matrix.iter_mut().enumerate() {
            row[index] = NEGLIGIBLE * NEGLIGIBLE;
        }
        Self {
            matrix,
            right_side: [0.0; UNKNOWNS],
            may_scale,
            damping,
        }
    }

    fn add(&mut self, contact: &Contact, weight: f64) {
        let gap = dot(sub(contact.on_second, contact.on_first), contact.normal);
        self.wish(contact.on_first, contact.normal, gap, weight);
        for axis in XYZ {
            self.wish(contact.on_first, axis, 0.0, weight * self.damping);
        }
    }

    /// Asks that `point` move by `length` along `direction`.
    fn wish(&mut self, point: Point, direction: Point, length: f64, weight: f64) {
        let [a, b, c] = cross(point, direction);
        let [x, y, z] = direction;
        let growth = if self.may_scale {
            dot(point, direction)
        } else {
            0.0
        };
        let slopes = [a, b, c, x, y, z, growth];
        for (index, slope) in slopes.into_iter().enumerate() {
            self.right_side[index] += weight * slope * length;
            for (entry, other) in self.matrix[index].iter_mut().zip(slopes) {
                *entry += weight * slope * other;
            }
        }
    }

    /// The step, and about how far it moves a point.
    fn solve(&self) -> Option<(Transform, f64)> {
        let inverse = invert_lower(cholesky(arr2(&self.matrix).view()).ok()?.view());
        let solution = inverse.t().dot(&inverse.dot(&arr1(&self.right_side)));
        let [turn, shift] = [0, 3].map(|start| [0, 1, 2].map(|axis| solution[start + axis]));
        let growth = solution[6];
        let step = Transform {
            scale: growth.clamp(-0.5, 0.5).exp(),
            shift,
            ..Transform::rotation(turn)
        };
        let length = norm(turn) + norm(shift) + growth.abs();
        length.is_finite().then_some((step, length))
    }
}
