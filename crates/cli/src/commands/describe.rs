use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use isoshape::descriptors::{Normalization, Signature};
use isoshape::eval::write_csv;
use isoshape::mesh_io::{self, TriMesh, VertexData};
use isoshape::{ViewSource, signature};
use serde_json::{Value, json};

use crate::arguments::normalization;
use crate::console::{Console, plain, usage};
use crate::destination::Destination;

/// Write a mesh's signature as .npy, .csv or a coloured .ply
#[derive(clap::Args)]
pub struct Args {
    /// A mesh file
    mesh: PathBuf,
    /// The descriptor
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(ViewSource::NAMES))]
    descriptor: String,
    /// A .npy or .csv file, or a .ply file for a descriptor with values at each vertex
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How shape-dna removes size [default: area]
    #[arg(long, value_parser = normalization())]
    normalization: Option<Normalization>,
    /// A setting of the descriptor, as in a recipe: `--set count=20`. May be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<(String, Value)>,
    /// The column, from 0, that colours a .ply [default: the middle one]
    #[arg(long, value_name = "N")]
    column: Option<usize>,
}

fn setting(text: &str) -> Result<(String, Value), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    let value = serde_json::from_str(value).unwrap_or_else(|_| value.trim().into());
    Ok((key.trim().into(), value))
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let source = self.source()?;
        let out = Destination::new(&self.out, &["npy", "csv", "ply"], &[&self.mesh])?;
        if self.column.is_some() && out.extension() != "ply" {
            return Err(usage("--column chooses the colours of a .ply file"));
        }
        let mesh = mesh_io::read(&self.mesh)?;
        let file = self.mesh.to_string_lossy();
        let signature = signature(&mesh, &source).with_context(|| file.to_string())?;
        let rows = signature.rows();
        match (out.extension().as_str(), &signature) {
            ("npy", Signature::PerShape(values)) => out.write_npy(values)?,
            ("npy", _) => out.write_npy(&rows)?,
            ("csv", _) => {
                let cells = rows
                    .outer_iter()
                    .map(|row| row.into_iter().map(f32::to_string));
                out.write_with(|draft| Ok(write_csv(draft, cells)?))?;
            }
            _ => self.write_colored(&mesh, &signature, &out)?,
        }

        let per = match signature {
            Signature::PerShape(_) => "shape",
            Signature::PerVertex(_) => "vertex",
            Signature::PerPoint(_) => "point",
        };
        let (rows, columns) = rows.dim();
        let record = json!({
            "file": file,
            "descriptor": self.descriptor,
            "settings": source,
            "per": per,
            "rows": rows,
            "columns": columns,
            "out": self.out.to_string_lossy(),
        });
        let out = plain(self.out.display());
        let text = format!("wrote {rows} x {columns} values, a row per {per}, to {out}");
        console.result(&record, text)
    }

    fn source(&self) -> Result<ViewSource> {
        let mut settings: serde_json::Map<_, _> = self.set.iter().cloned().collect();
        settings.insert("kind".into(), json!(self.descriptor));
        if let Some(normalization) = self.normalization {
            settings.insert("normalization".into(), json!(normalization));
        }
        serde_json::from_value(settings.into())
            .map_err(|cause| usage(format!("the settings of {}: {cause}", self.descriptor)))
    }

    fn write_colored(
        &self,
        mesh: &TriMesh,
        signature: &Signature,
        out: &Destination,
    ) -> Result<()> {
        let name = &self.descriptor;
        let Signature::PerVertex(rows) = signature else {
            return Err(usage(format!(
                "{name} has no values at the vertices to colour; write .npy or .csv"
            )));
        };
        let columns: Vec<(String, Vec<f64>)> = (rows.columns().into_iter().enumerate())
            .map(|(j, column)| (format!("value_{j}"), column.mapv(f64::from).to_vec()))
            .collect();
        let Some((_, shown)) = columns.get(self.column.unwrap_or(columns.len() / 2)) else {
            let last = columns.len() - 1;
            return Err(usage(format!("{name} has the columns 0 to {last}")));
        };
        let mut values = vec![("quality", &shown[..])];
        values.extend(
            columns
                .iter()
                .map(|(name, column)| (name.as_str(), &column[..])),
        );
        let data = VertexData {
            colors: Some(&mesh_io::color_scale(shown)),
            values: &values,
        };
        out.write(mesh_io::to_bytes(mesh, mesh_io::Format::Ply, data)?)
    }
}
