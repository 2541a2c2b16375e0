//! How near is the same.

use std::cell::OnceCell;

use isoshape_geometry::vec3::{norm, sub};
use isoshape_numerics::check::check_setting;

use super::pair::{Pair, Posed, Probe};
use super::shape::quantile;
use crate::Error;

/// This share of the size is below what single precision keeps of a few operations. It is always
/// allowed.
const ARITHMETIC: f64 = 1e-6;

/// Six digits of text, or a seam left open by an exporter, move a vertex by this share of the size.
const FINE_ROUNDING: f64 = 1e-5;

/// Coordinates of 14 bits, or four decimals at a size of 1, move it by this share.
const COARSE_ROUNDING: f64 = 2e-4;

/// The shares of the thickness that fine rounding, coarse rounding and any tolerance may take.
/// Sheets of 1 and 2 mm are 0.5 mm apart, a quarter of the thicker, however large they are.
const FINE_OF_THICKNESS: f64 = 0.03;
const COARSE_OF_THICKNESS: f64 = 0.003;
const MOST_OF_THICKNESS: f64 = 0.2;

/// The largest error of rounding is within this many times the median. An edit stands out more.
const STANDS_OUT: f64 = 12.0;

/// Errors of rounding cancel. If more than this share of the median is left, one shape is wider.
const BIAS: f64 = 0.5;

/// How far two surfaces may be apart, and still be the same.
///
/// The default allows only what saving a file does. That is 0.001% of the size, or up to 0.02% if
/// it is spread evenly over the surface as rounding is, and less for thin parts.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tolerance(Option<f64>);

impl Tolerance {
    /// Allows `share` of the size, up to 0.05: with 0.001, a part 200 mm long may differ by 0.2 mm.
    /// A thin part is allowed at most a fifth of its thickness.
    pub fn of_size(share: f64) -> Result<Self, Error> {
        check_setting("the tolerance", share, 0.0..=0.05, "from 0 to 0.05")?;
        Ok(Self(Some(share)))
    }

    /// The share of the size that it allows at most.
    pub fn largest_share(self) -> f64 {
        self.0.unwrap_or(COARSE_ROUNDING).max(ARITHMETIC)
    }
}

/// How two surfaces differ in most places.
#[derive(Clone, Copy)]
pub(super) struct Misfit {
    pub median: f64,
    /// By how much one is the wider on average, along the principal axes.
    bias: f64,
}

impl Misfit {
    pub fn new(posed: &Posed, probes: &mut [Probe]) -> Self {
        let contacts = Vec::from_iter(probes.iter_mut().map(|probe| posed.contact(probe)));
        let mut outward = [0.0; 3];
        for contact in &contacts {
            let gap = sub(contact.on_second, contact.on_first);
            for axis in 0..3 {
                outward[axis] += gap[axis] * contact.on_second[axis].signum();
            }
        }
        Self {
            median: quantile(contacts.iter().map(|contact| contact.distance), 0.5),
            bias: norm(outward) / (contacts.len() as f64 * posed.across[0].scale),
        }
    }
}

/// A [`Tolerance`] for one pair, as a length in the first shape's frame.
pub(super) struct Allowance<'a> {
    pair: Pair<'a>,
    tolerance: Tolerance,
    size: f64,
    thickness: OnceCell<f64>,
}

impl<'a> Allowance<'a> {
    pub fn new(pair: Pair<'a>, tolerance: Tolerance) -> Self {
        Self {
            pair,
            tolerance,
            size: pair.0[0].size.min(pair.0[1].size),
            thickness: OnceCell::new(),
        }
    }

    /// What no pose is allowed more than.
    pub fn largest(&self) -> f64 {
        self.tolerance.largest_share() * self.size
    }

    /// What is allowed to surfaces that differ by `misfit`.
    pub fn at(&self, misfit: Misfit) -> f64 {
        let [first, second] = self.pair.0;
        let arithmetic = ARITHMETIC * self.size;
        // The greater, since a face and its back side that rounding has parted are no thin wall.
        let thickness = || {
            first
                .thickness(arithmetic)
                .max(second.thickness(arithmetic))
        };
        let thickness = *self.thickness.get_or_init(thickness);
        let most = arithmetic.max(self.largest().min(MOST_OF_THICKNESS * thickness));
        if self.tolerance.0.is_some() {
            return most;
        }
        let fine = (FINE_ROUNDING * self.size).min(FINE_OF_THICKNESS * thickness);
        let coarse = if misfit.bias <= BIAS * misfit.median {
            (STANDS_OUT * misfit.median).min(COARSE_OF_THICKNESS * thickness)
        } else {
            0.0
        };
        let far_from_origin = first.rounding + second.rounding;
        fine.max(coarse)
            .max(far_from_origin)
            .clamp(arithmetic, most)
    }
}
