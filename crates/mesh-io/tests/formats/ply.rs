use isoshape_mesh_io::Format::Ply;

use crate::*;

const HEADER: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n\
    property float z\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n";
const VERTICES: &str = "0 0 -1\n2 0 -1\n2 1.5 -1\n0 1.5 -1\n";
const FACES: &str = "3 0 1 2\n3 0 2 3\n";

pub fn text() -> String {
    [HEADER, VERTICES, FACES].concat()
}

pub fn binary() -> Vec<u8> {
    let header = HEADER.replace("ascii", "binary_little_endian");
    [header.as_bytes(), &binary_body()].concat()
}

fn binary_body() -> Vec<u8> {
    let vertices = floats(rectangle().vertices().as_flattened());
    [
        vertices,
        vec![3],
        words(&[0, 1, 2]),
        vec![3],
        words(&[0, 2, 3]),
    ]
    .concat()
}

#[test]
fn headers() {
    for (from, to) in [
        ("ply", "PLY"),
        ("vertex_indices", "vertex_index"),
        ("vertex_indices", "corners"),
        ("uchar int", "uint8 float32"),
        ("float x", "float64 X"),
        ("element face", " element\t faces"),
        (
            "1.0\n",
            "1.0\ncomment end_header\nobj_info é\nCreated by Blender\n",
        ),
        (
            "end_header",
            "element edge 0\nelement nothing 99999999999\nend_header",
        ),
    ] {
        is_rectangle(Ply, text().replace(from, to));
    }
}

#[test]
fn unused_properties_and_elements_in_any_order() {
    is_rectangle(
        Ply,
        "ply\nformat ascii 1.0\nelement face 1\nproperty list uchar float texcoord\nproperty int id\n\
         property list uchar int vertex_indices\nelement edge 1\nproperty int a\nelement vertex 4\n\
         property float z\nproperty float q\nproperty list uchar int near\nproperty float y\n\
         property float x\nend_header\n2 .5 .5 7 4 0 1 2 3\n9\n\
         -1 nan 0 0 0\n-1 -1.#IND 1 5 0 2\n-1 inf 2 5 5 1.5 2\n-1 .5 0 1.5 0\n",
    );
}

#[test]
fn rows_wrap_or_carry_undeclared_values() {
    for (from, to) in [("\n", " "), (" ", "\n"), ("\n", " 255 0 0\n")] {
        is_rectangle(
            Ply,
            HEADER.to_owned() + &[VERTICES, FACES].concat().replace(from, to),
        );
    }
}

#[test]
fn every_type_in_both_byte_orders() {
    type Encode = fn(i8) -> Vec<u8>;
    let types: [(&str, Encode); 10] = [
        ("char", |x| x.to_le_bytes().into()),
        ("uchar", |x| x.to_le_bytes().into()),
        ("short", |x| i16::from(x).to_le_bytes().into()),
        ("ushort", |x| i16::from(x).to_le_bytes().into()),
        ("int", |x| i32::from(x).to_le_bytes().into()),
        ("uint", |x| i32::from(x).to_le_bytes().into()),
        ("int64", |x| i64::from(x).to_le_bytes().into()),
        ("uint64", |x| i64::from(x).to_le_bytes().into()),
        ("float", |x| f32::from(x).to_le_bytes().into()),
        ("double", |x| f64::from(x).to_le_bytes().into()),
    ];
    for (name, encode) in types {
        for order in ["little", "big"] {
            let header = HEADER
                .replace("ascii", &format!("binary_{order}_endian"))
                .replace("float", name)
                .replace(
                    "list uchar int",
                    &format!("list {name} {name} other\nproperty list {name} {name}"),
                );
            let z = if name.starts_with('u') { 5 } else { -5 };
            let mut file = header.into_bytes();
            for value in [
                10, 0, z, 12, 0, z, 12, 3, z, 10, 3, z, 1, 9, 3, 0, 1, 2, 0, 3, 0, 2, 3,
            ] {
                let mut bytes = encode(value);
                if order == "big" {
                    bytes.reverse();
                }
                file.extend(bytes);
            }
            let mesh = load(Ply, file);
            assert_eq!(
                (mesh.area(), mesh.vertices()[2]),
                (6.0, [12.0, 3.0, z.into()])
            );
        }
    }
}

#[test]
fn a_binary_body_may_start_with_a_line_feed() {
    let header = HEADER.replace("ascii", "binary_little_endian").replace(
        "element vertex",
        "element flag 1\nproperty uchar ten\nelement vertex",
    );
    for header in [
        header.replace('\n', "\r"),
        header.replace('\n', "\r\n"),
        header.replace("end_header", "end_header\r"),
        header,
    ] {
        is_rectangle(
            Ply,
            [header.as_bytes(), b"\n", &binary_body(), b"\r\n"].concat(),
        );
    }
}

#[test]
fn binary_triangles_mix_with_polygons_and_faults() {
    let header = HEADER
        .replace("ascii", "binary_little_endian")
        .replace("face 2", "face 3\nproperty uchar flags");
    let file = |vertices: &[u8], last| {
        let faces = [&[0, 1, 2][..], &[0, 1, 2, 3], &[0, 2, last]]
            .map(|face| [vec![3, face.len() as u8], words(face)].concat());
        [header.as_bytes(), vertices, &faces.concat()].concat()
    };
    let mut vertices = floats(rectangle().vertices().as_flattened());
    assert_eq!(
        load(Ply, file(&vertices, 3)).faces(),
        [[0, 1, 2], [0, 1, 2], [0, 2, 3], [0, 2, 3]]
    );
    refused(Ply, file(&vertices, 4), "index 4 is out of range");
    vertices[24..28].copy_from_slice(&f32::INFINITY.to_le_bytes());
    refused(
        Ply,
        file(&vertices, 3),
        &format!("byte {}: vertex 2", header.len() + 36),
    );
}

#[test]
fn strips_restart_and_keep_their_winding() {
    let header = HEADER.replace("face 2", "tristrips 1");
    let mesh = load(Ply, format!("{header}{VERTICES}9 0 1 3 2 -1 0 1 2 -1"));
    assert_eq!(mesh.faces(), [[0, 1, 3], [3, 1, 2], [0, 1, 2]]);
}

#[test]
fn faults_name_their_place() {
    for (from, to, message) in [
        ("0 2 3", "0 2 4", "line 15: the vertex index 4"),
        (
            "3 0 2 3",
            "-3 0 2 3",
            "line 15: a list has a negative length",
        ),
        ("2 0 -1", "2 0", "line 11: expected a number"),
        ("2 0 -1", "2 0 inf", "line 11: vertex 1"),
        ("face 2", "face 3", "cut short"),
        ("face 2", "face 1", "line 15: it has more than the 1 faces"),
        ("face 2", "face 0", "no faces (4 vertices)"),
        (
            "vertex 4",
            "vertex 4000000000",
            "declares 4000000000 of `vertex`",
        ),
        ("float z", "float w", "no property `z`"),
        ("float z", "real z", "line 6: expected a type"),
        ("end_header\n", "", "line 9: expected `end_header`"),
        (
            "element vertex 4\n",
            "",
            "line 3: a property has no element",
        ),
    ] {
        refused(Ply, text().replace(from, to), message);
    }
    let file = binary();
    refused(
        Ply,
        &file[..file.len() - 1],
        &format!("byte {}: the data ends", file.len() - 4),
    );
    refused(
        Ply,
        [file, vec![3], words(&[1, 2, 3])].concat(),
        "more than the 2 faces",
    );
}
