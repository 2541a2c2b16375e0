//! Drops surface that is there twice, but not as faces on the same three vertices.

use foldhash::HashMap;
use isoshape_geometry::DisjointSets;
use isoshape_geometry::vec3::{add, cross, dot, norm, sub};

use super::{piece_names, position_key};
use crate::topology::{Edges, Face, NONE, Point, Side, ends, gather, renamed, scramble};

/// Two faces are folded onto one another if the cosine of the angle between them is above this.
/// The two splits of a bent quadrilateral meet at such an angle, and no sides of a solid wedge do
/// all around.
const FOLDED: f64 = 0.8;

/// A patch is flat if it loses less than this share of its area in its best projection.
const FLAT: f64 = 1e-8;

/// Drops each polygon that repeats an earlier one but is split into other triangles.
pub(super) fn drop_repeated_polygons(vertices: &[Point], faces: &mut Vec<Face>) {
    let originals = original_polygons(vertices, faces);
    let mut is_original = originals.iter().map(|&original| original == NONE);
    faces.retain(|_| is_original.next() == Some(true));
}

/// Drops each piece that lies wholly on the polygons of another, on vertices of its own. If there
/// is any, gives for each vertex the one that stays in its place.
pub(super) fn drop_repeated_pieces(vertices: &[Point], faces: &mut Vec<Face>) -> Option<Vec<u32>> {
    let piece = piece_names(vertices.len(), faces);
    let piece_of = |face: &Face| piece[face[0] as usize] as usize;
    let mut sizes = vec![0_u32; vertices.len()];
    faces.iter().for_each(|face| sizes[piece_of(face)] += 1);
    if sizes.contains(&(faces.len() as u32)) {
        return None;
    }
    let used = || (0..vertices.len()).filter(|&v| sizes[piece[v] as usize] > 0);
    let mut site: Vec<u32> = (0..vertices.len() as u32).collect();
    let mut first = HashMap::with_capacity_and_hasher(used().count(), Default::default());
    let mut is_shared = vec![false; vertices.len()];
    for v in used() {
        site[v] = *first.entry(position_key(vertices[v])).or_insert(v as u32);
        is_shared[site[v] as usize] |= piece[site[v] as usize] != piece[v];
    }
    let mut has_own_site = vec![false; vertices.len()];
    for v in used() {
        has_own_site[piece[v] as usize] |= !is_shared[site[v] as usize];
    }
    if used().all(|v| has_own_site[piece[v] as usize]) {
        return None;
    }

    // How many faces each two pieces have in common.
    let mut common: HashMap<[usize; 2], u32> = HashMap::default();
    let originals = original_polygons(vertices, &renamed(faces, &site));
    for (face, original) in faces.iter().zip(originals) {
        if original != NONE {
            let pair = [piece_of(face), piece_of(&faces[original as usize])];
            *common
                .entry([pair[0].min(pair[1]), pair[0].max(pair[1])])
                .or_default() += 1;
        }
    }
    let mut is_repeat = vec![false; vertices.len()];
    for ([earlier, later], count) in common {
        let smaller = if sizes[earlier] < sizes[later] {
            earlier
        } else {
            later
        };
        is_repeat[smaller] |= earlier != later && count >= sizes[smaller];
    }
    if !is_repeat.contains(&true) {
        return None;
    }
    faces.retain(|face| !is_repeat[piece_of(face)]);

    let mut stays_at = vec![NONE; vertices.len()];
    for &v in faces.as_flattened() {
        stays_at[site[v as usize] as usize] = v;
    }
    let replacement = |v: usize| match stays_at[site[v] as usize] {
        other if other != NONE && is_repeat[piece[v] as usize] => other,
        _ => v as u32,
    };
    Some((0..vertices.len()).map(replacement).collect())
}

/// Faces that hang together by edges that have two faces and are no folds.
#[derive(Clone, Copy, Default)]
struct Patch {
    /// A hash of the edges around it.
    outline: u64,
    outline_sides: u32,
    faces: u32,
    area: f64,
    area_vector: Point,
}

impl Patch {
    /// Whether its outline settles where it lies: it has no inner vertex, or is flat.
    fn is_polygon(&self) -> bool {
        self.faces + 2 == self.outline_sides || norm(self.area_vector) >= (1.0 - FLAT) * self.area
    }
}

/// For each face of a polygon that has the outline of an earlier one, a face of that; else `NONE`.
fn original_polygons(vertices: &[Point], faces: &[Face]) -> Vec<u32> {
    let edges = Edges::new(vertices.len(), faces);
    let mut patches = DisjointSets::new(faces.len());
    let mut outlines: Vec<Side> = Vec::new();
    for sides in edges.iter() {
        match sides {
            [a, b] if !is_fold(vertices, faces, [*a, *b]) => patches.join(a.face(), b.face()),
            _ => outlines.extend(sides),
        }
    }
    let mut originals = vec![NONE; faces.len()];
    if outlines.is_empty() {
        return originals;
    }
    // Patches are numbered in the order of their first faces.
    let mut number = patches.names();
    let mut first_faces = Vec::new();
    for f in 0..faces.len() {
        if number[f] as usize == f {
            number[f] = first_faces.len() as u32;
            first_faces.push(f as u32);
        } else {
            number[f] = number[number[f] as usize];
        }
    }
    let mut patches = vec![Patch::default(); first_faces.len()];
    for side in outlines {
        let [a, b] = ends(faces, side.id);
        let patch = &mut patches[number[side.face() as usize] as usize];
        let edge = u64::from(a.min(b)) << 32 | u64::from(a.max(b));
        patch.outline = patch.outline.wrapping_add(scramble(edge));
        patch.outline_sides += 1;
    }
    for (&face, &number) in faces.iter().zip(&number) {
        let [a, b, c] = gather(vertices, face);
        let (patch, normal) = (&mut patches[number as usize], cross(sub(b, a), sub(c, a)));
        patch.faces += 1;
        patch.area += norm(normal);
        patch.area_vector = add(patch.area_vector, normal);
    }
    let mut first_with = HashMap::default();
    let mut original_of_patch = vec![NONE; patches.len()];
    for (at, patch) in patches.iter().enumerate() {
        if patch.outline_sides > 0 && patch.is_polygon() {
            let first = *first_with.entry(patch.outline).or_insert(at);
            if first != at {
                original_of_patch[at] = first_faces[first];
            }
        }
    }
    for (original, number) in originals.iter_mut().zip(number) {
        *original = original_of_patch[number as usize];
    }
    originals
}

/// Whether the two faces on an edge lie on one another, whatever their winding.
fn is_fold(vertices: &[Point], faces: &[Face], sides: [Side; 2]) -> bool {
    let [from, to] = ends(faces, sides[0].id);
    let offset = |v: u32| sub(vertices[v as usize], vertices[from as usize]);
    let normal = |side: Side| {
        let [a, b, c] = faces[side.face() as usize];
        cross(offset(to), offset(a ^ b ^ c ^ from ^ to))
    };
    let (u, v) = (normal(sides[0]), normal(sides[1]));
    dot(u, v) > 0.0 && dot(u, v) > FOLDED * norm(u) * norm(v)
}
