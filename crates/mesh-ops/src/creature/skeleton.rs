//! Bones, and the implicit surface around them.

use std::f64::consts::PI;
use std::ops::Range;

use isoshape_geometry::vec3::{add, dot, norm, scale, sub, unit};
use rand::Rng;

use super::species::Part;
use crate::rotation::gaussian;
use crate::topology::Point;

/// Limbs blend into one another where their distances differ by less than this.
const FILLET: f64 = 0.05;

/// The standard deviation of each proportion between individuals.
const VARIATION: f64 = 0.04;

/// A cone with a ball at each end, hinged at its start.
#[derive(Clone)]
pub(super) struct Bone {
    pub start: Point,
    pub axis: Point,
    pub radii: [f64; 2],
    pub parent: Option<usize>,
    /// Space is multiplied by this before measuring, which widens the bone into a blade.
    squeeze: Point,
    /// Its dot product with a squeezed offset from `start` is the way along the bone, from 0 to 1.
    along: Point,
}

/// A chain of bones.
#[derive(Clone)]
pub(super) struct Limb {
    pub bones: Range<usize>,
    /// The largest angle of each joint, in radians.
    pub bend: f64,
    /// Limbs with the same part are mirror images or copies.
    part: usize,
}

#[derive(Clone)]
pub(super) struct Skeleton {
    /// Parents come before their children.
    pub bones: Vec<Bone>,
    pub limbs: Vec<Limb>,
}

fn product(a: Point, b: Point) -> Point {
    [a[0] * b[0], a[1] * b[1], a[2] * b[2]]
}

impl Bone {
    fn new(
        start: Point,
        axis: Point,
        radii: [f64; 2],
        squeeze: Point,
        parent: Option<usize>,
    ) -> Self {
        let squeezed = product(axis, squeeze);
        let along = scale(squeezed, 1.0 / dot(squeezed, squeezed));
        Self {
            start,
            axis,
            radii,
            parent,
            squeeze,
            along,
        }
    }

    /// About the signed distance from `p` to the bone's surface.
    #[inline]
    pub fn distance(&self, p: Point) -> f64 {
        let offset = sub(p, self.start);
        let t = dot(product(offset, self.squeeze), self.along).clamp(0.0, 1.0);
        let radius = self.radii[0] + t * (self.radii[1] - self.radii[0]);
        norm(product(sub(offset, scale(self.axis, t)), self.squeeze)) - radius
    }
}

impl Skeleton {
    pub fn new(parts: &[Part]) -> Self {
        let (mut bones, mut limbs): (Vec<Bone>, Vec<Limb>) = Default::default();
        for (index, part) in parts.iter().enumerate() {
            let earlier = bones.len();
            for joints in part.chains() {
                let first = bones.len();
                for pair in joints.windows(2) {
                    let [(start, from), (end, to)] = [pair[0], pair[1]];
                    // A limb hangs from the bone that its first joint is deepest in.
                    let depth = |&b: &usize| bones[b].distance(start);
                    let parent = match bones.len() - first {
                        0 => (0..earlier).min_by(|a, b| depth(a).total_cmp(&depth(b))),
                        _ => Some(bones.len() - 1),
                    };
                    let squeeze = part.widen.map(f64::recip);
                    bones.push(Bone::new(
                        start,
                        sub(end, start),
                        [from, to],
                        squeeze,
                        parent,
                    ));
                }
                limbs.push(Limb {
                    bones: first..bones.len(),
                    bend: part.bend.to_radians(),
                    part: index,
                });
            }
        }
        Self { bones, limbs }
    }

    /// The same skeleton with other lengths and girths.
    pub fn varied(&self, rng: &mut impl Rng) -> Self {
        let mut varied = self.clone();
        for copies in self.limbs.chunk_by(|a, b| a.part == b.part) {
            // The clamp keeps neighbouring limbs apart.
            let [length, girth] =
                [(); 2].map(|()| 1.0 + VARIATION * gaussian(rng).clamp(-2.5, 2.5));
            for b in copies.iter().flat_map(|limb| limb.bones.clone()) {
                let bone = &self.bones[b];
                let start = bone.parent.map_or(bone.start, |parent| {
                    // The joint keeps its place on the parent as that grows.
                    let (old, new) = (&self.bones[parent], &varied.bones[parent]);
                    let offset = sub(bone.start, old.start);
                    let t = (dot(offset, old.axis) / dot(old.axis, old.axis)).clamp(0.0, 1.0);
                    let across =
                        scale(sub(offset, scale(old.axis, t)), new.radii[0] / old.radii[0]);
                    add(new.start, add(scale(new.axis, t), across))
                });
                let radii = bone.radii.map(|radius| radius * girth);
                varied.bones[b] = Bone::new(
                    start,
                    scale(bone.axis, length),
                    radii,
                    bone.squeeze,
                    bone.parent,
                );
            }
        }
        varied
    }

    /// About the signed distance from `p` to the skin.
    pub fn distance(&self, p: Point) -> f64 {
        let least = |a: f64, b: f64| if a < b { a } else { b };
        self.limbs.iter().fold(f64::INFINITY, |body, limb| {
            let bones = self.bones[limb.bones.clone()].iter();
            let limb = bones
                .map(|bone| bone.distance(p))
                .fold(f64::INFINITY, least);
            let overlap = FILLET - least((body - limb).abs(), FILLET);
            least(body, limb) - overlap * overlap * (0.25 / FILLET)
        })
    }

    /// One Newton step from `p`, which is near the skin, on to it.
    pub fn project(&self, p: Point) -> Point {
        const STEP: f64 = 1e-6;
        let here = self.distance(p);
        let steps = [[STEP, 0.0, 0.0], [0.0, STEP, 0.0], [0.0, 0.0, STEP]];
        let gradient = steps.map(|step| (self.distance(add(p, step)) - here) / STEP);
        // The field is nearly level in a narrow crease, where a full step would overshoot.
        sub(p, scale(unit(gradient), here / norm(gradient).max(0.3)))
    }

    /// About the area of the skin.
    pub fn area(&self) -> f64 {
        self.bones
            .iter()
            .map(|bone| PI * (bone.radii[0] + bone.radii[1]) * norm(bone.axis))
            .sum()
    }

    pub fn thinnest(&self) -> f64 {
        self.bones
            .iter()
            .flat_map(|bone| bone.radii)
            .fold(f64::INFINITY, f64::min)
    }
}
