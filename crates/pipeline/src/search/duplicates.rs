use isoshape_numerics::natural_order;

use super::groups::groups_within;
use crate::{Entry, Fingerprint};

/// The groups of duplicates among `entries`, as [`Index::duplicates`](crate::Index::duplicates)
/// gives them.
pub fn duplicates(entries: &[Entry]) -> Vec<Vec<String>> {
    // An old index may have fingerprints of several versions, and the search needs one metric.
    let lengths = entries.iter().map(|entry| entry.fingerprint.values().len());
    let shared = lengths.min().unwrap_or(0);
    let values = |position: usize| &entries[position].fingerprint.values()[..shared];
    let unlikeness = |a, b| Fingerprint::unlikeness(values(a), values(b));

    let mut groups = Vec::new();
    for group in groups_within(entries.len(), 1.0, unlikeness) {
        let mut ids = Vec::from_iter(group.iter().map(|&position| entries[position].id.clone()));
        ids.sort_by(|a, b| natural_order(a, b));
        groups.push(ids);
    }
    groups.sort_by(|a, b| natural_order(&a[0], &b[0]));
    groups
}
