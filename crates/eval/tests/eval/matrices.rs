use isoshape_eval::*;
use isoshape_numerics::DistanceMatrix;
use ndarray::array;

use crate::{line, names, save};

fn lopsided() -> DistanceMatrix {
    DistanceMatrix::new(array![[0.0, 1.5, 2.0], [3.0, 0.0, 4.25], [5.0, 6.0, 0.0]]).unwrap()
}

#[test]
fn matrices_and_any_ids_read_back_the_same() {
    let dir = tempfile::tempdir().unwrap();
    for ids in [
        ["=1+1", "'=x", "007"],
        ["a,\"b\";c\nd", " é ", ""],
        ["order", "id", "-5"],
    ] {
        let file = MatrixFile {
            distances: lopsided(),
            rows: RowIdentity::Ids(ids.map(String::from).into()),
        };
        for name in ["d.npy", "d.matrix", "d.txt", "d.CSV"] {
            let path = dir.path().join(name);
            file.write(&path).unwrap();
            assert_eq!(MatrixFile::read(&path, None).unwrap(), file);
            assert!(
                !std::fs::read_to_string(MatrixFile::ids_path(&path))
                    .unwrap()
                    .contains("\"=")
            );
        }
    }
    for (name, rows) in [
        ("d.npy", RowIdentity::Order(RowOrder::Labels)),
        ("d.npy", RowIdentity::Unknown),
        ("d.matrix", RowIdentity::Unknown),
    ] {
        let path = dir.path().join(name);
        let file = MatrixFile {
            distances: lopsided(),
            rows,
        };
        file.write(&path).unwrap();
        assert_eq!(MatrixFile::read(&path, None).unwrap(), file);
    }
}

#[test]
fn binary_files_of_other_tools_read_unless_cut_short() {
    let dir = tempfile::tempdir().unwrap();
    let bare = MatrixFile::read(save(&dir, "d.matrix", [0; 16]), None).unwrap();
    assert_eq!(bare.rows, RowIdentity::Order(RowOrder::Labels));
    let path = dir.path().join("d.npy");
    let transposed = lopsided()
        .view()
        .t()
        .as_standard_layout()
        .mapv(|x| x as f32);
    ndarray_npy::write_npy(&path, &transposed.t()).unwrap();
    assert_eq!(MatrixFile::read(&path, None).unwrap().distances, lopsided());
    let bytes = std::fs::read(&path).unwrap();
    for end in 0..bytes.len() {
        assert!(MatrixFile::read(save(&dir, "cut.npy", &bytes[..end]), None).is_err());
    }
}

