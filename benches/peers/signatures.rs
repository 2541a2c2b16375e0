//! `signatures FOLDER` times the HKS and WKS of the eigenpairs in FOLDER, with pyFM's ranges, and
//! writes them beside those for the script to compare.

use std::path::Path;

use isoshape::descriptors::{Hks, Wks};
use isoshape::spectral::Spectrum;
use ndarray::Array1;
use ndarray_npy::{read_npy, write_npy};

use crate::{Outcome, best_of};

pub fn run(arguments: &[String]) -> Outcome {
    let folder = Path::new(arguments.first().ok_or("give a folder")?);
    let values: Array1<f64> = read_npy(folder.join("values.npy"))?;
    let (low, high) = (values[1].ln(), values[values.len() - 1].ln());
    let vectors = read_npy(folder.join("vectors.npy"))?;
    let masses = read_npy(folder.join("masses.npy"))?;
    let spectrum = Spectrum::from_eigenpairs(values, vectors, masses, 1)?;

    // pyFM makes σ 7% of the range, and trims 2σ from each end.
    let sigma = 0.07 * (high - low);
    let (first, last) = (low + 2.0 * sigma, high - 2.0 * sigma);
    let wks = Wks {
        range: Some([first, last]),
        sigma: sigma / ((last - first) / 99.0),
        ..Wks::default()
    };
    let (hks_seconds, hks) = best_of(10, || Hks::default().compute(&spectrum));
    let (wks_seconds, wks) = best_of(10, || wks.compute(&spectrum));
    write_npy(folder.join("HKS.npy"), &hks?)?;
    write_npy(folder.join("WKS.npy"), &wks?)?;
    println!(
        "{}",
        serde_json::json!({ "HKS": hks_seconds, "WKS": wks_seconds })
    );
    Ok(())
}
