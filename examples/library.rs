//! Keep a library on disk: follow a folder, add a mesh from memory, open it again and search.
//!
//! `cargo run --release --features store --example library`

use isoshape::mesh_ops::{Creature, Species};
use isoshape::store::{Folder, Library};
use isoshape::{Recipe, Search, mesh_io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (folder, scratch) = (tempfile::tempdir()?, tempfile::tempdir()?);
    for &species in &Species::ALL[..4] {
        for pose in 0..4 {
            let file = folder.path().join(format!("{species}-{pose}.ply"));
            mesh_io::write(file, &Creature::new(species).pose(pose).mesh(1000))?;
        }
    }

    let path = scratch.path().join("creatures.db");
    let mut library = Library::create(&path, Recipe::default())?;
    for run in ["first", "second"] {
        let changes = library.update(&Folder::scan(&folder)?)?;
        println!(
            "{run} run: {} added, {} unchanged",
            changes.added, changes.unchanged
        );
    }
    let horse = Creature::new(Species::Horse);
    library.insert("scan", &horse.pose(7).mesh(3000))?;

    // Other poses of one object lie within about 0.2.
    let search = Search::top(10).max_fingerprint_distance(0.2);
    for hit in Library::open(&path)?.search("scan", search)? {
        println!("{:.3} {}", hit.distance, hit.id);
    }
    Ok(())
}
