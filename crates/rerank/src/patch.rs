//! A part of the weighted graph that is small enough to work on densely.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};
use isoshape_numerics::Neighbor;

use crate::node::Node;

/// Rows of a sparse square matrix, as columns and weights.
pub(crate) type Rows = Vec<Vec<(u32, f32)>>;

/// Some items, numbered from 0, and one last node that stands for all the others.
///
/// Edges that leave the patch lead to that node, and it has no way back. Merging places can only
/// make two walks look more alike, so a patch errs towards leaving distances as they are.
pub(crate) struct Patch {
    /// Each node's weighted edges, the one to itself first.
    pub rows: Rows,
    /// Each node's [`Node::hubness`].
    pub hubness: Vec<f32>,
    positions: HashMap<u32, u32>,
}

impl Patch {
    pub fn new<'a>(members: impl Iterator<Item = (u32, &'a Node)> + Clone) -> Self {
        let positions: HashMap<u32, u32> = members.clone().map(|m| m.0).zip(0..).collect();
        let outside = positions.len() as u32;
        let row = |((_, node), own): ((u32, &Node), u32)| {
            let mut row = Vec::with_capacity(node.edges.len() + 1);
            row.push((own, node.stay));
            let mut leak = 0.0;
            for &(to, weight) in &node.edges {
                match positions.get(&to) {
                    Some(&position) => row.push((position, weight)),
                    None => leak += weight,
                }
            }
            row.extend((leak > 0.0).then_some((outside, leak)));
            row
        };
        let rows = members.clone().zip(0..).map(row);
        Self {
            rows: rows.chain([vec![(outside, 1.0)]]).collect(),
            hubness: members.map(|m| m.1.hubness).chain([1.0]).collect(),
            positions,
        }
    }

    /// At most `size` nodes around `centre`, which becomes node 0: half of them where its walk
    /// goes, then its nearest `candidates`, whose own walks may come to it.
    pub fn around<'a>(
        centre: (u32, Cow<'a, Node>),
        candidates: impl Iterator<Item = Neighbor>,
        size: usize,
        node: impl Fn(u32) -> Cow<'a, Node>,
    ) -> Self {
        // An item's place in `frontier`, where its flow is NaN once it is a member.
        let mut places = HashMap::with_capacity(4 * size);
        places.insert(centre.0, 0);
        let mut frontier = vec![(centre.0, f32::NAN)];
        let mut members = vec![centre];
        let mut flow = 1.0;
        while members.len() < size / 2 {
            let edges = &members[members.len() - 1].1.edges;
            let share = flow / edges.iter().map(|edge| edge.1).sum::<f32>();
            for &(to, weight) in edges {
                let place = *places.entry(to).or_insert_with(|| {
                    frontier.push((to, 0.0));
                    frontier.len() - 1
                });
                frontier[place].1 += share * weight;
            }
            let stronger = |best: (usize, f32), (place, entry): (usize, &(u32, f32))| {
                if entry.1 > best.1 {
                    (place, entry.1)
                } else {
                    best
                }
            };
            let (place, strongest) = frontier.iter().enumerate().fold((0, 0.0), stronger);
            if place == 0 {
                break;
            }
            flow = strongest;
            frontier[place].1 = f32::NAN;
            members.push((frontier[place].0, node(frontier[place].0)));
        }
        let room = size - 1 - members.len();
        let is_new = |n: &Neighbor| {
            places
                .insert(n.index, 0)
                .is_none_or(|place| !frontier[place].1.is_nan())
        };
        let nearest = candidates.filter(is_new).take(room);
        members.extend(nearest.map(|n| (n.index, node(n.index))));
        Self::new(members.iter().map(|(item, node)| (*item, node.as_ref())))
    }

    /// The node that stands for every item that is not in the patch.
    pub fn outside(&self) -> usize {
        self.positions.len()
    }

    /// Every item with its node, in no particular order.
    pub fn members(&self) -> impl Iterator<Item = (u32, usize)> {
        self.positions
            .iter()
            .map(|(&item, &position)| (item, position as usize))
    }

    /// The node of `item`.
    pub fn position(&self, item: u32) -> usize {
        self.positions
            .get(&item)
            .map_or(self.outside(), |&position| position as usize)
    }
}

