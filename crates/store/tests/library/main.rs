//! The library through its public interface. Real kills are tested with the command line.

mod faults;
mod folders;
mod growth;
mod kept;
mod real_data;
mod recipes;

use std::path::PathBuf;

use isoshape_descriptors::{Descriptor, Signature, Surface};
use isoshape_geometry::TriMesh;
use isoshape_mesh_ops::shapes::torus;
use isoshape_pipeline::{Collection, Hits, Recipe};
use isoshape_store::{Cause, Changes, Error, Folder, Library};
use tempfile::TempDir;

/// A recipe that is quick, and does not follow the default.
const QUICK: &str = r#"
name = "quick"
rerank = { method = "diffusion" }
[[views]]
descriptor = { kind = "shape-dna", count = 20 }
dimensions = 8
"#;

fn quick() -> Recipe {
    Recipe::from_toml(QUICK).unwrap()
}

fn with_codebook() -> Recipe {
    let text = r#"views = [{ descriptor = { kind = "hks", eigenpairs = 20 }, encoding = { kind = "bag", words = 6 } }]"#;
    Recipe::from_toml(text).unwrap()
}

/// A custom descriptor.
struct Area;

impl Descriptor for Area {
    fn name(&self) -> &str {
        "area"
    }

    fn version(&self) -> u32 {
        1
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, isoshape_descriptors::Error> {
        Ok(Signature::PerShape(ndarray::array![
            surface.mesh().area() as f32
        ]))
    }
}

/// Tori that get thicker with `i`.
fn ring(i: usize) -> TriMesh {
    torus(1.0, 0.1 + 0.006 * i as f64, 14, 7)
}

fn rings(range: std::ops::Range<usize>) -> Collection {
    range.map(|i| (format!("T{i}.off"), ring(i))).collect()
}

/// The answers to a few queries that no library holds.
fn answers(library: &Library) -> Vec<Hits> {
    let answer = |minor| library.search(&torus(1.0, minor, 15, 7), 12).unwrap();
    [0.11, 0.2, 0.4].map(answer).into()
}

#[track_caller]
fn cause<T: std::fmt::Debug>(outcome: Result<T, Error>) -> Cause {
    outcome.unwrap_err().into_cause()
}

struct Place(TempDir);

impl Place {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn library(&self, name: &str) -> Library {
        Library::create(self.path(name), quick()).unwrap()
    }

    fn write(&self, name: &str, mesh: &TriMesh) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        isoshape_mesh_io::write(self.path(name), mesh).unwrap();
    }

    fn write_rings(&self, dir: &str, range: std::ops::Range<usize>) {
        range.for_each(|i| self.write(&format!("{dir}/T{i}.off"), &ring(i)));
    }

    /// Changes a library behind its back.
    fn sql(&self, name: &str, sql: &str) {
        let db = rusqlite::Connection::open(self.path(name)).unwrap();
        db.execute_batch(sql).unwrap();
    }

    fn folder(&self, dir: &str) -> Folder {
        Folder::scan(self.path(dir)).unwrap()
    }

    fn update(&self, library: &mut Library, dir: &str) -> Changes {
        library.update(&self.folder(dir)).unwrap()
    }
}
