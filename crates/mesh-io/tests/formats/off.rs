use isoshape_mesh_io::Format::Off;

use crate::*;

pub const FILE: &str = "OFF\n4 2 0\n0 0 -1\n2 0 -1\n2 1.5 -1\n0 1.5 -1\n3 0 1 2\n3 0 2 3\n";

#[test]
fn headers() {
    for header in [
        "4 2 0",
        "OFF 4 2 0",
        "OFF4 2 0",
        "off\n4 2",
        "OFF\n4\n2\n5",
        "nOFF\n3\n4 2 0",
        "# made by\n\nOFF # keyword\n# counts\n\n4 2 0# no edges\n",
    ] {
        is_rectangle(Off, FILE.replace("OFF\n4 2 0", header));
    }
}

#[test]
fn numbers_after_a_position_are_passed_over() {
    for (keyword, extra) in [
        ("COFF", "255 0 0 255"),
        ("COFF", "1 0 0"),
        ("NOFF", "0 0 1"),
        ("STCNOFF", "0 0 1 1 1 1 1 .5 .5"),
        ("OFF", "9 9 9"),
    ] {
        is_rectangle(
            Off,
            FILE.replace("OFF", keyword)
                .replace("-1\n", &format!("-1 {extra}\n")),
        );
    }
}

#[test]
fn homogeneous_and_flat_vertices() {
    is_rectangle(
        Off,
        "4OFF\n4 1 0\n0 0 -2 2\n2 0 -1 1\n4 3 -2 2\n0 1.5 -1 1\n4 0 1 2 3",
    );
    assert_eq!(
        load(Off, "nOFF 2\n3 1 0\n0 0\n2 0\n0 1\n3 0 1 2").area(),
        1.0
    );
    refused(Off, "nOFF 5\n3 1 0\n", "5 dimensions");
    refused(Off, "4OFF\n5 10 10 5\n", "four-dimensional");
}

#[test]
fn vertices_wrap_freely() {
    is_rectangle(Off, FILE.replacen("-1\n", "-1 ", 3));
    is_rectangle(Off, FILE.replace(" -1", "\n-1"));
    is_rectangle(
        Off,
        FILE.replace("OFF", "NOFF").replace("-1\n", "-1\n0 0 1\n"),
    );
}

#[test]
fn faces_with_colours_line_breaks_and_company() {
    is_rectangle(Off, FILE.replace("3 0 1 2", "3 0 1 2 255 0 0 # red"));
    is_rectangle(Off, FILE.replace("3 0 1 2", "3\n0 1\n# last\n2 .5 .5 .5 1"));
    is_rectangle(Off, FILE.replace("3 0 1 2", "3.0e+00 0.0 1.0 2.0"));
    is_rectangle(Off, FILE.replace("4 2 0", "4 4 0") + "2 0 1\n1 3 7\n");
    is_rectangle(Off, FILE.replace("4 2 0", "4 2 2") + "3 0\n0 1\n");
}

#[test]
fn faults_name_their_line() {
    for (from, to, message) in [
        (
            "0 2 3",
            "0 2 4",
            "line 8: the vertex index 4 is out of range",
        ),
        ("0 2 3", "0 2 -1", "line 8: the vertex index -1"),
        (
            "0 2 3",
            "0 2 2.5",
            "line 8: expected a vertex index, found `2.5`",
        ),
        (
            "2 0 -1",
            "2 0",
            "line 4: expected a number, found the end of the line",
        ),
        (
            "2 0 -1",
            "2 0 inf",
            "line 4: vertex 1 (from 0) has the coordinate inf",
        ),
        ("4 2 0", "4 3 0", "line 8: it ends after 2 of its 3 faces"),
        ("4 2 0", "4 1 0", "line 8: it has more than the 1 faces"),
        ("4 2 0", "3 2 0", "line 6: a face has no corners"),
        (
            "4 2 0",
            "4000000000 2 0",
            "line 2: it declares 4000000000 vertices",
        ),
        ("4 2 0", "-4 2 0", "line 2: expected the number of vertices"),
        ("3 0 2 3", "3000000000 0 2 3", "cut short"),
    ] {
        refused(Off, FILE.replace(from, to), message);
    }
    refused(Off, "OFF\n1 0 0\n0 0 0\n", "no faces (1 vertices)");
}

fn binary_body(vertex_tail: &[u32], face_tail: &[u32]) -> Vec<u8> {
    let mut body = words(&[4, 2, 0]);
    for vertex in rectangle().vertices() {
        body.extend([floats(vertex), words(vertex_tail)].concat());
    }
    for face in rectangle().faces() {
        body.extend(words(&[&[3], &face[..], face_tail].concat()));
    }
    body
}

pub fn binary() -> Vec<u8> {
    [&b"OFF BINARY\n"[..], &big_endian(&binary_body(&[], &[0]))].concat()
}

#[test]
fn binary_dialects() {
    for (header, vertex_tail, face_tail) in [
        ("OFF BINARY\n", &[][..], &[0][..]),
        ("OFF BINARY # remark\r\n", &[], &[]),
        ("NOFF BINARY\n", &[0, 0, 1], &[3, 1, 1, 1]),
        ("COFF BINARY\n", &[1, 1, 1, 1], &[0]),
        ("COFF BINARY\n", &[9, 9, 9], &[255, 0, 0]),
    ] {
        let body = binary_body(vertex_tail, face_tail);
        is_rectangle(Off, [header.as_bytes(), &body].concat());
        is_rectangle(Off, [header.as_bytes(), &big_endian(&body), b"\n"].concat());
    }
    refused(Off, &binary()[..105], "byte 103: the data ends too early");
}
