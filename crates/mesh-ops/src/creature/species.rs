//! The body plans.

use std::f64::consts::TAU;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::rotation::Rotation;
use crate::topology::Point;

/// A body plan for a [`Creature`](super::Creature). It prints as its name in lower case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Species {
    /// Upright, with two arms and two legs.
    Human,
    /// A mantle and eight arms.
    Octopus,
    /// Four slender legs, a long neck and a tail.
    Horse,
    /// One long tube with a head.
    Snake,
    /// Three body sections, six legs and two feelers.
    Ant,
    /// Two broad wings, a fan tail and a long neck.
    Bird,
    /// A flat palm and five fingers on a wrist.
    Hand,
    /// A heavy body, a trunk and two flat ears.
    Elephant,
    /// Five tapering arms.
    Starfish,
    /// Two strong legs, two small arms and a heavy tail.
    Dinosaur,
}

impl Species {
    /// Every species.
    pub const ALL: [Self; 10] = [
        Self::Human,
        Self::Octopus,
        Self::Horse,
        Self::Snake,
        Self::Ant,
        Self::Bird,
        Self::Hand,
        Self::Elephant,
        Self::Starfish,
        Self::Dinosaur,
    ];

    pub(super) fn parts(self) -> &'static [Part] {
        match self {
            Self::Human => HUMAN,
            Self::Octopus => OCTOPUS,
            Self::Horse => HORSE,
            Self::Snake => SNAKE,
            Self::Ant => ANT,
            Self::Bird => BIRD,
            Self::Hand => HAND,
            Self::Elephant => ELEPHANT,
            Self::Starfish => STARFISH,
            Self::Dinosaur => DINOSAUR,
        }
    }
}

impl fmt::Display for Species {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

enum Copies {
    /// This many, evenly around the z axis.
    Around(u8),
    /// Left and right.
    Mirrored,
}

/// A limb and its copies.
pub(super) struct Part {
    /// The x, y, z and radius of each joint, in hundredths.
    joints: &'static [[i16; 4]],
    copies: Copies,
    /// The largest angle of each joint, in degrees.
    pub bend: f64,
    /// How many times its radius it measures along each axis.
    pub widen: Point,
}

impl Part {
    const fn wide(self, widen: Point) -> Self {
        Self { widen, ..self }
    }

