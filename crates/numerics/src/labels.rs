use std::collections::HashMap;

/// The class of each of n items; an item may have none.
///
/// Classes are numbered from 0 in order of first appearance.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels {
    classes: Vec<Option<usize>>,
    names: Vec<String>,
}

impl Labels {
    /// From one class name (or number) per item.
    pub fn new<S: ToString>(names: impl IntoIterator<Item = S>) -> Self {
        Self::partial(names.into_iter().map(Some))
    }

    /// `count` items, none of which has a class.
    pub fn none(count: usize) -> Self {
        Self {
            classes: vec![None; count],
            names: Vec::new(),
        }
    }

    /// From one class name per item, with `None` for an unlabelled item.
    pub fn partial<S: ToString>(names: impl IntoIterator<Item = Option<S>>) -> Self {
        let mut labels = Self::default();
        let mut numbers = HashMap::new();
        for name in names {
            let class = name.map(|name| {
                *numbers.entry(name.to_string()).or_insert_with_key(|name| {
                    labels.names.push(name.clone());
                    labels.names.len() - 1
                })
            });
            labels.classes.push(class);
        }
        labels
    }

    /// The number of items, labelled or not.
    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    /// The class number of each item.
    pub fn classes(&self) -> &[Option<usize>] {
        &self.classes
    }

    /// The name of each class, by class number.
    pub fn class_names(&self) -> &[String] {
        &self.names
    }

    /// The class name of `item`, if it has one. Panics if there is no such item.
    pub fn name(&self, item: usize) -> Option<&str> {
        self.classes[item].map(|class| self.names[class].as_str())
    }

    /// The items of each class in ascending order, by class number. No class is empty.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.names.len()];
        for (item, class) in self.classes.iter().enumerate() {
            if let Some(class) = *class {
                members[class].push(item);
            }
        }
        members
    }

    /// The labels of `items`, in that order. Panics if one is out of range.
    pub fn select(&self, items: &[usize]) -> Self {
        Self::partial(items.iter().map(|&item| self.name(item)))
    }

    /// The same n items, with every label hidden but those of `items`. Panics if one is out of
    /// range.
    pub fn keep_only(&self, items: &[usize]) -> Self {
        let mut names = vec![None; self.len()];
        for &item in items {
            names[item] = self.name(item);
        }
        Self::partial(names)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_labels_leave_no_trace() {
        let kept = Labels::new(["a", "b", "a", "c"]).keep_only(&[1, 2]);
        assert_eq!(kept, Labels::partial([None, Some("b"), Some("a"), None]));
        assert_eq!(kept.members(), [[1], [2]]);
    }
}
