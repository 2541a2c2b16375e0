//! Files from real exporters, found through `ISOSHAPE_DATA`.

use std::path::PathBuf;

use isoshape_mesh_io::{Cause, MeshError, find_meshes, read};

fn data(folder: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("ISOSHAPE_DATA").expect("set ISOSHAPE_DATA")).join(folder)
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn exporters_files_have_the_expected_triangles_and_area() {
    let table = std::fs::read_to_string(data("formats/expected.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table
        .lines()
        .skip(1)
        .map(|row| row.split('\t').collect())
        .collect();
    assert_eq!(
        rows.len(),
        find_meshes(data("formats")).unwrap().files.len()
    );
    let mut wrong = Vec::new();
    for row in rows {
        let [triangles, area, tolerance] =
            [1, 2, 3].map(|column| row[column].parse::<f64>().unwrap());
        let found = match read(data("formats").join(row[0])) {
            Ok(mesh) => (mesh.faces().len() as f64, mesh.area()),
            Err(error) if matches!(error.cause(), Cause::Mesh(MeshError::NoFaces { .. })) => {
                (0.0, 0.0)
            }
            Err(error) => {
                wrong.push(error.to_string());
                continue;
            }
        };
        if found.0 != triangles || (found.1 - area).abs() > tolerance * area {
            wrong.push(format!(
                "{}: {found:?}, not {:?}",
                row[0],
                (triangles, area)
            ));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn every_benchmark_mesh_loads() {
    for (folder, count) in [
        ("shrec10", 200),
        ("shrec11", 600),
        ("mcgill", 457),
        ("poses", 34),
    ] {
        let listing = find_meshes(data(folder)).unwrap();
        assert_eq!((listing.files.len(), listing.skipped.len()), (count, 0));
        for file in listing.files {
            assert!(read(file.path).unwrap().area() > 0.0);
        }
    }
}
