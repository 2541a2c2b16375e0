use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use isoshape::mesh_io::read;
use isoshape::mesh_ops::{RepairReport, Size, drop_specks, repair};
use serde::Serialize;

use crate::batch::{each_file, mesh_files};
use crate::console::{Console, plain};
use crate::table::significant;

/// Show each mesh as read, and what repair changes
#[derive(clap::Args)]
pub struct Args {
    /// Mesh files, or folders of them
    #[arg(required = true, value_name = "MESH")]
    meshes: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Record {
    file: String,
    vertices: usize,
    triangles: usize,
    area: f64,
    repair: RepairReport,
    repaired: Repaired,
}

#[derive(Serialize)]
struct Repaired {
    vertices: usize,
    triangles: usize,
    pieces: usize,
    specks: usize,
    #[serde(flatten)]
    size: Size,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let files = mesh_files(&self.meshes, console);
        each_file(&files, "reading", console, inspect, |record| {
            console.result(&record, &record)
        })
    }
}

fn inspect(file: &Path) -> Result<Record> {
    let mesh = read(file)?;
    let repaired = repair(&mesh)?;
    Ok(Record {
        file: file.display().to_string(),
        vertices: mesh.vertices().len(),
        triangles: mesh.faces().len(),
        area: mesh.area(),
        repair: repaired.report,
        repaired: Repaired {
            vertices: repaired.mesh.vertices().len(),
            triangles: repaired.mesh.faces().len(),
            pieces: repaired.mesh.pieces().count,
            specks: drop_specks(&repaired.mesh).1,
            size: Size::of(&repaired.mesh),
        },
    })
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let counts = |vertices, triangles, area| {
            let area = significant(area, 6);
            format!("{vertices} vertices, {triangles} triangles, area {area}")
        };
        let after = &self.repaired;
        writeln!(f, "{}", plain(&self.file))?;
        let before = counts(self.vertices, self.triangles, self.area);
        writeln!(f, "  as read   {before}\n  repair    {}", self.repair)?;
        if !self.repair.is_clean() {
            let after = counts(after.vertices, after.triangles, after.size.area);
            writeln!(f, "  repaired  {after}")?;
        }
        write!(f, "  pieces    {}", after.pieces)?;
        if after.specks > 0 {
            write!(f, ", of which retrieval drops {} as specks", after.specks)?;
        }
        write!(f, "\n  extent    {}", significant(after.size.extent, 6))?;
        match after.size.volume {
            Some(volume) => write!(f, "\n  volume    {}", significant(volume, 6)),
            None => write!(f, "\n  volume    none: open or not orientable"),
        }
    }
}
