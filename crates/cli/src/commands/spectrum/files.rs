//! What `spectrum --out` writes, and under which names.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::canonicalize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use isoshape::mesh_ops::Repaired;
use isoshape::ndarray::Array2;
use isoshape::spectral::{Laplacian, Mass, Spectrum};

use crate::destination::{Destination, make_folder};

/// The last is written only for consistent mass, which the vertex masses do not determine.
const ENDINGS: [&str; 4] = ["npy", "eigenvalues.npy", "masses.npy", "mass-matrix.npy"];

/// The files of each mesh, in the order of [`ENDINGS`].
pub struct Outputs(HashMap<PathBuf, Vec<Destination>>);

impl Outputs {
    pub fn new(dir: &Path, meshes: &[PathBuf], mass: Mass) -> Result<Self> {
        make_folder(dir)?;
        let endings = &ENDINGS[..if mass == Mass::Consistent { 4 } else { 3 }];
        // A mesh that is not there is reported when its turn comes.
        let places: BTreeSet<_> = meshes.iter().filter_map(|mesh| place(mesh)).collect();
        let (mut outputs, mut owners) = (HashMap::new(), HashMap::new());
        for (mesh, stem) in stems(&places) {
            let stem = dir.join(stem);
            make_folder(stem.parent().unwrap_or(dir))?;
            let mut files = Vec::new();
            for path in endings.iter().map(|end| stem.with_added_extension(end)) {
                if let Some(other) = owners.insert(path.clone(), mesh) {
                    let [a, b, path] = [other, mesh, &path].map(Path::display);
                    bail!("{a} and {b} would both write {path}; rename one");
                }
                files.push(Destination::new(&path, &["npy"], &[])?);
            }
            outputs.insert(mesh.to_owned(), files);
        }
        Ok(Self(outputs))
    }

    /// Writes everything in the file's vertex order, and returns the eigenvectors' path.
    pub fn write(
        &self,
        mesh: &Path,
        repaired: &Repaired,
        laplacian: &Laplacian,
        spectrum: &Spectrum,
    ) -> Result<String> {
        let files = place(mesh).and_then(|place| self.0.get(&place));
        let files = files.context("it was moved during the run")?;
        files[0].write_npy(&repaired.input_rows(spectrum.eigenvectors()))?;
        files[1].write_npy(&spectrum.eigenvalues())?;
        files[2].write_npy(&repaired.input_shares(spectrum.masses()))?;
        if let Some(file) = files.get(3) {
            let sources = repaired.input_vertices();
            let entries = laplacian
                .mass_entries()
                .map(|(i, j, value)| [sources[i] as f64, sources[j] as f64, value]);
            file.write_npy(&Array2::from(entries.collect::<Vec<_>>()))?;
        }
        Ok(files[0].path().display().to_string())
    }
}

/// The file under its own name in its real folder, so that no `..` reaches an output path.
fn place(mesh: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(mesh)
        .ok()
        .filter(|path| path.exists())?;
    Some(canonicalize(path.parent()?).ok()?.join(path.file_name()?))
}

/// Each mesh's stem. Those that collide keep the folders in which they differ, and their
/// extensions if that is not enough. Some file systems ignore case, so this does too.
fn stems(meshes: &BTreeSet<PathBuf>) -> Vec<(&Path, PathBuf)> {
    let folded = |path: &Path| path.with_extension("").to_string_lossy().to_lowercase();
    let mut groups = BTreeMap::<_, Vec<&Path>>::new();
    let mut in_one_folder = HashMap::<_, usize>::new();
    for mesh in meshes {
        let name = Path::new(mesh.file_name().unwrap_or_default());
        groups.entry(folded(name)).or_default().push(mesh);
        *in_one_folder.entry(folded(mesh)).or_default() += 1;
    }
    let mut stems = Vec::new();
    for group in groups.values() {
        let shared = (group[0].ancestors().skip(1))
            .find(|folder| group.iter().all(|mesh| mesh.starts_with(folder)));
        // On Windows, meshes on two drives share not even a root.
        let shared = shared.map_or(2, |folder| folder.iter().count());
        stems.extend(group.iter().map(|&mesh| {
            let below: PathBuf = mesh.iter().skip(shared).collect();
            match in_one_folder[&folded(mesh)] {
                1 => (mesh, below.with_extension("")),
                _ => (mesh, below),
            }
        }));
    }
    stems
}
