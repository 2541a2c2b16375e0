//! A descriptor of one's own as an extra view, in one's own thread pool, with progress and a way
//! to cancel.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use isoshape::descriptors::{Descriptor, Error, Signature, Surface};
use isoshape::mesh_ops::{Creature, Species};
use isoshape::{Collection, Encoding, Recipe, View, ndarray};

/// The size of the two lowest modes at each vertex: large at the ends of the longest limbs.
struct Extremity;

impl Descriptor for Extremity {
    fn name(&self) -> &str {
        "extremity"
    }

    fn version(&self) -> u32 {
        1
    }

    fn eigenpairs(&self) -> usize {
        3
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        let spectrum = surface.spectrum();
        let first = spectrum.zero_modes();
        let modes = spectrum
            .eigenvectors()
            .slice_move(ndarray::s![.., first..first + 2]);
        // The modulus removes the arbitrary sign, and √area the shape's size.
        Ok(Signature::PerVertex(
            modes.mapv(|v| (v.abs() * spectrum.area().sqrt()) as f32),
        ))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut recipe = Recipe::default();
    recipe.views.push(View {
        encoding: Encoding::Quantiles { count: 8 },
        ..View::custom(Extremity)
    });

    let mut shapes = Collection::new();
    for &species in &Species::ALL[..4] {
        for pose in 0..5 {
            shapes.insert(
                format!("{species} {pose}"),
                Creature::new(species).pose(pose).mesh(1000),
            );
        }
    }
    let stop = Arc::new(AtomicBool::new(false));
    let stopped = Arc::clone(&stop);
    shapes.on_progress(move |progress| {
        if progress.done == progress.total {
            eprintln!("{}: {} done", progress.stage, progress.done);
        }
        if stopped.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });

    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    let index = pool.install(|| recipe.index(&shapes))?;
    for hit in index.search(&Creature::new(Species::Octopus).pose(9).mesh(2000), 3)? {
        println!("{:.3} {}", hit.distance, hit.id);
    }

    stop.store(true, Ordering::Relaxed);
    if let Err(error) = pool.install(|| recipe.index(&shapes)) {
        println!("second run: {error}");
    }
    Ok(())
}
