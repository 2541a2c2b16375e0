//! These need the data sets in the folder that `ISOSHAPE_DATA` names. With `--nocapture` they print
//! the rows of the table in docs/correspondence.md.

use std::path::PathBuf;

use isoshape_matching::correspondence::correspond;
use isoshape_mesh_io::{find_meshes, read};

use crate::truth::{Remeshed, other_build};

/// Each pose is matched to the one this many places on.
const PARTNER: usize = 3;

/// The mean error over pairs of the poses in `folder`, each remeshed and turned on its own.
fn score(folder: &str, changes_of_build: u64) -> f64 {
    let data = PathBuf::from(std::env::var_os("ISOSHAPE_DATA").expect("ISOSHAPE_DATA is set"));
    let mut poses = Vec::new();
    for (file, seed) in find_meshes(data.join(folder))
        .unwrap()
        .files
        .iter()
        .zip(0..)
    {
        let mut pose = read(&file.path).unwrap();
        for change in 1..=changes_of_build {
            pose = other_build(&pose, 100 * change + seed);
        }
        poses.push(Remeshed::new(&pose, 4900 + 10 * seed as usize, seed));
    }
    let (mut errors, mut distortion, mut doubted) = (Vec::new(), 0.0, 0);
    for (at, first) in poses.iter().enumerate() {
        let second = &poses[(at + PARTNER) % poses.len()];
        let found = correspond(&first.mesh, &second.mesh, &[]).unwrap();
        errors.push(first.error(second, found.map()));
        distortion += found.quality().distortion / poses.len() as f64;
        doubted += usize::from(found.quality().doubt.is_some());
    }
    let (pairs, worst) = (errors.len(), errors.iter().copied().fold(0.0, f64::max));
    let mean = errors.iter().sum::<f64>() / pairs as f64;
    println!(
        "| {folder} | {changes_of_build} | {pairs} | {mean:.1} | {worst:.1} | {distortion:.3} | {doubted} |"
    );
    mean
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn poses_of_a_person_are_matched() {
    assert!(score("scape", 0) < 2.5);
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn poses_of_each_animal_are_matched() {
    for animal in ["camel", "cat", "head", "horse", "lion"] {
        assert!(score(&format!("poses/{animal}"), 0) < 2.5, "{animal}");
    }
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn other_builds_are_matched() {
    for (folder, changes) in [("scape", 1), ("scape", 2), ("poses/lion", 1)] {
        assert!(score(folder, changes) < 3.5, "{folder}");
    }
}
