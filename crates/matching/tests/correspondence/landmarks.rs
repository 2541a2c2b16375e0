use isoshape_geometry::vec3::{norm, sub};
use isoshape_matching::correspondence::{
    Doubt, Error, LandmarksError, correspond, parse_landmarks,
};
use isoshape_mesh_ops::shapes;

#[test]
fn landmarks_choose_among_the_maps_of_a_symmetric_shape() {
    let (rings, segments) = (48, 16);
    let ring = shapes::torus(1.0, 0.3, rings, segments);
    let turned = |vertex: usize| vertex - vertex % rings + (vertex + 11) % rings;
    let landmarks = [3, 200, 500].map(|vertex| [vertex, turned(vertex)]);
    let found = correspond(&ring, &ring, &landmarks).unwrap();
    assert_eq!(found.quality().doubt, None);
    for (vertex, &image) in found.map().iter().enumerate() {
        let miss = norm(sub(ring.vertices()[image], ring.vertices()[turned(vertex)]));
        assert!(miss < 0.2, "{vertex}: {miss}");
    }

    // Neighbours cannot go to opposite sides.
    let torn = correspond(&ring, &ring, &[[0, 0], [1, 24]]).unwrap();
    assert_eq!(torn.map()[..2], [0, 24]);
    assert_eq!(torn.quality().doubt, Some(Doubt::Landmarks));
}

#[test]
fn landmarks_must_be_vertices_with_one_image_each() {
    let (cube, ball) = (shapes::cuboid([1.0; 3]), shapes::icosphere(0));
    let beyond = correspond(&cube, &ball, &[[7, 12]]).unwrap_err();
    assert!(
        beyond
            .to_string()
            .ends_with("second mesh, whose vertices are numbered from 0 to 11")
    );
    let twice = correspond(&cube, &ball, &[[1, 2], [1, 2], [1, 3]]);
    assert!(matches!(
        twice,
        Err(Error::LandmarkConflict {
            vertex: 1,
            images: [2, 3]
        })
    ));
}

#[test]
fn landmarks_are_read_as_people_type_and_save_them() {
    let utf_16 = "\u{feff}a\tb\r\n12\t340\r\n7\t9\r\n".encode_utf16();
    let utf_16 = Vec::from_iter(utf_16.flat_map(u16::to_le_bytes));
    let texts = [
        "12 340\n7 9",
        "\u{feff}12,340\r\n\r\n7,9\r\n,\r\n",
        "\"mesh 1\";\"mesh 2\"\r\"12\";\"340\"\r\"7\";\"9\"\r",
        "# from the picker\n  12\t340  # nose\n7 9\n",
        "name,a,b\nleft ear,12,340\nfinger 2,7,9",
        "nose: 12->340\ntail: 7 → 9",
        "1.2e+01 3.4e+02\n7.0 9.0",
        "[[12, 340], [7, 9]]",
        "[\n  [\n    12,\n    340\n  ],\n  [\n    7,\n    9\n  ]\n]",
        "(12, 340), (7, 9)",
    ];
    let latin_1 = b"Ma\xdf,12,340\nFu\xdf,7,9".as_slice();
    for bytes in texts
        .map(str::as_bytes)
        .into_iter()
        .chain([&utf_16, latin_1])
    {
        let text = String::from_utf8_lossy(bytes);
        assert_eq!(
            parse_landmarks(bytes),
            Ok(vec![[12, 340], [7, 9]]),
            "{text}"
        );
    }
}

#[test]
fn a_faulty_landmarks_file_is_refused_with_its_line() {
    use LandmarksError::{Count, Empty, NotAVertex, NotText, Unclosed};
    for (text, error) in [
        ("a,b\n# none yet", Empty),
        ("[[1, 2], [3,", Unclosed),
        ("PK\u{3}\u{4}\0\0", NotText),
        (
            "1 2\r\n3\r\n",
            Count {
                line: 2,
                numbers: 1,
            },
        ),
        (
            "1O 2\n3 4",
            Count {
                line: 1,
                numbers: 1,
            },
        ),
        (
            "1 2\nx y",
            Count {
                line: 2,
                numbers: 0,
            },
        ),
        (
            "0.5 0.1 2.0",
            Count {
                line: 1,
                numbers: 3,
            },
        ),
        (
            "1 2\n\n3 -4",
            NotAVertex {
                line: 3,
                number: -4.0,
            },
        ),
        (
            "1.5 2",
            NotAVertex {
                line: 1,
                number: 1.5,
            },
        ),
    ] {
        assert_eq!(parse_landmarks(text.as_bytes()), Err(error), "{text}");
    }
}
