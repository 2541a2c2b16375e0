mod files;

use std::fmt;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use isoshape::descriptors::{Normalization, ShapeDna, ValueScale};
use isoshape::mesh_io::read;
use isoshape::mesh_ops::repair;
use isoshape::spectral::{Discretization, Eigensolver, Evidence, Laplacian, Mass};
use serde::Serialize;

use self::files::Outputs;
use crate::arguments::{choice, normalization};
use crate::batch::{each_file, mesh_files};
use crate::console::{Console, plain};
use crate::table::significant;

/// Compute the lowest Laplace-Beltrami eigenpairs of each mesh
#[derive(clap::Args)]
pub struct Args {
    /// Mesh files, or folders of them. They are repaired, but never simplified or rescaled
    #[arg(required = true, value_name = "MESH")]
    meshes: Vec<PathBuf>,
    /// How many eigenpairs, zero modes included
    #[arg(short, default_value = "100")]
    k: NonZero<usize>,
    /// The triangulation that the cotangent formula is applied to
    #[arg(long, default_value = "delaunay",
          value_parser = choice::<Discretization>(["delaunay", "cotan"]))]
    laplacian: Discretization,
    /// The mass matrix
    #[arg(long, default_value = "lumped", value_parser = choice::<Mass>(["lumped", "consistent"]))]
    mass: Mass,
    /// The bound on each pair's residual [default: enough for eigenvalues within 1e-5 relative]
    #[arg(long, value_name = "T", value_parser = tolerance, allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Also give ShapeDNA: the non-zero eigenvalues with the size removed in this way
    #[arg(long, value_parser = normalization())]
    normalization: Option<Normalization>,
    /// Write each mesh's eigenvectors as DIR/<stem>.npy, with eigenvalues and masses beside it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let valid = text.parse().ok().filter(|t| (1e-12..=0.1).contains(t));
    valid.ok_or("give a number from 1e-12 to 0.1")
}

#[derive(Serialize)]
struct Record {
    file: String,
    vertices: usize,
    area: f64,
    zero_modes: usize,
    seconds: f64,
    evidence: Option<Evidence>,
    eigenvalues: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shape_dna: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    out: Option<String>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let files = mesh_files(&self.meshes, console);
        let outputs = self
            .out
            .as_deref()
            .map(|dir| Outputs::new(dir, &files, self.mass))
            .transpose()?;
        let solve = |file: &Path| self.solve(file, outputs.as_ref());
        each_file(&files, "solving", console, solve, |record| {
            let (file, found) = (&record.file, record.eigenvalues.len());
            if found < self.k.get() {
                console.warn(format_args!("{file} has only {found} eigenpairs"));
            }
            console.result(&record, &record)
        })
    }

    fn solve(&self, file: &Path, outputs: Option<&Outputs>) -> Result<Record> {
        let repaired = repair(&read(file)?)?;
        let mesh = &repaired.mesh;
        let solver = Eigensolver::default();
        let solver = self.tolerance.map_or(solver, |t| solver.tolerance(t));
        let start = Instant::now();
        let laplacian = Laplacian::with_mass(mesh, self.laplacian, self.mass)?;
        let spectrum = solver.solve(&laplacian, self.k.get())?;
        let seconds = start.elapsed().as_secs_f64();

        let shape_dna = self.normalization.map(|normalization| {
            let dna = ShapeDna {
                count: spectrum.eigenvalues().len() - spectrum.zero_modes(),
                normalization,
                values: ValueScale::Linear,
            };
            dna.compute(mesh, &spectrum).map(|values| values.to_vec())
        });
        Ok(Record {
            file: file.display().to_string(),
            vertices: mesh.vertices().len(),
            area: spectrum.area(),
            zero_modes: spectrum.zero_modes(),
            seconds,
            evidence: spectrum.evidence(),
            eigenvalues: spectrum.eigenvalues().to_vec(),
            shape_dna: shape_dna.transpose()?,
            out: outputs
                .map(|outputs| outputs.write(file, &repaired, &laplacian, &spectrum))
                .transpose()?,
        })
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (file, k) = (plain(&self.file), self.eigenvalues.len());
        let (n, seconds) = (self.vertices, self.seconds);
        write!(
            f,
            "{file}: {k} eigenpairs of {n} vertices in {seconds:.3} s"
        )?;
        if let Some(evidence) = self.evidence {
            write!(f, "; residual {:.1e}, none skipped", evidence.residual)?;
        }
        columns(f, &self.eigenvalues)?;
        if let Some(values) = &self.shape_dna {
            f.write_str("\n  ShapeDNA:")?;
            columns(f, values)?;
        }
        self.out
            .iter()
            .try_for_each(|out| write!(f, "\n  wrote {}", plain(out)))
    }
}

fn columns(f: &mut fmt::Formatter, values: &[f64]) -> fmt::Result {
    for line in values.chunks(6) {
        writeln!(f)?;
        line.iter()
            .try_for_each(|&value| write!(f, " {:>12}", significant(value, 6)))?;
    }
    Ok(())
}
