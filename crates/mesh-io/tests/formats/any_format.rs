use isoshape_mesh_io::Format::{Gltf, Obj, Off, Ply, Stl};
use isoshape_mesh_io::{Cause, Place, limits, read, read_from};
use proptest::prelude::*;

use crate::*;

fn text_files() -> [(Format, String); 4] {
    [
        (Off, off::FILE.into()),
        (Obj, obj::FILE.into()),
        (Ply, ply::text()),
        (Stl, stl::FILE.into()),
    ]
}

fn binary_files() -> [(Format, Vec<u8>); 4] {
    [
        (Off, off::binary()),
        (Ply, ply::binary()),
        (Stl, stl::binary("", 2)),
        (Gltf, gltf::File::rectangle().glb()),
    ]
}

fn files() -> Vec<(Format, Vec<u8>)> {
    let text = text_files().map(|(format, file)| (format, file.into_bytes()));
    [text, binary_files()].concat()
}

#[test]
fn text_as_editors_save_it() {
    for (format, file) in text_files() {
        for (from, to) in [
            ("\n", "\r\n"),
            ("\n", "\r"),
            ("\n", "\r\r\n"),
            ("\n", " \n\n\t"),
            (" ", "\t "),
        ] {
            is_rectangle(format, file.replace(from, to));
        }
        is_rectangle(format, file.trim_end());
        is_rectangle(format, file.clone() + "\x1a");
        let marked = format!("\u{feff}{file}");
        is_rectangle(format, &marked);
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            is_rectangle(
                format,
                marked.encode_utf16().flat_map(order).collect::<Vec<_>>(),
            );
        }
    }
}

#[test]
fn lines_are_counted_under_any_ending() {
    for ending in ["\n", "\r", "\r\n"] {
        let file = obj::FILE.replace("1.5", "?").replace('\n', ending);
        assert_eq!(
            read_bytes(file.as_bytes(), Obj).unwrap_err().place(),
            Some(Place::Line(3))
        );
    }
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    // OBJ declares no counts, and the name after `endsolid` is optional.
    for (format, file) in files().into_iter().filter(|file| file.0 != Obj) {
        let needed = file
            .strip_suffix(b" part\n")
            .unwrap_or(file.trim_ascii_end())
            .len();
        for length in 0..needed {
            assert!(
                read_bytes(&file[..length], format).is_err(),
                "{format} {length}"
            );
        }
    }
}

#[test]
fn a_wrong_extension_is_named() {
    for (actual, file) in files() {
        for format in [Off, Obj, Ply, Stl, Gltf]
            .into_iter()
            .filter(|&format| format != actual)
        {
            refused(
                format,
                &file,
                &format!("the content is {actual}, not {format}"),
            );
        }
    }
}

#[test]
fn other_content_is_named() {
    for format in [Off, Obj, Ply, Stl, Gltf] {
        refused(format, "", "empty");
        refused(
            format,
            "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n",
            "Git LFS",
        );
        refused(format, "\n<!DOCTYPE html>\n<html>", "web page");
        refused(format, b"\x1f\x8b\x08\0", "gzip");
    }
}

#[test]
fn paths_and_readers() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("A.Off");
    std::fs::write(&path, off::FILE).unwrap();
    assert_eq!(read(&path).unwrap(), rectangle());
    assert_eq!(read_from(off::FILE.as_bytes(), Off).unwrap(), rectangle());

    std::fs::File::create(&path)
        .unwrap()
        .set_len(limits::BYTES as u64 + 1)
        .unwrap();
    let error = read(&path).unwrap_err();
    assert!(matches!(
        error.cause(),
        Cause::TooLarge { what: "bytes", .. }
    ));
    assert!(error.to_string().starts_with(path.to_str().unwrap()));

    std::fs::write(dir.path().join("a.fbx"), "").unwrap();
    assert!(
        read(dir.path().join("a.fbx"))
            .unwrap_err()
            .to_string()
            .contains("convert it")
    );
    assert!(matches!(
        read(dir.path().join("gone.off")).unwrap_err().cause(),
        Cause::Io(_)
    ));
}

#[test]
fn edges_areas_and_pieces() {
    let (mut vertices, mut faces) = rectangle().into_parts();
    vertices.push([9.0; 3]);
    faces.push([1, 1, 0]);
    let mesh = TriMesh::new(vertices, faces).unwrap();
    assert_eq!(mesh.edges(), [[0, 1], [0, 2], [0, 3], [1, 2], [2, 3]]);
    assert_eq!(mesh.vertex_areas(), [1.0, 0.5, 1.0, 0.5, 0.0]);
    assert_eq!(mesh.pieces().of_vertex, [0, 0, 0, 0, 1]);
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn damage_gives_an_error_or_a_finite_mesh(edits in prop::collection::vec(any::<(usize, u8)>(), 1..4)) {
        for (format, mut file) in files() {
            for &(at, byte) in &edits {
                let at = at % file.len();
                file[at] = byte;
            }
            match read_bytes(&file, format) {
                Ok(mesh) => prop_assert!(mesh.area().is_finite() && mesh.area() > 0.0),
                Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
            }
        }
    }
}

#[test]
fn a_face_with_a_nan_corner_collapses_and_vertices_keep_their_numbers() {
    let file = "v nan 0 0\nv 1 1 1\nv 3 1 1\nv 1 2 1\nv nan nan nan\nf 2 3 4 1\nf 2 3 4\n";
    let mesh = load(Obj, file);
    assert_eq!(mesh.faces(), [[1, 1, 1], [1, 1, 1], [1, 2, 3]]);
    assert_eq!((mesh.vertices().len(), mesh.area()), (5, 1.0));
    refused(
        Obj,
        file.replace("f 2 3 4\n", ""),
        "vertex 0 (from 0) has the coordinate NaN",
    );

    let mut file = stl::binary("", 2);
    let whole = load(Stl, &file).area();
    file[108..112].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_eq!(load(Stl, file).area(), whole / 2.0);
}
