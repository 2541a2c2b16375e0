use std::fmt;

use serde::{Deserialize, Serialize};

/// What [`repair`](crate::repair) changed. It prints as one line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RepairReport {
    /// Vertices merged into a copy of themselves.
    pub welded_vertices: usize,
    /// Faces dropped because two corners are one vertex, or because their whole piece has no area.
    /// A face with a NaN corner is read from a file as such a face.
    pub collapsed_faces: usize,
    /// Faces dropped because others cover the same place, in either winding.
    pub repeated_faces: usize,
    /// Vertices dropped because no face is left on them.
    pub unused_vertices: usize,
    /// Splits of a face at a neighbour's vertex on its side. Each adds one face.
    #[serde(default)]
    pub t_junctions: usize,
}

impl RepairReport {
    /// Whether nothing changed.
    pub fn is_clean(&self) -> bool {
        *self == Self::default()
    }
}

impl fmt::Display for RepairReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_clean() {
            return f.write_str("nothing to repair");
        }
        let (vertex, face) = (["vertex", "vertices"], ["face", "faces"]);
        let changes = [
            ("welded", self.welded_vertices, "", vertex),
            ("closed", self.t_junctions, "T-", ["junction", "junctions"]),
            ("dropped", self.collapsed_faces, "collapsed ", face),
            ("dropped", self.repeated_faces, "repeated ", face),
            ("dropped", self.unused_vertices, "unused ", vertex),
        ];
        let mut separator = "";
        for (verb, count, kind, [one, many]) in changes {
            if count > 0 {
                let noun = if count == 1 { one } else { many };
                write!(f, "{separator}{verb} {count} {kind}{noun}")?;
                separator = ", ";
            }
        }
        Ok(())
    }
}
