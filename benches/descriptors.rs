//! Every descriptor, given the spectrum, on generated creatures.

mod common;

use criterion::{BatchSize, Criterion, SamplingMode};
use isoshape::ViewSource;
use isoshape::descriptors::Surface;
use isoshape::mesh_ops::{Creature, Species};

/// These share geodesics, which a surface keeps once the first of them has asked.
const GEODESIC: [&str; 2] = ["geodesic-balls", "sd-gdm"];

fn descriptors(criterion: &mut Criterion) {
    for vertices in [1_000, 10_000] {
        let mesh = Creature::new(Species::Horse).pose(1).mesh(vertices);
        let surface = |pairs| Surface::new(mesh.clone(), Default::default(), pairs).unwrap();
        let shared = surface(100);
        let mut group = criterion.benchmark_group(format!("descriptors/{vertices}-vertices"));
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function("surface", |b| b.iter(|| surface(100)));
        for &name in ViewSource::NAMES {
            let source = ViewSource::named(name).unwrap();
            let descriptor = source.descriptor().unwrap();
            let describe = |surface: &Surface| descriptor.describe(surface).unwrap();
            group.bench_function(name, |b| {
                if GEODESIC.contains(&name) {
                    b.iter_batched_ref(|| surface(2), |s| describe(s), BatchSize::PerIteration)
                } else {
                    b.iter(|| describe(&shared))
                }
            });
        }
    }
}

fn main() {
    common::run(descriptors);
}
