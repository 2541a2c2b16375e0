use isoshape_geometry::TriMesh;
use isoshape_geometry::vec3::{add, scale, sub, unit};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A point on a mesh.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct SurfacePoint {
    /// Where it is.
    pub position: [f64; 3],
    /// The unit normal of its face. It follows the winding, so [`orient`](crate::orient) first.
    pub normal: [f64; 3],
    /// The face that it lies on.
    pub face: usize,
    /// The weights of that face's three corners, for interpolating per-vertex values.
    pub barycentric: [f64; 3],
}

/// `count` points spread uniformly by area, in the order of their faces.
///
/// The area is cut into `count` equal strata with one point in each, which is more even than
/// independent draws. For a uniform subset take every k-th point, not the first few.
/// A mesh with no area gives points on its first face, with zero normals.
pub fn sample_surface(mesh: &TriMesh, count: usize, seed: u64) -> Vec<SurfacePoint> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut total = 0.0;
    let running = mesh.face_areas().map(|area| {
        total += area;
        total
    });
    let cumulative: Vec<f64> = running.collect();
    let mut face = 0;
    let point = |stratum: usize| {
        let target = total * (stratum as f64 + rng.random::<f64>()) / count as f64;
        while cumulative[face] <= target && cumulative[face] < total {
            face += 1;
        }
        let (mut u, mut v): (f64, f64) = rng.random();
        if u + v > 1.0 {
            (u, v) = (1.0 - u, 1.0 - v);
        }
        let [a, b, c] = mesh.corners(face);
        SurfacePoint {
            position: add(a, add(scale(sub(b, a), u), scale(sub(c, a), v))),
            normal: unit(mesh.area_vector(face)),
            face,
            barycentric: [1.0 - (u + v), u, v],
        }
    };
    (0..count).map(point).collect()
}
