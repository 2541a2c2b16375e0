//! One byte a coordinate: a lower bound on distances that is far cheaper than they are.
//!
//! All coordinates are rounded to one grid and clamped to its 256 points. Two values whose codes
//! differ by c differ by at least c - 1 steps, clamped or not, and leaving coordinates out only
//! lowers a distance. So a poor grid costs time, never a result.

use std::ops::Range;

use crate::Metric;
use crate::simd::vectorized;

/// Vectors side by side in a block, one to each 32-bit lane of a register.
pub(crate) const LANES: usize = 8;
/// Groups of four coordinates summed between two chances to give a block up.
const GROUPS: usize = 8;
/// With gaps of at most 127, the sums of this many planes fit an `i32`.
const MAX_PLANES: usize = 1024;
const SAMPLE: usize = 512;

type Group = [u8; 4];
/// 32 coordinates of the vectors of one block.
type Tile = [[Group; LANES]; GROUPS];
/// The codes one below and one above a query's, for the coordinates of a tile.
type Window = [[Group; 2]; GROUPS];

#[derive(Debug, Clone, Default)]
pub(crate) struct Codes {
    centers: Vec<f32>,
    /// Steps per unit.
    scale: f32,
    /// The groups, widest first, so that most blocks are given up in the first plane.
    order: Vec<usize>,
    /// By plane, then by block: a scan streams the first plane and seldom touches the others.
    planes: Vec<Vec<Tile>>,
}

/// What a scan reports to.
pub(crate) trait Visitor {
    /// For each vector of `block`, the [`Codes::limit`] of the largest distance of interest.
    fn limits(&self, block: usize) -> [i32; LANES];
    /// A vector that may be within its limit, or an empty lane of the last block.
    fn visit(&mut self, index: usize);
}

/// A query in the form that a scan reads.
pub(crate) struct Probe(Vec<Window>);

impl Codes {
    /// Fits the grid to a sample of the finite vectors in `values`, and encodes them all.
    pub fn new(values: &[f32], dimensions: usize) -> Self {
        let vectors = values.chunks_exact(dimensions);
        let sample: Vec<&[f32]> = vectors
            .clone()
            .step_by(vectors.len() / SAMPLE + 1)
            .collect();
        let span = |axis: usize| {
            let mut column: Vec<f32> = sample.iter().map(|vector| vector[axis]).collect();
            let Some(last) = column.len().checked_sub(1) else {
                return (0.0, 0.0);
            };
            // Quantiles, so that outliers do not coarsen the grid.
            let [low, high] = [last / 50, last - last / 50]
                .map(|at| *column.select_nth_unstable_by(at, f32::total_cmp).1);
            (low.midpoint(high), high - low)
        };
        let (centers, widths): (Vec<f32>, Vec<f32>) = (0..dimensions).map(span).unzip();
        let widest = widths.iter().copied().fold(0.0, f32::max);
        let energies: Vec<f32> = widths
            .chunks(4)
            .map(|group| group.iter().map(|w| w * w).sum())
            .collect();
        let mut order: Vec<usize> = (0..energies.len()).collect();
        order.sort_by(|&a, &b| energies[b].total_cmp(&energies[a]));
        order.truncate(MAX_PLANES * GROUPS);
        let plane = |_| Vec::with_capacity(vectors.len().div_ceil(LANES));
        let mut codes = Self {
            centers,
            // Below this, squared steps underflow and the bound would not hold in f32.
            scale: if widest > 1e-12 { 200.0 / widest } else { 0.0 },
            planes: order.chunks(GROUPS).map(plane).collect(),
            order,
        };
        vectors
            .enumerate()
            .for_each(|(index, vector)| codes.set(index, vector));
        codes
    }

    fn encode(&self, vector: &[f32]) -> Vec<Group> {
        // Adding 2²³ rounds to an integer and leaves it in the low bits.
        const ROUND: f32 = 8_388_608.0;
        let mut groups = vec![[0; 4]; vector.len().div_ceil(4)];
        let (codes, scale) = (groups.as_flattened_mut(), self.scale);
        vectorized(
            #[inline(always)]
            || {
                for ((code, x), center) in codes.iter_mut().zip(vector).zip(&self.centers) {
                    let position = ((x - center) * scale + 128.0).clamp(0.0, 255.0);
                    *code = (position + ROUND).to_bits() as u8;
                }
            },
        );
        groups
    }

    /// Encodes `vector` in place `index`, which is at most one past the last.
    pub fn set(&mut self, index: usize, vector: &[f32]) {
        let (groups, block) = (self.encode(vector), index / LANES);
        for (plane, order) in self.planes.iter_mut().zip(self.order.chunks(GROUPS)) {
            if plane.len() == block {
                plane.push(Tile::default());
            }
            for (lanes, &group) in plane[block].iter_mut().zip(order) {
                lanes[index % LANES] = groups[group];
            }
        }
    }

