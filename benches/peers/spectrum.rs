//! The eigensolver, the Laplacians and geodesics, each timed from vertices and faces.

use isoshape::mesh_io::{self, TriMesh};
use isoshape::mesh_ops::{Creature, Species, repair};
use isoshape::spectral::{Discretization, Eigensolver, Error, HeatGeodesics, Laplacian, Mass};
use rayon::prelude::*;
use serde_json::{Value, from_value, json};

use crate::{Outcome, best_of};

pub fn run(arguments: &[String]) -> Outcome {
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let result = match arguments[..] {
        ["prepare", source, out] => {
            let mesh = match source.parse() {
                Ok(vertices) => Creature::new(Species::Horse).pose(1).mesh(vertices),
                Err(_) => repair(&mesh_io::read(source)?)?.mesh,
            };
            mesh_io::write(out, &mesh)?;
            json!({ "vertices": mesh.vertices().len() })
        }
        ["solve", path, runs, k, tolerance, discretization, mass] => {
            let (mesh, k) = (mesh_io::read(path)?, k.parse()?);
            let discretization = from_value(json!(discretization))?;
            let mass: Mass = from_value(json!(mass))?;
            let solver = match tolerance {
                "default" => Eigensolver::default(),
                tolerance => Eigensolver::default().tolerance(tolerance.parse()?),
            };
            let (seconds, values) = best_of(runs.parse()?, || {
                let spectrum = solver.solve(&Laplacian::with_mass(&mesh, discretization, mass)?, k);
                spectrum.map(|spectrum| spectrum.eigenvalues().to_vec())
            });
            json!({ "seconds": seconds, "eigenvalues": values?, "peak": peak_bytes() })
        }
        ["batch", ref paths @ ..] => {
            let meshes = paths
                .iter()
                .map(mesh_io::read)
                .collect::<Result<Vec<_>, _>>()?;
            let solve = |mesh| isoshape::spectral::Spectrum::compute(mesh, 100).map(drop);
            let (seconds, done) =
                best_of(3, || meshes.par_iter().with_max_len(1).try_for_each(solve));
            done?;
            json!({ "seconds": seconds })
        }
        ["laplacian", path] => {
            let mesh = mesh_io::read(path)?;
            let (seconds, done) = best_of(5, || Laplacian::new(&mesh, Discretization::Delaunay));
            done?;
            json!({ "seconds": seconds })
        }
        ["geodesics", path, sources] => {
            let (mesh, sources) = (mesh_io::read(path)?, Vec::from_iter(0..sources.parse()?));
            let (seconds, distances) = best_of(3, || {
                HeatGeodesics::new(&Laplacian::new(&mesh, Discretization::Delaunay)?)?
                    .distances(&sources)
            });
            json!({ "seconds": seconds, "first": distances?.row(0).to_vec() })
        }
        ["phases", path] => phases(&mesh_io::read(path)?)?,
        _ => return Err(format!("unknown arguments {arguments:?}").into()),
    };
    println!("{result}");
    Ok(())
}

/// The best time of each phase of 100 pairs at the default tolerance, with its work.
fn phases(mesh: &TriMesh) -> Result<Value, Error> {
    let (seconds, laplacian) = best_of(9, || Laplacian::new(mesh, Discretization::Cotan));
    let laplacian = laplacian?;
    let mut best = Eigensolver::default().profile(&laplacian, 100)?;
    for _ in 0..8 {
        for (best, phase) in best
            .iter_mut()
            .zip(Eigensolver::default().profile(&laplacian, 100)?)
        {
            best.seconds = best.seconds.min(phase.seconds);
        }
    }
    let entries = laplacian.stiffness_entries().count() * (size_of::<f64>() + size_of::<u32>());
    let bytes = size_of_val(mesh.vertices()) + size_of_val(mesh.faces()) + entries;
    let assembly = json!({ "name": "assembly", "seconds": seconds, "products": 0, "bytes": bytes });
    Ok(std::iter::once(assembly)
        .chain(best.iter().map(|phase| json!(phase)))
        .collect())
}

/// The most memory that this process has held, on Linux.
fn peak_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}
