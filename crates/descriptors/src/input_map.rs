use isoshape_geometry::{PointTree, TriMesh};
use isoshape_mesh_ops::{Repaired, repair};

/// Which vertices of a prepared mesh and of its input stand for each other.
///
/// Where the input was only repaired, the map is exact, even between parts that touch. Where it
/// was also resampled or lost pieces, each vertex gets the nearest in space, which on a wall
/// thinner than the prepared edges can be on the other side.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputMap {
    /// For each prepared vertex, a vertex of the input that a face uses.
    pub to_input: Vec<usize>,
    /// For each vertex of the input, in its own order, a prepared vertex. One that was dropped
    /// gets the nearest.
    pub from_input: Vec<usize>,
}

impl InputMap {
    pub(crate) fn new(input: &TriMesh, prepared: &TriMesh) -> Self {
        // Repairing again here spares every shape that is never asked for its map from keeping one.
        match repair(input) {
            Ok(repaired) if repaired.mesh == *prepared => Self::through_repair(input, &repaired),
            _ => Self::by_position(input, prepared),
        }
    }

    fn through_repair(input: &TriMesh, repaired: &Repaired) -> Self {
        let tree = PointTree::new(repaired.mesh.vertices());
        let image = |(kept, &position): (&Option<u32>, _)| {
            kept.map_or_else(|| nearest(&tree, position), |vertex| vertex as usize)
        };
        Self {
            to_input: repaired.input_vertices(),
            from_input: repaired
                .vertex_map
                .iter()
                .zip(input.vertices())
                .map(image)
                .collect(),
        }
    }

    fn by_position(input: &TriMesh, prepared: &TriMesh) -> Self {
        let mut is_used = vec![false; input.vertices().len()];
        for &corner in input.faces().as_flattened() {
            is_used[corner as usize] = true;
        }
        let used = Vec::from_iter((0..is_used.len()).filter(|&vertex| is_used[vertex]));
        let used_positions = Vec::from_iter(used.iter().map(|&vertex| input.vertices()[vertex]));
        let input_tree = PointTree::new(&used_positions);
        let prepared_tree = PointTree::new(prepared.vertices());
        let to_input = |&position| used[nearest(&input_tree, position)];
        let from_input = |&position| nearest(&prepared_tree, position);
        Self {
            to_input: prepared.vertices().iter().map(to_input).collect(),
            from_input: input.vertices().iter().map(from_input).collect(),
        }
    }
}

/// From so far away that distances overflow, all points are equally near.
fn nearest(tree: &PointTree, position: [f64; 3]) -> usize {
    tree.nearest(position).unwrap_or(0)
}
