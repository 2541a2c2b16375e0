use isoshape_mesh_io::{VertexData, color_scale, read, to_bytes, write, write_with};

use crate::*;

const COLORS: [[u8; 3]; 4] = [[255, 0, 51], [0; 3], [0; 3], [0; 3]];

#[test]
fn coordinates_read_back_exactly() {
    let dir = tempfile::tempdir().unwrap();
    let vertices = vec![
        [0.1, 1.0 / 3.0, 1e-300],
        [1e40, -2.0, 0.0],
        [5e-324, 1e30, 7.0],
        [0.0; 3],
    ];
    let mesh = TriMesh::new(vertices, vec![[2, 0, 1], [0, 0, 0]]).unwrap();
    for name in ["a.off", "a.OBJ", "a.ply"] {
        let path = dir.path().join(name);
        write(&path, &mesh).unwrap();
        assert_eq!(read(&path).unwrap(), mesh);
        write_with(
            &path,
            &mesh,
            VertexData {
                colors: Some(&COLORS),
                values: &[],
            },
        )
        .unwrap();
        assert_eq!(read(&path).unwrap(), mesh);
    }
}

#[test]
fn colours_and_values_stand_where_each_format_has_them() {
    let mut data = VertexData {
        colors: Some(&COLORS),
        values: &[],
    };
    let starts = |format, data, start: &[u8]| {
        let file = to_bytes(&rectangle(), format, data).unwrap();
        assert!(file.starts_with(start), "{}", file.escape_ascii());
    };
    starts(
        Format::Off,
        data,
        b"COFF\n4 2 0\n0.0 0.0 -1.0 255 0 51 255\n",
    );
    starts(Format::Obj, data, b"v 0.0 0.0 -1.0 1.0000 0.0000 0.2000\n");
    data.values = &[("heat", &[0.25, 0.0, 0.0, 0.0])];
    let header = "ply\nformat binary_little_endian 1.0\nelement vertex 4\nproperty double x\n\
        property double y\nproperty double z\nproperty uchar red\nproperty uchar green\n\
        property uchar blue\nproperty double heat\nelement face 2\n\
        property list uchar int vertex_indices\nend_header\n";
    let position = [0.0, 0.0, -1.0].map(f64::to_le_bytes);
    starts(
        Format::Ply,
        data,
        &[
            header.as_bytes(),
            position.as_flattened(),
            &COLORS[0],
            &0.25f64.to_le_bytes(),
        ]
        .concat(),
    );
}

#[test]
fn refused_data_leaves_the_file_alone() {
    let dir = tempfile::tempdir().unwrap();
    for (file, name, count, message) in [
        ("a.off", "heat", 4, "no place for values"),
        ("a.ply", "heat", 3, "3 values for 4"),
        ("a.ply", "a\nb", 4, "no name"),
        ("a.ply", "X", 4, "taken"),
        ("a.txt", "heat", 4, "only as"),
    ] {
        let path = dir.path().join(file);
        std::fs::write(&path, "old").unwrap();
        let data = VertexData {
            colors: None,
            values: &[(name, &vec![0.0; count])],
        };
        assert!(
            write_with(&path, &rectangle(), data)
                .unwrap_err()
                .to_string()
                .contains(message)
        );
        assert_eq!(std::fs::read(path).unwrap(), b"old");
    }
}

#[test]
fn the_colour_scale_spans_the_finite_values() {
    let (violet, teal, yellow, grey) = ([68, 1, 84], [33, 145, 140], [253, 231, 37], [128; 3]);
    assert_eq!(
        color_scale(&[f64::MIN, 0.0, f64::MAX, f64::NAN]),
        [violet, teal, yellow, grey]
    );
    assert_eq!(color_scale(&[7.0, 7.0]), [teal; 2]);
}
