//! The slopes around one place of an image, however the image is turned or mirrored.

use std::f32::consts::FRAC_1_SQRT_2 as DIAGONAL;

use super::slopes::{CHANNELS, HARMONICS, Slopes, turn};

/// The places on a ring, as directions from its centre.
const RING: [[f32; 2]; 8] = [
    [1.0, 0.0],
    [DIAGONAL, DIAGONAL],
    [0.0, 1.0],
    [-DIAGONAL, DIAGONAL],
    [-1.0, 0.0],
    [-DIAGONAL, -DIAGONAL],
    [0.0, -1.0],
    [DIAGONAL, -DIAGONAL],
];
/// The rings' radii, as shares of the patch's.
const RINGS: [f32; 2] = [0.5, 1.0];
/// The places of all rings, and then the centre.
const PLACES: usize = RINGS.len() * RING.len() + 1;
/// The number of values in a patch.
pub(super) const WIDTH: usize = PLACES * CHANNELS;
/// Added to a patch's length before dividing by it, so that a flat one stays near 0.
const FLATNESS: f32 = 0.01;

/// Writes the patch of `radius` about `centre`, both as shares of the image's side. Its x axis
/// points up the mean slope there, which `coarse` gives.
#[inline(always)]
pub(super) fn write_patch(
    slopes: &Slopes,
    coarse: &Slopes,
    centre: [f32; 2],
    radius: f32,
    patch: &mut [f32; WIDTH],
) {
    let [_, across, down, ..] = coarse.at(centre);
    let steepness = (across * across + down * down).sqrt();
    let axis = if steepness > f32::EPSILON {
        [across / steepness, down / steepness]
    } else {
        [1.0, 0.0]
    };
    // Harmonic m turns m times as fast as the image.
    let mut turns_back = [[axis[0], -axis[1]]; HARMONICS];
    for m in 1..HARMONICS {
        turns_back[m] = turn(turns_back[m - 1], turns_back[0]);
    }
    let (places, _) = patch.as_chunks_mut::<CHANNELS>();
    for (place, values) in places.iter_mut().enumerate() {
        let distance = radius * RINGS.get(place / RING.len()).unwrap_or(&0.0);
        let [x, y] = turn(RING[place % RING.len()], axis);
        let cell = slopes.at([centre[0] + distance * x, centre[1] + distance * y]);
        values[0] = cell[0];
        for m in 0..HARMONICS {
            let harmonic = [cell[1 + 2 * m], cell[2 + 2 * m]];
            [values[1 + 2 * m], values[2 + 2 * m]] = turn(harmonic, turns_back[m]);
        }
    }
    if lean(places) < 0.0 {
        mirror(places);
    }
    let length = isoshape_numerics::simd::sum_pairs(patch, patch, |a, b| a * b).sqrt();
    let factor = (length + FLATNESS).recip();
    for value in patch {
        *value *= factor;
    }
}

/// How much more the image slopes on the positive side of the patch's x axis than on the other.
#[inline(always)]
fn lean(places: &[[f32; CHANNELS]]) -> f32 {
    let on_rings = places[..PLACES - 1].iter().zip(RING.iter().cycle());
    on_rings.map(|(values, [_, y])| values[0] * y).sum()
}

/// Mirrors a patch in its x axis: places swap sides, and sines change sign.
#[inline(always)]
fn mirror(places: &mut [[f32; CHANNELS]]) {
    for ring in places.chunks_exact_mut(RING.len()) {
        ring[1..].reverse();
    }
    for values in places {
        for m in 1..=HARMONICS {
            values[2 * m] = -values[2 * m];
        }
    }
}
