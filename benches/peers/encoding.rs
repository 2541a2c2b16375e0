//! `encoding FOLDER K JOB SEED` times one job on FOLDER/points.npy with K words, and writes what it
//! fitted beside it, for the script to judge.

use std::path::Path;

use isoshape::encoding::{Assignment, GmmParams, KMeans};
use ndarray::{Array1, Array2, s};
use ndarray_npy::{read_npy, write_npy};

use crate::{Outcome, best_of};

pub fn run(arguments: &[String]) -> Outcome {
    let [folder, k, job, seed] = arguments else {
        return Err("give a folder, a word count, a job and a seed".into());
    };
    let (folder, k, seed) = (Path::new(folder), k.parse()?, seed.parse()?);
    let points: Array2<f32> = read_npy(folder.join("points.npy"))?;
    let weights = Array1::ones(points.nrows());
    let first = |count: usize| (points.slice(s![..count, ..]), weights.slice(s![..count]));
    let (fitting, encoding) = if job == "kmeans" {
        let settings = KMeans {
            words: k,
            seed,
            ..KMeans::default()
        };
        let (fitting, codebook) = best_of(2, || settings.fit(points.view(), weights.view()));
        let (codebook, (points, weights)) = (codebook?, first(10_000));
        write_npy(folder.join("means.npy"), &codebook.words())?;
        let (encoding, bag) = best_of(10, || codebook.bag(points, weights, Assignment::Soft));
        bag?;
        (fitting, encoding)
    } else {
        let settings = GmmParams {
            components: k,
            seed,
            ..GmmParams::default()
        };
        let (fitting, gmm) = best_of(1, || settings.fit(points.view(), weights.view()));
        let (gmm, (points, weights)) = (gmm?, first(5_000));
        write_npy(folder.join("priors.npy"), &gmm.priors())?;
        write_npy(folder.join("means.npy"), &gmm.means())?;
        write_npy(folder.join("deviations.npy"), &gmm.deviations())?;
        let (encoding, vector) = best_of(5, || gmm.super_vector(points, weights));
        vector?;
        (fitting, encoding)
    };
    println!(
        "{}",
        serde_json::json!({ "fitting": fitting, "encoding": encoding })
    );
    Ok(())
}
