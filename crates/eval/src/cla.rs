//! The class files of the Princeton Shape Benchmark.

use std::collections::HashMap;
use std::path::Path;

use crate::Error;
use crate::label_source::Entry;

pub(crate) fn is_cla(text: &str) -> bool {
    let first = lines(text).next();
    first.is_some_and(|(_, words)| words.len() == 2 && words[0].eq_ignore_ascii_case("PSB"))
}

/// The number and words of each line that says something.
fn lines(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let words = lines.map(|line| line.split_whitespace().collect::<Vec<_>>());
    (1..)
        .zip(words)
        .filter(|(_, words)| words.first().is_some_and(|word| !word.starts_with('#')))
}

/// The models in file order. Where classes nest, a model belongs to the one that lists it.
pub(crate) fn parse(path: &Path, text: &str) -> Result<Vec<Entry>, Error> {
    if !is_cla(text) {
        return Err(Error::file(path, "a .cla file must start with `PSB 1`"));
    }
    let mut lines = lines(text).skip(1);
    let (line, counts) = lines.next().unwrap_or((2, Vec::new()));
    let Some(total) = counts.get(1).and_then(|count| count.parse::<usize>().ok()) else {
        return Err(Error::line(
            path,
            line,
            "expected the numbers of classes and of models",
        ));
    };
    let mut entries = Vec::new();
    let mut parents = HashMap::new();
    while let Some((line, words)) = lines.next() {
        let refuse = || {
            let cause = "expected a class's name, parent and count; is the count above too low?";
            Error::line(path, line, cause)
        };
        let [name @ .., parent, count] = &words[..] else {
            return Err(refuse());
        };
        let count = count
            .parse::<usize>()
            .ok()
            .filter(|_| !name.is_empty())
            .ok_or_else(refuse)?;
        let mut class = name.join(" ");
        if parents.entry(class.clone()).or_insert(*parent) != parent {
            class = format!("{parent}/{class}");
        }
        let start = entries.len();
        let are_ids = |(_, words): &(usize, Vec<&str>)| {
            words.len() == 1 || words.iter().all(|word| word.parse::<u64>().is_ok())
        };
        while entries.len() - start < count
            && let Some((line, ids)) = lines.next().filter(are_ids)
        {
            let entry = |id: &&str| Entry {
                line,
                name: id.to_string(),
                class: class.clone(),
                doubtful: false,
            };
            entries.extend(ids.iter().map(entry));
        }
        let listed = entries.len() - start;
        if listed != count {
            let cause = format!("class {class:?} declares {count} models and lists {listed}");
            return Err(Error::line(path, line, cause));
        }
    }
    if entries.len() != total {
        let cause = format!(
            "the file declares {total} models and lists {}",
            entries.len()
        );
        return Err(Error::line(path, line, cause));
    }
    Ok(entries)
}
