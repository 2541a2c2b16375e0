//! Drops surface that is there twice, but not as faces on the same three vertices.

use foldhash::HashMap;
use isoshape_geometry::DisjointSets;
use isoshape_geometry::vec3::{add, cross, dot, norm, sub};

use super::{piece_names, position_key};
use crate::topology::{Buckets, Edges, Face, NONE, Point, Side, ends, gather, renamed, scramble};

/// Two faces are folded onto one another if the cosine of the angle between them is above this.
/// The two splits of a bent quadrilateral meet at such an angle, and no sides of a solid wedge do
/// all around.
const FOLDED: f64 = 0.8;

/// A patch is flat if it loses less than this share of its area in its best projection.
const FLAT: f64 = 1e-8;

/// What rounding may leave of volumes that cancel, as a share of their sum.
const CANCELLED: f64 = 1e-6;

/// A piece is compared with the first this many on an outline: two solids can share a wall, and
/// each can have two sides. Any number of copies then takes linear time.
const MOST_ORIGINALS: usize = 4;

/// Drops each polygon that repeats an earlier one but is split into other triangles.
pub(super) fn drop_repeated_polygons(vertices: &[Point], faces: &mut Vec<Face>) {
    let polygons = polygons(vertices, faces);
    let mut is_original = polygons.iter().map(|polygon| polygon.own == polygon.first);
    faces.retain(|_| is_original.next() == Some(true));
}

/// Like [`drop_repeated_pieces`], but only if all of the mesh is two-sided. This can come before
/// welding, when a wall that two solids share still looks like a piece and its back.
pub(super) fn drop_whole_back(vertices: &[Point], faces: &mut Vec<Face>) -> Option<Vec<u32>> {
    // The cones from any point to the faces cancel, which rules out most meshes at little cost.
    let origin = vertices[faces.first()?[0] as usize];
    let (mut signed, mut unsigned) = (0.0, 0.0);
    for &face in faces.iter() {
        let [a, b, c] = gather(vertices, face);
        let cone = dot(sub(a, origin), cross(sub(b, a), sub(c, a)));
        (signed, unsigned) = (signed + cone, unsigned + cone.abs());
    }
    if signed.abs() > CANCELLED * unsigned {
        return None;
    }
    let mut fronts = faces.clone();
    let originals = drop_repeated_pieces(vertices, &mut fronts)?;
    if 2 * fronts.len() > faces.len() {
        return None;
    }
    *faces = fronts;
    Some(originals)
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

    let polygons = polygons(vertices, &renamed(faces, &site));
    let owned = || polygons.iter().zip(faces.iter().map(piece_of));
    // A patch of several pieces, as in a soup, says nothing about any one of them.
    let mut first_owner = vec![None; faces.len()];
    let mut is_mixed = vec![false; faces.len()];
    for (polygon, piece) in owned() {
        let own = polygon.own as usize;
        is_mixed[own] |= *first_owner[own].get_or_insert(piece) != piece;
    }
    let owners = owned()
        .filter(|(polygon, _)| !is_mixed[polygon.own as usize])
        .map(|(polygon, piece)| (polygon.first, piece));
    let common = common_faces(&Buckets::new(faces.len(), owners).sorted());
    let mut is_repeat = vec![false; vertices.len()];
    for ([earlier, later], count) in common {
        let smaller = if sizes[earlier] < sizes[later] {
            earlier
        } else {
            later
        };
        is_repeat[smaller] |= count >= sizes[smaller];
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

/// How many faces each two pieces have in common, from the piece of each face on each outline.
fn common_faces(pieces_on_outline: &Buckets<usize>) -> HashMap<[usize; 2], u32> {
    let mut common = HashMap::default();
    for pieces in pieces_on_outline.iter() {
        let by_piece = || pieces.chunk_by(|a, b| a == b);
        for (place, later) in by_piece().enumerate() {
            for earlier in by_piece().take(place.min(MOST_ORIGINALS)) {
                let count = common.entry([earlier[0], later[0]]).or_default();
                *count += earlier.len().min(later.len()) as u32;
            }
        }
    }
    common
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

/// The patch that a face is in, by a number below the count of faces.
#[derive(Clone, Copy, Default)]
struct Polygon {
    own: u32,
    /// The first patch that covers the same place.
    first: u32,
}

/// The patch of each face.
fn polygons(vertices: &[Point], faces: &[Face]) -> Vec<Polygon> {
    let edges = Edges::new(vertices.len(), faces);
    let mut patches = DisjointSets::new(faces.len());
    let mut outlines: Vec<Side> = Vec::new();
    for sides in edges.iter() {
        match sides {
            [a, b] if !is_fold(vertices, faces, [*a, *b]) => patches.join(a.face(), b.face()),
            _ => outlines.extend(sides),
        }
    }
    let (number, count) = patches.numbers();
    let mut patches = vec![Patch::default(); count];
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
    let polygon = |(patch, own): (&Patch, u32)| {
        let first = if patch.outline_sides > 0 && patch.is_polygon() {
            *first_with.entry(patch.outline).or_insert(own)
        } else {
            own
        };
        Polygon { own, first }
    };
    let polygons: Vec<Polygon> = patches.iter().zip(0..).map(polygon).collect();
    number
        .iter()
        .map(|&patch| polygons[patch as usize])
        .collect()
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
