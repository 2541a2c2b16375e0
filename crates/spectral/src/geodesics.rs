use isoshape_geometry::{Link, vec3};
use isoshape_numerics::simd::vectorized;
use ndarray::Array2;

use crate::bridges;
use crate::element::Element;
use crate::factor::{Factor, Pattern, elimination_order};
use crate::simd::{LANES, Lanes};
use crate::sparse::{Symmetric, invert};
use crate::spectrum::check_sources;
use crate::threads::Threads;
use crate::{Error, InputFault, Laplacian};

/// The heat at a source. It falls by e⁻¹ every √t, and f64 then reaches 1,200 √t.
const SOURCE_HEAT: f64 = 1e250;
/// So t is raised until no piece is longer than this many √t.
const LONGEST_REACH: f64 = 1000.0;

/// Distances along the surface by the heat method (Crane, Weischedel and Wardetzky 2013).
///
/// The error is of the order of an edge. No distance is shorter than the straight line. Between
/// pieces, a path crosses the straight bridges of a minimum spanning tree that links the pieces at
/// their closest vertices; an unused vertex is a piece. So every distance is finite.
///
/// ```
/// use isoshape_spectral::{Discretization, HeatGeodesics, Laplacian};
///
/// let sphere = isoshape_mesh_ops::shapes::icosphere(3);
/// let geodesics = HeatGeodesics::new(&Laplacian::new(&sphere, Discretization::Delaunay)?)?;
/// let farthest = geodesics.distances(&[0])?.fold(0.0, |a: f64, &b| a.max(b));
/// assert!((farthest - std::f64::consts::PI).abs() < 0.1);
/// # Ok::<(), isoshape_spectral::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct HeatGeodesics {
    /// The row of each vertex. Everything else is by rows, and in units of `unit`.
    rows: Vec<u32>,
    unit: f64,
    positions: Vec<[f64; 3]>,
    elements: Vec<Element>,
    piece_of: Vec<u32>,
    bridges: Vec<Vec<Link>>,
    pattern: Pattern,
    heat: Factor,
    poisson: Factor,
}

impl HeatGeodesics {
    /// Factorises once for any number of sources. The Laplacian must come from a mesh.
    pub fn new(laplacian: &Laplacian) -> Result<Self, Error> {
        let geometry = laplacian.geometry.as_ref().ok_or(InputFault::NoMesh)?;
        let order = elimination_order(&laplacian.stiffness)?;
        let (n, mut rows) = (order.len(), vec![0; order.len()]);
        invert(&order, &mut rows);
        let stiffness = laplacian.stiffness.select(&order, &rows);
        let positions: Vec<_> = order
            .iter()
            .map(|&v| geometry.positions[v as usize])
            .collect();
        let renumbered = |e: &Element| Element {
            corners: e.corners.map(|v| rows[v as usize]),
            ..*e
        };
        let elements: Vec<_> = geometry.elements.iter().map(renumbered).collect();

        let pieces = stiffness.pieces(|_| true);
        let (mut piece_of, mut cooling, mut anchors) = (vec![0; n], vec![0.0; n], vec![0.0; n]);
        let mut reached = vec![f64::NAN; n];
        for (number, piece) in (0..).zip(&pieces) {
            let time = heat_time(&stiffness, &positions, piece, &mut reached);
            for row in piece.iter().map(|&row| row as usize) {
                let area = laplacian.masses[order[row] as usize] / geometry.unit.powi(2);
                piece_of[row] = number;
                cooling[row] = if time > 0.0 { area / time } else { 1.0 };
            }
            // The divergence sums to zero, so tying down one vertex only fixes the constant.
            anchors[piece[piece.len() - 1] as usize] = 1.0;
        }
        let pattern = Pattern::new(&stiffness);
        let factorize = |diagonal: Vec<f64>| {
            let (mut factor, diagonal) = (Factor::default(), Symmetric::from_diagonal(diagonal));
            let below = factor.compute(&pattern, &stiffness, Some(&diagonal), -1.0);
            below
                .map(|_| factor)
                .ok_or(Error::Indefinite("stiffness is singular"))
        };
        Ok(Self {
            heat: factorize(cooling)?,
            poisson: factorize(anchors)?,
            bridges: bridges::span(&positions, &piece_of, pieces.len()),
            unit: geometry.unit,
            rows,
            positions,
            elements,
            piece_of,
            pattern,
        })
    }

    /// The distance from each of the `sources` (a row each) to all n vertices, in the mesh's units.
    ///
    /// Eight sources take the time of one.
    pub fn distances(&self, sources: &[usize]) -> Result<Array2<f64>, Error> {
        let n = self.rows.len();
        check_sources(sources, n)?;
        let mut distances = vec![0.0; sources.len() * n];
        let batches = sources.chunks(LANES).zip(distances.chunks_mut(LANES * n));
        Threads::for_rows(n).map(batches, |(sources, out)| self.batch(sources, out));
        Ok(Array2::from_shape_vec((sources.len(), n), distances).expect("sized above"))
    }

