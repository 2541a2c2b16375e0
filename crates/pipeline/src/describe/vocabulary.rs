//! The words for depth patches.
//!
//! Words that are fitted to generated shapes rank real ones as well as the collection's own words
//! do. With fixed words, a growing library never has to describe its shapes again.

use isoshape_descriptors::DepthPatches;
use isoshape_encoding::{Assignment, Codebook};
use isoshape_numerics::Metric;
use isoshape_numerics::check::check_size;
use isoshape_numerics::linalg::matmul;
use ndarray::{Array1, Array2, ArrayView2};

use crate::Error;

const WORDS: usize = 64;
const DIMENSIONS: usize = 48;
/// The σ of soft votes on the unit sphere. A patch then votes mostly for two or three words.
const VOTE_WIDTH: f32 = 0.2;

/// Little-endian f32: the mean, the axes and the words, row by row. The test below makes it.
const BUILT_IN: &[u8] = include_bytes!("vocabulary.bin");

/// Patches are projected, scaled to unit length and compared with words.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Vocabulary {
    pub mean: Array1<f32>,
    /// A column for each dimension of the words.
    pub axes: Array2<f32>,
    pub codebook: Codebook,
}

impl Vocabulary {
    pub fn built_in() -> Self {
        let (values, _) = BUILT_IN.as_chunks();
        let mut values = values.iter().map(|&bytes| f32::from_le_bytes(bytes));
        let mut next = || values.next().expect("the file is whole");
        let mean = Array1::from_shape_simple_fn(DepthPatches::WIDTH, &mut next);
        let axes = Array2::from_shape_simple_fn((DepthPatches::WIDTH, DIMENSIONS), &mut next);
        let words = Array2::from_shape_simple_fn((WORDS, DIMENSIONS), &mut next);
        let codebook = Codebook::new(words, Metric::Euclidean, VOTE_WIDTH);
        Self {
            mean,
            axes,
            codebook: codebook.expect("the words are finite"),
        }
    }

    pub fn encode(&self, patches: ArrayView2<f32>) -> Result<Array1<f32>, Error> {
        check_size("values in a patch", self.axes.nrows(), patches.ncols())?;
        check_size("values in the mean", self.axes.nrows(), self.mean.len())?;
        let points = project(patches, &self.mean, &self.axes);
        Ok(self.codebook.vlad(points.view(), Assignment::Soft)?)
    }
}

fn project(patches: ArrayView2<f32>, mean: &Array1<f32>, axes: &Array2<f32>) -> Array2<f32> {
    let mut points = matmul(patches, axes.view()) - mean.dot(axes);
    for mut point in points.rows_mut() {
        point *= point.dot(&point).sqrt().max(f32::MIN_POSITIVE).recip();
    }
    points
}

#[cfg(test)]
mod tests {
    use isoshape_encoding::KMeans;
    use isoshape_geometry::TriMesh;
    use isoshape_mesh_ops::{Creature, Species, perturb, shapes};
    use isoshape_metric_learning::Pca;
    use ndarray::Axis;
    use rand::{Rng, SeedableRng};
    use rayon::prelude::*;

    use super::*;

    /// The axes are divided by this power of their spread: 1 would whiten them.
    const WHITENING: f64 = 0.8;

    /// Up to eight stretched boxes, rods and balls, each with its mirror image, as furniture has.
    fn assembly(seed: u64) -> TriMesh {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let bounds = [(); 3].map(|()| 0.6 * rng.random_range(-1.3..0.0_f64).exp());
        let parts = (0..rng.random_range(1..9)).flat_map(|_| {
            let mut part = match rng.random_range(0..5) {
                0 | 1 => shapes::cuboid([2.0; 3]),
                2 => shapes::capsule(1.0, 3.0, 12),
                3 => shapes::torus(1.0, 0.3, 16, 8),
                _ => shapes::icosphere(2),
            };
            let stretch = [(); 3].map(|()| rng.random_range(-3.0..0.0_f64).exp());
            part = moved(&part, |p| [0, 1, 2].map(|axis| p[axis] * stretch[axis]));
            if rng.random_bool(0.3) {
                part = perturb::rotate(&part, rng.random());
            }
            part = perturb::translate(&part, bounds.map(|end| rng.random_range(-end..end)));
            [moved(&part, |[x, y, z]| [-x, y, z]), part]
        });
        parts.reduce(|all, part| shapes::join(&all, &part)).unwrap()
    }

    fn moved(mesh: &TriMesh, to: impl Fn([f64; 3]) -> [f64; 3]) -> TriMesh {
        let vertices = mesh.vertices().iter().copied().map(to).collect();
        TriMesh::new(vertices, mesh.faces().to_vec()).unwrap()
    }

    /// Patches of `count` shapes, of which a quarter are creatures.
    fn generated_patches(count: u64) -> Array2<f32> {
        let patches = |seed: u64| {
            let species = Species::ALL[(seed / 4) as usize % Species::ALL.len()];
            let mesh = match seed % 4 {
                0 => Creature::new(species).pose(seed).mesh(1500),
                _ => assembly(seed),
            };
            DepthPatches { count: 100 }.compute(&mesh).unwrap()
        };
        let all: Vec<_> = (0..count).into_par_iter().map(patches).collect();
        let views = Vec::from_iter(all.iter().map(|patches| patches.view()));
        ndarray::concatenate(Axis(0), &views).unwrap()
    }

    fn fit(patches: ArrayView2<f32>) -> Vocabulary {
        let pca = Pca {
            dimensions: DIMENSIONS,
            ..Pca::default()
        };
        let map = pca.fit(patches).unwrap();
        let spreads = map.apply(patches).unwrap().std_axis(Axis(0), 0.0);
        let axes = (&map.matrix().t() / &spreads.powf(WHITENING)).mapv(|x| x as f32);
        let mean = map.mean().mapv(|x| x as f32);
        let kmeans = KMeans {
            words: WORDS,
            ..KMeans::default()
        };
        let (points, weights) = (
            project(patches, &mean, &axes),
            Array1::ones(patches.nrows()),
        );
        let codebook = kmeans.fit(points.view(), weights.view()).unwrap();
        Vocabulary {
            mean,
            axes,
            codebook,
        }
    }

    /// The mean squared distance of patches from their nearest words.
    fn error(vocabulary: &Vocabulary, patches: ArrayView2<f32>) -> f32 {
        let points = project(patches, &vocabulary.mean, &vocabulary.axes);
        let votes = vocabulary.codebook.assign(points.view(), Assignment::Hard);
        let nearest = matmul(votes.unwrap().view(), vocabulary.codebook.words());
        (points - nearest).pow2().sum() / patches.nrows() as f32
    }

    /// Writes the new words over the built-in ones if `ISOSHAPE_KEEP` is set.
    #[test]
    #[ignore = "describes 320 meshes"]
    fn the_built_in_words_fit_patches_as_well_as_new_ones() {
        let patches = generated_patches(320);
        let fresh = fit(patches.view());
        if std::env::var_os("ISOSHAPE_KEEP").is_some() {
            let words = fresh.codebook.words();
            let values = fresh.mean.iter().chain(&fresh.axes).chain(&words);
            let bytes = Vec::from_iter(values.flat_map(|value| value.to_le_bytes()));
            std::fs::write("src/describe/vocabulary.bin", bytes).unwrap();
        }
        let built_in = error(&Vocabulary::built_in(), patches.view());
        assert!(
            built_in < 1.03 * error(&fresh, patches.view()),
            "{built_in}"
        );
    }
}
