//! Repair, simplification, sampling and generation, on generated creatures.

mod common;

use criterion::{Criterion, SamplingMode, Throughput};
use isoshape_mesh_ops::{
    Creature, Size, Species, close_holes, drop_specks, orient, perturb, repair, resample,
    sample_surface, shapes, simplify, subdivide, vertex_normals,
};

const BUDGET: usize = 1200;

fn stages(criterion: &mut Criterion) {
    for faces in [20_000, 100_000, 1_000_000] {
        let creature = Creature::new(Species::Horse).pose(1);
        let mesh = creature.mesh(faces / 2);
        let (soup, holed) = (perturb::soup(&mesh), perturb::holes(&mesh, 0.02, 1));
        let shuffled = perturb::shuffle(&mesh, 1);
        let mut group = criterion.benchmark_group(format!("mesh_ops/{faces}-faces"));
        group
            .throughput(Throughput::Elements(faces as u64))
            .sampling_mode(SamplingMode::Flat);
        group.bench_function("repair", |b| b.iter(|| repair(&mesh)));
        group.bench_function("repair-soup", |b| b.iter(|| repair(&soup)));
        // The middle size is there to show that repair is linear.
        if faces == 100_000 {
            continue;
        }
        group.bench_function("drop-specks", |b| b.iter(|| drop_specks(&mesh)));
        group.bench_function("close-holes", |b| b.iter(|| close_holes(&holed)));
        group.bench_function("simplify", |b| b.iter(|| simplify(&mesh, BUDGET)));
        group.bench_function("resample-shuffled", |b| {
            b.iter(|| resample(&shuffled, BUDGET))
        });
        group.bench_function("subdivide", |b| b.iter(|| subdivide(&mesh)));
        group.bench_function("orient", |b| b.iter(|| orient(&mesh)));
        group.bench_function("normals", |b| b.iter(|| vertex_normals(&mesh)));
        group.bench_function("sample", |b| b.iter(|| sample_surface(&mesh, 5000, 1)));
        group.bench_function("size", |b| b.iter(|| Size::of(&mesh)));
        group.bench_function("creature", |b| b.iter(|| creature.mesh(faces / 2)));
    }
    let (cuboid, ant) = (
        shapes::cuboid([1.0, 2.0, 0.1]),
        Creature::new(Species::Ant).pose(1),
    );
    criterion.bench_function("mesh_ops/resample-box", |b| {
        b.iter(|| resample(&cuboid, BUDGET))
    });
    criterion.bench_function("mesh_ops/creature-1000", |b| b.iter(|| ant.mesh(1000)));
}

fn main() {
    common::run(stages);
}
