//! Closes the seams of a mesh, from the narrowest gaps to the widest.

use foldhash::HashMap;
use isoshape_geometry::DisjointSets;
use isoshape_geometry::vec3::{add, cross, dot, norm, scale, sub};

use super::junctions::{find_junctions, split_faces};
use super::near::near_pairs;
use super::{GAP_PER_EDGE, contacts, piece_names, position_key};
use crate::topology::{Face, Point, gather, is_collapsed, open_vertices};

/// The gaps that are closed in turn, as shares of the extent. What one closes is safe from the
/// next, however thin it is. The first is the rounding of an `f32`, and the last that of 12 bits.
const TOLERANCES: [f64; 6] = [5e-7, 2e-6, 8e-6, 3e-5, 1.2e-4, 5e-4];

/// The rounding of 10 bits. It leaves gaps of all sizes, unlike a slit that is meant, so it is
/// tried only if the last of the [`TOLERANCES`] still found some.
const COARSEST_TOLERANCE: f64 = 2e-3;

/// With this many gaps closed for each vertex that is still open, the rest are rounding too.
const CLOSED_PER_OPEN: usize = 3;

/// Rounding leaves no gap wider than this many times the median one.
const WIDEST_PER_MEDIAN: f64 = 6.0;

/// Splits `faces` at T-junctions, and gives for each vertex the first of its copies; `None` if
/// nothing changes.
pub(super) fn weld(vertices: &[Point], faces: &mut Vec<Face>) -> Option<Vec<u32>> {
    let open = open_vertices(vertices.len(), faces);
    if !open.contains(&true) {
        return None;
    }
    let given = faces.len();
    let sites = exact_copies(vertices, faces, &open);
    let mut seams = Seams::new(vertices, faces, sites);
    if !seams.near.is_empty() {
        seams.close();
    }
    let site = seams.sites.names();
    if site.iter().zip(0..).any(|(&to, v)| to != v) {
        return Some(contacts::separate(vertices, faces, site));
    }
    (faces.len() > given).then_some(site)
}

/// Joins the equal positions on open edges, and those in different open pieces.
fn exact_copies(vertices: &[Point], faces: &[Face], open: &[bool]) -> DisjointSets {
    let mut sites = DisjointSets::new(vertices.len());
    let mut first = HashMap::default();
    let mut first_at = |v: usize| *first.entry(position_key(vertices[v])).or_insert(v as u32);
    for v in (0..vertices.len()).filter(|&v| open[v]) {
        sites.join(v as u32, first_at(v));
    }
    if !open.contains(&false) {
        return sites;
    }
    // Open pieces also weld where they meet away from their borders, as their soup would.
    let piece = piece_names(vertices.len(), faces);
    let mut is_open = vec![false; vertices.len()];
    for (&piece, open) in piece.iter().zip(open) {
        is_open[piece as usize] |= open;
    }
    if is_open.iter().filter(|&&open| open).count() > 1 {
        for v in (0..vertices.len()).filter(|&v| !open[v] && is_open[piece[v] as usize]) {
            let copy = first_at(v);
            if piece[copy as usize] != piece[v] {
                sites.join(v as u32, copy);
            }
        }
    }
    sites
}

/// The diameter of the ball around the surface's centroid that holds the faces.
fn extent(vertices: &[Point], faces: &[Face]) -> f64 {
    let origin = vertices[faces[0][0] as usize];
    let (mut moment, mut total) = ([0.0; 3], f64::MIN_POSITIVE);
    for &face in faces {
        let [a, b, c] = gather(vertices, face);
        let area = norm(cross(sub(b, a), sub(c, a)));
        let corners = add(add(sub(a, origin), sub(b, origin)), sub(c, origin));
        moment = add(moment, scale(corners, area));
        total += 3.0 * area;
    }
    let centroid = add(origin, scale(moment, 1.0 / total));
    let offsets = faces.as_flattened().iter();
    let offsets = offsets.map(|&v| sub(vertices[v as usize], centroid));
    2.0 * offsets.map(|p| dot(p, p)).fold(0.0, f64::max).sqrt()
}

/// A mesh that is being closed. A site is a set of vertices in one place, named by the first.
struct Seams<'a> {
    vertices: &'a [Point],
    faces: &'a mut Vec<Face>,
    sites: DisjointSets,
    /// For each site, whether it is on an open edge.
    open: Vec<bool>,
    /// The faces that have an open site.
    near: Vec<u32>,
    /// The sites of those faces.
    fused: Vec<Face>,
    /// For each vertex, whether it is at a gap that any tolerance could close.
    is_at_gap: Vec<bool>,
    /// The width of each gap that has been welded.
    gaps: Vec<f64>,
    /// No T-junction is narrower than this.
    next_junction: f64,
}

impl<'a> Seams<'a> {
    fn new(vertices: &'a [Point], faces: &'a mut Vec<Face>, sites: DisjointSets) -> Self {
        let mut seams = Self {
            vertices,
            sites,
            open: vec![true; vertices.len()],
            near: (0..faces.len() as u32).collect(),
            fused: Vec::new(),
            faces,
            is_at_gap: vec![true; vertices.len()],
            gaps: Vec::new(),
            next_junction: 0.0,
        };
        seams.update();
        seams
    }

