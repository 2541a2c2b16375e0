//! Values as bytes.

use isoshape_geometry::TriMesh;
use isoshape_mesh_ops::simplify;
use isoshape_numerics::Neighbor;
use isoshape_pipeline::Vectors;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Cause, Result};

/// A stored mesh has at most this many vertices.
const VERTICES: usize = 1200;

pub(crate) fn pack(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("it is plain data")
}

pub(crate) fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(Cause::unreadable)
}

pub(crate) fn checksum(value: &impl Serialize) -> u32 {
    crc32fast::hash(&pack(value))
}

/// A shape without vectors of its own has no row for them.
pub(crate) fn pack_vectors(vectors: &Vectors) -> Option<Vec<u8>> {
    (!vectors.is_empty()).then(|| pack(vectors))
}

pub(crate) fn pack_floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|x| x.to_le_bytes()).collect()
}

pub(crate) fn floats(bytes: &[u8]) -> impl ExactSizeIterator<Item = f32> {
    let (words, _) = bytes.as_chunks();
    words.iter().map(|&word| f32::from_le_bytes(word))
}

pub(crate) fn pack_neighbors(row: &[Neighbor]) -> Vec<u8> {
    let words = |neighbor: &Neighbor| {
        [
            neighbor.index.to_le_bytes(),
            neighbor.distance.to_le_bytes(),
        ]
    };
    row.iter().flat_map(words).flatten().collect()
}

pub(crate) fn neighbors(bytes: &[u8]) -> Vec<Neighbor> {
    let (words, _) = bytes.as_chunks();
    let (pairs, _) = words.as_chunks();
    let neighbor = |&[index, distance]: &[[u8; 4]; 2]| Neighbor {
        index: u32::from_le_bytes(index),
        distance: f32::from_le_bytes(distance),
    };
    pairs.iter().map(neighbor).collect()
}

/// A mesh on a grid of 65,536 points a side. Each number is the difference from the one before,
/// which mostly takes a byte or two.
#[derive(Serialize, Deserialize)]
struct Compact {
    corner: [f64; 3],
    step: f64,
    vertices: Vec<[i16; 3]>,
    faces: Vec<[i16; 3]>,
}

pub(crate) fn pack_mesh(mesh: &TriMesh) -> Result<Vec<u8>, isoshape_pipeline::Error> {
    let mesh = simplify(mesh, VERTICES)?;
    let along = |axis: usize| mesh.vertices().iter().map(move |p| p[axis]);
    let corner = [0, 1, 2].map(|axis| along(axis).fold(f64::INFINITY, f64::min));
    let offsets = (0..3).flat_map(|axis| along(axis).map(move |x| x - corner[axis]));
    let step = offsets.fold(0.0, f64::max) / f64::from(u16::MAX);
    let on_grid = |p: &[f64; 3]| [0, 1, 2].map(|i| ((p[i] - corner[i]) / step).round() as u16);
    // Turned and sorted, a face is much like the one before.
    let turned = |&[a, b, c]: &[u32; 3]| [a, b, c].min([b, c, a]).min([c, a, b]).map(|v| v as u16);
    let mut faces = Vec::from_iter(mesh.faces().iter().map(turned));
    faces.sort_unstable();
    Ok(pack(&Compact {
        corner,
        step,
        vertices: differences(mesh.vertices().iter().map(on_grid)),
        faces: differences(faces.into_iter()),
    }))
}

pub(crate) fn mesh(bytes: &[u8]) -> Result<TriMesh> {
    let compact: Compact = unpack(bytes)?;
    let place = |p: [u16; 3]| [0, 1, 2].map(|i| compact.corner[i] + f64::from(p[i]) * compact.step);
    let faces = sums(&compact.faces).map(|face| face.map(u32::from));
    TriMesh::new(
        sums(&compact.vertices).map(place).collect(),
        faces.collect(),
    )
    .map_err(Cause::unreadable)
}

fn differences(triples: impl Iterator<Item = [u16; 3]>) -> Vec<[i16; 3]> {
    let difference = |last: &mut [u16; 3], next: [u16; 3]| {
        let last = std::mem::replace(last, next);
        Some([0, 1, 2].map(|i| next[i].wrapping_sub(last[i]).cast_signed()))
    };
    triples.scan([0; 3], difference).collect()
}

fn sums(differences: &[[i16; 3]]) -> impl Iterator<Item = [u16; 3]> {
    differences.iter().scan([0_u16; 3], |sum, difference| {
        *sum = [0, 1, 2].map(|i| sum[i].wrapping_add_signed(difference[i]));
        Some(*sum)
    })
}

pub(crate) fn pack_original(mesh: &TriMesh) -> Vec<u8> {
    pack(&(mesh.vertices(), mesh.faces()))
}

pub(crate) fn original(bytes: &[u8]) -> Result<TriMesh> {
    let (vertices, faces) = unpack(bytes)?;
    TriMesh::new(vertices, faces).map_err(Cause::unreadable)
}
