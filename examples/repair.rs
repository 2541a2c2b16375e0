//! Read a mesh, repair it, simplify it and write it.
//!
//! `cargo run --release --example repair [IN OUT]`; with no arguments it repairs a triangle soup.

use isoshape::mesh_io;
use isoshape::mesh_ops::{Creature, Species, perturb, repair, simplify};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths = Vec::from_iter(std::env::args_os().skip(1));
    let mesh = match paths.first() {
        Some(path) => mesh_io::read(path)?,
        None => perturb::soup(&Creature::new(Species::Hand).mesh(5000)),
    };
    let repaired = repair(&mesh)?;
    println!("{}", repaired.report);
    let small = simplify(&repaired.mesh, 1000)?;
    println!("{} faces, then {}", mesh.faces().len(), small.faces().len());
    if let Some(path) = paths.get(1) {
        mesh_io::write(path, &small)?;
    }
    Ok(())
}
