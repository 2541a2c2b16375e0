//! Finds a value with just over k eigenvalues below it, before any is computed.
//!
//! By Sylvester's law the negative pivots of A - cB count the eigenvalues below c. Knowing the
//! count beforehand centres the shift, shares k among the pieces, and tells Lanczos when it has all.

use std::f64::consts::PI;

use super::Failure;
use super::piece::Piece;
use crate::factor::Factor;

/// At the relative distance δ from a repeated eigenvalue, pivots of size δ err by ε/δ. So
/// counts tell nothing any nearer than this.
pub(super) const NARROW: f64 = 1e-7;

/// What one piece must deliver. Counts leave out the zero mode.
#[derive(Debug, Clone, Copy)]
pub(super) struct Job {
    /// No eigenvalue but the zero mode lies below this.
    pub floor: f64,
    /// The shift to try first.
    pub shift: f64,
    /// Exactly `below_cutoff` eigenvalues lie below this, and all must be found.
    pub cutoff: f64,
    pub below_cutoff: usize,
    /// `wanted` pairs are to be found below this. It is the cutoff, unless the k-th eigenvalue has
    /// too many copies to find them all; the two then enclose it tightly, and any copies will do.
    pub ceiling: f64,
    pub wanted: usize,
    /// How many pairs of all pieces together are beyond the k-th.
    pub surplus: usize,
    /// How many of this piece's highest pairs are surely among those.
    pub spare: usize,
    /// A lower bound on the k-th eigenvalue.
    pub reached: f64,
    pub tolerance: f64,
}

/// The shift at which the lowest and the highest of `wanted` eigenvalues converge together. It is
/// above the middle, as nothing competes from below; the constants are fitted to real meshes.
fn best_shift(floor: f64, ceiling: f64, wanted: usize) -> f64 {
    floor + 0.61 * (wanted + 8) as f64 / (wanted + 16) as f64 * (ceiling - floor)
}

impl Job {
    /// Whether only some of the copies between the cutoff and the ceiling are wanted.
    pub fn is_partial(&self) -> bool {
        self.cutoff < self.ceiling
    }

    /// The residual allowed to a pair with `value`, if `last` is the last that may be returned.
    ///
    /// A spare pair is only there to be counted. It needs just the accuracy that places its
    /// eigenvalue, which is within 2 λₖ times its residual, above the last one.
    pub fn allowance(&self, value: f64, last: f64) -> f64 {
        self.tolerance
            .max((0.1 * (value - last) / self.ceiling).min(1e-2))
    }
}

struct Probe {
    at: f64,
    counts: Vec<usize>,
    total: usize,
}

impl Probe {
    fn new(pieces: &[Piece], factors: &mut [Factor], at: f64) -> Result<Self, Failure> {
        // A pivot that is exactly zero is an accident of this very value.
        let attempt = |nudge: u8| {
            let at = at * (1.0 + 1e-11 * f64::from(nudge));
            let counts = pieces
                .iter()
                .zip(&mut *factors)
                .map(|(p, f)| p.factorize(at, f));
            Some(Self::from_counts(at, counts.collect::<Option<_>>()?))
        };
        (0..3)
            .find_map(attempt)
            .ok_or("the factorisation overflowed")
    }

    fn from_counts(at: f64, counts: Vec<usize>) -> Self {
        Self {
            at,
            total: counts.iter().sum(),
            counts,
        }
    }
}

