//! Distance matrices on disk, and the file beside each that says what its rows are.

use std::collections::HashSet;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use isoshape_numerics::DistanceMatrix;
use ndarray::{Array2, ShapeBuilder};
use ndarray_npy::{WriteNpyExt, npy::header::Header};

use crate::label_source::has_extension;
use crate::table::{decode, read_csv, write_csv};
use crate::{Error, RowOrder, matrix_text};

/// What is known of a matrix's rows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RowIdentity {
    /// The id of each.
    Ids(Vec<String>),
    /// Only the order that they should be in.
    Order(RowOrder),
    /// Nothing.
    Unknown,
}

/// A distance matrix and its rows. Keep the two together when writing a matrix made from another.
#[derive(Debug, Clone, PartialEq)]
pub struct MatrixFile {
    /// n x n.
    pub distances: DistanceMatrix,
    /// Which item each row and column is.
    pub rows: RowIdentity,
}

impl MatrixFile {
    /// The extensions that [`write`](Self::write) knows.
    pub const EXTENSIONS: [&str; 4] = ["npy", "matrix", "txt", "csv"];

    /// Reads `.npy`, binary `.matrix` or text, with the ids file if there is one.
    ///
    /// Without ids the rows are in `order`, if given, or else in the order customary for the format.
    pub fn read(path: impl AsRef<Path>, order: Option<RowOrder>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        let (values, own_rows) = if bytes.starts_with(b"\x93NUMPY") || has_extension(path, "npy") {
            (
                parse_npy(&bytes).map_err(|cause| Error::file(path, cause))?,
                RowIdentity::Unknown,
            )
        } else {
            // Some tools call their text matrices `.matrix` too. A binary one holds zero bytes.
            match decode(path, &bytes) {
                Err(_) if has_extension(path, "matrix") => (
                    parse_binary(path, &bytes)?,
                    RowIdentity::Order(RowOrder::Labels),
                ),
                text => matrix_text::parse(path, &text?)?,
            }
        };
        drop(bytes);
        let distances = DistanceMatrix::new(values).map_err(|cause| Error::file(path, cause))?;
        let rows = match (
            read_rows(&Self::ids_path(path), distances.len())?,
            own_rows,
            order,
        ) {
            (Some(RowIdentity::Ids(beside)), RowIdentity::Ids(own), _) if beside != own => {
                return Err(Error::file(
                    path,
                    "its row names are not those in its ids file; remove the stale one",
                ));
            }
            (Some(ids @ RowIdentity::Ids(_)), ..) | (_, ids @ RowIdentity::Ids(_), _) => ids,
            (.., Some(order)) => RowIdentity::Order(order),
            (Some(rows), ..) | (None, rows, _) => rows,
        };
        Ok(Self { distances, rows })
    }

    /// Writes `.npy` (f64), `.matrix` (binary f32), `.txt` or `.csv`, by the extension of `path`,
    /// and writes or removes the ids file to match.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (path, values) = (path.as_ref(), self.distances.view());
        let format = Self::EXTENSIONS
            .into_iter()
            .find(|end| has_extension(path, end));
        let format =
            format.ok_or_else(|| Error::file(path, "name a .npy, .matrix, .txt or .csv file"))?;
        if let RowIdentity::Ids(ids) = &self.rows {
            Error::check_count("ids", ids.len(), self.distances.len())?;
        }
        let fits = |&x: &f64| x == 0.0 || (x as f32).is_normal();
        if format == "matrix"
            && let Some(x) = values.iter().find(|x| !fits(x))
        {
            return Err(Error::file(
                path,
                format!("the distance {x:e} does not fit f32; write .npy"),
            ));
        }
        let beside = Self::ids_path(path);
        let write = || -> std::io::Result<()> {
            let mut out = BufWriter::new(std::fs::File::create(path)?);
            // Old ids must not outlive a failure below and pass for those of the new rows.
            if beside.exists() {
                std::fs::remove_file(&beside)?;
            }
            match format {
                "npy" => values.write_npy(&mut out).map_err(std::io::Error::other)?,
                "matrix" => values
                    .iter()
                    .try_for_each(|&x| out.write_all(&(x as f32).to_le_bytes()))?,
                _ => {
                    let gap = if format == "csv" { ',' } else { ' ' };
                    for ((_, column), x) in values.indexed_iter() {
                        write!(
                            out,
                            "{x:?}{}",
                            if column + 1 < values.ncols() {
                                gap
                            } else {
                                '\n'
                            }
                        )?;
                    }
                }
            }
            out.flush()
        };
        write().map_err(Error::io(path))?;
        match &self.rows {
            RowIdentity::Ids(ids) => write_csv(
                beside,
                ["id"]
                    .into_iter()
                    .chain(ids.iter().map(String::as_str))
                    .map(|id| [id]),
            ),
            RowIdentity::Order(order) => write_csv(beside, [["order"], [order.name()]]),
            // A binary file on its own would imply the label file's order.
            RowIdentity::Unknown if format == "matrix" => {
                write_csv(beside, [["order"], ["unknown"]])
            }
            RowIdentity::Unknown => Ok(()),
        }
    }

    /// The ids file of the matrix at `path`: `D.npy.ids.csv` for `D.npy`.
    pub fn ids_path(path: impl AsRef<Path>) -> PathBuf {
        path.as_ref().with_added_extension("ids.csv")
    }
}

