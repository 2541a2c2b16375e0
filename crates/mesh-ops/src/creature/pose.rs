//! Joint angles, and the skin that follows them.

use isoshape_geometry::TriMesh;
use isoshape_geometry::vec3::{add, cross, scale, sub, unit};
use rand::Rng;

use super::skeleton::{Bone, Limb, Skeleton};
use crate::rotation::{Rotation, gaussian};
use crate::topology::{Point, assemble};

/// How many bends a limb tries, to find one that passes through nothing.
const TRIES: usize = 24;

/// Where a bone has moved to.
#[derive(Clone, Copy)]
struct Placement {
    turn: Rotation,
    shift: Point,
}

impl Placement {
    /// Of `bone` turned by `joint`, given the placements of the bones before it.
    fn new(bone: &Bone, joint: Rotation, earlier: &[Self]) -> Self {
        let Some(parent) = bone.parent.map(|parent| earlier[parent]) else {
            return Self {
                turn: Rotation::IDENTITY,
                shift: [0.0; 3],
            };
        };
        let turn = parent.turn.after(joint);
        Self {
            turn,
            shift: sub(parent.apply(bone.start), turn.apply(bone.start)),
        }
    }

    fn apply(self, p: Point) -> Point {
        add(self.turn.apply(p), self.shift)
    }

    fn undo(self, p: Point) -> Point {
        self.turn.inverse().apply(sub(p, self.shift))
    }
}

/// A random rotation for each bone's joint.
pub(super) fn draw(skeleton: &Skeleton, rng: &mut impl Rng) -> Vec<Rotation> {
    let (mut joints, mut placements) = (Vec::new(), Vec::new());
    for limb in &skeleton.limbs {
        for attempt in 0..=TRIES {
            joints.truncate(limb.bones.start);
            placements.truncate(limb.bones.start);
            // Later tries bend less, and the last not at all.
            let bend = limb.bend * (2.0 - 2.0 * attempt as f64 / TRIES as f64).min(1.0);
            let mut pull = [0.0; 3];
            for bone in &skeleton.bones[limb.bones.clone()] {
                // Neighbouring joints pull in similar directions, so that long limbs curl.
                pull = add(scale(pull, 0.7), [(); 3].map(|()| gaussian(rng)));
                let joint = Rotation::about(
                    unit(cross(bone.axis, pull)),
                    bend * rng.random_range(0.4..1.0),
                );
                joints.push(joint);
                placements.push(Placement::new(bone, joint, &placements));
            }
            if is_clear(skeleton, limb, &placements) {
                break;
            }
        }
    }
    joints
}

/// Whether `limb` keeps away from itself and from the limbs placed before it.
fn is_clear(skeleton: &Skeleton, limb: &Limb, placements: &[Placement]) -> bool {
    limb.bones.clone().all(|b| {
        let bone = &skeleton.bones[b];
        [0.35, 0.7, 1.0].into_iter().all(|t| {
            let centre = add(bone.start, scale(bone.axis, t));
            let radius = bone.radii[0] + t * (bone.radii[1] - bone.radii[0]);
            let moved = placements[b].apply(centre);
            skeleton.bones[..b]
                .iter()
                .zip(placements)
                .all(|(other, placement)| {
                    // Bones that are close at rest may stay close.
                    let gap = other.distance(placement.undo(moved)) - radius;
                    gap > 0.02 || gap > other.distance(centre) - 1.6 * radius
                })
        })
    })
}

/// Moves each vertex with the bones nearest to it (linear blend skinning).
pub(super) fn bend(rest: TriMesh, skeleton: &Skeleton, joints: &[Rotation]) -> TriMesh {
    let mut placements = Vec::new();
    for (bone, &joint) in skeleton.bones.iter().zip(joints) {
        placements.push(Placement::new(bone, joint, &placements));
    }
    let (mut vertices, faces) = rest.into_parts();
    let mut distances = Vec::new();
    for p in &mut vertices {
        distances.clear();
        distances.extend(skeleton.bones.iter().map(|bone| bone.distance(*p)));
        let nearest = distances.iter().copied().fold(f64::INFINITY, f64::min);
        let (mut sum, mut total) = ([0.0; 3], 0.0);
        for ((bone, placement), distance) in skeleton.bones.iter().zip(&placements).zip(&distances)
        {
            // The blend spans about a radius each way from a joint, so the inside does not fold.
            let weight = 1.0 - (distance - nearest) / (0.4 * (bone.radii[0] + bone.radii[1]));
            if weight > 0.0 {
                sum = add(sum, scale(placement.apply(*p), weight * weight));
                total += weight * weight;
            }
        }
        *p = scale(sum, 1.0 / total);
    }
    assemble(vertices, faces)
}
