//! The mean loss of like pairs plus that of unlike pairs.

use ndarray::{Array2, ArrayView2};

use crate::algebra::squared_distances;
use crate::forces::{Forces, Reach, sum};
use crate::training::{Group, Training};

/// A penalty on the squared distance of a pair.
pub(crate) trait PairLoss: Sync {
    /// The loss and its derivative. `sign` is 1 for a like pair and -1 for an unlike one.
    /// Should be `#[inline(always)]` and free of branches.
    fn at(&self, squared_distance: f32, sign: f32) -> (f32, f32);
}

/// The pairs of labelled items that a learner sees.
pub(crate) struct Pairs {
    groups: Vec<Group>,
    /// The number of like pairs, and of unlike pairs.
    counts: [f64; 2],
}

impl Pairs {
    pub fn new(training: &Training, seed: u64) -> Self {
        let groups = training.groups(128, seed);
        let mut counts = [0.0; 2];
        for group in &groups {
            for (i, class) in group.classes.iter().enumerate() {
                counts[0] += (class.end - i - 1) as f64;
                counts[1] += (group.classes.len() - class.end) as f64;
            }
        }
        Self { groups, counts }
    }

    /// The squared distances of some of the pairs: of all, when there are few items.
    pub fn squared_distances(&self) -> Vec<f64> {
        let mut distances = Vec::new();
        for group in &self.groups {
            for (i, row) in squared_distances(group.items.view())
                .rows()
                .into_iter()
                .enumerate()
            {
                distances.extend(row.iter().take(i));
            }
            if distances.len() > 100_000 {
                break;
            }
        }
        distances
    }

    /// The loss under `map` (k x d), and its gradient.
    pub fn evaluate(&self, map: ArrayView2<f64>, loss: &impl PairLoss) -> (f64, Array2<f64>) {
        let weights = self.counts.map(|count| 1.0 / count.max(1.0));
        Forces::total(map, &self.groups, |forces, group| {
            let mut losses = vec![0.0; group.classes.len()];
            let mut slopes = losses.clone();
            forces.add(
                group.items.view(),
                Reach::Later,
                #[inline(always)]
                |i, row| {
                    row[0] = 0.0;
                    let (like, unlike) = row[1..].split_at_mut(group.classes[i].end - i - 1);
                    let mut value = 0.0;
                    for (row, sign, weight) in [(like, 1.0, weights[0]), (unlike, -1.0, weights[1])]
                    {
                        let (losses, slopes) = (&mut losses[..row.len()], &mut slopes[..row.len()]);
                        // Kept apart from the work in f64, this loop takes twice the lanes.
                        for (slope, &squared) in slopes.iter_mut().zip(&*row) {
                            *slope = squared as f32;
                        }
                        for (value, slope) in losses.iter_mut().zip(slopes.iter_mut()) {
                            (*value, *slope) = loss.at(*slope, sign);
                        }
                        for (entry, &slope) in row.iter_mut().zip(&*slopes) {
                            *entry = weight * f64::from(slope);
                        }
                        value += weight * sum(losses);
                    }
                    value
                },
            );
        })
    }
}
