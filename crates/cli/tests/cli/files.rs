//! What is already on the disk is safe.

use isoshape::mesh_ops::shapes;

use crate::sandbox::Sandbox;

#[test]
fn outputs_are_checked_before_any_mesh_is_read() {
    let sandbox = Sandbox::with_classes(&["a", "b"]);
    sandbox.write("shapes/a/bad.off", "");
    sandbox.write("folder.npy/kept", "");
    for line in [
        "distances shapes --out missing/d.npy",
        "distances shapes --out folder.npy",
        "evaluate shapes --report missing/r.html",
        "evaluate shapes --curves missing/c.svg",
        "spectrum shapes --out folder.npy/kept",
    ] {
        assert!(
            !sandbox
                .run(1, line)
                .says("cannot")
                .stderr
                .contains("bad.off")
        );
    }
}

#[test]
fn a_failure_leaves_the_old_output_and_no_litter() {
    let sandbox = Sandbox::new();
    sandbox.write("huge.txt", "0 1e300\n1e300 0\n");
    sandbox.write("d.matrix", "old");
    sandbox.write("d.matrix.ids.csv", "old ids");
    sandbox
        .run(1, "rerank huge.txt --method none --out d.matrix")
        .says("f32");
    assert_eq!(
        sandbox.read("d.matrix") + &sandbox.read("d.matrix.ids.csv"),
        "oldold ids"
    );
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 3);
}

#[test]
fn old_ids_do_not_outlive_their_matrix() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "0 1\n1 0\n");
    sandbox.write("d.npy.ids.csv", "id\na\nb\n");
    sandbox.run(0, "rerank in.txt --method none --out d.npy");
    assert!(!sandbox.path("d.npy.ids.csv").exists());
}

#[test]
fn an_input_is_never_an_output() {
    let sandbox = Sandbox::with_classes(&["a", "b"]);
    sandbox.mesh("s.ply", &shapes::icosphere(1));
    sandbox.write("l.csv", "T6,a\n");
    sandbox.write("d.txt", "0 1\n1 0\n");
    for line in [
        "describe s.ply --descriptor hks --out ./s.ply",
        "distances shapes --labels l.csv --out l.csv",
        "evaluate shapes --labels l.csv --curves l.csv",
        "rerank d.txt --method diffusion --out d.txt",
    ] {
        sandbox.run(1, line).says("an input");
    }
}

#[test]
fn the_demo_does_not_replace_what_it_did_not_write() {
    let sandbox = Sandbox::new();
    sandbox.write("report.html", "mine");
    sandbox.run(1, "demo --out .").says("report.html");
    assert_eq!(sandbox.read("report.html"), "mine");
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_link_and_permissions() {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "0 1\n1 0\n");
    sandbox.write("private", "old");
    set_permissions(sandbox.path("private"), Permissions::from_mode(0o600)).unwrap();
    symlink("private", sandbox.path("link.csv")).unwrap();
    sandbox.run(0, "rerank in.txt --method none --out link.csv");
    assert_eq!(sandbox.read("private"), "0.0,1.0\n1.0,0.0\n");
    let mode = sandbox
        .path("private")
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o600);
}
