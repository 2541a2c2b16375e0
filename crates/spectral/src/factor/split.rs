//! Cuts the elimination tree into subtrees that solve on their own, and a top that joins them.

use std::ops::Range;

use super::Pattern;
use super::ordering::NONE;

/// No subtree holds more than this share of the entries. More parts would enlarge the top.
const LARGEST_SHARE: usize = 6;
/// A part below this share is not worth its copy of the top.
const SMALLEST_SHARE: usize = 200;

#[derive(Debug, Clone)]
pub(super) struct Split {
    /// Ranges of panels whose rows lie in the range itself or in the top.
    parts: Vec<Range<usize>>,
    /// The other panels, ascending.
    pub top: Vec<usize>,
    /// For the entries of each panel that lie beyond its part, their place among the top's rows.
    slots: Vec<u32>,
    slot_starts: Vec<u32>,
}

impl Split {
    pub fn new(pattern: &Pattern, parents: &[u32]) -> Self {
        let (panels, total) = (pattern.panels(), pattern.entries());
        let (mut weights, mut first_child) = (vec![0; panels], vec![usize::MAX; panels]);
        let (mut parts, mut start) = (Vec::new(), 0);
        for panel in 0..=panels {
            if panel < panels {
                weights[panel] += pattern.span(panel).len();
                if parents[panel] != NONE {
                    let parent = parents[panel] as usize;
                    weights[parent] += weights[panel];
                    first_child[parent] = first_child[parent].min(panel);
                }
                if weights[panel] <= total / LARGEST_SHARE && first_child[panel] >= start {
                    continue;
                }
            }
            if (start..panel).map(|p| pattern.span(p).len()).sum::<usize>() > total / SMALLEST_SHARE
            {
                parts.push(start..panel);
            }
            start = panel + 1;
        }

        let mut ends = vec![None; panels];
        parts
            .iter()
            .for_each(|part| ends[part.clone()].fill(Some(4 * part.end as u32)));
        let top: Vec<usize> = (0..panels).filter(|&panel| ends[panel].is_none()).collect();
        let mut places = vec![0; panels];
        (0..)
            .zip(&top)
            .for_each(|(place, &panel)| places[panel] = 4 * place);
        let (mut slots, mut slot_starts) = (Vec::new(), vec![0]);
        for (panel, end) in ends.into_iter().enumerate() {
            let rows = &pattern.rows[pattern.span(panel)];
            let beyond = rows
                .iter()
                .rev()
                .take_while(|&&row| end.is_some_and(|end| row >= end));
            let outer = &rows[rows.len() - beyond.count()..];
            slots.extend(outer.iter().map(|&row| places[row as usize / 4] + row % 4));
            slot_starts.push(slots.len() as u32);
        }
        Self {
            parts,
            top,
            slots,
            slot_starts,
        }
    }

    pub fn top_rows(&self) -> impl Iterator<Item = usize> + '_ {
        self.top.iter().flat_map(|panel| 4 * panel..4 * panel + 4)
    }

    /// Each part with its rows of `x`.
    pub fn share<'x, T>(&self, mut x: &'x mut [T]) -> Vec<(Range<usize>, &'x mut [T])> {
        let mut shares = Vec::new();
        for part in self.parts.iter().rev() {
            let (before, own) = x[..4 * part.end].split_at_mut(4 * part.start);
            shares.push((part.clone(), own));
            x = before;
        }
        shares
    }

    /// The entries of a panel within its part, those beyond it, and the slots of the latter.
    #[inline(always)]
    pub fn spans(&self, pattern: &Pattern, panel: usize) -> (Range<usize>, Range<usize>, &[u32]) {
        let slots =
            &self.slots[self.slot_starts[panel] as usize..self.slot_starts[panel + 1] as usize];
        let span = pattern.span(panel);
        let middle = span.end - slots.len();
        (span.start..middle, middle..span.end, slots)
    }
}