fn read_rows(path: &Path, n: usize) -> Result<Option<RowIdentity>, Error> {
    if !path.try_exists().map_err(Error::io(path))? {
        return Ok(None);
    }
    if let Ok([row]) = read_csv(path, &["order"]).as_deref() {
        match row.cell(0).parse() {
            Ok(order) => return Ok(Some(RowIdentity::Order(order))),
            _ if row.cell(0) == "unknown" => return Ok(Some(RowIdentity::Unknown)),
            _ => {}
        }
    }
    let mut rows = read_csv(path, &["id"])?;
    if rows.len() > n {
        rows.retain(|row| row.filled().count() > 0);
    }
    if rows.len() != n {
        let cause = format!(
            "it has {} ids, and the matrix {n} rows; remove it if it is stale",
            rows.len()
        );
        return Err(Error::file(path, cause));
    }
    let mut seen = HashSet::new();
    if let Some(row) = rows.iter().find(|row| !seen.insert(row.cell(0))) {
        return Err(Error::line(
            path,
            row.line,
            format!("{:?} is listed twice", row.cell(0)),
        ));
    }
    Ok(Some(RowIdentity::Ids(
        rows.iter().map(|row| row.cell(0).into()).collect(),
    )))
}

fn numbers<const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> f64) -> Option<Vec<f64>> {
    let (whole, rest) = bytes.as_chunks();
    rest.is_empty()
        .then(|| whole.iter().copied().map(number).collect())
}

fn parse_npy(mut bytes: &[u8]) -> Result<Array2<f64>, String> {
    let header =
        Header::from_reader(&mut bytes).map_err(|cause| format!("not a .npy file: {cause}"))?;
    let [rows, columns] = header.shape[..] else {
        return Err(format!(
            "expected an n x n array, not one of shape {:?}",
            header.shape
        ));
    };
    let values = match header
        .type_descriptor
        .as_string()
        .map_or("", String::as_str)
    {
        "<f8" => numbers(bytes, f64::from_le_bytes),
        ">f8" => numbers(bytes, f64::from_be_bytes),
        "<f4" => numbers(bytes, |x| f32::from_le_bytes(x).into()),
        ">f4" => numbers(bytes, |x| f32::from_be_bytes(x).into()),
        "<i8" => numbers(bytes, |x| i64::from_le_bytes(x) as f64),
        "<i4" => numbers(bytes, |x| i32::from_le_bytes(x).into()),
        _ => {
            return Err(format!(
                "its type is {}; save it as float32 or float64",
                header.type_descriptor
            ));
        }
    };
    let shape = (rows, columns).set_f(header.layout.is_fortran());
    values
        .and_then(|values| Array2::from_shape_vec(shape, values).ok())
        .ok_or_else(|| {
            format!(
                "{} bytes of data do not make {rows} x {columns} values; is it cut short?",
                bytes.len()
            )
        })
}

fn parse_binary(path: &Path, bytes: &[u8]) -> Result<Array2<f64>, Error> {
    let n = (bytes.len() / 4).isqrt();
    let values = numbers(bytes, |x| f32::from_le_bytes(x).into());
    values
        .and_then(|values| Array2::from_shape_vec((n, n), values).ok())
        .ok_or_else(|| {
            Error::file(
                path,
                format!(
                    "{} bytes are not n x n f32 values; is it cut short?",
                    bytes.len()
                ),
            )
        })
}
