//! `alignment pair A B` times the alignment of two mesh files. `alignment duplicates N` times the
//! search for duplicates among N generated shapes, of which every hundredth is a turned copy.

use isoshape::backend::{self, content_hash};
use isoshape::geometry::Size;
use isoshape::matching::{Moments, Tolerance, align};
use isoshape::mesh_ops::{perturb, shapes};
use isoshape::{Collection, DuplicateGroup, Entry, Fingerprint, Model, TriMesh, mesh_io};
use rand::{Rng, SeedableRng};
use serde_json::json;

use crate::Outcome;

const RUNS: u32 = 50;

/// The processor time of this process so far, from Linux's fields utime and stime.
fn processor_seconds() -> Result<f64, Box<dyn std::error::Error>> {
    let status = std::fs::read_to_string("/proc/self/stat")?;
    let fields = status.split(' ').skip(13).take(2);
    Ok(fields.map(str::parse::<f64>).sum::<Result<f64, _>>()? / 100.0)
}

pub fn run(arguments: &[String]) -> Outcome {
    match arguments {
        [job, first, second] if job == "pair" => pair(first, second),
        [job, count] if job == "duplicates" => duplicates(count.parse()?),
        _ => Err("give `pair A B` or `duplicates N`".into()),
    }
}

fn pair(first: &str, second: &str) -> Outcome {
    let (first, second) = (mesh_io::read(first)?, mesh_io::read(second)?);
    let found = align(&first, &second, Tolerance::default())?;
    let start = processor_seconds()?;
    for _ in 0..RUNS {
        std::hint::black_box(align(&first, &second, Tolerance::default())?);
    }
    let seconds = (processor_seconds()? - start) / f64::from(RUNS);
    println!("{}", json!({ "seconds": seconds, "alignment": found }));
    Ok(())
}

/// The shape that `number` is a copy of, or itself.
fn original(number: u64) -> u64 {
    if number % 100 == 99 {
        number - 1
    } else {
        number
    }
}

/// A lumpy, stretched ball of 320 faces.
fn pebble(number: u64) -> TriMesh {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(original(number));
    let sides = [(); 3].map(|()| rng.random_range(1.0..10.0));
    let (vertices, faces) = perturb::noise(&shapes::icosphere(2), 0.3, rng.random()).into_parts();
    let stretch = |vertex: [f64; 3]| [0, 1, 2].map(|axis| vertex[axis] * sides[axis]);
    let mesh = TriMesh::new(vertices.into_iter().map(stretch).collect(), faces);
    perturb::rotate(&mesh.expect("stretching keeps it a mesh"), number)
}

fn duplicates(count: u64) -> Outcome {
    // Describing them all would take far longer than the search, so their fingerprints are
    // mixtures of a few real ones. Their moments and surfaces are their own.
    let describe = |number: u64| Model::default().describe(&pebble(10 * number));
    let bases = (0..12).map(describe).collect::<Result<Vec<_>, _>>()?;
    let (mut entries, mut meshes) = (Vec::new(), Collection::new());
    for number in 0..count {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(!original(number));
        let mut values = bases[0].fingerprint.values().to_vec();
        for base in &bases {
            let weight = rng.random_range(0.0..0.4);
            for (value, other) in values.iter_mut().zip(base.fingerprint.values()) {
                *value += weight * (other - *value);
            }
        }
        let mesh = pebble(number);
        entries.push(Entry {
            id: number.to_string(),
            label: None,
            hash: content_hash(&mesh),
            size: Size::of(&mesh),
            fingerprint: Fingerprint::from_values(values)?,
            moments: Some(Moments::new(&mesh)?),
        });
        meshes.insert_with(number.to_string(), move || Ok(pebble(number)));
    }
    let start = processor_seconds()?;
    let groups = backend::duplicates(&entries, &meshes, Tolerance::default())?;
    let seconds = processor_seconds()? - start;
    let groups = DuplicateGroup::ids_of(groups).len();
    println!("{}", json!({ "seconds": seconds, "groups": groups }));
    Ok(())
}
