use isoshape_mesh_io::Format::Stl;

use crate::*;

pub const FILE: &str = "solid part\n\
    facet normal 0 0 1\nouter loop\nvertex 0 0 -1\nvertex 2 0 -1\nvertex 2 1.5 -1\nendloop\nendfacet\n\
    facet normal 0 0 1\nouter loop\nvertex 0 0 -1\nvertex 2 1.5 -1\nvertex 0 1.5 -1\nendloop\nendfacet\n\
    endsolid part\n";

pub fn binary(header: &str, count: u32) -> Vec<u8> {
    let mut file = [format!("{header:80}").into_bytes(), words(&[count])].concat();
    for corners in triangles(&rectangle()) {
        file.extend(
            [
                floats(&[0.0, 0.0, 1.0]),
                floats(corners.as_flattened()),
                vec![0xff; 2],
            ]
            .concat(),
        );
    }
    file
}

#[test]
fn text_forms() {
    is_rectangle(Stl, FILE.to_uppercase());
    for (from, to) in [
        (" part", ""),
        ("part", "vertex of a facet #2 月"),
        ("part", "part\0\0\0"),
        ("\n", " "),
        ("end", "end "),
        ("normal 0 0 1", "normal -1.#IND nan"),
        (" normal 0 0 1", ""),
        ("endloop\n", ""),
        ("endfacet\n", ""),
        ("solid part\nf", "solid\ncolor 1 0 0\nf"),
        (
            "endfacet\nfacet",
            "endfacet\nendsolid\nsolid empty\nendsolid\nsolid b\nfacet",
        ),
    ] {
        is_rectangle(Stl, FILE.replace(from, to));
    }
}

#[test]
fn a_facet_may_be_a_polygon() {
    is_rectangle(
        Stl,
        "solid\nfacet\nvertex 0 0 -1\nvertex 2 0 -1\nvertex 2 1.5 -1\nvertex 0 1.5 -1\nendfacet\nendsolid",
    );
}

#[test]
fn binary_forms() {
    for header in ["", "solid vertex\nfacet normal"] {
        for spare in [&b""[..], b"\n", &[0; 200], &b"endsolid ".repeat(9)] {
            is_rectangle(Stl, [&binary(header, 2), spare].concat());
        }
        is_rectangle(Stl, binary(header, 0));
    }
}

#[test]
fn faults_name_their_place() {
    refused(
        Stl,
        FILE.replace("vertex 2 0 -1\n", ""),
        "line 6: a facet has 2 vertices",
    );
    refused(Stl, FILE.replace("2 0 -1", "2 inf -1"), "line 5: vertex 1");
    refused(
        Stl,
        FILE.replace("endsolid part\n", ""),
        "line 15: it ends without `endsolid`",
    );
    refused(Stl, "solid\nendsolid\n", "no faces");
    refused(Stl, [0; 84], "no faces");
    refused(Stl, binary("solid", 3), "byte 80: it declares 3 triangles");
    refused(
        Stl,
        binary("", u32::MAX),
        "byte 80: it declares 4294967295 triangles",
    );
    refused(
        Stl,
        binary("", 1),
        "byte 134: it has more than the 1 triangles",
    );
    let mut file = binary("", 2);
    file[108..112].copy_from_slice(&f32::INFINITY.to_le_bytes());
    refused(Stl, file, "byte 108: vertex 1");
}

#[test]
fn a_long_binary_file_reads_the_same_from_a_path_and_from_memory() {
    const COUNT: u32 = 5000;
    let mut file = [vec![0; 80], words(&[COUNT])].concat();
    let corners = |i: u32| [[0.0, 0.0, i.into()], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    for i in 0..COUNT {
        file.extend([vec![0; 12], floats(corners(i).as_flattened()), vec![0; 2]].concat());
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long.stl");
    let both = |file: &[u8]| {
        std::fs::write(&path, file).unwrap();
        [isoshape_mesh_io::read(&path), read_bytes(file, Stl)]
    };
    for mesh in both(&file)
        .into_iter()
        .chain(both(&[&file, &b"end"[..]].concat()))
    {
        assert!(
            triangles(&mesh.unwrap())
                .into_iter()
                .eq((0..COUNT).map(corners))
        );
    }
    // The second corner of facet 4500.
    file[225_108..][..4].copy_from_slice(&f32::INFINITY.to_le_bytes());
    for error in both(&file).map(|read| read.unwrap_err().to_string()) {
        assert!(error.contains("byte 225108: vertex 13501 "), "{error}");
    }
}
