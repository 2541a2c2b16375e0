use serde::{Deserialize, Serialize};

use crate::connectivity::open_vertices;
use crate::vec3::{add, dot, scale, sub};
use crate::{TriMesh, Winding};

/// How large a mesh is, in the units of its file. Nothing here depends on position or rotation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Size {
    /// The area of the surface.
    pub area: f64,
    /// The diameter of the smallest ball around the surface's centroid that holds the surface:
    /// a sphere's diameter, a box's diagonal, a rod's length.
    pub extent: f64,
    /// The volume enclosed, if the surface is closed and orientable. A shell that lies inside
    /// another and is wound against it is a cavity; otherwise winding does not matter.
    pub volume: Option<f64>,
}

impl Size {
    /// Measures a repaired mesh. An unwelded soup is open, and so has no volume.
    pub fn of(mesh: &TriMesh) -> Self {
        let [origin, ..] = mesh.corners(0);
        let masses = mesh.vertex_areas();
        let area: f64 = masses.iter().sum();
        let surface = || {
            let used = mesh
                .vertices()
                .iter()
                .zip(&masses)
                .filter(|&(_, &mass)| mass > 0.0);
            used.map(|(&position, &mass)| (sub(position, origin), mass))
        };
        let centroid = surface().fold([0.0; 3], |sum, (p, mass)| add(sum, scale(p, mass / area)));
        let squared = surface().map(|(p, _)| sub(p, centroid)).map(|p| dot(p, p));
        // Much quicker than to find the winding.
        let is_open = open_vertices(mesh.vertices().len(), mesh.faces()).contains(&true);
        Self {
            area,
            extent: 2.0 * squared.fold(0.0, f64::max).sqrt(),
            volume: if is_open {
                None
            } else {
                Winding::new(mesh).volume
            },
        }
    }
}