#[test]
fn text_matrices_read_alike_however_they_were_saved() {
    let dir = tempfile::tempdir().unwrap();
    let named = RowIdentity::Ids(["x", "y", "z"].map(String::from).into());
    for (text, rows) in [
        (
            "3\n 0  1.5\t2 \r\n\r\n3 0 4.25\r\n5 6 -1e-9",
            &RowIdentity::Unknown,
        ),
        (
            "# made today\n0, 1.5, 2,\n3, 0, 4.25,\n5, 6, 0,\n",
            &RowIdentity::Unknown,
        ),
        (
            "Distances;;\n0;1,5;2\n3;0;4,25\n5;6;0\n;;\n",
            &RowIdentity::Unknown,
        ),
        (
            ",0,1,2\n0,0,1.5,2\n1,3,0,4.25\n2,5,6,0\n",
            &RowIdentity::Unknown,
        ),
        ("0,1,2\n0,1.5,2\n3,0,4.25\n5,6,0\n", &RowIdentity::Unknown),
        ("Title\n,x,y,z\nx,0,1.5,2\ny,3,0,4.25\nz,5,6,0\n", &named),
        ("x,y,z\n0,1.5,2\n3,0,4.25\n5,6,0\n", &named),
        (
            "id,0,1,2\n0,0,1.5,2\n1,3,0,4.25\n2,5,6,0\n",
            &RowIdentity::Unknown,
        ),
        ("x 0 1.5 2\ny 3 0 4.25\nz 5 6 0\n", &named),
    ] {
        let file = MatrixFile::read(save(&dir, "d.matrix", text), None).unwrap();
        assert_eq!((&file.distances, &file.rows), (&lopsided(), rows), "{text}");
    }
    // Its first row repeats its first column, as a header of names would.
    let symmetric = MatrixFile::read(save(&dir, "d.txt", "0 1 2\n1 0 1\n2 1 0\n"), None);
    assert_eq!(symmetric.unwrap().distances, line(&[0.0, 1.0, 2.0]));
    for (text, cause) in [
        ("0 1 2\n3 0\n5 6 0\n", "line 2"),
        ("0 1 2\n3 0 4\n", "square"),
        ("0 1 2\n3 0 NA\n5 6 0\n", "\"NA\" is not a number"),
        ("NA,.5,.7\n.5,0,.1\n.7,.1,0\n", "line 1: \"NA\" is not"),
        ("0 1\nnan 0\n", "finite"),
        ("1 0.2\n0.2 1\n", "similarities"),
        (",y,x\nx,0,1\ny,1,0\n", "different orders"),
        ("", "no rows"),
    ] {
        let error = MatrixFile::read(save(&dir, "d.txt", text), None)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn rows_get_their_own_labels_in_whatever_order_they_are() {
    let dir = tempfile::tempdir().unwrap();
    let listed: Vec<usize> = (0..4).flat_map(|class| (class..40).step_by(4)).collect();
    let class = |ids: &[usize]| {
        format!(
            "c{} 0 10\n{}\n",
            ids[0],
            Vec::from_iter(ids.iter().map(usize::to_string)).join("\n")
        )
    };
    let cla = format!(
        "PSB 1\n4 40\n{}",
        String::from_iter(listed.chunks(10).map(class))
    );
    let source = LabelSource::File(save(&dir, "l.cla", cla));
    let by_id = line(&Vec::from_iter(
        (0..40).map(|id| f64::from(id % 4 * 1000 + id)),
    ));
    let read = |name: &str, distances, rows, order| {
        let path = dir.path().join(name);
        MatrixFile { distances, rows }.write(&path).unwrap();
        let read = LabeledMatrix::read(path, &source, order).unwrap();
        (
            score(&read.distances, &read.labels)
                .unwrap()
                .micro_average
                .ft,
            read,
        )
    };
    let ids = RowIdentity::Ids(listed.iter().map(|id| format!("c/T{id}.off")).collect());
    for (name, distances, rows, order) in [
        (
            "d.npy",
            by_id.clone(),
            RowIdentity::Unknown,
            Some(RowOrder::Id),
        ),
        (
            "d.matrix",
            by_id.select(&listed),
            RowIdentity::Unknown,
            Some(RowOrder::Labels),
        ),
        (
            "d.matrix",
            by_id.clone(),
            RowIdentity::Unknown,
            Some(RowOrder::Id),
        ),
        (
            "d.txt",
            by_id.select(&listed),
            RowIdentity::Unknown,
            Some(RowOrder::Labels),
        ),
        ("d.npy", by_id.select(&listed), ids, None),
    ] {
        let (ft, read) = read(name, distances, rows, None);
        assert_eq!((ft, read.order), (1.0, order), "{}", read.statement);
    }
    let (ft, forced) = read("d.npy", by_id, RowIdentity::Unknown, Some(RowOrder::Labels));
    assert!(ft < 0.5 && forced.statement.contains("although"));
}

#[test]
fn without_ids_every_row_needs_one_line_of_labels() {
    let dir = tempfile::tempdir().unwrap();
    let matrix = save(&dir, "d.txt", "0 1 2\n3 0 4\n5 6 0\n");
    let read = |text, order| {
        LabeledMatrix::read(
            &matrix,
            &LabelSource::File(save(&dir, "l.csv", text)),
            order,
        )
    };
    let text = "Title\nDatei,Klasse\nb/T2,x\na/T10,y\na/T9,x\n";
    assert_eq!(read(text, None).unwrap().ids, ["b/T2", "a/T10", "a/T9"]);
    assert_eq!(
        read(text, Some(RowOrder::Path)).unwrap().ids,
        ["a/T9", "a/T10", "b/T2"]
    );
    assert_eq!(
        names(&read(text, Some(RowOrder::Id)).unwrap().labels),
        ["x", "x", "y"]
    );
    assert!(read("T1,x\nT2,x\n", None).is_err());
    assert!(read("T1,x\nT2,x\nT2,x\n", None).is_err());
    assert!(LabeledMatrix::read(&matrix, &LabelSource::Folders, None).is_err());
}
