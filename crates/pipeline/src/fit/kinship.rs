//! Which shapes of a collection are one body in several poses.
//!
//! Bending leaves the spectrum nearly as it is and changes the posture. Both have a scale that is
//! the same in every collection, which the fitted views have not. A gap between two spectra is the
//! root mean square of their eigenvalues' relative differences.

use isoshape_geometry::DisjointSets;
use isoshape_metric_learning::Contrasts;
use isoshape_numerics::{Metric, Neighbor, Neighbors};
use ndarray::{ArrayView2, s};

use crate::Error;
use crate::statistics::{mean, quantile};

/// Higher eigenvalues tell more of the resampling than of the shape.
const EIGENVALUES: usize = 49;
/// How many nearest spectra of each shape are looked at, and how many of them are its close ones.
const CANDIDATES: usize = 16;
const CLOSE: usize = 8;
/// Poses of one body, and of bodies as alike as two people, have smaller gaps than this.
const SAME_BODY: f32 = 0.05;
/// Remeshed copies have smaller gaps than this.
const SAME_SURFACE: f32 = 0.003;
/// Rigid shapes, such as teeth, differ in posture by about twice their gap. Bending gives more
/// than this many times, and more than remeshing's noise.
const BENDING_RATIO: f64 = 3.5;
const POSTURE_NOISE: f64 = 0.01;
/// A small collection can hold only few poses of each body: about one for every this many shapes.
const SHAPES_PER_POSE: usize = 32;
/// A shape is in a family if this share of its close shapes' candidates are other poses.
const FAMILY_BENDING: f64 = 0.35;
/// Two shapes share a pose if their postures differ by less than this share of what is usual
/// among their close ones. At 0.3, the poses of pliers and snakes match by chance.
const SAME_POSE: f64 = 0.2;
/// A family counts if it has this many members, and this share of them share a pose with another.
const LEAST_FAMILY: usize = 10;
const LEAST_SHARING: f64 = 0.35;
/// A few poses of one body stand apart if every other shape's gap is this many times theirs.
const ISOLATION: f32 = 2.0;
/// A shape has kin if its nearest few spectra are within this gap. A heap of loose parts has none.
const KIN_GAP: f64 = 0.1;
const KIN: usize = 3;

/// What the spectra and postures of n shapes show.
#[derive(Debug, Default)]
pub(super) struct Kinship {
    /// The mean share of a shape's nearest that are other poses of it: about 0.01 for web models,
    /// 0.2 for teeth or toy animals, and 0.6 or more for people.
    pub bending: f64,
    /// The median gap to a shape's nearest few.
    pub typical_gap: f64,
    /// The shapes that have others with a similar spectrum.
    pub with_kin: Vec<usize>,
    /// The members of each group of like bodies that share poses.
    pub families: Vec<Vec<usize>>,
    /// The members of each small group that is one body in several poses, and like nothing else.
    pub lone_bodies: Vec<Vec<usize>>,
    /// For members that have one, another member in the same pose.
    mates: Vec<Option<usize>>,
}

struct Evidence<'a> {
    /// The nearest spectra, with their gaps.
    graph: Neighbors,
    postures: ArrayView2<'a, f64>,
}

impl Kinship {
    /// `spectra` holds logarithms of eigenvalues at unit size.
    pub fn new(spectra: ArrayView2<f64>, postures: ArrayView2<f64>) -> Result<Self, Error> {
        let count = spectra.ncols().min(EIGENVALUES);
        let spectra = &spectra.slice(s![.., ..count]) / (count as f64).sqrt();
        let graph = Neighbors::from_vectors(spectra.view(), Metric::Euclidean, CANDIDATES)?;
        let evidence = Evidence { graph, postures };
        let shapes = 0..spectra.nrows();

        let mut bending = Vec::from_iter(shapes.clone().map(|shape| evidence.bending(shape)));
        let gaps = Vec::from_iter(shapes.clone().map(|shape| evidence.gap(shape)));
        let mates = Vec::from_iter(shapes.clone().map(|shape| evidence.mate(shape)));
        let mut families = evidence.bending_groups(&bending);
        let mut lone_bodies = evidence.like_bodies(|_| true);
        lone_bodies.retain(|members| evidence.is_lone_body(members));
        families.retain(|members| {
            let sharing = members.iter().filter(|&&member| mates[member].is_some());
            members.len() >= LEAST_FAMILY
                && sharing.count() as f64 >= LEAST_SHARING * members.len() as f64
        });
        // Bulky animals change little in posture, but poses that they share are proof enough.
        for &member in families.iter().flatten() {
            bending[member] = 1.0;
        }
        Ok(Self {
            bending: mean(bending.into_iter()),
            typical_gap: quantile(gaps.iter().copied(), 0.5),
            with_kin: shapes.filter(|&shape| gaps[shape] < KIN_GAP).collect(),
            families,
            lone_bodies,
            mates,
        })
    }

