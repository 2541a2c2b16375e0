//! A part of the weighted graph that is small enough to work on densely.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};
use isoshape_numerics::Neighbor;

use crate::caution::Growth;
use crate::node::{Edge, Node, total_weight};

/// Rows of a sparse square matrix.
pub(crate) type Rows = Vec<Vec<Edge>>;

/// Some items, numbered from 0, and one last node that stands for all the others.
///
/// Edges that leave the patch lead to that node, and it has no way back. Merging places can only
/// make two walks look more alike, so a patch errs towards leaving distances as they are.
pub(crate) struct Patch {
    /// Each node's weighted edges, the one to itself first.
    pub rows: Rows,
    /// Each node's [`Node::hubness`].
    pub hubness: Vec<f32>,
    /// Each item's [`Node::growth`].
    pub growth: Vec<Growth>,
    positions: HashMap<u32, u32>,
}

impl Patch {
    pub fn new<'a>(members: impl Iterator<Item = (u32, &'a Node)> + Clone) -> Self {
        let positions: HashMap<u32, u32> = members.clone().map(|(item, _)| item).zip(0..).collect();
        let outside = positions.len() as u32;
        let row = |((_, node), own): ((u32, &Node), u32)| {
            let mut row = Vec::with_capacity(node.edges.len() + 1);
            row.push(Edge::new(own, node.stay));
            let mut leak = 0.0;
            for &Edge { to, weight } in &node.edges {
                match positions.get(&to) {
                    Some(&position) => row.push(Edge::new(position, weight)),
                    None => leak += weight,
                }
            }
            if leak > 0.0 {
                row.push(Edge::new(outside, leak));
            }
            row
        };
        let rows = members.clone().zip(0..).map(row);
        Self {
            rows: rows.chain([vec![Edge::new(outside, 1.0)]]).collect(),
            growth: members.clone().map(|(_, node)| node.growth).collect(),
            hubness: members.map(|(_, node)| node.hubness).chain([1.0]).collect(),
            positions,
        }
    }

    /// At most `size` nodes around a centre, which becomes node 0: half of them where its walk
    /// goes, then its nearest `candidates`, whose own walks may come to it.
    pub fn around<'a>(
        (centre_item, centre_node): (u32, Cow<'a, Node>),
        candidates: impl Iterator<Item = Neighbor>,
        size: usize,
        node: impl Fn(u32) -> Cow<'a, Node>,
    ) -> Self {
        let mut frontier = Frontier::around(centre_item, size);
        frontier.spread(&centre_node, 1.0);
        let mut members = vec![(centre_item, centre_node)];
        while members.len() < size / 2
            && let Some((item, flow)) = frontier.take_strongest()
        {
            let member = node(item);
            frontier.spread(&member, flow);
            members.push((item, member));
        }
        let room = size - 1 - members.len();
        let nearest = candidates.filter(|n| frontier.take(n.index)).take(room);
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

/// The items that a walk from a centre has reached, with how much of it flows into each.
struct Frontier {
    /// Each item's place in `items` and `flows`.
    places: HashMap<u32, usize>,
    items: Vec<u32>,
    flows: Vec<f32>,
}

impl Frontier {
    /// The flow of an item that is in the patch. It is never the strongest.
    const TAKEN: f32 = f32::NEG_INFINITY;

    /// For a patch of `size` nodes, of which `centre` is taken.
    fn around(centre: u32, size: usize) -> Self {
        let mut frontier = Self {
            // A member brings a few items that no other has reached.
            places: HashMap::with_capacity(4 * size),
            items: Vec::new(),
            flows: Vec::new(),
        };
        frontier.take(centre);
        frontier
    }

    fn flow_into(&mut self, item: u32) -> &mut f32 {
        let place = *self.places.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.flows.push(0.0);
            self.items.len() - 1
        });
        &mut self.flows[place]
    }

    /// Passes `flow` on along the edges of `node`.
    fn spread(&mut self, node: &Node, flow: f32) {
        let share = flow / total_weight(&node.edges);
        for edge in &node.edges {
            let reached = self.flow_into(edge.to);
            if *reached != Self::TAKEN {
                *reached += share * edge.weight;
            }
        }
    }

    /// Takes `item`, and tells whether it was still free.
    fn take(&mut self, item: u32) -> bool {
        std::mem::replace(self.flow_into(item), Self::TAKEN) != Self::TAKEN
    }

    /// Takes the first item of those with the most flow, if any has some, and gives it with its flow.
    fn take_strongest(&mut self) -> Option<(u32, f32)> {
        let (mut strongest, mut most) = (None, 0.0);
        for (place, &flow) in self.flows.iter().enumerate() {
            if flow > most {
                (strongest, most) = (Some(place), flow);
            }
        }
        let place = strongest?;
        self.flows[place] = Self::TAKEN;
        Some((self.items[place], most))
    }
}

/// The items of each connected piece of the graph, in ascending order.
pub(crate) fn pieces(nodes: &[Node]) -> Vec<Vec<u32>> {
    let mut groups = Groups::new(nodes.len());
    for (node, from) in nodes.iter().zip(0..) {
        for edge in &node.edges {
            groups.join(from, edge.to, usize::MAX);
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
            .flat_map(|(row, from)| row.iter().map(move |&edge| (from, edge)))
            .collect();
        edges.sort_by(|(_, a), (_, b)| b.weight.total_cmp(&a.weight));
        // The largest size allowed grows slowly, so that cells stay about equal.
        for largest in (1..=n.ilog2() + 1).map(|power| 1 << power) {
            for &(from, edge) in &edges {
                if groups.count > limit {
                    groups.join(from, edge.to, largest);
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
        let earlier = row.iter().filter(|edge| (edge.to as usize) < cells.len());
        let strongest = earlier.max_by(|a, b| a.weight.total_cmp(&b.weight));
        cells.push(strongest.map_or(limit - 1, |edge| cells[edge.to as usize]));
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
            if root == node {
                numbers.push(next);
                next += 1;
            } else {
                numbers.push(numbers[root]);
            }
        }
        numbers
    }
}
