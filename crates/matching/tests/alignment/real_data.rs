//! These read the folder that `ISOSHAPE_DATA` names.

use std::path::PathBuf;

use isoshape_matching::{Moments, Relation};
use isoshape_mesh_io::read;
use isoshape_mesh_ops::subdivide;
use rayon::prelude::*;

use crate::aligned;
use crate::saving::moved;

fn folder(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("ISOSHAPE_DATA").expect("set ISOSHAPE_DATA")).join(name)
}

fn entries(folder: PathBuf) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.sort();
    paths
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn every_pair_gets_its_relation() {
    let table = std::fs::read_to_string(folder("pairs/expected.tsv")).unwrap();
    let rows = Vec::from_iter(table.lines().skip(1));
    assert_eq!(rows.len(), 72);
    for row in rows {
        let cells = Vec::from_iter(row.split('\t'));
        let [first, second] = [0, 1].map(|cell| read(folder("pairs").join(cells[cell])).unwrap());
        for found in [aligned(&first, &second), aligned(&second, &first)] {
            let relation = found.relation.to_string();
            assert!(cells[2].contains(&relation), "{row}: {found:?}");
        }
    }
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn every_web_model_is_the_same_as_its_turned_and_subdivided_copy() {
    let classes = entries(folder("psb")).into_iter().filter(|it| it.is_dir());
    let paths = Vec::from_iter(classes.flat_map(entries));
    assert_eq!(paths.len(), 904);
    let is_missed = |&(seed, path): &(usize, &PathBuf)| {
        let model = read(path).unwrap();
        let copy = moved(&subdivide(&model), 2.0, seed as u64);
        let [first, second] = [&model, &copy].map(|mesh| Moments::new(mesh).unwrap());
        // Within these, a search for duplicates aligns them.
        let resizing = (first.radius() / second.radius()).ln().abs();
        first.distance(&second) > 0.01
            || resizing > 0.002
            || aligned(&model, &copy).relation != Relation::Same
    };
    let missed: Vec<_> = paths.par_iter().enumerate().filter(is_missed).collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn no_tooth_is_a_copy_of_the_one_most_like_it() {
    let listing = isoshape_mesh_io::find_meshes(folder("teeth")).unwrap();
    let teeth = Vec::from_iter(listing.files.iter().map(|file| read(&file.path).unwrap()));
    assert_eq!(teeth.len(), 116);
    let moments = Vec::from_iter(teeth.iter().map(|tooth| Moments::new(tooth).unwrap()));
    (0..teeth.len()).into_par_iter().for_each(|tooth| {
        let gap = |other: &usize| moments[tooth].distance(&moments[*other]);
        let others = (0..teeth.len()).filter(|&other| other != tooth);
        let nearest = others.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap();
        assert!(!aligned(&teeth[tooth], &teeth[nearest]).relation.is_exact());
    });
}