    pub fn probe(&self, query: &[f32]) -> Probe {
        let groups = self.encode(query);
        let around = |at: Option<&usize>| {
            let group = at.map_or([0; 4], |&at| groups[at]);
            [
                group.map(|code| code.saturating_sub(1)),
                group.map(|code| code.saturating_add(1)),
            ]
        };
        let window = |order: &[usize]| std::array::from_fn(|i| around(order.get(i)));
        Probe(self.order.chunks(GROUPS).map(window).collect())
    }

    /// The largest sum of gaps that a vector within `distance` can have.
    #[inline(always)]
    pub fn limit(&self, metric: Metric, distance: f32) -> i32 {
        // The margin covers f32 rounding, in the codes and in the distance.
        let steps = distance * self.scale * 1.002;
        match metric {
            Metric::Euclidean => (steps * steps) as i32,
            Metric::Manhattan => steps as i32,
        }
    }

    /// Visits, in ascending order, the vectors of `blocks` that the bound cannot rule out.
    pub fn scan(
        &self,
        metric: Metric,
        probe: &Probe,
        blocks: Range<usize>,
        visitor: &mut impl Visitor,
    ) {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = pulp::x86::V3::try_new() {
            return simd.vectorize(
                #[inline(always)]
                || {
                    self.scan_with(
                        probe,
                        blocks,
                        visitor,
                        #[inline(always)]
                        |tile, window| gaps_avx2(simd, metric, tile, window),
                    )
                },
            );
        }
        self.scan_with(probe, blocks, visitor, |tile, window| {
            gaps(metric, tile, window)
        });
    }

    #[inline(always)]
    fn scan_with(
        &self,
        probe: &Probe,
        blocks: Range<usize>,
        visitor: &mut impl Visitor,
        gaps: impl Fn(&Tile, &Window) -> [i32; LANES],
    ) {
        'blocks: for block in blocks {
            let mut slack = visitor.limits(block);
            for (plane, window) in self.planes.iter().zip(&probe.0) {
                let sums = gaps(&plane[block], window);
                for lane in 0..LANES {
                    slack[lane] -= sums[lane];
                }
                if slack.iter().fold(-1, |signs, slack| signs & slack) < 0 {
                    continue 'blocks;
                }
            }
            for lane in (0..LANES).filter(|&lane| slack[lane] >= 0) {
                visitor.visit(block * LANES + lane);
            }
        }
    }
}

/// For each lane, the sum of its codes' gaps to the window, or of their squares.
#[inline(always)]
fn gaps(metric: Metric, tile: &Tile, window: &Window) -> [i32; LANES] {
    let mut sums = [0; 4 * LANES];
    for (lanes, ends) in tile.iter().zip(window) {
        let [low, high] = ends.map(|end| [end; LANES]);
        let ends = low.as_flattened().iter().zip(high.as_flattened());
        for ((sum, code), (low, high)) in sums.iter_mut().zip(lanes.as_flattened()).zip(ends) {
            let gap = u16::from((low.saturating_sub(*code) | code.saturating_sub(*high)).min(127));
            *sum += i32::from(if metric == Metric::Euclidean {
                gap * gap
            } else {
                gap
            });
        }
    }
    std::array::from_fn(|lane| sums[4 * lane..][..4].iter().sum())
}

/// [`gaps`], by multiply-adds that the compiler does not find. They take one signed operand,
/// which is why a gap counts as at most 127.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn gaps_avx2(simd: pulp::x86::V3, metric: Metric, tile: &Tile, window: &Window) -> [i32; LANES] {
    use bytemuck::cast;
    let (avx, avx2) = (simd.avx, simd.avx2);
    let mut sums = avx._mm256_setzero_si256();
    for (&lanes, &[low, high]) in tile.iter().zip(window) {
        let below = avx2._mm256_subs_epu8(avx._mm256_set1_epi32(cast(low)), cast(lanes));
        let above = avx2._mm256_subs_epu8(cast(lanes), avx._mm256_set1_epi32(cast(high)));
        let gap = avx2._mm256_min_epu8(
            avx2._mm256_or_si256(below, above),
            avx._mm256_set1_epi8(127),
        );
        let factor = if metric == Metric::Euclidean {
            gap
        } else {
            avx._mm256_set1_epi8(1)
        };
        let pairs = avx2._mm256_maddubs_epi16(gap, factor);
        sums = avx2._mm256_add_epi32(
            sums,
            avx2._mm256_madd_epi16(pairs, avx._mm256_set1_epi16(1)),
        );
    }
    cast(sums)
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng};

    #[test]
    fn both_kernels_agree() {
        let Some(simd) = pulp::x86::V3::try_new() else {
            return;
        };
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for metric in [Metric::Euclidean, Metric::Manhattan].repeat(100) {
            let (tile, window) = (rng.random(), rng.random());
            assert_eq!(
                gaps_avx2(simd, metric, &tile, &window),
                gaps(metric, &tile, &window)
            );
        }
    }
}