    /// The families' members and shared poses, by their places among `chosen`, which ascends.
    pub fn contrasts(&self, chosen: &[usize]) -> Contrasts {
        let place = |shape: usize| chosen.binary_search(&shape).ok();
        let members = self.families.iter().flatten().copied();
        let pair = |member: usize| Some([place(member)?, place(self.mates[member]?)?]);
        Contrasts {
            members: members.clone().filter_map(place).collect(),
            pairs: members.filter_map(pair).collect(),
        }
    }
}

impl Evidence<'_> {
    fn nearest(&self, shape: usize, count: usize) -> impl Iterator<Item = &Neighbor> {
        self.graph.row(shape).iter().take(count)
    }

    fn same_body(&self, shape: usize) -> impl Iterator<Item = &Neighbor> {
        let candidates = self.nearest(shape, CANDIDATES);
        candidates.filter(|other| other.distance < SAME_BODY)
    }

    fn posture_change(&self, shape: usize, other: &Neighbor) -> f64 {
        let difference = &self.postures.row(shape) - &self.postures.row(other.index as usize);
        difference.dot(&difference).sqrt()
    }

    fn gap(&self, shape: usize) -> f64 {
        mean(self.nearest(shape, KIN).map(|other| other.distance.into()))
    }

    fn is_bent(&self, shape: usize, other: &Neighbor) -> bool {
        let if_rigid = BENDING_RATIO * f64::from(other.distance) + POSTURE_NOISE;
        self.posture_change(shape, other) > if_rigid
    }

    /// Larger groups are left to the whitening, which has enough of their poses to learn from.
    fn is_lone_body(&self, members: &[usize]) -> bool {
        let bends = |&member: &usize| {
            self.same_body(member)
                .any(|other| self.is_bent(member, other))
        };
        let stands_apart = |&member: &usize| {
            let row = self.graph.row(member);
            let stranger = row
                .iter()
                .find(|other| !members.contains(&(other.index as usize)));
            stranger.is_none_or(|stranger| stranger.distance > ISOLATION * row[0].distance)
        };
        members.len() < LEAST_FAMILY
            && members.iter().any(bends)
            && members.iter().all(stands_apart)
    }

    /// The share of other poses among the shapes of like body. A few of them prove little.
    fn bending(&self, shape: usize) -> f64 {
        let others = self.same_body(shape);
        let bent = others.filter(|other| self.is_bent(shape, other)).count();
        let enough = CLOSE.min(self.graph.len().div_ceil(SHAPES_PER_POSE));
        bent as f64 / self.same_body(shape).count().max(enough) as f64
    }

    /// A like body in the same pose, which is not a copy.
    fn mate(&self, shape: usize) -> Option<usize> {
        let change = |other: &Neighbor| self.posture_change(shape, other);
        let usual = quantile(self.nearest(shape, CLOSE).map(change), 0.5);
        let others = self
            .same_body(shape)
            .filter(|other| other.distance > SAME_SURFACE);
        let mate = others.min_by(|a, b| change(a).total_cmp(&change(b)))?;
        (change(mate) < SAME_POSE * usual).then_some(mate.index as usize)
    }

    /// The connected groups of like bodies among which there is much bending.
    fn bending_groups(&self, bending: &[f64]) -> Vec<Vec<usize>> {
        let bends = |shape: usize| {
            let close = self.nearest(shape, CLOSE);
            mean(close.map(|other| bending[other.index as usize])) >= FAMILY_BENDING
        };
        self.like_bodies(bends)
    }

    /// The connected groups of like bodies among the shapes that `count`, each in ascending order.
    fn like_bodies(&self, counts: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let shapes = self.graph.len();
        let members = Vec::from_iter((0..shapes).filter(|&shape| counts(shape)));
        let mut sets = DisjointSets::new(shapes);
        for &member in &members {
            for other in self
                .same_body(member)
                .filter(|other| counts(other.index as usize))
            {
                sets.join(member as u32, other.index);
            }
        }
        let mut groups = vec![Vec::new(); shapes];
        for member in members {
            groups[sets.find(member as u32) as usize].push(member);
        }
        groups
    }
}
