use isoshape_geometry::{TriMesh, vec3};
use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use crate::element::Element;
use crate::sparse::{Symmetric, check_size};
use crate::{Csr, Error, InputFault, delaunay};

/// Which triangles the cotangent formula is applied to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Discretization {
    /// The intrinsic Delaunay triangulation of the mollified mesh, on its tufted cover where it is
    /// open or non-manifold (Sharp and Crane 2020). No edge has a negative weight.
    #[default]
    Delaunay,
    /// The mesh's own triangles, as in libigl and LaPy.
    Cotan,
}

/// How the area of a triangle enters the mass matrix.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mass {
    /// A third to each corner, so that the matrix is diagonal.
    #[default]
    Lumped,
    /// The exact integral of products of linear functions, which is LaPy's default.
    Consistent,
}

/// The stiffness L and the mass M, both n x n, of the problem L φ = λ M φ.
///
/// L is symmetric, positive semi-definite and has no unit; M is in the mesh's units of area.
/// Boundaries are free (Neumann). A vertex that no face uses has no mass and takes no part.
#[derive(Debug, Clone)]
pub struct Laplacian {
    pub(crate) stiffness: Symmetric,
    /// Diagonal, or with the pattern of the stiffness.
    pub(crate) mass: Symmetric,
    pub(crate) masses: Vec<f64>,
    pub(crate) pieces: Vec<Vec<u32>>,
    /// None for a caller's own matrices.
    pub(crate) geometry: Option<Geometry>,
}

/// The surface in units of `unit`, so that no formula overflows at any scale.
#[derive(Debug, Clone)]
pub(crate) struct Geometry {
    pub unit: f64,
    pub positions: Vec<[f64; 3]>,
    pub elements: Vec<Element>,
}

impl Geometry {
    fn new(mesh: &TriMesh, discretization: Discretization) -> Result<Self, Error> {
        check_size(mesh.vertices().len().max(mesh.faces().len()))?;
        let area = mesh.area();
        if !(1e-140..1e140).contains(&area) {
            return Err(Error::NoArea(area));
        }
        let distinct = |&[a, b, c]: &[u32; 3]| a != b && b != c && c != a;
        let faces: Vec<_> = mesh.faces().iter().copied().filter(distinct).collect();
        // A power of two near a typical edge, so that scaling rounds nothing.
        let unit = (area / faces.len() as f64).sqrt().log2().round().exp2();
        let positions: Vec<_> = mesh
            .vertices()
            .iter()
            .map(|&p| vec3::scale(p, 1.0 / unit))
            .collect();
        let flat = |&corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|v| positions[v as usize]);
            Element::from_vectors(corners, [vec3::sub(b, a), vec3::sub(c, b), vec3::sub(a, c)])
        };
        let elements = match discretization {
            Discretization::Delaunay => delaunay::elements(&positions, &faces),
            Discretization::Cotan => faces.iter().map(flat).collect(),
        };
        Ok(Self {
            unit,
            positions,
            elements,
        })
    }

    /// The matrix with a zero diagonal to which each side adds `entry(element, weight)`.
    fn assemble(&self, entry: impl Fn(&Element, f64) -> f64 + Copy) -> Symmetric {
        let links = self.elements.iter().flat_map(move |element| {
            element
                .sides()
                .map(|(i, j, weight)| (i, j, entry(element, weight)))
        });
        // Flips can join a vertex to itself, which adds nothing to a difference.
        let links = links.filter(|(i, j, _)| i != j);
        Symmetric::assemble(vec![0.0; self.positions.len()], links)
    }
}

impl Laplacian {
    /// The Laplacian of `mesh`, with lumped mass.
    pub fn new(mesh: &TriMesh, discretization: Discretization) -> Result<Self, Error> {
        Self::with_mass(mesh, discretization, Mass::Lumped)
    }

