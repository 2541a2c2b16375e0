//! Classes from the folders in ids.

use std::collections::HashSet;

use isoshape_numerics::Labels;

pub(crate) fn is_split_name(folder: &str) -> bool {
    let names = [
        "train",
        "training",
        "test",
        "testing",
        "val",
        "valid",
        "validation",
    ];
    names.iter().any(|name| folder.eq_ignore_ascii_case(name))
}

/// An item's class is the folder that holds it, or the one above in `class/train/`.
pub(crate) fn labels(ids: &[impl AsRef<str>]) -> Labels {
    let folders_of = |id| {
        let mut parts: Vec<&str> = str::split(id, '/').collect();
        parts.pop();
        parts
    };
    let paths: Vec<_> = ids.iter().map(AsRef::as_ref).map(folders_of).collect();
    // Beside `car/`, `train/` is a class.
    let hold_classes: HashSet<&[&str]> = paths
        .iter()
        .filter_map(|path| path.split_last())
        .filter_map(|(last, above)| (!is_split_name(last)).then_some(above))
        .collect();
    Labels::partial(paths.iter().map(|path| {
        let (last, above) = path.split_last()?;
        Some(
            above
                .last()
                .filter(|_| !hold_classes.contains(above))
                .unwrap_or(last),
        )
    }))
}
