//! An item's weighted edges, worked out from its own list and the lists of its neighbours.

use isoshape_numerics::simd::prefetch;
use isoshape_numerics::{Neighbor, Neighbors};

use crate::caution::Growth;

/// How much of a list is read. Ranks beyond it all count as one more.
pub(crate) const LIST: usize = 64;
/// The adaptive rules link an item to at most this many others, and those that tie with them.
const LINKS: usize = 24;
/// The mean distance to this many neighbours is an item's unit of length.
const SCALE: usize = 16;
/// The mean distance to this many neighbours measures how isolated an item is.
const SPACING: usize = 8;
/// An item's radius is the smallest k that gives it this many reciprocal neighbours.
const FRIENDS: usize = 5;
/// Stands for a query, which is in no list.
pub(crate) const QUERY: u32 = u32::MAX;

// The weights below were tuned together on several collections; docs/reranking.md has the formulas.

/// Links are at most this long, so that the Gaussian kernel of an outlier stays above 0 in f32.
const LONGEST_LINK: f64 = 8.0;

/// An adaptive weight falls as exp(-this · length).
const LENGTH_DECAY: f32 = 1.5;
/// A link whose worse rank is past this many radii probably leaves the class.
const EDGE_OF_CLASS: f32 = 1.5;
/// The power of the step there: it is mostly taken between 1.1 and 2 radii.
const EDGE_SHARPNESS: i32 = 8;
/// A link that leaves the class keeps exp(-this) of its weight, or 3%: an outlier still has a way out.
const LEAVING_PENALTY: f32 = 3.5;
/// Added to the ranks that divide a weight, so that the first neighbour does not take it all.
const WORST_RANK_OFFSET: f32 = 2.7;
const BEST_RANK_OFFSET: f32 = 2.0;
/// Edges with a smaller share of a node's weight cost time and change no ranking.
const FAINTEST_EDGE: f32 = 1e-3;
/// Beside edges that sum to 1, a walk rests one step in nine, so it cannot swing within a pair.
const ADAPTIVE_STAY: f32 = 0.125;

/// A reciprocal weight falls as exp(-this · length).
const RECIPROCAL_DECAY: f32 = 4.0;
/// Longer links count as this long, so the least weight is 1e-7 and an outlier stays attached.
const RECIPROCAL_LONGEST: f32 = 4.0;
/// Far below that least weight: it only keeps a row from being empty.
const RECIPROCAL_STAY: f32 = 1e-12;

/// A set reaches this many radii, since the [`FRIENDS`] within one are too few to overlap reliably.
const SET_REACH: f32 = 2.25;
/// It ends at this rank, so that an outlier's large radius does not take in its whole list.
const SET_LAST_RANK: f32 = LIST as f32 / 2.0;

/// The ratio of spacings is kept within this factor of 1, so outliers stay far and copies near.
const MOST_HUB_RATIO: f64 = 2.0;
/// The power of that ratio. At ½, both ends together would even out all differences in density.
const HUB_POWER: f64 = 0.4;

/// How links become weights.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Rule {
    /// Weights that fall with rank, with distance, and sharply beyond the item's own radius.
    Adaptive,
    /// A Gaussian kernel on the k nearest.
    Nearest(usize),
    /// An exponential kernel on the reciprocal neighbours within the item's own radius.
    Reciprocal,
    /// Equal weights on the reciprocal neighbours within about twice the item's own radius.
    Set,
}

/// A way out of a node: an entry of its row in a sparse matrix.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Edge {
    pub to: u32,
    pub weight: f32,
}

impl Edge {
    pub fn new(to: u32, weight: f32) -> Self {
        Self { to, weight }
    }
}

/// The sum of the weights.
pub(crate) fn total_weight(edges: &[Edge]) -> f32 {
    edges.iter().map(|edge| edge.weight).sum()
}

/// An item of the weighted graph.
#[derive(Debug, Clone)]
pub(crate) struct Node {
    /// Other items, with positive weights.
    pub edges: Vec<Edge>,
    /// The weight of its edge to itself.
    pub stay: f32,
    /// A factor on all its distances: above 1 for a hub, which is near to too many items.
    pub hubness: f32,
    pub growth: Growth,
}

/// A neighbour, seen from both ends. Ranks start at 1, and equal distances share one.
struct Link {
    to: u32,
    /// The better of the two ranks that the ends give each other.
    best: f32,
    /// The worse: the smallest k at which the ends are reciprocal k-nearest neighbours.
    worst: f32,
    /// The distance over the geometric mean of both ends' units of length.
    length: f32,
    /// The far end's mean distance to its [`SPACING`] nearest.
    spacing: f64,
}

impl Rule {
    pub fn neighbors_needed(self) -> usize {
        match self {
            Self::Nearest(k) => LIST.max(k + 1),
            _ => LIST,
        }
    }

    /// The node of `item`, whose nearest others are `list`.
    pub fn node(self, graph: &Neighbors, item: u32, list: &[Neighbor]) -> Node {
        let links = self.links(graph, item, list);
        let radius = radius(&links);
        let (edges, stay) = match self {
            Self::Adaptive => (adaptive_edges(&links, radius), ADAPTIVE_STAY),
            Self::Nearest(_) => (weigh(&links, |link| (-link.length.powi(2)).exp()), 1.0),
            Self::Reciprocal => (reciprocal_edges(&links, radius), RECIPROCAL_STAY),
            Self::Set => {
                let reach = (SET_REACH * radius).min(SET_LAST_RANK);
                (weigh(&links, |link| f32::from(link.worst <= reach)), 1.0)
            }
        };
        Node {
            edges,
            stay,
            hubness: hubness(list, &links),
            growth: Growth::of(list),
        }
    }

