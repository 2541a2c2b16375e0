//! How a shape looks from outside.

mod frame;
mod patch;
mod slopes;

use isoshape_geometry::TriMesh;
use isoshape_geometry::vec3::{cross, unit};
use isoshape_mesh_ops::render::{BACKGROUND, depth_images};
use isoshape_numerics::simd::vectorized;
use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::check_count;
use crate::{Descriptor, Error, Signature, Surface};
use frame::Framed;
use patch::{WIDTH, write_patch};
use slopes::{SIDE, Slopes};

/// The radii of patches, as shares of an image's side. Each reads cells twice as wide as the last.
const RADII: [f32; 3] = [0.07, 0.14, 0.28];
/// The shape's radius in pixels, which leaves room for the slope at its outline.
const ZOOM: f32 = 0.48 * SIDE as f32;
/// The shape's middle in pixels. It is a little off the image's, so that the diagonals of a
/// symmetric part do not run through the centres of pixels, where rounding would decide.
const MIDDLE: [f32; 2] = [0.5 * SIDE as f32 + 0.137, 0.5 * SIDE as f32 + 0.291];
/// Steps of this share of a length never bunch up: it is the golden ratio, less 1.
const GOLDEN_STEP: f32 = 0.618_034;

/// Patches of depth images, drawn from the 26 faces, edges and corners of a cube.
///
/// A patch says how the depth slopes at 17 places around a point of an image. Only what can be
/// seen counts, so inner walls, overlapping parts, cracks and winding do not. Unlike the spectral
/// signatures, it changes with pose.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DepthPatches {
    /// How many patches of each of three sizes are taken from all the images together.
    pub count: usize,
}

impl Default for DepthPatches {
    fn default() -> Self {
        Self { count: 1200 }
    }
}

impl DepthPatches {
    /// The number of values in a patch.
    pub const WIDTH: usize = WIDTH;

    /// 3 `count` x [`WIDTH`](Self::WIDTH): a row for each patch, of length at most 1. The mesh
    /// needs no repair.
    pub fn compute(&self, mesh: &TriMesh) -> Result<Array2<f32>, Error> {
        self.check()?;
        let shape = Framed::new(mesh)?;
        let pairs = directions().into_par_iter();
        let images: Vec<Image> = pairs
            .flat_map_iter(|towards| draw(&shape, towards))
            .collect();

        // By the root of its area, a thin view of a flat shape still gets some of the patches.
        let share = |image: &Image| (image.covered() as f64).sqrt();
        let total: f64 = images.iter().map(share).sum();
        let mut patches = vec![[0.0; WIDTH]; RADII.len() * self.count];
        let (mut passed, mut taken) = (0.0, 0);
        for image in images.iter().filter(|image| image.covered() > 0) {
            passed += share(image);
            let end = (passed / total * self.count as f64).round() as usize;
            image.write_patches(&mut patches[RADII.len() * taken..RADII.len() * end]);
            taken = end;
        }
        let dimensions = (patches.len(), WIDTH);
        Ok(Array2::from_shape_vec(dimensions, patches.into_flattened()).expect("whole rows"))
    }
}

/// One of each two opposite directions to the faces, edges and corners of a cube.
fn directions() -> Vec<[f64; 3]> {
    // In base 3, 13 is the cube's centre, and the numbers below it are opposite those above.
    let digits = |number: u32| [number % 3, number / 3 % 3, number / 9];
    let direction = |number| unit(digits(number).map(|digit| f64::from(digit) - 1.0));
    (14..27).map(direction).collect()
}

