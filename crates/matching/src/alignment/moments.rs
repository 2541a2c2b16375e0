//! A few integrals that find the likely copies of a surface.

use isoshape_geometry::TriMesh;
use isoshape_geometry::vec3::{add, dot, norm, scale, unit};
use isoshape_numerics::Metric;
use serde::{Deserialize, Serialize};

use super::frame::{Frame, Scatter};
use crate::Error;

/// Six points that integrate a quartic over a triangle exactly (Dunavant 1985). Each pair
/// (t, weight) stands for the three points with barycentric coordinates t, t and 1 - 2t.
const QUADRATURE: [(f64, f64); 2] = [
    (0.445_948_490_915_965, 0.223_381_589_678_011),
    (0.091_576_213_509_771, 0.109_951_743_655_322),
];

/// Means over a surface, of powers of its positions and normals.
///
/// They are exact integrals over the triangles as given, so no tessellation, placing, mirror or
/// winding changes them. Copies have equal moments, but equal moments prove nothing:
/// [`align`](crate::align) does.
///
/// ```
/// use isoshape_matching::Moments;
/// use isoshape_mesh_ops::{perturb, shapes, subdivide};
///
/// let part = shapes::cuboid([1.0, 2.0, 5.0]);
/// let copy = perturb::scale(&perturb::rotate(&subdivide(&part), 1), 25.4);
/// let (part, copy) = (Moments::new(&part)?, Moments::new(&copy)?);
/// assert!(part.distance(&copy) < 1e-6);
/// assert!((copy.radius() / part.radius() - 25.4).abs() < 1e-9);
/// # Ok::<(), isoshape_matching::Error>(())
/// ```
// Indexes and libraries store these fields: other integrals need another type.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    radius: f64,
    /// At a radius of 1: the principal spreads, those with far parts weighted more, those of the
    /// normals, how lopsided it is, and how far its tangent planes pass from the centroid.
    form: [f32; 11],
}

impl Moments {
    /// The moments of a mesh that has some area. It needs no repair.
    pub fn new(mesh: &TriMesh) -> Result<Self, Error> {
        let frame = Frame::new(mesh)?;
        let mesh = frame.place(mesh)?;
        let total = mesh.area();
        let (mut far_parts, mut normals) = (Scatter::default(), Scatter::default());
        let (mut skew, mut squared_height) = ([0.0; 3], 0.0);
        for face in 0..mesh.faces().len() {
            let (corners, area_vector) = (mesh.corners(face), mesh.area_vector(face));
            let (share, normal) = (norm(area_vector) / total, unit(area_vector));
            normals.add(normal, share);
            squared_height += share * dot(normal, corners[0]).powi(2);
            let sum = corners.into_iter().fold([0.0; 3], add);
            for (t, weight) in QUADRATURE {
                for corner in corners {
                    let point = add(scale(sum, t), scale(corner, 1.0 - 3.0 * t));
                    let weight = share * weight * dot(point, point);
                    far_parts.add(point, weight);
                    skew = add(skew, scale(point, weight));
                }
            }
        }
        // Relative to the mean fourth power, which a distant speck can make huge.
        let (far_parts, _) = far_parts.principal()?;
        let fourth_power: f64 = far_parts.iter().sum();
        let values = [
            frame.spreads.as_slice(),
            &far_parts.map(|value| (value / fourth_power).sqrt()),
            &normals.principal()?.0,
            &[norm(skew) / fourth_power.sqrt(), squared_height.sqrt()],
        ]
        .concat();
        Ok(Self {
            radius: frame.radius(),
            form: std::array::from_fn(|index| values[index] as f32),
        })
    }

    /// The root mean square distance of the surface from its centroid, in the mesh's units.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// A metric that ignores size. It is mostly below 0.0001 between copies, at worst 0.01, and about 0.3 between
    /// unrelated shapes.
    pub fn distance(&self, other: &Self) -> f32 {
        Metric::Euclidean.distance(&self.form, &other.form)
    }
}
