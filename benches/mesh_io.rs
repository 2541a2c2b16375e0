//! Reading and writing each format, and the queries of `TriMesh`, on a wavy sheet.

mod common;

use criterion::{BenchmarkId, Criterion, Throughput};
use isoshape::mesh_io::{Format, TriMesh, VertexData, find_meshes, read_bytes, to_bytes};
use serde_json::json;

/// 2 side² triangles, with the single-precision coordinates that most files have.
fn sheet(side: u32) -> TriMesh {
    let point = |i: u32| {
        let [x, y] = [i % (side + 1), i / (side + 1)].map(|step| f64::from(step) * 0.0137);
        [x, y, x.sin() * y.cos()].map(|value| (value * 1e6).round() / 1e6)
    };
    let cell = |i: u32| {
        let v = i + i / side;
        [[v, v + 1, v + side + 2], [v, v + side + 2, v + side + 1]]
    };
    let vertices = (0..(side + 1).pow(2)).map(point).collect();
    TriMesh::new(vertices, (0..side * side).flat_map(cell).collect()).unwrap()
}

fn floats(points: &[[f64; 3]]) -> impl Iterator<Item = u8> {
    points
        .as_flattened()
        .iter()
        .flat_map(|&x| (x as f32).to_le_bytes())
}

fn stl(mesh: &TriMesh) -> Vec<u8> {
    let mut file = vec![0; 80];
    file.extend((mesh.faces().len() as u32).to_le_bytes());
    for face in 0..mesh.faces().len() {
        file.extend(
            [0; 12]
                .into_iter()
                .chain(floats(&mesh.corners(face)))
                .chain([0; 2]),
        );
    }
    file
}

fn glb(mesh: &TriMesh) -> Vec<u8> {
    let (n, m) = (mesh.vertices().len(), mesh.faces().len());
    let indices = mesh
        .faces()
        .as_flattened()
        .iter()
        .flat_map(|v| v.to_le_bytes());
    let data: Vec<u8> = floats(mesh.vertices()).chain(indices).collect();
    let document = json!({
        "asset": {"version": "2.0"},
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": n, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 12 * n, "componentType": 5125, "count": 3 * m, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": data.len()}],
        "buffers": [{"byteLength": data.len()}],
    });
    let text = format!("{:512}", document.to_string());
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [
        *b"glTF",
        word(2),
        word(28 + text.len() + data.len()),
        word(text.len()),
        *b"JSON",
    ];
    [
        header.as_flattened(),
        text.as_bytes(),
        &word(data.len()),
        b"BIN\0",
        &data,
    ]
    .concat()
}

fn files(criterion: &mut Criterion, mesh: &TriMesh) {
    let mut group = criterion.benchmark_group("mesh_io");
    let id = |name: String| BenchmarkId::new(name, mesh.faces().len());
    group.throughput(Throughput::Elements(mesh.faces().len() as u64));
    group.bench_function(id("edges".into()), |b| b.iter(|| mesh.edges()));
    group.bench_function(id("pieces".into()), |b| b.iter(|| mesh.pieces()));
    group.bench_function(id("vertex areas".into()), |b| {
        b.iter(|| mesh.vertex_areas())
    });
    let mut files = vec![(Format::Stl, stl(mesh)), (Format::Gltf, glb(mesh))];
    for format in [Format::Off, Format::Obj, Format::Ply] {
        let write = || to_bytes(mesh, format, VertexData::default()).unwrap();
        group.bench_function(id(format!("write {format}")), |b| b.iter(write));
        files.push((format, write()));
    }
    for (format, file) in files {
        group.throughput(Throughput::BytesDecimal(file.len() as u64));
        let read = || read_bytes(&file, format).unwrap();
        group.bench_function(id(format!("read {format}")), |b| b.iter(read));
    }
}

fn folder(criterion: &mut Criterion, count: usize) {
    let folder = tempfile::tempdir().unwrap();
    for i in 0..count {
        std::fs::write(folder.path().join(format!("T{i}.off")), "").unwrap();
    }
    let name = format!("mesh_io/find_meshes/{count}");
    criterion.bench_function(&name, |b| b.iter(|| find_meshes(folder.path()).unwrap()));
}

fn main() {
    common::run(|criterion| {
        for (side, count) in [(32, 100), (500, 10_000)] {
            files(criterion, &sheet(side));
            folder(criterion, count);
        }
    });
}
