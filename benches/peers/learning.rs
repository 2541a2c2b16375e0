//! `learning FOLDER METHOD [DIMENSIONS]` fits FOLDER/items.npy (views x n x d) to the classes in
//! FOLDER/classes.npy (-1 for none), and writes the mapped items beside them.

use std::path::Path;

use isoshape::metric_learning::{Itml, Labels, Lmnn, Mfml, Pca, WithinClassWhitening};
use ndarray::{Array1, Array3, Axis, concatenate};
use ndarray_npy::{read_npy, write_npy};

use crate::{Outcome, best_of};

pub fn run(arguments: &[String]) -> Outcome {
    let [folder, method, rest @ ..] = arguments else {
        return Err("give a folder and a method".into());
    };
    let folder = Path::new(folder);
    let items: Array3<f64> = read_npy(folder.join("items.npy"))?;
    let classes: Array1<i64> = read_npy(folder.join("classes.npy"))?;
    let labels = Labels::partial(classes.iter().map(|&class| (class >= 0).then_some(class)));
    let views: Vec<_> = items.outer_iter().collect();
    let pca = Pca {
        dimensions: rest.first().map_or(Ok(30), |k| k.parse())?,
        ..Pca::default()
    };
    let runs = match method.as_str() {
        "pca" => 5,
        _ if items.len() < 100_000 => 3,
        _ => 1,
    };
    let (seconds, maps) = best_of(runs, || -> Result<_, Box<dyn std::error::Error>> {
        Ok(match method.as_str() {
            "pca" => vec![pca.fit(views[0])?],
            "whitening" => vec![WithinClassWhitening::default().fit(views[0], &labels)?],
            "lmnn" => vec![Lmnn::default().fit(views[0], &labels)?.map],
            "itml" => vec![Itml::default().fit(views[0], &labels)?.map],
            "mfml" => Mfml::default().fit(&views, &labels)?.maps,
            _ => return Err(format!("unknown method {method}").into()),
        })
    });
    let mapped = maps?
        .into_iter()
        .zip(views)
        .map(|(map, view)| map.apply(view));
    let mapped: Vec<_> = mapped.collect::<Result<_, _>>()?;
    let parts: Vec<_> = mapped.iter().map(|part| part.view()).collect();
    write_npy(folder.join("mapped.npy"), &concatenate(Axis(1), &parts)?)?;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let result = serde_json::json!({ "seconds": seconds, "peak": peak.map(str::trim) });
    println!("{result}");
    Ok(())
}
