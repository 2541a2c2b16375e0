//! The commands that take single meshes.

use isoshape::ViewSource;
use isoshape::mesh_io::{self, TriMesh};
use isoshape::mesh_ops::{perturb, shapes};
use isoshape::ndarray::{Array1, Array2, Axis};

use crate::sandbox::{Sandbox, number};

/// A unit sphere as a soup, after an unused first vertex.
fn dirty_sphere() -> TriMesh {
    let (mut vertices, faces) = perturb::soup(&shapes::icosphere(2)).into_parts();
    vertices.insert(0, [9.0; 3]);
    let faces = faces.iter().map(|face| face.map(|v| v + 1));
    TriMesh::new(vertices, faces.collect()).unwrap()
}

#[test]
fn inspect_counts_before_and_after_repair() {
    let sandbox = Sandbox::new();
    let square = "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nf 1 2 3 4\nf 1 2 3 4\n";
    sandbox.write("twice.obj", square);
    let record = &sandbox.json("inspect twice.obj")[0];
    assert_eq!(record["file"], "twice.obj");
    assert_eq!(record["triangles"], 4);
    assert_eq!(record["area"], 8.0);
    assert_eq!(record["repair"]["repeated_faces"], 2);
    assert!((number(&record["repaired"]["area"]) - 4.0).abs() < 1e-12);
}

#[test]
fn a_batch_keeps_argument_order_and_names_what_it_skips() {
    let sandbox = Sandbox::new();
    sandbox.mesh("slow.off", &shapes::icosphere(4));
    sandbox.mesh("quick.off", &shapes::icosphere(0));
    sandbox.write("bad.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n");
    for command in ["inspect", "spectrum -k 20"] {
        let line = format!("{command} slow.off bad.off quick.off --threads 3 --json");
        let records = sandbox.run(3, &line).says("bad.off: line 6").records();
        let files: Vec<_> = records.iter().map(|record| &record["file"]).collect();
        assert_eq!(files, ["slow.off", "quick.off"]);
    }
}

#[test]
fn a_sphere_has_its_spectrum_in_its_own_units() {
    let sandbox = Sandbox::new();
    sandbox.mesh("s.ply", &perturb::scale(&shapes::icosphere(3), 10.0));
    for options in [
        "",
        "--laplacian cotan --tolerance 1e-8",
        "--mass consistent",
    ] {
        let record = &sandbox.json(&format!(
            "spectrum s.ply -k 9 --normalization area {options}"
        ))[0];
        for (i, l) in [0.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 2.0, 2.0]
            .iter()
            .enumerate()
        {
            let expected = l * (l + 1.0) / 100.0;
            assert!((number(&record["eigenvalues"][i]) - expected).abs() <= 0.02 * expected);
        }
        assert!((number(&record["shape_dna"][0]) / std::f64::consts::PI - 8.0).abs() < 0.1);
        assert!(number(&record["seconds"]) > 0.0);
        assert!(number(&record["evidence"]["count"]) >= 9.0);
    }
}

#[test]
fn eigenvectors_are_mass_orthonormal_in_the_files_vertex_order() {
    let (sandbox, mesh) = (Sandbox::new(), dirty_sphere());
    sandbox.mesh("s.off", &mesh);
    let is_identity = |gram: Array2<f64>| {
        (gram - Array2::<f64>::eye(4))
            .iter()
            .all(|x| x.abs() < 1e-6)
    };

    sandbox.run(0, "spectrum s.off -k 4 --out lumped");
    let vectors: Array2<f64> = sandbox.npy("lumped/s.npy");
    let masses: Array1<f64> = sandbox.npy("lumped/s.masses.npy");
    let values: Array1<f64> = sandbox.npy("lumped/s.eigenvalues.npy");
    assert_eq!(
        (vectors.dim(), values.len()),
        ((mesh.vertices().len(), 4), 4)
    );
    assert_eq!(masses[0], 0.0);
    let weighted = &vectors * &masses.insert_axis(Axis(1));
    assert!(is_identity(vectors.t().dot(&weighted)));
    // The coordinates lie in the first harmonics only if each row belongs to its vertex.
    let positions = Array2::from(mesh.vertices().to_vec());
    let residue = vectors.dot(&weighted.t().dot(&positions)) - &positions;
    assert!(residue.iter().skip(3).all(|x| x.abs() < 0.02));

    sandbox.run(0, "spectrum s.off -k 4 --mass consistent --out consistent");
    let vectors: Array2<f64> = sandbox.npy("consistent/s.npy");
    let entries: Array2<f64> = sandbox.npy("consistent/s.mass-matrix.npy");
    let mut weighted = Array2::zeros(vectors.dim());
    for entry in entries.rows() {
        (weighted.row_mut(entry[0] as usize)).scaled_add(entry[2], &vectors.row(entry[1] as usize));
    }
    assert!(is_identity(vectors.t().dot(&weighted)));
}

