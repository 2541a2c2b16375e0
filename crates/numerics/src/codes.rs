//! One byte a coordinate: a lower bound on distances that is far cheaper than they are.
//!
//! Each coordinate is rounded to a grid and clamped to its 256 points. Two values whose codes
//! differ by c differ by at least c - 1 steps, their gap, clamped or not; and leaving coordinates
//! out only lowers a distance. So a poor grid costs time, never a result.

use std::ops::Range;

use crate::Metric;
use crate::simd::{prefetch, vectorized};

/// Vectors side by side in a block, one to each 32-bit lane of a register.
pub(crate) const LANES: usize = 8;
/// Blocks that a scan takes through the planes together, so that their loads overlap.
pub(crate) const STRETCH: usize = 128;
/// Groups of four coordinates in a plane. After each plane a block can be given up.
const GROUPS: usize = 8;
/// The weight of a plane's coarsest group. 32 squared gaps of 127 at this weight fit an `i32`.
const HEAVIEST: f32 = 4096.0;
/// Grid steps across the bulk of a group's values; the rest of the 256 are for the tails.
const STEPS: f32 = 200.0;
/// Vectors that the grids are fitted to, at most.
const SAMPLE: usize = 512;
/// Tiles by which prefetching leads in the first plane.
const AHEAD: usize = 16;

type Group = [u8; 4];
/// One plane of one block: four cache lines.
#[derive(Debug, Clone, Default)]
#[repr(align(64))]
struct Tile([[Group; LANES]; GROUPS]);
/// For each group of a plane: the codes one below and one above a query's, and the group's weight.
type Window = [([Group; 2], i16); GROUPS];

#[derive(Debug, Clone, Default)]
pub(crate) struct Codes {
    metric: Metric,
    centers: Vec<f32>,
    /// Steps per unit, for each coordinate.
    scales: Vec<f32>,
    /// Widest coordinates first: a scan streams the first plane and seldom reaches the last.
    planes: Vec<Plane>,
}

#[derive(Debug, Clone)]
struct Plane {
    /// Each group's position in a vector, and its weight.
    groups: Vec<(usize, i16)>,
    /// What a gap of one at weight one adds to the distance, or to its square.
    unit: f32,
    tiles: Vec<Tile>,
}

/// What a scan reports to.
pub(crate) trait Visitor {
    /// For each vector of `block`, the largest distance of interest.
    fn bounds(&self, block: usize) -> [f32; LANES];
    /// The values that a visit would read.
    fn vector(&self, index: usize) -> Option<&[f32]>;
    /// A vector that may be within its bound. An empty lane of the last block counts as one.
    fn visit(&mut self, index: usize);
}

/// A query in the form that a scan reads.
pub(crate) struct Probe(Vec<Window>);

