use isoshape_mesh_io::Format::Obj;

use crate::*;

const VERTICES: &str = "v 0 0 -1\nv 2 0 -1\nv 2 1.5 -1\nv 0 1.5 -1\n";
pub const FILE: &str = "v 0 0 -1\nv 2 0 -1\nv 2 1.5 -1\nv 0 1.5 -1\nf 1 2 3\nf 1 3 4\n";

#[test]
fn only_position_indices_connect() {
    for faces in [
        "f 1/1 2/2 3/3\nf 1/4 3/5 4/6",
        "f 1//9 2//9 3//9 4//9",
        "f 1/1/1 2/2/2 3/3/3 4/4/4# quad",
        "f -4/-1/-1 -3/-1/-1 -2/-1/-1 -1/-1/-1",
        "f 1// 2// 3// 4//",
        "f +1 2 3.0 4",
        "f 1/NaN 2/NaN 3/1.0 4/undefined",
    ] {
        is_rectangle(Obj, format!("{VERTICES}vt 0 0\nvn nan nan nan\n{faces}"));
    }
}

#[test]
fn faces_may_stand_among_or_before_the_vertices() {
    is_rectangle(
        Obj,
        "v 0 0 -1\nv 2 0 -1\nv 2 1.5 -1\nf -3 -2 -1\nv 0 1.5 -1\nf 1 -2 -1",
    );
    is_rectangle(Obj, format!("f 1 2 3 4\n{VERTICES}"));
}

#[test]
fn other_statements_and_extra_numbers_do_not_matter() {
    let others = b"mtllib C:\\dir\\\ng caf\xe9\no \x95\\\ns off\nl 1 2\np 1\nvp 1\n# v 9 9 9\\\n";
    is_rectangle(Obj, [others, FILE.as_bytes(), b"f 1 2\n"].concat());
    is_rectangle(Obj, FILE.replace("-1\n", "-1 0.5\n"));
    is_rectangle(Obj, FILE.replace("-1\n", "-1 1 0 0\n"));
}

#[test]
fn lines_continue_after_a_backslash() {
    for ending in ["\\\n", " \\\r\n  ", " \\ \r"] {
        is_rectangle(
            Obj,
            FILE.replace(" -1", &format!("{ending}-1"))
                .replace(" 3", &format!("{ending}3")),
        );
    }
}

#[test]
fn spellings_of_numbers() {
    for number in [
        "+1.5", ".15e1", "15E-1", "001.50", "1,5", "1.5D+00", "1.5e+000",
    ] {
        is_rectangle(Obj, FILE.replace("1.5", number));
    }
    is_rectangle(
        Obj,
        FILE.replace("1.5", "1,500").replace("v 0 1", "v 0,000 1"),
    );
    refused(
        Obj,
        FILE.replace("1.5", "1,500"),
        "line 3: expected a number with a decimal point",
    );
    for number in ["1.#INF", "1,000.5", "1.5x", "1.5.1", "-"] {
        refused(
            Obj,
            format!("v 0 0 {number}\n{FILE}"),
            "line 1: expected a number",
        );
    }
}

#[test]
fn faults_name_their_line() {
    for (from, to, message) in [
        (
            "f 1 2 3",
            "f 1 2 5",
            "line 5: the vertex index 5 is out of range",
        ),
        (
            "f 1 2 3",
            "f 0 1 2",
            "line 5: the vertex index 0 is out of range",
        ),
        ("f 1 2 3", "f 1 2 -5", "line 5: the vertex index -5"),
        (
            "f 1 2 3",
            "f 1 2 4294967299",
            "line 5: the vertex index 4294967299",
        ),
        ("f 1 2 3", "f 1 2 x", "line 5: expected a vertex index"),
        ("v 2 0", "v2 0", "line 2: expected an OBJ statement"),
        ("v 2 0 -1", "v 2 0 1e60", "past the limit"),
        (
            " 4\n",
            "",
            "line 6: expected a vertex index, found the end of the file",
        ),
        (
            "f 1 3 4\n",
            "\0\0\0\0\0\0\0\0",
            "line 6: expected an OBJ statement",
        ),
        ("f 1 3 4", "surf 0 1 0 1 1 2 3 4", "free-form"),
    ] {
        refused(Obj, FILE.replace(from, to), message);
    }
    refused(Obj, VERTICES, "no faces (4 vertices)");
    refused(
        Obj,
        "v .1 .2 .3\nv .2 .4 .6\nv .7 1.4 2.1\nf 1 2 3\nf 1 1 1\n",
        "no area",
    );
}