#[test]
fn stems_that_collide_keep_their_folders() {
    let sandbox = Sandbox::new();
    let meshes = [
        ("in/cat/1.off", "cat/1"),
        ("in/dog/1.off", "dog/1.off"),
        ("in/dog/1.obj", "dog/1.obj"),
        ("in/dog/v1.2.obj", "v1.2"),
    ];
    for (i, (file, _)) in meshes.iter().enumerate() {
        sandbox.mesh(file, &shapes::grid(1.0, 1.0, i + 1, 1));
    }
    sandbox.run(0, "spectrum in/dog/../cat/1.off in/dog -k 2 --out out");
    for (i, (_, stem)) in meshes.iter().enumerate() {
        let vectors: Array2<f64> = sandbox.npy(&format!("out/{stem}.npy"));
        assert_eq!(vectors.nrows(), 2 * (i + 2));
    }
    sandbox.mesh("in/v1.2.masses.off", &shapes::icosphere(0));
    sandbox
        .run(1, "spectrum in --out out")
        .says("would both write");
}

#[test]
fn every_descriptor_is_written_alike_as_npy_and_csv() {
    let sandbox = Sandbox::new();
    sandbox.mesh("t.off", &shapes::torus(1.0, 0.3, 20, 10));
    for name in ViewSource::NAMES {
        let line = format!("describe t.off --descriptor {name} --out");
        let record = &sandbox.json(&format!("{line} d.npy"))[0];
        sandbox.run(0, &format!("{line} d.csv"));
        let values: isoshape::ndarray::ArrayD<f32> = sandbox.npy("d.npy");
        let text = sandbox.read("d.csv");
        assert_eq!(record["rows"], text.lines().count());
        let cells = text.lines().flat_map(|line| line.split(','));
        assert!(
            cells.map(|cell| cell.parse::<f32>().unwrap()).eq(values),
            "{name}"
        );
    }
}

#[test]
fn shape_dna_takes_its_settings() {
    let sandbox = Sandbox::new();
    let mesh = perturb::scale(&shapes::icosphere(2), 3.0);
    sandbox.mesh("s.off", &mesh);
    let [none, area]: [Array1<f32>; 2] = ["none", "area"].map(|way| {
        let options = format!("--normalization {way} --set count=5 --out d.npy");
        sandbox.run(
            0,
            &format!("describe s.off --descriptor shape-dna {options}"),
        );
        sandbox.npy("d.npy")
    });
    assert_eq!(none.len(), 5);
    assert!((f64::from(area[4] / none[4]) / mesh.area() - 1.0).abs() < 1e-4);
}

#[test]
fn a_colored_ply_is_the_mesh_as_given() {
    let sandbox = Sandbox::new();
    sandbox.mesh("s.off", &dirty_sphere());
    sandbox.run(0, "describe s.off --descriptor hks --out s.ply --column 0");
    assert_eq!(
        mesh_io::read(sandbox.path("s.ply")).unwrap(),
        dirty_sphere()
    );
    let bytes = std::fs::read(sandbox.path("s.ply")).unwrap();
    assert!(String::from_utf8_lossy(&bytes).contains("property uchar red"));
}

#[test]
fn compare_ignores_size_and_reports_it() {
    let (sandbox, ring) = (Sandbox::new(), shapes::torus(1.0, 0.3, 24, 12));
    sandbox.mesh("ring.off", &ring);
    sandbox.mesh("large.off", &perturb::scale(&ring, 4.0));
    sandbox.mesh("ball.off", &shapes::icosphere(3));
    let same = &sandbox.json("compare ring.off large.off")[0];
    let other = &sandbox.json("compare ring.off ball.off")[0];
    assert!(number(&same["distance"]) < 0.2 * number(&other["distance"]));
    assert!((number(&same["scale_ratio"]) - 4.0).abs() < 1e-6);
}
