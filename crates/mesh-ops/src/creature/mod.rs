//! Articulated creatures: a skeleton of tapered bones, meshed at rest and then bent.

mod contour;
mod pose;
mod skeleton;
mod species;

use isoshape_geometry::TriMesh;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use self::skeleton::Skeleton;
pub use self::species::Species;
use crate::rotation::Rotation;
use crate::topology::{assemble, scramble};
use crate::{simplify, subdivide};

/// Finer meshes are subdivided from one of at most this many vertices.
const CONTOURED: usize = 16_000;

/// A generated animal: a species, an individual's proportions, and a pose.
///
/// ```
/// use isoshape_mesh_ops::{Creature, Species};
///
/// let horse = Creature::new(Species::Horse).individual(7);
/// let (standing, prancing) = (horse.mesh(1000), horse.pose(1).mesh(1000));
/// assert_eq!(prancing.vertices().len(), 1000);
/// assert!((prancing.area() / standing.area() - 1.0).abs() < 0.05);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Creature {
    species: Species,
    individual: Option<u64>,
    pose: Option<u64>,
}

impl Creature {
    /// The standard member of `species`, at rest. It faces +x, with +z up, and is 1 to 3 units long.
    pub fn new(species: Species) -> Self {
        Self {
            species,
            individual: None,
            pose: None,
        }
    }

    /// Varies the length and the girth of each limb independently, with a standard deviation
    /// of 4%. Left and right limbs stay alike.
    #[must_use]
    pub fn individual(self, seed: u64) -> Self {
        Self {
            individual: Some(seed),
            ..self
        }
    }

    /// Bends every joint. A seed gives the same angles to all individuals of a species.
    #[must_use]
    pub fn pose(self, seed: u64) -> Self {
        Self {
            pose: Some(seed),
            ..self
        }
    }

    /// One closed, manifold, outward surface of genus 0 with `vertices` vertices (at least 100;
    /// above 16,000, to within 0.1%). No two poses or individuals share a triangulation.
    pub fn mesh(&self, vertices: usize) -> TriMesh {
        let stream = |purpose: u64, seed: u64| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            rng.set_stream(3 * self.species as u64 + purpose);
            rng
        };
        let standard = Skeleton::new(self.species.parts());
        let skeleton = match self.individual {
            Some(seed) => standard.varied(&mut stream(0, seed)),
            None => standard.clone(),
        };
        let [individual, pose] = [self.individual, self.pose].map(|seed| seed.map_or(0, scramble));
        let rest = surface(
            &skeleton,
            vertices.max(100),
            &mut stream(1, scramble(individual) ^ pose),
        );
        match self.pose {
            Some(seed) => pose::bend(
                rest,
                &skeleton,
                &pose::draw(&standard, &mut stream(2, seed)),
            ),
            None => rest,
        }
    }
}

/// The skin of a skeleton at rest, where no limbs touch.
fn surface(skeleton: &Skeleton, vertices: usize, rng: &mut ChaCha8Rng) -> TriMesh {
    if vertices > CONTOURED {
        // Subdividing a sphere of n vertices gives 4n - 6.
        let coarse = surface(skeleton, (vertices + 8) / 4, rng);
        let (mut positions, faces) = subdivide(&coarse).into_parts();
        positions.iter_mut().for_each(|p| *p = skeleton.project(*p));
        return assemble(positions, faces);
    }
    // A grid of spacing h crosses a surface at about 1.5 area / h² edges, and cannot miss a limb
    // of radius above 0.87 h.
    let mut spacing = (0.7 * skeleton.area() / vertices as f64)
        .sqrt()
        .min(1.1 * skeleton.thinnest());
    for _ in 0..32 {
        let turn = Rotation::random(rng);
        let field = |p| skeleton.distance(turn.apply(p));
        let inside = turn.inverse().apply(skeleton.bones[0].start);
        let (positions, faces) = contour::contour(field, inside, spacing);
        // A narrow crease can come out with a handle, which Euler's formula shows.
        if positions.len() >= vertices && 2 * positions.len() == faces.len() + 4 {
            let fine = assemble(
                positions.into_iter().map(|p| turn.apply(p)).collect(),
                faces,
            );
            return simplify(&fine, vertices).expect("a creature has area");
        }
        spacing *= 0.95;
    }
    unreachable!("every species is a sphere, and a fine enough grid shows it")
}
