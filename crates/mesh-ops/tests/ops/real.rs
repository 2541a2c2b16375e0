//! These need the data sets in the folder that `ISOSHAPE_DATA` names.

use std::path::PathBuf;

use approx::assert_relative_eq;
use isoshape_geometry::TriMesh;
use isoshape_mesh_io::{find_meshes, read};
use isoshape_mesh_ops::perturb::{holes, soup};
use isoshape_mesh_ops::{Size, close_holes, drop_specks, repair, resample};

use crate::{difference, spectrum};

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("ISOSHAPE_DATA").expect("ISOSHAPE_DATA is set")).join(path)
}

fn load(path: PathBuf) -> TriMesh {
    repair(&read(path).unwrap()).unwrap().mesh
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn exported_files_weld_into_their_known_pieces() {
    let table = std::fs::read_to_string(data("formats/expected.tsv")).unwrap();
    let mut checked = 0;
    for row in table.lines() {
        let Some((_, note)) = row.split_once("components: ") else {
            continue;
        };
        let name = row.split('\t').next().unwrap();
        let count = note
            .rsplit_once("as indexed, ")
            .map_or(note, |(_, welded)| welded);
        let fused: usize = count
            .split([' ', ';', '\t'])
            .next()
            .unwrap()
            .parse()
            .unwrap();
        let mesh = load(data("formats").join(name));
        // The table fuses solids that touch, which these two buildings consist of.
        if name.contains("3storybuilding") || name.contains("regr01") {
            assert!(mesh.pieces().count > fused);
        } else if name.contains("Wuson.off") || name.contains("Spider_binary") {
            // The table welds only exact copies, and seams of these two miss by up to 0.05%.
            let pieces = if name.contains("Wuson") { 11 } else { 17 };
            assert_eq!(mesh.pieces().count, pieces, "{name}");
        } else {
            assert_eq!(mesh.pieces().count, fused, "{name}");
        }
        let resampled = resample(&mesh, 1000).unwrap();
        assert_eq!(resampled.pieces().count, mesh.pieces().count, "{name}");
        assert_relative_eq!(resampled.area(), mesh.area(), max_relative = 0.08);
        checked += 1;
    }
    assert!(checked >= 50);
    assert_eq!(
        drop_specks(&load(data("formats/ply/pyvista-footbones.ply"))).1,
        0
    );
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn soups_of_decimated_scans_give_the_same_faces_and_pieces() {
    let counts = |mesh: &TriMesh| {
        let mesh = repair(mesh).unwrap().mesh;
        (mesh.faces().len(), mesh.pieces().count)
    };
    for file in find_meshes(data("mcgill")).unwrap().files {
        let mesh = read(&file.path).unwrap();
        let (faces, pieces) = counts(&mesh);
        // Two closed parts of this table share one vertex, which a soup cannot record.
        let pinches = usize::from(file.id.ends_with("b447.off"));
        assert_eq!(
            counts(&soup(&mesh)),
            (faces, pieces + pinches),
            "{}",
            file.id
        );
    }
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn full_resolution_poses_keep_their_spectrum() {
    for animal in ["camel", "cat", "head", "horse", "lion"] {
        let mesh = load(
            find_meshes(data("poses").join(animal))
                .unwrap()
                .files
                .remove(0)
                .path,
        );
        let full = spectrum(&mesh);
        let error = |mesh: &TriMesh| difference(&spectrum(mesh), &full);
        let errors = [
            error(&repair(&soup(&mesh)).unwrap().mesh),
            error(&resample(&mesh, 1200).unwrap()),
            error(&resample(&close_holes(&holes(&mesh, 0.02, 1)).0, 1200).unwrap()),
        ];
        println!("{animal}: soup, resampled, holed and closed {errors:.4?}");
        assert!(errors[0] < 1e-6 && errors[1] < 0.02 && errors[2] < 0.02);
    }
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn odd_files_have_their_true_size() {
    let bored = load(data("odd/bored-cube.stl")).area();
    for (name, pieces, area, volume) in [
        ("t-junctions.stl", 1, 22.0, 6.0),
        ("bored-cube-csg.stl", 1, bored, 6439.28),
        ("two-sided-quads.obj", 1, 22.0, 6.0),
        ("hollow-cube.stl", 2, 30.0, 7.0),
        ("nan-unused.ply", 1, 22.0, 6.0),
        ("nan-in-a-face.ply", 1, 22.0, 6.0),
    ] {
        let mesh = load(data("odd").join(name));
        let size = Size::of(&mesh);
        assert_eq!(mesh.pieces().count, pieces, "{name}");
        assert_relative_eq!(size.area, area, max_relative = 1e-5);
        assert_relative_eq!(size.volume.expect(name), volume, max_relative = 1e-5);
    }
}
