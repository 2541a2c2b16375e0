//! A folder to run commands in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use isoshape::mesh_io::{self, TriMesh};
use isoshape::mesh_ops::shapes;
use isoshape::ndarray::{Array, Dimension};
use ndarray_npy::ReadableElement;
use serde_json::Value;
use tempfile::TempDir;

pub const MEASURES: [&str; 6] = ["nn", "ft", "st", "e", "dcg", "map"];

pub struct Sandbox(TempDir);

pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With `shapes/<class>/T<n>.off`: six tori of nearly one thickness in each class.
    pub fn with_classes(classes: &[&str]) -> Self {
        let sandbox = Self::new();
        for (c, class) in classes.iter().enumerate() {
            for i in 0..6 {
                let minor = 0.15 + 0.25 * c as f64 + 0.005 * i as f64;
                let path = format!("shapes/{class}/T{}.off", 6 * c + i + 6);
                sandbox.mesh(&path, &shapes::torus(1.0, minor, 16, 8));
            }
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn mesh(&self, name: &str, mesh: &TriMesh) {
        self.write(name, "");
        mesh_io::write(self.path(name), mesh).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn npy<T: ReadableElement, D: Dimension>(&self, name: &str) -> Array<T, D> {
        ndarray_npy::read_npy(self.path(name)).unwrap()
    }

    /// The arguments are the words of `line`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_isoshape"));
        command.current_dir(&self.0).args(line.split_whitespace());
        command
    }

    /// Runs `line`, which must exit with `status`.
    #[track_caller]
    pub fn run(&self, status: i32, line: &str) -> Outcome {
        let output = self.command(line).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}\n{stderr}");
        Outcome { stdout, stderr }
    }

    /// The records of a run that succeeds.
    #[track_caller]
    pub fn json(&self, line: &str) -> Vec<Value> {
        self.run(0, &format!("{line} --json")).records()
    }
}

impl Outcome {
    pub fn records(&self) -> Vec<Value> {
        let record = |line| serde_json::from_str::<Value>(line).unwrap();
        let records: Vec<_> = self.stdout.lines().map(record).collect();
        assert!(records.iter().all(Value::is_object));
        records
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "no {text:?} in {}", self.stderr);
        self
    }
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
pub fn assert_same_scores(a: &Value, b: &Value) {
    for key in MEASURES {
        let (a, b) = (number(&a[key]), number(&b[key]));
        assert!((a - b).abs() < 1e-12, "{key}: {a} against {b}");
    }
}
