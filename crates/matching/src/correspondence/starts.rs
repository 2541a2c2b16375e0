//! First guesses at the map: ways to lay a few far-apart points of one shape on the other.

use ndarray::{Array1, Array2, ArrayView1, Axis, concatenate, s};

use super::anchors::Anchors;
use super::nearest::{Maps, nearest_both_ways};
use super::proxy::Proxy;
use super::sampling::Farthest;

/// Guesses are made with each of these numbers of keys. A person has five tips, and an animal six
/// or more; keys beyond the tips add detail, but have no exact partner.
const KEY_COUNTS: [usize; 3] = [4, 6, 8];
/// The points of the other shape that a key may go to.
const TARGETS: usize = 24;
/// How many partial guesses are followed.
const BEAM: usize = 1000;
/// How many guesses are kept for each number of keys, from each shape. With half as many, the
/// right one was at times missing for a curled-up cat.
const GUESSES: usize = 16;
/// Guesses that put no key farther apart than this would be refined into the same map.
const ALIKE: f32 = 0.3;
/// A point is known by the radii of the balls about it that hold these shares of the nodes.
const BALL_SHARES: [f32; 6] = [0.03, 0.06, 0.12, 0.25, 0.5, 0.75];
/// What a mean difference in those radii costs, and one in the distances to the landmarks, where a
/// difference in the distance between two keys costs 1.
const BALL_COST: f32 = 3.0;
const LANDMARK_COST: f32 = 8.0;

/// A shape and the distances from the landmarks on it.
#[derive(Clone, Copy)]
struct Side<'a> {
    shape: &'a Proxy,
    anchors: &'a Array2<f32>,
}

/// Where the first few keys go.
#[derive(Default)]
struct Guess {
    images: Vec<usize>,
    cost: f32,
}

/// Rough maps between the nodes, among them the mirrored and the crosswise ones, which distances
/// cannot tell from the right one.
pub(super) fn starts(first: &Proxy, second: &Proxy, anchors: &Anchors) -> Vec<Maps> {
    let first = Side {
        shape: first,
        anchors: &anchors.first,
    };
    let second = Side {
        shape: second,
        anchors: &anchors.second,
    };
    let mut starts = guesses(first, second);
    starts.extend(guesses(second, first).into_iter().map(Maps::reversed));
    if anchors.first.nrows() > 0 {
        starts.push(nearest_both_ways(
            first.coordinates(&[]).view(),
            second.coordinates(&[]).view(),
        ));
    }
    starts
}

fn guesses(from: Side, to: Side) -> Vec<Maps> {
    let keys = far_apart(from.shape, KEY_COUNTS[KEY_COUNTS.len() - 1]);
    let targets = far_apart(to.shape, TARGETS);
    let mut beam = vec![Guess::default()];
    let mut maps = Vec::new();
    for count in 1..=keys.len() {
        let keys = &keys[..count];
        beam = extend(&beam, from, keys, to, &targets);
        if !KEY_COUNTS.contains(&count) {
            continue;
        }
        let coordinates = from.coordinates(keys);
        for guess in distinct(&beam, to.shape) {
            maps.push(nearest_both_ways(
                coordinates.view(),
                to.coordinates(&guess.images).view(),
            ));
        }
    }
    maps
}

/// The best ways to add the last of the `keys` to the guesses of `beam`, best first.
fn extend(beam: &[Guess], from: Side, keys: &[usize], to: Side, targets: &[usize]) -> Vec<Guess> {
    let key = keys[keys.len() - 1];
    let radii = ball_radii(from.shape, key);
    let unlikeness = |&target: &usize| {
        BALL_COST * mean_difference(radii.view(), ball_radii(to.shape, target).view())
            + LANDMARK_COST * mean_difference(from.anchors.column(key), to.anchors.column(target))
    };
    let unlikeness = Vec::from_iter(targets.iter().map(unlikeness));
    let mut options = Vec::with_capacity(beam.len() * targets.len());
    for (parent, guess) in beam.iter().enumerate() {
        for (&target, unlikeness) in targets.iter().zip(&unlikeness) {
            let stretch = |(&earlier, &image): (&usize, &usize)| {
                (from.shape.distances[[earlier, key]] - to.shape.distances[[image, target]]).abs()
            };
            let stretch: f32 = keys.iter().zip(&guess.images).map(stretch).sum();
            // The bits of a positive float order as it does.
            options.push((
                (guess.cost + unlikeness + stretch).to_bits(),
                parent,
                target,
            ));
        }
    }
    if options.len() > BEAM {
        options.select_nth_unstable(BEAM);
        options.truncate(BEAM);
    }
    options.sort_unstable();
    let guess = |(cost, parent, target): (u32, usize, usize)| Guess {
        images: [&beam[parent].images[..], &[target]].concat(),
        cost: f32::from_bits(cost),
    };
    options.into_iter().map(guess).collect()
}

/// The best guesses of `beam` that are not like a better one.
fn distinct<'a>(beam: &'a [Guess], shape: &Proxy) -> Vec<&'a Guess> {
    let mut kept: Vec<&Guess> = Vec::new();
    for guess in beam {
        let differs = |other: &&Guess| {
            let mut images = other.images.iter().zip(&guess.images);
            images.any(|(&a, &b)| shape.distances[[a, b]] > ALIKE)
        };
        if kept.len() < GUESSES && kept.iter().all(differs) {
            kept.push(guess);
        }
    }
    kept
}

impl Side<'_> {
    /// For each node (a row each), its distances from the `keys` and the landmarks.
    fn coordinates(self, keys: &[usize]) -> Array2<f32> {
        let nodes = s![.., ..self.shape.nodes()];
        let from_keys = self.shape.distances.slice(nodes).select(Axis(0), keys);
        concatenate![Axis(0), from_keys, self.anchors.slice(nodes)].reversed_axes()
    }
}

fn mean_difference(a: ArrayView1<f32>, b: ArrayView1<f32>) -> f32 {
    (&a - &b).abs().mean().unwrap_or(0.0)
}

fn ball_radii(shape: &Proxy, node: usize) -> Array1<f32> {
    let mut distances = shape.distances.slice(s![node, ..shape.nodes()]).to_vec();
    distances.sort_unstable_by(f32::total_cmp);
    let radius = |share: &f32| distances[(share * distances.len() as f32) as usize];
    BALL_SHARES.iter().map(radius).collect()
}

/// Up to `count` nodes, each as far as can be along the surface from those before it. The tips of
/// limbs come first.
fn far_apart(shape: &Proxy, count: usize) -> Vec<usize> {
    let remoteness = shape.distances.dot(&ArrayView1::from(&shape.masses));
    let remotest = (0..shape.nodes()).max_by(|&a, &b| remoteness[a].total_cmp(&remoteness[b]));
    let mut walk = Farthest::new(shape.nodes(), remotest.unwrap_or(0));
    for _ in 0..count.min(shape.nodes()) {
        walk.take(&shape.distances.row(walk.next).to_vec());
    }
    walk.taken
}
