//! Index a folder, save the index, load it again and query it.
//!
//! `cargo run --release --example quick_start [FOLDER QUERY]`; with no arguments it makes its own.

use std::path::{Path, PathBuf};

use isoshape::mesh_ops::{Creature, Species};
use isoshape::{Collection, Index, Recipe, mesh_io};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (folder, query) = match &Vec::from_iter(std::env::args_os().skip(1))[..] {
        [folder, query] => (folder.into(), query.into()),
        [] => write_creatures(scratch.path())?,
        _ => return Err("give a folder and a query mesh, or nothing".into()),
    };

    let index = Recipe::default().index(&Collection::from_dir(folder)?)?;
    for skipped in index.skipped() {
        eprintln!("skipped {skipped}");
    }

    let saved = scratch.path().join("index.json");
    std::fs::write(&saved, serde_json::to_vec(&index)?)?;
    let index: Index = serde_json::from_slice(&std::fs::read(&saved)?)?;

    for hit in index.search(&mesh_io::read(query)?, 5)? {
        println!("{:.3} {}", hit.distance, hit.id);
    }
    Ok(())
}

/// A folder of five species in five poses, and a horse in a sixth.
fn write_creatures(scratch: &Path) -> Result<(PathBuf, PathBuf)> {
    let (folder, query) = (scratch.join("shapes"), scratch.join("query.off"));
    std::fs::create_dir(&folder)?;
    for &species in &Species::ALL[..5] {
        for pose in 0..5 {
            let mesh = Creature::new(species).pose(pose).mesh(1500);
            mesh_io::write(folder.join(format!("{species}-{pose}.off")), &mesh)?;
        }
    }
    mesh_io::write(&query, &Creature::new(Species::Horse).pose(5).mesh(4000))?;
    Ok((folder, query))
}
