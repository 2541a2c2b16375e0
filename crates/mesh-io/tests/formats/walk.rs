use std::fs;
use std::path::Path;

use isoshape_mesh_io::find_meshes;

fn folder(files: &[&str]) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    for file in files {
        let path = dir.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    dir
}

fn ids(dir: &Path) -> Vec<String> {
    find_meshes(dir)
        .unwrap()
        .files
        .into_iter()
        .map(|file| file.id)
        .collect()
}

fn skipped(dir: &Path) -> Vec<String> {
    find_meshes(dir)
        .unwrap()
        .skipped
        .iter()
        .map(|(file, _)| file.id.clone())
        .collect()
}

#[test]
fn meshes_are_listed_other_3d_files_named_and_the_rest_passed_over() {
    let dir = folder(&[
        "T10.off",
        "T2.OBJ",
        "a.ply/b/c.glb",
        "._T2.off",
        ".git/x.off",
        "__MACOSX/x.off",
        "notes.txt",
        "T2.mtl",
        "photos.zip",
        "part.STEP",
        "scan.ply.gz",
    ]);
    assert_eq!(ids(dir.path()), ["T10.off", "T2.OBJ", "a.ply/b/c.glb"]);
    assert_eq!(skipped(dir.path()), ["part.STEP", "scan.ply.gz"]);
    assert_eq!(ids(&dir.path().join(".git")), ["x.off"]);
    let gone = dir.path().join("gone");
    assert_eq!(find_meshes(&gone).unwrap_err().path(), Some(gone.as_path()));
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_each_folder_is_listed_once() {
    let dir = folder(&["in/z/a.off", "out/b.off"]);
    let root = dir.path().join("in");
    for (link, target) in [
        ("alias", "z"),
        ("z/loop", ".."),
        ("up", ".."),
        ("more", "../out"),
        ("c.off", "../out/b.off"),
        ("broken.off", "gone"),
        ("self.off", "self.off"),
    ] {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    fs::write(dir.path().join("neighbour.off"), "").unwrap();
    assert_eq!(ids(&root), ["c.off", "more/b.off", "z/a.off"]);
    assert_eq!(skipped(&root), ["broken.off", "self.off"]);
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_keep_distinct_ids() {
    use std::os::unix::ffi::OsStrExt;
    let dir = folder(&[]);
    for name in [b"caf\xe9.off", b"caf\xe8.off"] {
        fs::write(
            dir.path().join(std::ffi::OsStr::from_bytes(name)),
            crate::off::FILE,
        )
        .unwrap();
    }
    assert_eq!(ids(dir.path()), ["caf\\xE8.off", "caf\\xE9.off"]);
    let file = &find_meshes(dir.path()).unwrap().files[0];
    assert_eq!(
        isoshape_mesh_io::read(&file.path).unwrap(),
        crate::rectangle()
    );
}
