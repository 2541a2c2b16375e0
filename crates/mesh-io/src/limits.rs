//! What the readers refuse as too large.

use crate::error::{Cause, Result};

/// The size of a file, and of all the buffers of a glTF file: 2 GiB.
pub const BYTES: usize = 1 << 31;

/// The triangles of a mesh, once polygons are split and instances are placed.
pub const TRIANGLES: usize = 50_000_000;

/// The vertices of a mesh. STL has three for each triangle.
pub const VERTICES: usize = 3 * TRIANGLES;

/// The corners of one concave polygon. Splitting a tangled one takes more than quadratic time.
pub const CONCAVE_CORNERS: usize = 10_000;

/// The size of a coordinate. Squared areas, which are fourth powers, stay far from overflow.
pub const COORDINATE: f64 = 1e50;

#[inline]
pub(crate) fn check(count: usize, limit: usize, what: &'static str) -> Result<()> {
    if count > limit {
        return Err(Cause::TooLarge { what, limit }.into());
    }
    Ok(())
}
