//! The order of elimination.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::{SymbolicSparseColMatRef, linalg::amd};

use crate::Error;
use crate::error::{Limit, MOST_ENTRIES, MOST_PRODUCTS};
use crate::sparse::Symmetric;

pub(super) const NONE: u32 = u32::MAX;

/// The rows of `matrix` in an order that keeps the factor sparse, and in which each four in a row
/// have nearly the same pattern.
pub(crate) fn elimination_order(matrix: &Symmetric) -> Result<Vec<u32>, Error> {
    let (order, position) = minimum_degree(matrix)?;
    let parents = elimination_tree(matrix, &order, &position);
    Ok(group_by_fours(&parents)
        .into_iter()
        .map(|node| order[node as usize])
        .collect())
}

fn minimum_degree(matrix: &Symmetric) -> Result<(Vec<u32>, Vec<u32>), Error> {
    let n = matrix.len();
    let (mut order, mut position) = (vec![0; n], vec![0; n]);
    let pattern =
        SymbolicSparseColMatRef::new_unsorted_checked(n, n, &matrix.starts, None, &matrix.columns);
    let scratch = amd::order_maybe_unsorted_scratch::<u32>(n, matrix.columns.len());
    let cost = amd::order_maybe_unsorted(
        &mut order,
        &mut position,
        pattern,
        amd::Control::default(),
        MemStack::new(&mut MemBuffer::new(scratch)),
    );
    match cost {
        Ok(cost) if cost.n_div <= MOST_ENTRIES && cost.n_mult_subs_ldl <= MOST_PRODUCTS => {
            Ok((order, position))
        }
        _ => Err(Error::TooLarge(Limit::Factor { vertices: n })),
    }
}

/// The parent of each position; n for a root (Liu 1986).
fn elimination_tree(matrix: &Symmetric, order: &[u32], position: &[u32]) -> Vec<u32> {
    let n = order.len();
    let (mut parents, mut shortcuts) = (vec![n as u32; n], vec![NONE; n]);
    for (i, &row) in (0..).zip(order) {
        for &column in &matrix.columns[matrix.span(row as usize)] {
            let mut node = position[column as usize];
            while node < i {
                let above = std::mem::replace(&mut shortcuts[node as usize], i);
                if above == NONE {
                    parents[node as usize] = i;
                }
                node = above;
            }
        }
    }
    parents
}

/// A postorder, but for the up to three nodes that a subtree has left over: those wait for their
/// parent, whose pattern holds theirs, and do not share a panel with the leaves of another subtree.
fn group_by_fours(parents: &[u32]) -> Vec<u32> {
    let n = parents.len();
    let mut sizes = vec![1u32; n + 1];
    (0..n).for_each(|node| sizes[parents[node] as usize] += sizes[node]);
    // Each subtree gets a range of the postorder. Late children, the larger ones, come last.
    let (mut ends, mut postorder) = (vec![n as u32; n + 1], vec![0; n]);
    for node in (0..n).rev() {
        let end = ends[parents[node] as usize];
        ends[parents[node] as usize] -= sizes[node];
        ends[node] = end - 1;
        postorder[end as usize - 1] = node;
    }
    let (mut order, mut waiting) = (Vec::with_capacity(n), Vec::new());
    let mut inherited = vec![0; n + 1];
    for node in postorder {
        waiting.push(node as u32);
        let count = inherited[node] + 1;
        let first = waiting.len() - count;
        order.extend(waiting.drain(first..first + count / 4 * 4));
        inherited[parents[node] as usize] += count % 4;
    }
    order.extend(waiting);
    order
}
