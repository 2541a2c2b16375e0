//! Tells the wall of a cavity from the skin of a solid.

use crate::TriMesh;
use crate::vec3::{add, cross, dot, norm, scale, sub, unit};

/// Three axes at right angles that no model favours, so that rays along the last miss its edges.
const AXES: [[f64; 3]; 3] = [
    [0.802, 0.499, 0.328],
    [-0.5283, 0.8491, 0.0],
    [-0.2785, -0.1733, 0.9446],
];

/// A ray starts this share of the shell's width inside it, clear of any shell that touches it.
const INSET: f64 = 1e-5;

/// A closed part of a mesh.
pub(crate) struct Shell {
    pub faces: Vec<u32>,
    /// What it encloses; not negative.
    pub volume: f64,
}

/// A ray from just inside a shell, along the last of the [`AXES`].
struct Ray {
    shell: usize,
    start: [f64; 3],
    /// How many other shells that are wound like the largest hold its start.
    depth: i32,
}

/// The volume of the `shells`, less those that are cavities: wound against the largest, and inside
/// one that is wound like it. `signs` turn each face outward.
pub(crate) fn solid_volume(mesh: &TriMesh, signs: &[i8], shells: &[Shell]) -> f64 {
    let total: f64 = shells.iter().map(|shell| shell.volume).sum();
    let faces_outward = |shell: &Shell| {
        let votes = shell.faces.iter().map(|&f| i64::from(signs[f as usize]));
        votes.sum::<i64>() >= 0
    };
    let largest = shells.iter().max_by(|a, b| a.volume.total_cmp(&b.volume));
    let solids_face_outward = largest.is_some_and(faces_outward);
    let (solids, others): (Vec<usize>, Vec<usize>) =
        (0..shells.len()).partition(|&at| faces_outward(&shells[at]) == solids_face_outward);
    if others.is_empty() {
        return total;
    }

    let [origin, ..] = mesh.corners(0);
    let corners = |f: u32| {
        let turned = |p| AXES.map(|axis| dot(sub(p, origin), axis));
        let [a, b, c] = mesh.corners(f as usize).map(turned);
        if signs[f as usize] > 0 {
            [a, b, c]
        } else {
            [a, c, b]
        }
    };
    let ray = |shell: usize| Ray {
        shell,
        start: point_inside(&shells[shell], corners),
        depth: 0,
    };
    let mut rays: Vec<Ray> = others.into_iter().map(ray).collect();
    rays.sort_by(|a, b| a.start[0].total_cmp(&b.start[0]));
    for &f in solids.iter().flat_map(|&solid| &shells[solid].faces) {
        let [a, b, c] = corners(f);
        let first = rays.partition_point(|ray| ray.start[0] < a[0].min(b[0]).min(c[0]));
        let end = rays.partition_point(|ray| ray.start[0] <= a[0].max(b[0]).max(c[0]));
        for ray in &mut rays[first..end] {
            ray.depth += exits_through([a, b, c], ray.start);
        }
    }
    let cavities = rays.iter().filter(|ray| ray.depth > 0);
    let hollow: f64 = cavities.map(|ray| shells[ray.shell].volume).sum();
    // Shells that cross one another can seem to hollow out more than there is.
    if 2.0 * hollow < total {
        total - 2.0 * hollow
    } else {
        total
    }
}

/// A point just behind the middle of the largest face of `shell`.
fn point_inside(shell: &Shell, corners: impl Fn(u32) -> [[f64; 3]; 3]) -> [f64; 3] {
    let normal = |f: u32| {
        let [a, b, c] = corners(f);
        cross(sub(b, a), sub(c, a))
    };
    let size = |f: &u32| norm(normal(*f));
    let largest = shell
        .faces
        .iter()
        .copied()
        .max_by(|a, b| size(a).total_cmp(&size(b)));
    let face = largest.expect("a shell has a face");
    let [a, b, c] = corners(face);
    let inset = scale(unit(normal(face)), -INSET * shell.volume.cbrt());
    add(scale(add(add(a, b), c), 1.0 / 3.0), inset)
}

/// 1 if the ray from `start` along z leaves a solid through this outward face, -1 if it enters
/// one, and 0 if it misses.
fn exits_through(face: [[f64; 3]; 3], start: [f64; 3]) -> i32 {
    let [a, b, c] = face.map(|corner| sub(corner, start));
    // The barycentric weights of the point where the line meets the face's plane, up to a factor.
    let weights = [cross(b, c)[2], cross(c, a)[2], cross(a, b)[2]];
    let height = dot(weights, [a[2], b[2], c[2]]);
    if height > 0.0 && weights.iter().all(|&weight| weight > 0.0) {
        1
    } else if height < 0.0 && weights.iter().all(|&weight| weight < 0.0) {
        -1
    } else {
        0
    }
}
