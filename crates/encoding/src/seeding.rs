//! Where k-means starts: a small weighted sample, and greedy k-means++ on it.

use isoshape_numerics::Metric;
use isoshape_numerics::simd::{sum_pairs, vectorized};
use ndarray::{Array2, Axis};
use rand::Rng;

use crate::kernel::{TILE, Table};
use crate::points::{Frame, Points, row};

/// What a point at a squared distance adds to the objective.
#[inline(always)]
fn loss(metric: Metric, squared: f32) -> f32 {
    match metric {
        Metric::Euclidean => squared,
        Metric::Manhattan => squared.sqrt(),
    }
}

/// About `count` points whose objective estimates that of all: a lightweight coreset (Bachem,
/// Lucic and Krause 2018). Half of the draws favour far points, so small outlying groups are seen.
pub(crate) fn coreset<'a>(
    points: &Points<'a>,
    frame: &Frame,
    count: usize,
    rng: &mut impl Rng,
) -> Points<'a> {
    let mut placed = vec![0.0; points.dimensions()];
    let mut reach = vec![0.0; points.len()];
    vectorized(
        #[inline(always)]
        || {
            for (i, reach) in reach.iter_mut().enumerate() {
                frame.place(points.row(i), &mut placed);
                *reach = f64::from(sum_pairs(&placed, &placed, |a, b| a * b)) + 1e-30;
            }
        },
    );
    let weighted = || points.weights.iter().map(|&w| f64::from(w)).zip(&reach);
    let mean: f64 = weighted().map(|(w, reach)| w * reach).sum();
    // One draw in each unit of cumulative chance, so that no stretch of the input is passed over.
    let (mut passed, mut next) = (0.0, rng.random::<f64>());
    let mut chosen = Vec::new();
    for (i, (w, reach)) in weighted().enumerate() {
        let chance = count as f64 * w * (1.0 + reach / mean) / 2.0;
        passed += chance;
        let mut draws = 0.0;
        while next < passed {
            draws += 1.0;
            next = next.floor() + 1.0 + rng.random::<f64>();
        }
        if draws > 0.0 {
            chosen.push((i, (draws * w / chance) as f32));
        }
    }
    points.select(chosen)
}

/// `words` of the points, in the frame. Each is the best of several drawn in proportion to their
/// loss (Arthur and Vassilvitskii 2007).
pub(crate) fn plus_plus(
    points: &Points,
    frame: &Frame,
    words: usize,
    metric: Metric,
    rng: &mut impl Rng,
) -> Array2<f32> {
    // The points take the place of words, so they are packed once, and candidates fill one tile.
    let placed = frame.place_all(points.rows.view());
    let table = Table::of_words(placed.view(), metric);
    let mut costs = vec![0.0; TILE * table.stride()];
    // Every distance in the frame is far below this, so the first draws go by weight alone.
    let mut losses = vec![1e12_f32; points.len()];
    let mut cumulative = vec![0.0; points.len()];
    let mut chosen = Vec::with_capacity(words);
    for _ in 0..words {
        let mut total = 0.0;
        for ((sum, loss), weight) in cumulative.iter_mut().zip(&losses).zip(&points.weights) {
            total += f64::from(loss * weight);
            *sum = total;
        }
        let candidates: [usize; TILE] = std::array::from_fn(|_| {
            let at = rng.random::<f64>() * total;
            cumulative
                .partition_point(|&sum| sum <= at)
                .min(points.len() - 1)
        });
        let tile: Vec<f32> = candidates.map(|i| row(&placed, i)).concat();
        table.score(&tile, &mut costs);
        let mut best = (f32::INFINITY, 0);
        vectorized(
            #[inline(always)]
            || {
                for (c, costs) in costs.chunks_exact_mut(table.stride()).enumerate() {
                    let (costs, point) = (&mut costs[..losses.len()], row(&placed, candidates[c]));
                    let norm = sum_pairs(point, point, |a, b| a * b);
                    for (cost, &old) in costs.iter_mut().zip(&losses) {
                        *cost = loss(metric, table.squared_distance(*cost, norm)).min(old);
                    }
                    let objective = sum_pairs(costs, &points.weights, |a, b| a * b);
                    if objective < best.0 {
                        best = (objective, c);
                    }
                }
            },
        );
        losses.copy_from_slice(&costs[best.1 * table.stride()..][..points.len()]);
        chosen.push(candidates[best.1]);
    }
    placed
        .select(Axis(0), &chosen)
        .as_standard_layout()
        .into_owned()
}