/// The job of each piece, for `wanted` pairs besides zero modes. `stretch` scales the first guess.
pub(super) fn plan(
    pieces: &[Piece],
    factors: &mut [Factor],
    wanted: usize,
    tolerance: f64,
    stretch: f64,
) -> Result<Vec<Job>, Failure> {
    /// Enough to cross the range of f64 and then to bisect to the narrowest bracket.
    const MOST_PROBES: usize = 100;
    /// Up to this many copies of the last eigenvalue are all found, beyond twice the wanted pairs.
    const MOST_SPARE: usize = 200;
    let jobs = |floor: f64, reached, cutoff: &Probe, ceiling: &Probe| {
        // From some way off, copies look alike and need not be told apart.
        let from = if cutoff.at < ceiling.at {
            floor.min(0.97 * ceiling.at)
        } else {
            floor
        };
        let shift = best_shift(from, ceiling.at, wanted);
        let mut missing = wanted.saturating_sub(cutoff.total);
        let job = |(&below_cutoff, &below_ceiling): (&usize, &usize)| {
            let copies = missing.min(below_ceiling.saturating_sub(below_cutoff));
            missing -= copies;
            Job {
                floor,
                shift,
                cutoff: cutoff.at,
                below_cutoff,
                ceiling: ceiling.at,
                wanted: below_cutoff + copies,
                surplus: cutoff.total.saturating_sub(wanted),
                spare: below_cutoff.saturating_sub(wanted),
                reached,
                tolerance,
            }
        };
        cutoff.counts.iter().zip(&ceiling.counts).map(job).collect()
    };
    let all = pieces.iter().map(|piece| piece.len() - piece.null.ncols());
    let all = Probe::from_counts(f64::INFINITY, all.collect());
    // One more factorisation costs about as much as this many more pairs.
    let slack = wanted / 16 + 4;
    if wanted + slack >= all.total {
        return Ok(jobs(0.0, 0.0, &all, &all));
    }

    let aim = wanted as f64 + slack as f64 / 2.0;
    let (mut low, mut high) = (Probe::from_counts(0.0, vec![0; pieces.len()]), all);
    // Weyl's law at unit area.
    let (mut at, mut floor) = (4.0 * PI * (aim + 0.5) * stretch, 0.0);
    for probes in 1..=MOST_PROBES {
        let probe = match (pieces, &mut *factors) {
            // An idle thread prepares the factor that Lanczos needs if this is the last probe.
            ([piece], [factor]) if piece.threads.has_spare() => {
                let probe = || Probe::new(pieces, &mut [Factor::default()], at);
                rayon::join(probe, || {
                    piece.factorize(best_shift(floor, at, wanted), factor)
                })
                .0?
            }
            _ => Probe::new(pieces, factors, at)?,
        };
        if probe.total == 0 {
            floor = probe.at;
        }
        let growth = (aim + 0.5) / (probe.total as f64 + 0.5);
        let end = if probe.total < wanted {
            &mut low
        } else {
            &mut high
        };
        *end = probe;
        // Many equal pieces make the total jump, but then each has little more to do.
        let jumps = high
            .counts
            .iter()
            .zip(&low.counts)
            .map(|(high, low)| high.saturating_sub(*low));
        let surplus = jumps.max().unwrap_or(0).min(high.total - wanted);
        if high.at.is_finite() && surplus <= (slack * (probes - 1).max(1)).min(wanted + MOST_SPARE)
        {
            return Ok(jobs(floor, low.at, &high, &high));
        }
        if high.at <= low.at * (1.0 + NARROW) {
            let cutoff = Probe::new(pieces, factors, low.at * (1.0 - NARROW))?;
            let ceiling = Probe::new(pieces, factors, high.at * (1.0 + NARROW))?;
            if ceiling.total < wanted {
                break;
            }
            let complete = if ceiling.total <= 2 * wanted + MOST_SPARE {
                &ceiling
            } else {
                &cutoff
            };
            return Ok(jobs(floor, cutoff.at, complete, &ceiling));
        }
        at = if low.at == 0.0 || high.at.is_infinite() {
            // Ever bolder, since the count may stand still across a wide gap.
            at * growth
                .powf(1.5_f64.powi(probes as i32 - 1))
                .clamp(1e-8, 1e8)
        } else if probes < 5 && high.at < 4.0 * low.at {
            let share = (aim - low.total as f64) / (high.total - low.total) as f64;
            low.at + (high.at - low.at) * share.clamp(0.1, 0.9)
        } else {
            low.at.sqrt() * high.at.sqrt()
        };
    }
    Err("no cutoff was found above the last eigenvalue")
}
