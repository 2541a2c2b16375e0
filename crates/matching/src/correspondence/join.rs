//! Makes one surface of several pieces, so that distances and eigenfunctions run across them.

use isoshape_geometry::TriMesh;
use isoshape_geometry::vec3::{norm, sub};

use super::Error;

/// `mesh` with extra faces that tie each piece to those nearest to it, wherever they come within
/// `slack` of their least gap. Time is quadratic in the vertices.
pub(super) fn join_pieces(mesh: &TriMesh, slack: f64) -> Result<TriMesh, Error> {
    let (positions, pieces) = (mesh.vertices(), mesh.pieces());
    let mut neighbor = vec![0; positions.len()];
    for &[a, b, c] in mesh.faces() {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            neighbor[from as usize] = to;
        }
    }
    let mut faces = mesh.faces().to_vec();
    // Prim's algorithm. Each loose vertex knows its gap to the nearest that is joined.
    let unreached = |vertex| Loose {
        vertex,
        gap: f64::INFINITY,
        nearest: 0,
    };
    let mut loose = Vec::from_iter((0..positions.len()).map(unreached));
    let (mut piece, mut least_gap) = (pieces.of_vertex[0], 0.0);
    loop {
        let members: Vec<Loose>;
        (members, loose) = loose
            .into_iter()
            .partition(|entry| pieces.of_vertex[entry.vertex] == piece);
        for member in &members {
            if member.gap <= least_gap + slack {
                let across = member.nearest as u32;
                faces.push([member.vertex as u32, neighbor[member.vertex], across]);
            }
            for other in &mut loose {
                let gap = norm(sub(positions[other.vertex], positions[member.vertex]));
                if gap < other.gap {
                    (other.gap, other.nearest) = (gap, member.vertex);
                }
            }
        }
        let Some(next) = loose.iter().min_by(|a, b| a.gap.total_cmp(&b.gap)) else {
            return Ok(TriMesh::new(positions.to_vec(), faces)?);
        };
        (piece, least_gap) = (pieces.of_vertex[next.vertex], next.gap);
    }
}

struct Loose {
    vertex: usize,
    gap: f64,
    nearest: usize,
}