    /// Welds and splits at each tolerance in turn.
    fn close(&mut self) {
        let extent = extent(self.vertices, self.faces);
        let coarsest = COARSEST_TOLERANCE * extent;
        // Most open edges are true borders: one search spares them all the others.
        let pairs = near_pairs(self.vertices, self.reaches(coarsest));
        let mut is_paired = vec![false; self.vertices.len()];
        pairs
            .as_flattened()
            .iter()
            .for_each(|&v| is_paired[v as usize] = true);
        self.is_at_gap.fill(false);
        for &face in &self.fused {
            // A vertex is missed if its copy paired with a third, but the next along the seam is not.
            if gather(&is_paired, face).contains(&true) {
                face.iter().for_each(|&v| self.is_at_gap[v as usize] = true);
            }
        }
        let tolerances = TOLERANCES.map(|share| share * extent);
        let [.., widest] = tolerances;
        let mut found = false;
        for tolerance in tolerances {
            found = !pairs.is_empty() && self.weld_within(tolerance);
            self.split_within(tolerance, widest);
        }
        if found {
            self.weld_within(coarsest);
        }
        self.split_within(widest, 0.0);
    }

    /// Finds what is still open, after sites have joined or faces were split.
    fn update(&mut self) {
        let mut sites_of = |&f: &u32| self.faces[f as usize].map(|v| self.sites.find(v));
        let fused: Vec<Face> = self.near.iter().map(&mut sites_of).collect();
        // A closed site stays closed. It may only look open, since not all its faces are near.
        let looks_open = open_vertices(self.vertices.len(), &fused);
        for (open, looks_open) in self.open.iter_mut().zip(looks_open) {
            *open &= looks_open;
        }
        let is_near = |&(_, face): &(u32, Face)| {
            !is_collapsed(face) && gather(&self.open, face).contains(&true)
        };
        (self.near, self.fused) = self.near.iter().copied().zip(fused).filter(is_near).unzip();
        self.next_junction = 0.0;
    }

    /// Welds across the gaps of up to `tolerance`, and tells whether there were any.
    fn weld_within(&mut self, tolerance: f64) -> bool {
        if self.near.is_empty() {
            return false;
        }
        let pairs = near_pairs(self.vertices, self.reaches(tolerance));
        if pairs.is_empty() {
            return false;
        }
        for [a, b] in pairs {
            self.sites.join(a, b);
            self.gaps.push(norm(sub(
                self.vertices[a as usize],
                self.vertices[b as usize],
            )));
        }
        self.update();
        true
    }

    /// Closes the T-junctions of up to `tolerance`, except within `margin` of a vertex.
    fn split_within(&mut self, tolerance: f64, margin: f64) {
        if self.near.is_empty() || tolerance < self.next_junction {
            return;
        }
        let found = find_junctions(self.vertices, &self.fused, &self.open, tolerance, margin);
        self.next_junction = found.next_gap;
        let mut junctions = found.junctions;
        if !junctions.is_empty() {
            for junction in &mut junctions {
                junction.renumber(&self.near);
            }
            let given = self.faces.len();
            split_faces(self.faces, junctions);
            self.near.extend(given as u32..self.faces.len() as u32);
            self.update();
        }
    }

    /// The open sites that may weld, and how far from each a copy may lie.
    fn reaches(&mut self, tolerance: f64) -> Vec<(u32, f64)> {
        let rounding = self.rounding();
        let may_weld = |v: usize| self.open[v] && (rounding > 0.0 || self.is_at_gap[v]);
        let mut shortest_squared = vec![f64::INFINITY; self.vertices.len()];
        for &[a, b, c] in &self.fused {
            for [v, next, last] in [[a, b, c], [b, c, a], [c, a, b]] {
                if may_weld(v as usize) {
                    let [at, next, last] = gather(self.vertices, [v, next, last]);
                    let (u, w) = (sub(next, at), sub(last, at));
                    let shortest = &mut shortest_squared[v as usize];
                    *shortest = shortest.min(dot(u, u)).min(dot(w, w));
                }
            }
        }
        let reach = |v: usize| {
            let below_detail = GAP_PER_EDGE * shortest_squared[v].sqrt();
            (v as u32, below_detail.max(rounding).min(tolerance))
        };
        (0..self.open.len())
            .filter(|&v| may_weld(v))
            .map(reach)
            .collect()
    }

    /// The widest gap that rounding can have left, if the seams so far show that it is their cause.
    fn rounding(&mut self) -> f64 {
        let still_open = self.open.iter().filter(|&&open| open).count();
        if self.gaps.len() <= CLOSED_PER_OPEN * still_open {
            return 0.0;
        }
        let middle = self.gaps.len() / 2;
        let (_, median, _) = self.gaps.select_nth_unstable_by(middle, f64::total_cmp);
        WIDEST_PER_MEDIAN * *median
    }
}