    fn links(self, graph: &Neighbors, item: u32, list: &[Neighbor]) -> Vec<Link> {
        let count = match self {
            Self::Nearest(k) => k,
            _ => LINKS,
        };
        let read = self.neighbors_needed();
        // Which items a full list holds at its last distance depends on their order: use none.
        let end = list.get(read - 1).map_or(f32::INFINITY, |n| n.distance);
        let last = list
            .get(count.saturating_sub(1))
            .map_or(end, |n| n.distance);
        let linked = list.partition_point(|n| count > 0 && n.distance <= last && n.distance < end);
        let list_of = |n: &Neighbor| {
            let theirs = graph.row(n.index as usize);
            &theirs[..theirs.len().min(read)]
        };
        list[..linked].iter().for_each(|n| prefetch(list_of(n)));
        let scale = mean_distance::<SCALE>(list);
        let mut links = Vec::with_capacity(linked);
        let mut rank = 0;
        for (position, neighbor) in list[..linked].iter().enumerate() {
            let (&Neighbor { index, distance }, theirs) = (neighbor, list_of(neighbor));
            if distance > list[rank].distance {
                rank = position;
            }
            let nearer = &theirs[..theirs.partition_point(|n| n.distance < distance)];
            // Rounding can leave the item's own entry just below its distance from this end.
            let back = nearer.len() - usize::from(nearer.last().is_some_and(|n| n.index == item));
            let unit = (scale * mean_distance::<SCALE>(theirs)).sqrt();
            links.push(Link {
                to: index,
                best: (rank.min(back) + 1) as f32,
                worst: (rank.max(back) + 1) as f32,
                length: (f64::from(distance) / unit.max(f64::MIN_POSITIVE)).min(LONGEST_LINK)
                    as f32,
                spacing: mean_distance::<SPACING>(theirs),
            });
        }
        links
    }
}

/// The edges of [`Rule::Adaptive`], as shares of their sum.
fn adaptive_edges(links: &[Link], radius: f32) -> Vec<Edge> {
    let mut edges = weigh(links, |link| {
        // A smooth step from 0 within the class to 1 beyond it.
        let beyond = 1.0 / (1.0 + (EDGE_OF_CLASS * radius / link.worst).powi(EDGE_SHARPNESS));
        let ranks = (link.worst + WORST_RANK_OFFSET) * (link.best + BEST_RANK_OFFSET);
        (-LENGTH_DECAY * link.length - LEAVING_PENALTY * beyond).exp() / ranks
    });
    let total = total_weight(&edges);
    for edge in &mut edges {
        edge.weight /= total;
    }
    edges.retain(|edge| edge.weight > FAINTEST_EDGE);
    edges
}

/// The edges of [`Rule::Reciprocal`].
fn reciprocal_edges(links: &[Link], radius: f32) -> Vec<Edge> {
    weigh(links, |link| {
        if link.worst <= radius {
            (-RECIPROCAL_DECAY * link.length.min(RECIPROCAL_LONGEST)).exp()
        } else {
            0.0
        }
    })
}

/// The links whose weight is positive, as edges.
fn weigh(links: &[Link], weight: impl Fn(&Link) -> f32) -> Vec<Edge> {
    let mut edges = Vec::from_iter(links.iter().map(|link| Edge::new(link.to, weight(link))));
    edges.retain(|edge| edge.weight > 0.0);
    edges
}

/// The smallest k at which an item has [`FRIENDS`] reciprocal k-nearest neighbours, or all it can.
fn radius(links: &[Link]) -> f32 {
    let mut least = [f32::INFINITY; FRIENDS];
    for link in links {
        // One pass of an insertion sort, which needs no branch.
        let mut rank = link.worst;
        for kept in &mut least {
            (*kept, rank) = (kept.min(rank), kept.max(rank));
        }
    }
    least[..links.len().min(FRIENDS)]
        .last()
        .copied()
        .unwrap_or(0.0)
}

/// Grows with how much nearer an item's neighbours are to it than theirs are to them.
fn hubness(list: &[Neighbor], links: &[Link]) -> f32 {
    let Some(last) = list[..links.len().min(SCALE)].last() else {
        return 1.0;
    };
    let around = &links[..list[..links.len()].partition_point(|n| n.distance <= last.distance)];
    let theirs = around.iter().map(|link| link.spacing).sum::<f64>() / around.len() as f64;
    let ratio = theirs / mean_distance::<SPACING>(list);
    // Among copies the ratio is 0/0.
    if ratio.is_nan() {
        1.0
    } else {
        ratio
            .clamp(1.0 / MOST_HUB_RATIO, MOST_HUB_RATIO)
            .powf(HUB_POWER) as f32
    }
}

fn mean_distance<const COUNT: usize>(list: &[Neighbor]) -> f64 {
    let sum = |part: &[Neighbor]| part.iter().map(|n| f64::from(n.distance)).sum::<f64>();
    match list.first_chunk::<COUNT>() {
        // In fours, so that no addition waits for many others.
        Some(first) => first.chunks(4).map(sum).sum::<f64>() / COUNT as f64,
        None => sum(list) / list.len().max(1) as f64,
    }
}
