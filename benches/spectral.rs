//! Laplacians, eigenpairs, what is done with them, and geodesics, on generated creatures.

mod common;

use criterion::{Criterion, SamplingMode};
use isoshape_mesh_ops::{Creature, Species};
use isoshape_spectral::{
    Discretization, Eigensolver, HeatGeodesics, Laplacian, Mass, SpectralDistance,
};
use ndarray::Array2;

fn stages(criterion: &mut Criterion) {
    for vertices in [1_200, 10_000] {
        let mesh = Creature::new(Species::Horse).pose(1).mesh(vertices);
        let mut group = criterion.benchmark_group(format!("spectral/{vertices}-vertices"));
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function("cotan", |b| {
            b.iter(|| Laplacian::new(&mesh, Discretization::Cotan))
        });
        group.bench_function("delaunay", |b| {
            b.iter(|| Laplacian::new(&mesh, Discretization::Delaunay))
        });

        let with_mass = |mass| Laplacian::with_mass(&mesh, Discretization::Delaunay, mass).unwrap();
        let (lumped, consistent) = (with_mass(Mass::Lumped), with_mass(Mass::Consistent));
        let solver = Eigensolver::default();
        for (name, solver, laplacian, k) in [
            ("10-pairs", solver, &lumped, 10),
            ("100-pairs", solver, &lumped, 100),
            ("300-pairs", solver, &lumped, 300),
            ("100-pairs-at-1e-8", solver.tolerance(1e-8), &lumped, 100),
            ("100-pairs-consistent-mass", solver, &consistent, 100),
        ] {
            group.bench_function(name, |b| b.iter(|| solver.solve(laplacian, k).unwrap()));
        }

        let spectrum = solver.solve(&lumped, 100).unwrap();
        let (coordinates, sources) = (
            Array2::from(mesh.vertices().to_vec()),
            Vec::from_iter(0..64),
        );
        group.bench_function("diffuse", |b| {
            b.iter(|| spectrum.diffuse(coordinates.view(), 0.01))
        });
        group.bench_function("project-and-reconstruct", |b| {
            b.iter(|| spectrum.reconstruct(spectrum.project(coordinates.view())?.view()))
        });
        group.bench_function("biharmonic-from-64", |b| {
            b.iter(|| spectrum.distances(SpectralDistance::Biharmonic, &sources))
        });
        let geodesics = HeatGeodesics::new(&lumped).unwrap();
        group.bench_function("geodesics-set-up", |b| {
            b.iter(|| HeatGeodesics::new(&lumped))
        });
        group.bench_function("geodesics-from-64", |b| {
            b.iter(|| geodesics.distances(&sources))
        });
        group.finish();
    }
}

fn main() {
    common::run(stages);
}
