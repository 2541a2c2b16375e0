use std::sync::{Arc, OnceLock};

use crate::{DisjointSets, vec3};

/// Why vertices and faces are not a mesh.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// There are only points, or nothing at all.
    #[error("it has no faces ({vertices} vertices): a point cloud or an empty scene is not a mesh")]
    NoFaces {
        /// How many vertices there are.
        vertices: usize,
    },
    /// A coordinate is NaN or infinite.
    #[error("vertex {vertex} (from 0) has the coordinate {value}")]
    NotFinite {
        /// The vertex.
        vertex: usize,
        /// The rejected coordinate.
        value: f64,
    },
    /// A face names a vertex that does not exist.
    #[error("face {face} uses vertex {index} (both from 0), but there are {vertices} vertices")]
    IndexOutOfRange {
        /// The face.
        face: usize,
        /// The rejected index.
        index: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// A flat buffer does not divide into threes.
    #[error(
        "there are {coordinates} coordinates and {indices} indices, but each must be a multiple of 3"
    )]
    NotTriples {
        /// How many coordinates there are.
        coordinates: usize,
        /// How many indices there are.
        indices: usize,
    },
    /// An index in a flat buffer is negative, or does not fit 32 bits.
    #[error(
        "face {face} (from 0) has an index that is negative or too large: count vertices from 0"
    )]
    BadIndex {
        /// The face.
        face: usize,
    },
}

/// A triangle mesh with at least one face, finite coordinates and indices in range.
///
/// Nothing else is promised: it may be open, non-manifold, or have unused vertices.
///
/// A mesh never changes, so its clones share their memory and cost nothing.
#[derive(Debug, Clone)]
pub struct TriMesh {
    vertices: Arc<Vec<[f64; 3]>>,
    faces: Arc<Vec<[u32; 3]>>,
    /// Kept once found, since nearly every operation asks for them.
    pieces: Arc<OnceLock<Pieces>>,
}

impl PartialEq for TriMesh {
    fn eq(&self, other: &Self) -> bool {
        self.vertices == other.vertices && self.faces == other.faces
    }
}

/// The connected pieces of a mesh, numbered in order of their first vertex.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pieces {
    /// How many there are. An unused vertex is a piece.
    pub count: usize,
    /// The piece of each vertex.
    pub of_vertex: Vec<u32>,
}

impl TriMesh {
    /// Checks n positions and m triangles of indices from 0.
    pub fn new(vertices: Vec<[f64; 3]>, faces: Vec<[u32; 3]>) -> Result<Self, MeshError> {
        let n = vertices.len();
        if faces.is_empty() {
            return Err(MeshError::NoFaces { vertices: n });
        }
        let (coordinates, corners) = (vertices.as_flattened(), faces.as_flattened());
        // A pass with no early exit vectorises; the search runs only if it finds a fault.
        if coordinates
            .iter()
            .fold(false, |bad, x| bad | !x.is_finite())
            && let Some(at) = coordinates.iter().position(|x| !x.is_finite())
        {
            return Err(MeshError::NotFinite {
                vertex: at / 3,
                value: coordinates[at],
            });
        }
        let bound = u32::try_from(n).unwrap_or(u32::MAX);
        if corners.iter().fold(false, |bad, &v| bad | (v >= bound))
            && let Some(at) = corners.iter().position(|&v| v as usize >= n)
        {
            return Err(MeshError::IndexOutOfRange {
                face: at / 3,
                index: corners[at],
                vertices: n,
            });
        }
        Ok(Self {
            vertices: Arc::new(vertices),
            faces: Arc::new(faces),
            pieces: Arc::default(),
        })
    }

    /// Like [`new`](Self::new), from x, y, z of each vertex and the three corners of each face in
    /// turn, of any float and integer type. An n x 3 `ndarray` array gives these by `.iter().copied()`.
    ///
    /// ```
    /// let positions = [0.0_f32, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    /// let mesh = isoshape_geometry::TriMesh::from_flat(positions, [0_i64, 1, 2])?;
    /// assert_eq!(mesh.area(), 1.0);
    /// assert!(isoshape_geometry::TriMesh::from_flat(positions, [0_i64, 1, -2]).is_err());
    /// # Ok::<(), isoshape_geometry::MeshError>(())
    /// ```
    pub fn from_flat(
        coordinates: impl IntoIterator<Item: Into<f64>>,
        indices: impl IntoIterator<Item: TryInto<u32>>,
    ) -> Result<Self, MeshError> {
        let coordinates = Vec::from_iter(coordinates.into_iter().map(Into::into));
        let indices = indices
            .into_iter()
            .enumerate()
            .map(|(at, index)| {
                index
                    .try_into()
                    .map_err(|_| MeshError::BadIndex { face: at / 3 })
            })
            .collect::<Result<Vec<u32>, _>>()?;
        match (coordinates.as_chunks(), indices.as_chunks()) {
            ((vertices, []), (faces, [])) => Self::new(vertices.into(), faces.into()),
            _ => Err(MeshError::NotTriples {
                coordinates: coordinates.len(),
                indices: indices.len(),
            }),
        }
    }

