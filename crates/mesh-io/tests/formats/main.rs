//! One small file for each kind of thing that exporters do, and for each kind of fault.

mod any_format;
mod gltf;
mod obj;
mod off;
mod ply;
mod polygons;
mod real;
mod stl;
mod walk;
mod write;

use isoshape_mesh_io::{Format, TriMesh, read_bytes};

/// The mesh that most of the files hold: a 2 x 1.5 rectangle at z = -1.
fn rectangle() -> TriMesh {
    let corners = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.5], [0.0, 1.5]];
    TriMesh::new(
        corners.map(|[x, y]| [x, y, -1.0]).into(),
        vec![[0, 1, 2], [0, 2, 3]],
    )
    .unwrap()
}

fn triangles(mesh: &TriMesh) -> Vec<[[f64; 3]; 3]> {
    (0..mesh.faces().len())
        .map(|face| mesh.corners(face))
        .collect()
}

#[track_caller]
fn load(format: Format, file: impl AsRef<[u8]>) -> TriMesh {
    match read_bytes(file.as_ref(), format) {
        Ok(mesh) => mesh,
        Err(error) => panic!("{error}\n{}", file.as_ref().escape_ascii()),
    }
}

#[track_caller]
fn is_rectangle(format: Format, file: impl AsRef<[u8]>) {
    let (mesh, shown) = (load(format, &file), file.as_ref().escape_ascii());
    match format {
        Format::Stl => assert_eq!(triangles(&mesh), triangles(&rectangle()), "{shown}"),
        _ => assert_eq!(mesh, rectangle(), "{shown}"),
    }
}

#[track_caller]
fn refused(format: Format, file: impl AsRef<[u8]>, part: &str) {
    let message = read_bytes(file.as_ref(), format).unwrap_err().to_string();
    assert!(message.contains(part), "{message:?} lacks {part:?}");
}

/// Little-endian single-precision numbers.
fn floats<'a>(values: impl IntoIterator<Item = &'a f64>) -> Vec<u8> {
    values
        .into_iter()
        .flat_map(|&x| (x as f32).to_le_bytes())
        .collect()
}

/// Little-endian 32-bit words.
fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn big_endian(words: &[u8]) -> Vec<u8> {
    words
        .chunks(4)
        .flat_map(|word| word.iter().rev())
        .copied()
        .collect()
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