/// The items of each connected piece of the graph, in ascending order.
pub(crate) fn pieces(nodes: &[Node]) -> Vec<Vec<u32>> {
    let mut groups = Groups::new(nodes.len());
    for (node, from) in nodes.iter().zip(0..) {
        for &(to, _) in &node.edges {
            groups.join(from, to, usize::MAX);
        }
    }
    let mut pieces = vec![Vec::new(); groups.count];
    for (piece, item) in groups.numbers().into_iter().zip(0..) {
        pieces[piece].push(item);
    }
    pieces
}

/// Numbers the nodes by cell, joining the most strongly linked until `limit` cells are left.
/// A walk soon mixes within such a cell, so little is lost by noting only which cell it is in.
pub(crate) fn cells(transitions: &Rows, limit: usize) -> Vec<usize> {
    let n = transitions.len();
    let mut groups = Groups::new(n);
    if n > limit {
        let rows = transitions.iter().zip(0..);
        let mut edges: Vec<_> = rows
            .flat_map(|(row, from)| row.iter().map(move |&(to, weight)| (weight, from, to)))
            .collect();
        edges.sort_by(|a, b| b.0.total_cmp(&a.0));
        // The largest size allowed grows slowly, so that cells stay about equal.
        for largest in (1..=n.ilog2() + 1).map(|power| 1 << power) {
            for &(_, from, to) in &edges {
                if groups.count > limit {
                    groups.join(from, to, largest);
                }
            }
        }
    }
    groups.numbers()
}

/// At most `limit` cells that are finest where the walk from node 0 goes, which is all that its
/// overlaps depend on. The first nodes have one each, and the last is for the outside. Any other
/// node joins the cell of the earlier node that it is most strongly linked to.
pub(crate) fn cells_around_first(transitions: &Rows, limit: usize) -> Vec<usize> {
    let mut cells = Vec::from_iter(0..transitions.len().min(limit - 1));
    for row in &transitions[cells.len()..] {
        let earlier = row.iter().filter(|edge| (edge.0 as usize) < cells.len());
        let strongest = earlier.max_by(|a, b| a.1.total_cmp(&b.1));
        cells.push(strongest.map_or(limit - 1, |edge| cells[edge.0 as usize]));
    }
    cells
}

/// Disjoint sets of nodes.
struct Groups {
    parents: Vec<usize>,
    sizes: Vec<usize>,
    count: usize,
}

impl Groups {
    fn new(count: usize) -> Self {
        Self {
            parents: (0..count).collect(),
            sizes: vec![1; count],
            count,
        }
    }

    fn root(&mut self, mut node: usize) -> usize {
        while self.parents[node] != node {
            self.parents[node] = self.parents[self.parents[node]];
            node = self.parents[node];
        }
        node
    }

    /// Joins the groups of two nodes, unless that makes one of more than `largest`.
    fn join(&mut self, a: u32, b: u32, largest: usize) {
        let (a, b) = (self.root(a as usize), self.root(b as usize));
        if a != b && self.sizes[a] + self.sizes[b] <= largest {
            let (first, second) = (a.min(b), a.max(b));
            self.parents[second] = first;
            self.sizes[first] += self.sizes[second];
            self.count -= 1;
        }
    }

    /// Each node's group, numbered from 0 in order of first appearance.
    fn numbers(mut self) -> Vec<usize> {
        let mut numbers: Vec<usize> = Vec::with_capacity(self.parents.len());
        let mut next = 0;
        for node in 0..self.parents.len() {
            let root = self.root(node);
            numbers.push(if root == node { next } else { numbers[root] });
            next += usize::from(root == node);
        }
        numbers
    }
}