impl Codes {
    /// Fits the grids to a sample of the finite vectors in `values`, and encodes them all.
    pub fn new(values: &[f32], dimensions: usize, metric: Metric) -> Self {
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
        let step = |widths: &[f32]| widths.iter().copied().fold(0.0, f32::max) / STEPS;
        let mut steps: Vec<(usize, f32)> = widths.chunks(4).map(step).enumerate().collect();
        steps.sort_by(|a, b| b.1.total_cmp(&a.1));
        // Finer steps would underflow when squared, so those groups stay out of the bound.
        steps.retain(|&(_, step)| step > 1e-14);

        let power = match metric {
            Metric::Euclidean => 2.0,
            Metric::Manhattan => 1.0,
        };
        let mut scales = vec![0.0; dimensions.next_multiple_of(4)];
        let plane = |steps: &[(usize, f32)]| {
            let unit = steps[0].1.powf(power) / HEAVIEST;
            // A weight must be whole, so the step is widened to suit it.
            let weigh = |&(group, step): &(usize, f32)| {
                let weight = (step.powf(power) / unit).ceil().clamp(1.0, HEAVIEST);
                scales[4 * group..][..4].fill((weight * unit).powf(-1.0 / power));
                (group, weight as i16)
            };
            let tiles = Vec::with_capacity(vectors.len().div_ceil(LANES));
            Plane {
                groups: steps.iter().map(weigh).collect(),
                unit,
                tiles,
            }
        };
        let planes = steps.chunks(GROUPS).map(plane).collect();
        let mut codes = Self {
            metric,
            centers,
            scales,
            planes,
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
        let codes = groups.as_flattened_mut().iter_mut().zip(vector);
        vectorized(
            #[inline(always)]
            || {
                for (((code, x), center), scale) in codes.zip(&self.centers).zip(&self.scales) {
                    let position = ((x - center) * scale + 128.0).clamp(0.0, 255.0);
                    *code = (position + ROUND).to_bits() as u8;
                }
            },
        );
        groups
    }

    /// Encodes `vector` in place `index`, which is at most one past the last.
    pub fn set(&mut self, index: usize, vector: &[f32]) {
        let (codes, block) = (self.encode(vector), index / LANES);
        for plane in &mut self.planes {
            if plane.tiles.len() == block {
                plane.tiles.push(Tile::default());
            }
            for (lanes, &(group, _)) in plane.tiles[block].0.iter_mut().zip(&plane.groups) {
                lanes[index % LANES] = codes[group];
            }
        }
    }

    pub fn probe(&self, query: &[f32]) -> Probe {
        let codes = self.encode(query);
        let around = |&(group, weight): &(usize, i16)| {
            (
                [-1, 1].map(|by| codes[group].map(|code| code.saturating_add_signed(by))),
                weight,
            )
        };
        let window = |plane: &Plane| {
            std::array::from_fn(|i| plane.groups.get(i).map(around).unwrap_or_default())
        };
        Probe(self.planes.iter().map(window).collect())
    }

    /// Visits, in ascending order, the vectors of `blocks` that the bound cannot rule out.
    pub fn scan(&self, probe: &Probe, blocks: Range<usize>, visitor: &mut impl Visitor) {
        match self.metric {
            Metric::Euclidean => self.dispatch::<true>(probe, blocks, visitor),
            Metric::Manhattan => self.dispatch::<false>(probe, blocks, visitor),
        }
    }

    fn dispatch<const SQUARED: bool>(
        &self,
        probe: &Probe,
        blocks: Range<usize>,
        visitor: &mut impl Visitor,
    ) {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = pulp::x86::V3::try_new() {
            return simd.vectorize(
                #[inline(always)]
                || {
                    self.sift::<SQUARED>(
                        probe,
                        blocks,
                        visitor,
                        #[inline(always)]
                        |tile, window| gaps_avx2::<SQUARED>(simd, tile, window),
                    )
                },
            );
        }
        self.sift::<SQUARED>(probe, blocks, visitor, gaps::<SQUARED>);
    }

    #[inline(always)]
    fn sift<const SQUARED: bool>(
        &self,
        probe: &Probe,
        blocks: Range<usize>,
        visitor: &mut impl Visitor,
        gaps: impl Fn(&Tile, &Window) -> [i32; LANES],
    ) {
        // The margin covers f32 rounding, in the codes and in the distance.
        let limit = |bound: f32| 1.002 * if SQUARED { bound * bound.abs() } else { bound };
        let mut sums = [[0.0; LANES]; STRETCH];
        let mut candidates = Vec::new();
        for first in blocks.clone().step_by(STRETCH) {
            let mut alive: [usize; STRETCH] = std::array::from_fn(|i| i);
            let mut count = STRETCH.min(blocks.end - first);
            sums[..count].fill([0.0; LANES]);
            for (depth, (plane, window)) in self.planes.iter().zip(&probe.0).enumerate() {
                let deeper = &self.planes.get(depth + 1).unwrap_or(plane).tiles[first..];
                let (tiles, unit) = (&plane.tiles[first..], plane.unit);
                // Survivors move to the front without a branch, which could not be predicted.
                for at in 0..std::mem::take(&mut count) {
                    let block = alive[at];
                    let (gaps, bounds) =
                        (gaps(&tiles[block], window), visitor.bounds(first + block));
                    let (mut sum, mut within) = (sums[block], false);
                    for lane in 0..LANES {
                        sum[lane] += unit * gaps[lane] as f32;
                        within |= sum[lane] <= limit(bounds[lane]);
                    }
                    (sums[block], alive[count]) = (sum, block);
                    count += usize::from(within);
                    prefetch(&deeper[if within { block } else { 0 }].0);
                    if depth == 0
                        && let Some(ahead) = tiles.get(block + AHEAD)
                    {
                        prefetch(&ahead.0);
                    }
                }
            }
            candidates.clear();
            for &block in &alive[..count] {
                let lanes = sums[block].into_iter().zip(visitor.bounds(first + block));
                let lanes = ((first + block) * LANES..).zip(lanes);
                candidates.extend(lanes.filter_map(|(index, (sum, bound))| {
                    (sum <= limit(bound)).then_some((index, sum))
                }));
            }
            for (at, &(index, sum)) in candidates.iter().enumerate() {
                if let Some(vector) = candidates
                    .get(at + 2)
                    .and_then(|&(next, _)| visitor.vector(next))
                {
                    prefetch(vector);
                }
                // The bound may have shrunk since.
                if sum <= limit(visitor.bounds(index / LANES)[index % LANES]) {
                    visitor.visit(index);
                }
            }
        }
    }
}

/// For each lane, the weighted sum of its codes' gaps to the window, or of their squares.
#[inline(always)]
fn gaps<const SQUARED: bool>(tile: &Tile, window: &Window) -> [i32; LANES] {
    let mut sums = [0; 4 * LANES];
    for (lanes, &(ends, weight)) in tile.0.iter().zip(window) {
        let [low, high] = ends.map(|end| [end; LANES]);
        let ends = low.as_flattened().iter().zip(high.as_flattened());
        for ((sum, code), (low, high)) in sums.iter_mut().zip(lanes.as_flattened()).zip(ends) {
            let gap = i16::from((low.saturating_sub(*code) | code.saturating_sub(*high)).min(127));
            *sum += i32::from(if SQUARED { gap * gap } else { gap }) * i32::from(weight);
        }
    }
    std::array::from_fn(|lane| sums[4 * lane..][..4].iter().sum())
}

/// [`gaps`], by multiply-adds that the compiler does not find. They take one signed operand,
/// which is why a gap counts as at most 127.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn gaps_avx2<const SQUARED: bool>(
    simd: pulp::x86::V3,
    tile: &Tile,
    window: &Window,
) -> [i32; LANES] {
    use bytemuck::cast;
    let (avx, avx2) = (simd.avx, simd.avx2);
    let mut sums = avx._mm256_setzero_si256();
    for (&lanes, &([low, high], weight)) in tile.0.iter().zip(window) {
        let below = avx2._mm256_subs_epu8(avx._mm256_set1_epi32(cast(low)), cast(lanes));
        let above = avx2._mm256_subs_epu8(cast(lanes), avx._mm256_set1_epi32(cast(high)));
        let gap = avx2._mm256_min_epu8(
            avx2._mm256_or_si256(below, above),
            avx._mm256_set1_epi8(127),
        );
        let factor = if SQUARED {
            gap
        } else {
            avx._mm256_set1_epi8(1)
        };
        let pairs = avx2._mm256_maddubs_epi16(gap, factor);
        sums = avx2._mm256_add_epi32(
            sums,
            avx2._mm256_madd_epi16(pairs, avx._mm256_set1_epi16(weight)),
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
        for _ in 0..100 {
            let tile = &Tile(rng.random());
            let window =
                &std::array::from_fn(|_| (rng.random(), rng.random_range(0..=HEAVIEST as i16)));
            assert_eq!(
                gaps_avx2::<true>(simd, tile, window),
                gaps::<true>(tile, window)
            );
            assert_eq!(
                gaps_avx2::<false>(simd, tile, window),
                gaps::<false>(tile, window)
            );
        }
    }
}
