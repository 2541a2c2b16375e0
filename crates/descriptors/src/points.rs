use isoshape_geometry::{TriMesh, vec3};
use isoshape_mesh_ops::simplify;

use crate::surface::outward_normals;
use crate::{Error, Surface};

/// Extrinsic descriptors compare each vertex with at most this many, so their cost is linear.
const MOST_POINTS: usize = 2500;

/// A surface as points in space: at unit area, about its centroid.
#[derive(Debug)]
pub(crate) struct Points {
    pub vertices: OrientedPoints,
    simplified: Option<OrientedPoints>,
}

/// Positions and outward normals, one array per axis, and shares of the area.
#[derive(Debug)]
pub(crate) struct OrientedPoints {
    pub positions: [Vec<f32>; 3],
    pub normals: [Vec<f32>; 3],
    pub areas: Vec<f32>,
}

impl Points {
    pub fn new(surface: &Surface) -> Result<Self, Error> {
        let mesh = surface.mesh();
        let area = mesh.area();
        let weighted = mesh.vertices().iter().zip(mesh.vertex_areas());
        let centre = weighted
            .map(|(&p, share)| vec3::scale(p, share / area))
            .fold([0.0; 3], vec3::add);
        let place = |mesh: &TriMesh, normals: &[[f64; 3]]| {
            let unit = |p: &[f64; 3], axis: usize| ((p[axis] - centre[axis]) / area.sqrt()) as f32;
            OrientedPoints {
                positions: [0, 1, 2]
                    .map(|axis| mesh.vertices().iter().map(|p| unit(p, axis)).collect()),
                normals: [0, 1, 2].map(|axis| normals.iter().map(|n| n[axis] as f32).collect()),
                areas: mesh
                    .vertex_areas()
                    .iter()
                    .map(|share| (share / area) as f32)
                    .collect(),
            }
        };
        let simplified = if mesh.vertices().len() > MOST_POINTS {
            let coarse = simplify(mesh, MOST_POINTS)?;
            Some(place(&coarse, &outward_normals(&coarse)))
        } else {
            None
        };
        Ok(Self {
            vertices: place(mesh, surface.normals()),
            simplified,
        })
    }

    /// The vertices, or those of a simplified copy if they are many.
    pub fn bounded(&self) -> &OrientedPoints {
        self.simplified.as_ref().unwrap_or(&self.vertices)
    }
}

impl OrientedPoints {
    pub fn len(&self) -> usize {
        self.areas.len()
    }

    #[inline(always)]
    pub fn get(&self, i: usize) -> ([f32; 3], [f32; 3]) {
        let ([x, y, z], [u, v, w]) = (&self.positions, &self.normals);
        ([x[i], y[i], z[i]], [u[i], v[i], w[i]])
    }
}
