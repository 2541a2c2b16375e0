//! Keeps closed parts apart where they only touch.

use foldhash::HashMap;
use isoshape_geometry::DisjointSets;
use isoshape_geometry::vec3::{cross, dot, sub, unit};

use crate::topology::{
    Edges, Face, NONE, Point, Side, ends, for_each_repeat, is_collapsed, renamed,
};

/// Faces closer than this angle around an edge, in radians, lie on one another.
const COINCIDENT: f64 = 1e-3;

/// For each vertex, the first of those that it welds to. `site` names the first in its place.
pub(super) fn separate(vertices: &[Point], faces: &[Face], site: Vec<u32>) -> Vec<u32> {
    let fused = renamed(faces, &site);
    // A site becomes one vertex for each closed part on it, or just one if anything open is on it.
    let part = closed_parts(vertices, &fused);
    let corners = || {
        let whole = (0..faces.len()).filter(|&f| !is_collapsed(fused[f]));
        whole.flat_map(|f| faces[f].map(|v| (v, site[v as usize] as usize, part[f])))
    };
    let mut owner = vec![None; vertices.len()];
    let mut shared = vec![false; vertices.len()];
    corners().for_each(|(_, site, part)| {
        let owner = owner[site].get_or_insert(part);
        shared[site] |= *owner != part;
        *owner = part.max(*owner);
    });
    let is_contact = |site: usize| shared[site] && owner[site] != Some(NONE);
    if !(0..vertices.len()).any(is_contact) {
        return site;
    }
    let mut copies = DisjointSets::new(vertices.len());
    let mut first = HashMap::default();
    for (v, site, part) in corners().filter(|corner| is_contact(corner.1)) {
        copies.join(v, *first.entry((site, part)).or_insert(v));
    }
    for (v, &site) in (0..)
        .zip(&site)
        .filter(|&(_, &site)| !is_contact(site as usize))
    {
        copies.join(v, site);
    }
    copies.names()
}

/// For each face of a fully welded mesh, the closed part that it belongs to, or `NONE`.
fn closed_parts(vertices: &[Point], faces: &[Face]) -> Vec<u32> {
    // A repeat goes with its original, except the first in the opposite winding, which may be
    // the wall of a neighbouring solid.
    let mut original = DisjointSets::new(faces.len());
    let mut opposite = HashMap::default();
    let mut distinct = faces.to_vec();
    for_each_repeat(vertices.len(), faces, |first, repeat| {
        let [a, b, c] = faces[first as usize];
        let same = [[a, b, c], [b, c, a], [c, a, b]].contains(&faces[repeat as usize]);
        let earlier = if same {
            first
        } else {
            *opposite.entry(first).or_insert(repeat)
        };
        if earlier != repeat {
            original.join(earlier, repeat);
            distinct[repeat as usize] = [0; 3];
        }
    });

    let edges = Edges::new(vertices.len(), &distinct);
    let mut parts = DisjointSets::new(faces.len());
    let mut irregular = Vec::new();
    for sides in edges.iter() {
        match sides {
            [a, b] => parts.join(a.face(), b.face()),
            _ => irregular.push(sides),
        }
    }
    if irregular.iter().any(|sides| sides.len() > 2) {
        let patch = parts.names();
        let origin = vertices[faces[0][0] as usize];
        let corners = distinct
            .iter()
            .map(|face| face.map(|v| sub(vertices[v as usize], origin)));
        let outward = corners
            .map(|[a, b, c]| dot(a, cross(b, c)))
            .sum::<f64>()
            .signum();
        for sides in &irregular {
            pair_around_edge(
                vertices,
                faces,
                &unmatched(sides, &patch),
                outward,
                &mut parts,
            );
        }
    }
    let mut part = parts.names();
    let mut open = vec![false; faces.len()];
    for side in irregular.iter().flat_map(|sides| unmatched(sides, &part)) {
        open[part[side.face() as usize] as usize] = true;
    }

    // A part that only mirrors another is its back side, not a neighbour.
    let mut sizes = vec![0_u32; faces.len()];
    part.iter().for_each(|&part| sizes[part as usize] += 1);
    let mut overlap: HashMap<[u32; 2], u32> = HashMap::default();
    let pair = |a: u32, b: u32| {
        let (a, b) = (part[a as usize], part[b as usize]);
        [a.min(b), a.max(b)]
    };
    for (&front, &back) in &opposite {
        *overlap.entry(pair(front, back)).or_default() += 1;
    }
    let mut same_part = DisjointSets::new(faces.len());
    for (&[a, b], &shared) in &overlap {
        if a == b {
            // A sheet with two sides encloses nothing.
            open[a as usize] |= 2 * shared == sizes[a as usize];
        } else if shared == sizes[a as usize].max(sizes[b as usize]) {
            same_part.join(a, b);
        }
    }
    for part in &mut part {
        *part = if open[*part as usize] {
            NONE
        } else {
            same_part.find(*part)
        };
    }
    for (&front, &back) in &opposite {
        let [front, back] = [front as usize, back as usize];
        if part[front] == NONE || part[back] == NONE {
            let closed = part[front].min(part[back]);
            (part[front], part[back]) = (closed, closed);
        }
    }
    original
        .names()
        .into_iter()
        .map(|f| part[f as usize])
        .collect()
}

/// One side from each group of faces that meets an edge an odd number of times.
fn unmatched(sides: &[Side], group: &[u32]) -> Vec<Side> {
    let group = |side: &Side| group[side.face() as usize];
    let mut sides = sides.to_vec();
    sides.sort_by_key(group);
    let groups = sides.chunk_by(|a, b| group(a) == group(b));
    groups
        .filter(|same| same.len() % 2 == 1)
        .map(|same| same[0])
        .collect()
}

/// Joins each two faces that enclose a wedge of solid around their common edge.
/// `outward` is 1 if the faces point out of the solids and -1 if they point in.
fn pair_around_edge(
    vertices: &[Point],
    faces: &[Face],
    sides: &[Side],
    outward: f64,
    parts: &mut DisjointSets,
) {
    let [first, _, ..] = sides else { return };
    let [from, to] = ends(faces, first.id);
    let offset = |v: u32| sub(vertices[v as usize], vertices[from as usize]);
    let wing = |side: &Side| offset(faces[side.face() as usize][(side.id as usize + 2) % 3]);
    let axis = unit(offset(to));
    let y = cross(axis, wing(first));
    let x = cross(y, axis);
    let mut around: Vec<(f64, bool, u32)> = sides
        .iter()
        .map(|side| {
            // The solid lies behind a face, so at higher angles if the face runs against the axis.
            let opens = (ends(faces, side.id)[0] != from) == (outward > 0.0);
            // Of two faces that lie on one another, one solid ends before the next begins.
            let nudge = if opens { COINCIDENT } else { -COINCIDENT };
            let angle = dot(wing(side), y).atan2(dot(wing(side), x)) + nudge;
            (angle.rem_euclid(std::f64::consts::TAU), opens, side.face())
        })
        .collect();
    around.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (this, next) in around.iter().zip(around.iter().cycle().skip(1)) {
        if this.1 && !next.1 {
            parts.join(this.2, next.2);
        }
    }
}