    /// The Laplacian of `mesh`, with a choice of mass.
    pub fn with_mass(
        mesh: &TriMesh,
        discretization: Discretization,
        mass: Mass,
    ) -> Result<Self, Error> {
        let geometry = Geometry::new(mesh, discretization)?;
        let (n, unit_area) = (geometry.positions.len(), geometry.unit * geometry.unit);
        let mut masses = vec![0.0; n];
        for element in &geometry.elements {
            for corner in element.corners {
                masses[corner as usize] += element.area * (unit_area / 3.0);
            }
        }
        let mut stiffness = geometry.assemble(|_, weight| -weight);
        (0..n).for_each(|i| stiffness.diagonal[i] = -stiffness.row_sum(i));
        let mut mass = match mass {
            Mass::Lumped => Symmetric::from_diagonal(vec![0.0; n]),
            Mass::Consistent => geometry.assemble(|element, _| element.area * unit_area / 12.0),
        };
        (0..n).for_each(|i| mass.diagonal[i] = masses[i] - mass.row_sum(i));
        if !stiffness.diagonal.iter().all(|x| x.is_finite()) {
            return Err(Error::NoArea(mesh.area()));
        }
        Ok(Self::from_parts(stiffness, mass, Some(geometry)))
    }

    /// A caller's own positive semi-definite `stiffness` and positive definite `mass`.
    ///
    /// A connected piece whose stiffness rows all sum to zero has one zero mode. A row that is zero
    /// in both matrices takes no part.
    pub fn from_csr(stiffness: Csr, mass: Csr) -> Result<Self, Error> {
        let (l_diagonal, l_links) = stiffness.split("stiffness")?;
        let (m_diagonal, m_links) = mass.split("mass")?;
        let (n, rows) = (l_diagonal.len(), m_diagonal.len());
        if n != rows {
            return Err(InputFault::MatrixSizes {
                stiffness: n,
                mass: rows,
            }
            .into());
        }
        let shared = |diagonal, l: f64, m: f64| {
            let scaled = |by: f64| move |&(i, j, value): &(u32, u32, f64)| (i, j, by * value);
            let links = l_links
                .iter()
                .map(scaled(l))
                .chain(m_links.iter().map(scaled(m)));
            Symmetric::assemble(diagonal, links)
        };
        let stiffness = shared(l_diagonal, 1.0, 0.0);
        let mass = if m_links.is_empty() {
            Symmetric::from_diagonal(m_diagonal)
        } else {
            shared(m_diagonal, 0.0, 1.0)
        };
        for (i, (&l, &m)) in stiffness.diagonal.iter().zip(&mass.diagonal).enumerate() {
            if l < 0.0 {
                return Err(Error::Indefinite("stiffness is not positive semi-definite"));
            }
            let unused = m == 0.0 && l == 0.0 && stiffness.span(i).is_empty();
            if m <= 0.0 && !unused {
                return Err(InputFault::MassDiagonal { row: i, value: m }.into());
            }
        }
        if !mass.diagonal.iter().any(|&m| m > 0.0) {
            return Err(InputFault::ZeroMass.into());
        }
        Ok(Self::from_parts(stiffness, mass, None))
    }

    fn from_parts(stiffness: Symmetric, mass: Symmetric, geometry: Option<Geometry>) -> Self {
        Self {
            pieces: stiffness.pieces(|row| mass.diagonal[row] > 0.0),
            masses: (0..mass.len()).map(|row| mass.row_sum(row)).collect(),
            stiffness,
            mass,
            geometry,
        }
    }

    pub(crate) fn area_of(&self, vertices: &[u32]) -> f64 {
        vertices.iter().map(|&v| self.masses[v as usize]).sum()
    }

    /// The area of each of the n vertices: the row sums of M.
    pub fn masses(&self) -> ArrayView1<'_, f64> {
        ArrayView1::from(&self.masses)
    }

    /// The entries of L as (row, column, value), by rows.
    pub fn stiffness_entries(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        self.stiffness.entries()
    }

    /// The entries of M as (row, column, value), by rows.
    pub fn mass_entries(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        self.mass.entries()
    }
}
