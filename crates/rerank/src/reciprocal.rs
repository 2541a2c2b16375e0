//! Kuang et al.'s distance mapping: the reciprocal graph, seen through its first eigenvectors.

use isoshape_numerics::linalg::symmetric_eigen;
use ndarray::Array2;

use crate::Error;
use crate::node::{Edge, total_weight};
use crate::patch::{Patch, Rows};
use crate::walk::{bhattacharyya, cells_for, cosines, identity, profiles, transitions};

/// What is left of an edge that lies within the radius of only one of its ends.
const ONE_WAY: f32 = 0.1;
/// Each Laplacian eigenvalue below this is a cluster: a group that a walk takes about 80 steps
/// to leave.
const CLUSTER: f64 = 0.0125;
/// A walk of this many steps damps the same eigenvectors, without computing them.
const STEPS: u8 = 80;
/// A node's edge to itself gains this share of its weights. A walk that sometimes rests cannot
/// swing between the two halves of a pair or a chain.
const REST: f32 = 0.1;
/// The largest piece whose eigenvectors are computed, at cubic cost.
const LARGEST: usize = 1024;

/// The overlaps of all nodes of a whole connected piece.
pub(crate) fn piece_overlaps(patch: &Patch) -> Result<Array2<f32>, Error> {
    let n = patch.outside();
    if n > LARGEST {
        return Ok(local_overlaps(patch, n));
    }
    let weights = &symmetric(patch)[..n];
    let degree = |row: &Vec<Edge>| row.iter().map(|edge| f64::from(edge.weight)).sum::<f64>();
    let degrees: Vec<f64> = weights.iter().map(degree).collect();
    // L = I - D^(-1/2) W D^(-1/2)
    let mut laplacian = Array2::eye(n);
    for (i, row) in weights.iter().enumerate() {
        for &Edge { to, weight } in row {
            let j = to as usize;
            laplacian[[i, j]] -= f64::from(weight) / (degrees[i] * degrees[j]).sqrt();
        }
    }
    let (values, vectors) = symmetric_eigen(laplacian.view())?;
    let clusters = values.iter().take_while(|&&value| value < CLUSTER).count();
    // An eigenvector fades out at the threshold, so that no ranking jumps when one crosses it.
    let coordinate = |(i, c): (usize, usize)| {
        if i < n {
            (vectors[[i, c]] * (1.0 - values[c] / CLUSTER)) as f32
        } else {
            0.0
        }
    };
    let embedding = Array2::from_shape_fn((n + 1, clusters), coordinate);
    Ok(cosines(embedding, n))
}

/// The overlaps of the first `count` nodes with all, with a walk in place of the eigenvectors.
pub(crate) fn local_overlaps(patch: &Patch, count: usize) -> Array2<f32> {
    let mut weights = symmetric(patch);
    for row in &mut weights {
        row[0].weight += REST * total_weight(row);
    }
    let p = transitions(&weights);
    let walks = profiles(&p, &identity(p.len()), &cells_for(&p, count), STEPS, 0.0);
    bhattacharyya(walks, count)
}

/// The same weight at both ends of every edge within the patch.
fn symmetric(patch: &Patch) -> Rows {
    let mut rows = patch.rows.clone();
    for (i, row) in patch.rows.iter().enumerate() {
        for (place, &Edge { to: j, weight }) in row.iter().enumerate().skip(1) {
            let back = patch.rows[j as usize]
                .iter()
                .find(|edge| edge.to as usize == i);
            rows[i][place].weight = back.map_or(ONE_WAY * weight, |back| weight.min(back.weight));
            if back.is_none() && j as usize != patch.outside() {
                rows[j as usize].push(Edge::new(i as u32, ONE_WAY * weight));
            }
        }
    }
    rows
}
