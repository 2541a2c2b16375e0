//! Two shapes, and the distance from a point of either to the other.

use isoshape_geometry::vec3::{scale, sub, unit};

use super::shape::Shape;
use super::transform::{Point, Transform};
use super::triangle;
use super::triangle_tree::Foot;

/// Points nearer than this coincide, and the direction between them is rounding.
const COINCIDENT: f64 = 1e-12;

/// The first shape and the second. A *pose* moves the first's frame into the second's.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a>(pub [&'a Shape; 2]);

/// A point on one of the two shapes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Probe {
    /// 0 on the first shape and 1 on the second.
    pub side: usize,
    /// In its own shape's frame.
    pub position: Point,
    /// The triangle of the other shape that was last the nearest.
    guess: usize,
}

/// A pair in one pose. Its distances are in the units of the first shape's frame.
pub(super) struct Posed<'a> {
    pub shapes: [&'a Shape; 2],
    /// From each shape's frame to the other's.
    pub across: [Transform; 2],
}

/// A probe and the nearest point of the other surface, in the second shape's frame.
pub(super) struct Contact {
    pub on_first: Point,
    pub on_second: Point,
    /// The unit direction in which moving changes the distance.
    pub normal: Point,
    pub distance: f64,
}

impl Probe {
    pub fn new(side: usize, position: Point) -> Self {
        Self {
            side,
            position,
            guess: 0,
        }
    }
}

impl<'a> Pair<'a> {
    pub fn posed(self, pose: &Transform) -> Posed<'a> {
        Posed {
            shapes: self.0,
            across: [*pose, pose.inverse()],
        }
    }

    /// `count` probes spread evenly over both shapes, as is any number of the first.
    pub fn probes(self, count: usize) -> Vec<Probe> {
        let probe =
            |index: usize| Probe::new(index % 2, self.0[index % 2].samples[index / 2].position);
        (0..count).map(probe).collect()
    }

    /// `pose`, with the scale at which both meshes keep their own size.
    pub fn at_true_size(self, pose: &Transform) -> Transform {
        let scale = self.0[0].frame.radius() / self.0[1].frame.radius();
        Transform { scale, ..*pose }
    }

    /// By what share `pose` changes the size of the first mesh.
    pub fn resizing(self, pose: &Transform) -> f64 {
        (pose.scale / self.at_true_size(pose).scale).ln().abs()
    }
}

impl Posed<'_> {
    /// The length of a unit of the first shape's frame, in the frame opposite `side`.
    pub fn unit_opposite(&self, side: usize) -> f64 {
        if side == 0 { self.across[0].scale } else { 1.0 }
    }

    /// Whether the other surface passes within `reach` of `probe`.
    pub fn is_within(&self, probe: &Probe, reach: f64) -> bool {
        let moved = self.across[probe.side].apply(probe.position);
        let reach = reach * self.unit_opposite(probe.side);
        let tree = &self.shapes[1 - probe.side].tree;
        tree.nearest_within(moved, reach, reach).is_some()
    }

    /// The distance from `probe` to the other surface.
    pub fn distance(&self, probe: &mut Probe) -> f64 {
        let (_, foot) = self.foot(probe);
        foot.distance / self.unit_opposite(probe.side)
    }

    /// The greater of `least` and the distances of `points`, on the shape `side`, from the other.
    /// Most need no search, since the triangle nearest to the point before is near enough.
    pub fn farthest(&self, side: usize, points: &[Point], least: f64) -> f64 {
        let tree = &self.shapes[1 - side].tree;
        let (mut farthest, mut guess) = (least * self.unit_opposite(side), 0);
        for &point in points {
            let moved = self.across[side].apply(point);
            let guessed = tree.nearest_on(guess, moved);
            if guessed.distance > farthest {
                let nearer = tree.nearest_within(moved, guessed.distance, farthest);
                let foot = nearer.unwrap_or(guessed);
                farthest = farthest.max(foot.distance);
                guess = foot.triangle;
            }
        }
        farthest / self.unit_opposite(side)
    }

    pub fn contact(&self, probe: &mut Probe) -> Contact {
        let (moved, foot) = self.foot(probe);
        let normal = if foot.distance > COINCIDENT {
            scale(sub(moved, foot.position), foot.distance.recip())
        } else {
            let triangles = self.shapes[1 - probe.side].tree.triangles();
            unit(triangle::normal(&triangles[foot.triangle]))
        };
        let distance = foot.distance / self.unit_opposite(probe.side);
        if probe.side == 0 {
            return Contact {
                on_first: moved,
                on_second: foot.position,
                normal,
                distance,
            };
        }
        let pose = &self.across[0];
        Contact {
            on_first: pose.apply(foot.position),
            on_second: probe.position,
            normal: Transform::turning(pose.axes).apply(normal),
            distance,
        }
    }

    /// `probe` in the other shape's frame, and the nearest point of that shape.
    fn foot(&self, probe: &mut Probe) -> (Point, Foot) {
        let moved = self.across[probe.side].apply(probe.position);
        let foot = self.shapes[1 - probe.side].tree.nearest(moved, probe.guess);
        probe.guess = foot.triangle;
        (moved, foot)
    }
}