    /// Like [`new`](Self::new), for a caller that has checked every position and index itself, as
    /// a file reader does while they are in the cache. It spares a second pass over them.
    ///
    /// # Panics
    ///
    /// If a coordinate is not finite or an index is out of range: here in a debug build, and
    /// otherwise perhaps where the mesh is used.
    pub fn from_checked(vertices: Vec<[f64; 3]>, faces: Vec<[u32; 3]>) -> Result<Self, MeshError> {
        if faces.is_empty() {
            return Self::new(vertices, faces);
        }
        debug_assert!(Self::new(vertices.clone(), faces.clone()).is_ok());
        Ok(Self {
            vertices: Arc::new(vertices),
            faces: Arc::new(faces),
            pieces: Arc::default(),
        })
    }

    /// The n positions.
    #[inline]
    pub fn vertices(&self) -> &[[f64; 3]] {
        &self.vertices
    }

    /// The m triangles.
    #[inline]
    pub fn faces(&self) -> &[[u32; 3]] {
        &self.faces
    }

    /// The positions and the triangles. They are copied only if a clone shares them.
    pub fn into_parts(self) -> (Vec<[f64; 3]>, Vec<[u32; 3]>) {
        (
            Arc::unwrap_or_clone(self.vertices),
            Arc::unwrap_or_clone(self.faces),
        )
    }

    /// The positions of the corners of `face`.
    #[inline]
    pub fn corners(&self, face: usize) -> [[f64; 3]; 3] {
        self.faces[face].map(|v| self.vertices[v as usize])
    }

    /// The normal of `face` by the right-hand rule, as long as the face's area.
    #[inline]
    pub fn area_vector(&self, face: usize) -> [f64; 3] {
        let [a, b, c] = self.corners(face);
        vec3::scale(vec3::cross(vec3::sub(b, a), vec3::sub(c, a)), 0.5)
    }

    /// The area of each of the m faces.
    #[inline]
    pub fn face_areas(&self) -> impl ExactSizeIterator<Item = f64> + '_ {
        (0..self.faces.len()).map(|face| vec3::norm(self.area_vector(face)))
    }

    /// The total area.
    pub fn area(&self) -> f64 {
        self.face_areas().sum()
    }

    /// For each of the n vertices, a third of the area of the faces around it.
    pub fn vertex_areas(&self) -> Vec<f64> {
        let mut areas = vec![0.0; self.vertices.len()];
        for (face, area) in self.faces.iter().zip(self.face_areas()) {
            for &v in face {
                areas[v as usize] += area / 3.0;
            }
        }
        areas
    }

    /// Each edge once as `[a, b]` with a < b, in ascending order.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        let mut sides: Vec<u64> = Vec::with_capacity(3 * self.faces.len());
        for &[a, b, c] in self.faces() {
            for (a, b) in [(a, b), (b, c), (c, a)] {
                if a != b {
                    sides.push(u64::from(a.min(b)) << 32 | u64::from(a.max(b)));
                }
            }
        }
        sides.sort_unstable();
        sides.dedup();
        let ends = |&side: &u64| [(side >> 32) as u32, side as u32];
        sides.iter().map(ends).collect()
    }

    /// The pieces that faces connect; two faces that share only a vertex are connected.
    pub fn pieces(&self) -> Pieces {
        self.pieces.get_or_init(|| self.find_pieces()).clone()
    }

    fn find_pieces(&self) -> Pieces {
        let mut sets = DisjointSets::new(self.vertices.len());
        self.faces.iter().for_each(|&face| sets.join_all(face));
        let (of_vertex, count) = sets.numbers();
        Pieces { count, of_vertex }
    }
}