    /// For each copy, the position and radius of each joint.
    pub fn chains(&self) -> Vec<Vec<(Point, f64)>> {
        let chain = |place: &dyn Fn(Point) -> Point| {
            let joints = self
                .joints
                .iter()
                .map(|joint| joint.map(|x| f64::from(x) / 100.0));
            joints
                .map(|[x, y, z, radius]| (place([x, y, z]), radius))
                .collect()
        };
        match self.copies {
            Copies::Mirrored => vec![chain(&|p| p), chain(&|[x, y, z]| [x, -y, z])],
            Copies::Around(count) => (0..count)
                .map(|i| Rotation::about([0.0, 0.0, 1.0], TAU * f64::from(i) / f64::from(count)))
                .map(|turn| chain(&|p| turn.apply(p)))
                .collect(),
        }
    }
}

const fn around(count: u8, bend: f64, joints: &'static [[i16; 4]]) -> Part {
    Part {
        joints,
        copies: Copies::Around(count),
        bend,
        widen: [1.0; 3],
    }
}

const fn one(bend: f64, joints: &'static [[i16; 4]]) -> Part {
    around(1, bend, joints)
}

const fn pair(bend: f64, joints: &'static [[i16; 4]]) -> Part {
    Part {
        copies: Copies::Mirrored,
        ..one(bend, joints)
    }
}

#[rustfmt::skip]
const HUMAN: &[Part] = &[
    one(18.0, &[[0, 0, 98, 11], [0, 0, 116, 9], [0, 0, 138, 12]]).wide([1.0, 1.4, 1.0]),
    one(22.0, &[[0, 0, 146, 5], [1, 0, 163, 5]]),
    one(15.0, &[[2, 0, 166, 8], [1, 0, 173, 10]]),
    pair(50.0, &[[0, 17, 142, 6], [-2, 45, 131, 5], [2, 71, 123, 4], [3, 81, 121, 5]]),
    pair(40.0, &[[0, 10, 92, 9], [2, 20, 50, 6], [-2, 27, 7, 4], [15, 30, 4, 4]]),
];

#[rustfmt::skip]
const OCTOPUS: &[Part] = &[
    one(20.0, &[[0, 0, 36, 19], [0, 0, 52, 16], [-7, 0, 76, 24]]),
    pair(0.0, &[[12, 10, 52, 5], [13, 11, 54, 5]]),
    around(8, 34.0, &[[13, 0, 28, 7], [33, 0, 15, 6], [53, 0, 8, 5], [73, 0, 6, 4], [91, 0, 10, 4], [105, 0, 19, 4]]),
];

#[rustfmt::skip]
const HORSE: &[Part] = &[
    one(14.0, &[[-42, 0, 102, 20], [-4, 0, 97, 20], [34, 0, 100, 21]]),
    one(26.0, &[[42, 0, 108, 15], [60, 0, 134, 10], [74, 0, 155, 8]]),
    one(22.0, &[[77, 0, 156, 9], [103, 0, 136, 5]]),
    pair(0.0, &[[74, 5, 162, 4], [72, 9, 172, 4]]),
    pair(36.0, &[[37, 12, 88, 9], [40, 15, 48, 5], [39, 16, 14, 4], [42, 16, 4, 5]]),
    pair(34.0, &[[-45, 12, 94, 12], [-42, 16, 66, 7], [-56, 17, 44, 4], [-54, 17, 4, 5]]),
    one(32.0, &[[-58, 0, 111, 4], [-77, 0, 108, 5], [-91, 0, 88, 6], [-97, 0, 62, 4]]),
];

#[rustfmt::skip]
const SNAKE: &[Part] = &[
    one(36.0, &[[0, 0, 8, 8], [22, 14, 8, 8], [46, 14, 8, 8], [66, 0, 12, 7], [80, -8, 30, 6], [86, -6, 52, 5], [98, -2, 64, 5]]),
    one(20.0, &[[102, -1, 65, 7], [117, 2, 64, 4]]).wide([1.0, 1.4, 1.0]),
    one(36.0, &[[0, 0, 8, 8], [-20, -14, 8, 8], [-44, -18, 8, 8], [-66, -6, 7, 7], [-84, 10, 6, 6], [-106, 16, 5, 5], [-128, 8, 4, 4], [-146, -6, 3, 3]]),
];

#[rustfmt::skip]
const ANT: &[Part] = &[
    one(0.0, &[[-18, 0, 46, 9], [2, 0, 48, 11], [22, 0, 50, 12]]),
    one(22.0, &[[-22, 0, 46, 6], [-42, 0, 48, 6]]),
    one(10.0, &[[-60, 0, 49, 21], [-74, 0, 46, 21], [-98, 0, 36, 8]]),
    one(22.0, &[[28, 0, 52, 6], [46, 0, 57, 6]]),
    one(10.0, &[[55, 0, 59, 15], [70, 0, 51, 9]]),
    pair(32.0, &[[59, 8, 68, 4], [66, 21, 93, 4], [94, 32, 96, 4]]),
    pair(30.0, &[[23, 8, 46, 5], [41, 38, 56, 4], [57, 58, 22, 4], [68, 68, 4, 4]]),
    pair(30.0, &[[2, 8, 44, 5], [2, 44, 56, 4], [0, 70, 22, 4], [0, 84, 4, 4]]),
    pair(30.0, &[[-17, 6, 43, 5], [-35, 42, 56, 4], [-58, 66, 22, 4], [-74, 78, 4, 4]]),
];

#[rustfmt::skip]
const BIRD: &[Part] = &[
    one(10.0, &[[-30, 0, 56, 10], [-4, 0, 56, 17], [16, 0, 59, 15]]),
    one(28.0, &[[24, 0, 63, 8], [42, 0, 72, 5], [52, 0, 88, 5], [62, 0, 100, 5]]),
    one(15.0, &[[65, 0, 101, 8], [76, 0, 99, 4], [91, 0, 95, 3]]),
    pair(30.0, &[[2, 13, 65, 5], [8, 48, 76, 5], [4, 84, 80, 4], [-14, 120, 77, 3]]).wide([4.0, 1.0, 1.0]),
    one(25.0, &[[-34, 0, 57, 3], [-68, 0, 60, 4]]).wide([1.0, 4.0, 1.0]),
    pair(35.0, &[[-8, 8, 45, 5], [-15, 11, 25, 3], [-9, 12, 4, 3], [4, 14, 3, 3]]),
];

#[rustfmt::skip]
const HAND: &[Part] = &[
    one(0.0, &[[0, 0, 54, 12], [0, 0, 84, 11]]).wide([1.0, 3.0, 1.3]),
    one(22.0, &[[0, 0, 42, 13], [0, 0, 12, 13]]).wide([1.0, 1.5, 1.0]),
    one(30.0, &[[2, 24, 50, 11], [7, 48, 64, 8], [10, 63, 80, 7], [11, 74, 93, 6]]),
    one(30.0, &[[0, 25, 90, 7], [0, 35, 121, 7], [2, 41, 141, 6], [5, 45, 156, 5]]),
    one(30.0, &[[0, 7, 94, 7], [0, 9, 129, 7], [2, 10, 152, 6], [5, 11, 168, 5]]),
    one(30.0, &[[0, -11, 93, 7], [0, -16, 125, 6], [2, -20, 146, 6], [5, -22, 161, 5]]),
    one(30.0, &[[0, -28, 87, 6], [0, -41, 111, 6], [2, -49, 126, 5], [5, -55, 138, 5]]),
];

#[rustfmt::skip]
const ELEPHANT: &[Part] = &[
    one(10.0, &[[-32, 0, 88, 34], [0, 0, 88, 37], [26, 0, 92, 34]]),
    one(16.0, &[[52, 0, 104, 23], [74, 0, 108, 23]]),
    one(32.0, &[[90, 0, 102, 12], [108, 0, 84, 9], [117, 0, 62, 7], [123, 0, 42, 6], [136, 0, 27, 5]]),
    pair(20.0, &[[66, 19, 114, 4], [59, 42, 112, 5], [55, 58, 106, 4]]).wide([1.0, 1.0, 4.0]),
    pair(0.0, &[[84, 12, 94, 5], [98, 23, 80, 4], [114, 30, 78, 4]]),
    pair(28.0, &[[28, 19, 70, 14], [30, 23, 38, 11], [30, 24, 10, 11]]),
    pair(28.0, &[[-38, 19, 70, 15], [-37, 23, 38, 11], [-42, 24, 10, 11]]),
    one(30.0, &[[-62, 0, 98, 5], [-79, 0, 88, 4], [-87, 0, 60, 4]]),
];

#[rustfmt::skip]
const STARFISH: &[Part] = &[
    one(0.0, &[[0, 0, 12, 13], [0, 0, 15, 13]]).wide([1.7, 1.7, 1.0]),
    around(5, 28.0, &[[12, 0, 12, 11], [36, 0, 10, 10], [58, 0, 8, 8], [78, 0, 7, 6], [96, 0, 9, 4]]).wide([1.4, 1.4, 1.0]),
];

#[rustfmt::skip]
const DINOSAUR: &[Part] = &[
    one(14.0, &[[-8, 0, 88, 21], [20, 0, 95, 23], [44, 0, 108, 17]]),
    one(24.0, &[[50, 0, 114, 13], [64, 0, 138, 10]]),
    one(20.0, &[[70, 0, 144, 14], [102, 0, 139, 9]]),
    one(20.0, &[[-18, 0, 87, 18], [-50, 0, 84, 13], [-80, 0, 80, 9], [-108, 0, 80, 6], [-134, 0, 86, 4]]),
    pair(32.0, &[[-4, 16, 82, 15], [10, 24, 50, 9], [-8, 25, 24, 6], [0, 26, 6, 6], [20, 28, 4, 5]]),
    pair(40.0, &[[46, 13, 100, 6], [56, 24, 84, 4], [73, 25, 83, 4]]),
];
