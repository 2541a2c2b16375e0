//! Copies are the same however they are saved, and look-alikes never are.

mod copies;
mod look_alikes;
mod parts;
mod real_data;
mod saving;

use isoshape_geometry::TriMesh;
use isoshape_matching::{Alignment, Tolerance, align};

fn aligned(first: &TriMesh, second: &TriMesh) -> Alignment {
    align(first, second, Tolerance::default()).unwrap()
}
