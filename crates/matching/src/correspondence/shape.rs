//! One of the two shapes: as given, as a proxy, and the tie between the two.

use std::collections::VecDeque;

use isoshape_geometry::{PointTree, TriMesh};

use super::Error;
use super::given::Given;
use super::proxy::Proxy;

/// A walk that ends this far from its goal, which is over one edge of a proxy, may have lost its way.
const LOST: f64 = 0.04;
/// It has, if a search in space finds a vertex with a square gap this many times smaller.
const MUCH_NEARER: f64 = 2.0;

pub(super) struct Shape {
    pub given: Given,
    pub proxy: Proxy,
    /// For each vertex of `given`, the vertex of `proxy` that stands for it.
    pub cells: Vec<usize>,
}

impl Shape {
    pub fn new(mesh: &TriMesh) -> Result<Self, Error> {
        let given = Given::new(mesh)?;
        let proxy = Proxy::new(&given.mesh)?;
        let cells = cells(&given, &proxy);
        Ok(Self {
            given,
            proxy,
            cells,
        })
    }

    /// The vertex of the proxy that stands for a vertex of the caller's mesh.
    pub fn cell_of_input(&self, vertex: usize) -> usize {
        self.cells[self.given.from_input[vertex]]
    }
}

/// Each vertex starts from the cell of a neighbour, so that limbs that pass through each other
/// stay apart.
fn cells(given: &Given, proxy: &Proxy) -> Vec<usize> {
    let tree = PointTree::new(&proxy.positions);
    let find = |vertex: usize, start: Option<usize>| {
        let (position, normal) = (given.mesh.vertices()[vertex], given.normals[vertex]);
        let cost = |cell| proxy.square_gap(cell, position, normal);
        let walked = start.map(|start| proxy.graph.descend(start, cost));
        if let Some(cell) = walked.filter(|&cell| cost(cell) < LOST * LOST) {
            return cell;
        }
        let searched = proxy
            .graph
            .descend(tree.nearest(position).unwrap_or(0), cost);
        let is_near_enough = |&cell: &usize| cost(cell) <= MUCH_NEARER * cost(searched);
        walked.filter(is_near_enough).unwrap_or(searched)
    };
    let mut cells = vec![None; given.normals.len()];
    let mut queue = VecDeque::new();
    for seed in 0..cells.len() {
        if cells[seed].is_none() {
            cells[seed] = Some(find(seed, None));
            queue.push_back(seed);
        }
        while let Some(vertex) = queue.pop_front() {
            for next in given.graph.neighbors(vertex) {
                if cells[next].is_none() {
                    cells[next] = Some(find(next, cells[vertex]));
                    queue.push_back(next);
                }
            }
        }
    }
    cells.into_iter().flatten().collect()
}