/// The images from a direction and from its opposite.
fn draw(shape: &Framed, towards: [f64; 3]) -> [Image; 2] {
    let upright = if towards[0] == 1.0 {
        [0.0, 1.0, 0.0]
    } else {
        [1.0, 0.0, 0.0]
    };
    let right = unit(cross(upright, towards));
    let axes = [right, cross(towards, right), towards].map(|axis| axis.map(|x| x as f32 * ZOOM));
    let project = |&[x, y, z]: &[f32; 3]| {
        let along = |axis: usize| axes[axis][0] * x + axes[axis][1] * y + axes[axis][2] * z;
        [MIDDLE[0] + along(0), MIDDLE[1] + along(1), along(2)]
    };
    let points = Vec::from_iter(shape.vertices.iter().map(project));
    depth_images(&points, &shape.faces, SIDE).map(|depths| Image::new(&depths))
}

/// What is kept of a depth image.
struct Image {
    /// For each row, a bit for each pixel that shows the shape.
    silhouette: Vec<u128>,
    /// The cells for each size of patch, and a coarser level still.
    levels: Vec<Slopes>,
}

impl Image {
    fn new(depths: &[f32]) -> Self {
        let mut silhouette = vec![0; SIDE];
        vectorized(
            #[inline(always)]
            || {
                for (bits, row) in silhouette.iter_mut().zip(depths.as_chunks::<SIDE>().0) {
                    // Words of the width of a depth are filled by one comparison each.
                    for (pixels, word) in row.as_chunks::<32>().0.iter().zip(0..) {
                        let bit = |at: usize| u32::from(pixels[at] != BACKGROUND) << at;
                        *bits |= u128::from((0..32).map(bit).sum::<u32>()) << (32 * word);
                    }
                }
            },
        );
        let mut levels = vec![Slopes::new(depths)];
        for level in 0..RADII.len() {
            levels.push(levels[level].coarser());
        }
        Self { silhouette, levels }
    }

    /// How many pixels show the shape.
    fn covered(&self) -> u32 {
        self.silhouette.iter().map(|row| row.count_ones()).sum()
    }

    /// Fills `patches` with equally many of each size.
    fn write_patches(&self, patches: &mut [[f32; WIDTH]]) {
        let count = patches.len() / RADII.len();
        for (size, radius) in RADII.into_iter().enumerate() {
            let centres = self.spread_centres(count, size);
            let (slopes, coarse) = (&self.levels[size], &self.levels[size + 1]);
            vectorized(
                #[inline(always)]
                || {
                    for (patch, centre) in patches[size * count..].iter_mut().zip(centres) {
                        write_patch(slopes, coarse, centre, radius, patch);
                    }
                },
            );
        }
    }

    /// `count` places spread evenly over the silhouette, as shares of the side: at equal steps of
    /// its area downwards, and at golden steps along the rows. Each `round` has other places.
    fn spread_centres(&self, count: usize, round: usize) -> Vec<[f32; 2]> {
        let covered = self.covered();
        let offset = (0.5 + GOLDEN_STEP * round as f32).fract();
        let (mut row, mut above) = (0, 0);
        let centre = |number: usize| {
            let pixel = ((number as f32 + offset) / count as f32 * covered as f32) as u32;
            while above + self.silhouette[row].count_ones() <= pixel.min(covered - 1) {
                above += self.silhouette[row].count_ones();
                row += 1;
            }
            let mut bits = self.silhouette[row];
            let along = (GOLDEN_STEP * (round * count + number) as f32 + offset).fract();
            for _ in 0..(along * bits.count_ones() as f32) as u32 {
                // Clears the lowest bit.
                bits &= bits - 1;
            }
            [bits.trailing_zeros() as usize, row].map(|at| (at as f32 + 0.5) / SIDE as f32)
        };
        (0..count).map(centre).collect()
    }
}

impl Descriptor for DepthPatches {
    fn name(&self) -> &str {
        "depth-patches"
    }

    fn version(&self) -> u32 {
        1
    }

    fn check(&self) -> Result<(), Error> {
        check_count("count", self.count, 1)
    }

    fn changes_with_pose(&self) -> bool {
        true
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        self.compute(surface.input()).map(Signature::PerPoint)
    }
}