    fn batch(&self, sources: &[usize], out: &mut [f64]) {
        // Pieces do not interact, so one solve serves the way into each of them.
        let routes: Vec<_> = sources
            .iter()
            .map(|&source| self.route(self.rows[source]))
            .collect();
        let mut heat = vec![Lanes::ZERO; self.pattern.padded_rows()];
        let mut field = heat.clone();
        for (lane, route) in routes.iter().enumerate() {
            for bridge in route {
                heat[bridge.to as usize].0[lane] = SOURCE_HEAT;
            }
        }
        self.heat.solve(&self.pattern, Lanes::as_quads(&mut heat));
        vectorized(
            #[inline(always)]
            || divergence(&self.elements, &heat, &mut field),
        );
        self.poisson
            .solve(&self.pattern, Lanes::as_quads(&mut field));

        let mut entries = vec![Entry::default(); self.bridges.len()];
        for (lane, route) in routes.iter().enumerate() {
            for bridge in route {
                let (from, to) = (bridge.from as usize, bridge.to as usize);
                let start = &entries[self.piece_of[from] as usize];
                let up_to = start.distance(self.positions[from], field[from]).0[lane];
                let entry = &mut entries[self.piece_of[to] as usize];
                entry.before.0[lane] = if from == to {
                    0.0
                } else {
                    up_to + bridge.length
                };
                entry.field.0[lane] = field[to].0[lane];
                (0..3).for_each(|axis| entry.position[axis].0[lane] = self.positions[to][axis]);
            }
        }
        vectorized(
            #[inline(always)]
            || {
                for ((field, &piece), &position) in
                    field.iter_mut().zip(&self.piece_of).zip(&self.positions)
                {
                    *field = entries[piece as usize].distance(position, *field);
                }
            },
        );
        for (lane, out) in out
            .chunks_exact_mut(self.rows.len())
            .take(LANES)
            .enumerate()
        {
            for (out, &row) in out.iter_mut().zip(&self.rows) {
                *out = self.unit * field[row as usize].0[lane];
            }
        }
    }

    /// The bridge into each piece, outwards from `source`, whose own has no length.
    fn route(&self, source: u32) -> Vec<Link> {
        let mut route = vec![Link {
            from: source,
            to: source,
            length: 0.0,
        }];
        let mut next = 0;
        while let Some(&Link { from, to, .. }) = route.get(next) {
            let onward = &self.bridges[self.piece_of[to as usize] as usize];
            route.extend(onward.iter().filter(|bridge| bridge.to != from));
            next += 1;
        }
        route
    }
}

/// Where the route of each source enters a piece.
#[derive(Clone, Default)]
struct Entry {
    position: [Lanes; 3],
    /// The solution of the Poisson problem there.
    field: Lanes,
    /// The distance from the source to there.
    before: Lanes,
}

impl Entry {
    /// From each source to the vertex of this piece that has `position` and `field`.
    #[inline(always)]
    fn distance(&self, position: [f64; 3], field: Lanes) -> Lanes {
        let mut square = Lanes::ZERO;
        for (&from, to) in self.position.iter().zip(position) {
            let step = Lanes::splat(to) - from;
            square = square + step * step;
        }
        self.before + square.map(f64::sqrt).zip(field - self.field, f64::max)
    }
}

/// The square of the mean edge of `piece`, or more if heat would not reach across it.
///
/// `reached` is scratch space that holds NaN for each of its rows.
fn heat_time(
    stiffness: &Symmetric,
    positions: &[[f64; 3]],
    piece: &[u32],
    reached: &mut [f64],
) -> f64 {
    let (mut total, mut count, mut farthest) = (0.0, 0.0, 0.0_f64);
    let mut queue = std::collections::VecDeque::from([piece[0] as usize]);
    reached[piece[0] as usize] = 0.0;
    while let Some(row) = queue.pop_front() {
        farthest = farthest.max(reached[row]);
        for (column, _) in stiffness.row(row) {
            let length = vec3::norm(vec3::sub(positions[row], positions[column]));
            (total, count) = (total + length, count + 1.0);
            if reached[column].is_nan() {
                reached[column] = reached[row] + length;
                queue.push_back(column);
            }
        }
    }
    (total / f64::max(count, 1.0))
        .max(2.0 * farthest / LONGEST_REACH)
        .powi(2)
}

/// Adds to `field` the divergence of the unit vectors that point down the gradient of `heat`.
///
/// With steps s along the sides of a face, |∇u|² = Σ w s² / area, and the flux along a side is
/// w s / |∇u|, so no coordinates are needed.
#[inline(always)]
fn divergence(elements: &[Element], heat: &[Lanes], field: &mut [Lanes]) {
    for element in elements {
        let [a, b, c] = element.corners;
        let (a, b, c, [p, q, r]) = (a as usize, b as usize, c as usize, element.weights);
        let (ab, bc) = (heat[b] - heat[a], heat[c] - heat[b]);
        // The heat spans the whole range of f64, so it is brought near 1 before it is squared.
        // Negating the bits of a float gives its reciprocal within an eighth.
        let rough = |x: f64| f64::from_bits(0x7fde_0000_0000_0000_u64.wrapping_sub(x.to_bits()));
        let scale = ab.zip(bc, |x, y| rough(x.abs() + y.abs()));
        let (ab, bc) = (ab * scale, bc * scale);
        let ac = ab + bc;
        let flux = [
            Lanes::splat(p) * ab,
            Lanes::splat(q) * bc,
            Lanes::splat(r) * ac,
        ];
        let energy = flux[0] * ab + flux[1] * bc + flux[2] * ac;
        let root = energy.map(|energy| f64::from(1.0 / (energy.abs() as f32 + 1e-30).sqrt()));
        let length = root * Lanes::splat(element.area.sqrt());
        field[a] = field[a] + (flux[0] + flux[2]) * length;
        field[b] = field[b] + (flux[1] - flux[0]) * length;
        field[c] = field[c] - (flux[1] + flux[2]) * length;
    }
}
