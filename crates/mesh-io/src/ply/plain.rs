//! Tight loops for what most binary files hold: little-endian rows of one size.

use super::header::{Element, Kind, Role};
use crate::binary::Scalar;
use crate::builder::{BATCH, Builder};

/// Adds rows from the start of `bytes` up to the first that is unusual or faulty, which is left
/// to the general reader. Returns how many it added, and their size.
pub(super) fn rows(
    element: &Element,
    bytes: &[u8],
    vertices: usize,
    mesh: &mut Builder,
) -> (usize, usize) {
    // Where x, y and z or the list of corners start, and their one type.
    let (mut size, mut starts, mut used) = (0, [0; 3], None);
    for property in &element.properties {
        let (slot, length) = match (property.role, property.length) {
            (Role::Axis(axis), None) => (Some(axis), property.scalar.size()),
            (Role::Corners, Some(Scalar::U8 | Scalar::I8)) => (Some(0), 13),
            (Role::Unused, None) => (None, property.scalar.size()),
            _ => return (0, 0),
        };
        if let Some(slot) = slot {
            starts[slot] = size;
            if *used.get_or_insert(property.scalar) != property.scalar {
                return (0, 0);
            }
        }
        size += length;
    }
    let bytes = &bytes[..bytes.len().min(element.count.saturating_mul(size))];
    let batches = bytes
        .chunks(BATCH * size)
        .map(|batch| batch.chunks_exact(size));
    let [x, y, z] = starts;
    let added = match (element.kind, used) {
        (Kind::Vertex, Some(Scalar::F32)) => {
            let position = move |row| {
                let number = |at| f32::from_le_bytes(field(row, at)).into();
                [number(x), number(y), number(z)]
            };
            mesh.vertices_while_allowed(batches.map(|rows| rows.map(position)))
        }
        (Kind::Vertex, Some(Scalar::F64)) => {
            let position = move |row| {
                let number = |at| f64::from_le_bytes(field(row, at));
                [number(x), number(y), number(z)]
            };
            mesh.vertices_while_allowed(batches.map(|rows| rows.map(position)))
        }
        (Kind::Face, Some(Scalar::I32 | Scalar::U32)) => {
            let triangle = move |row| {
                let list: [u8; 13] = field(row, starts[0]);
                let corner = |at| u32::from_le_bytes(field(&list, at));
                // Any other polygon ends the run, as a corner out of range does.
                let last = if list[0] == 3 { corner(9) } else { u32::MAX };
                [corner(1), corner(5), last]
            };
            mesh.triangles_while_below(vertices, batches.map(|rows| rows.map(triangle)))
        }
        _ => 0,
    };
    (added, size)
}

#[inline]
fn field<const N: usize>(row: &[u8], at: usize) -> [u8; N] {
    let mut bytes = [0; N];
    bytes.copy_from_slice(&row[at..at + N]);
    bytes
}
