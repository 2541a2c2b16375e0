//! Finds the item that a name, as someone typed it, stands for.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// The items that fit a name equally well. A lower `looseness` is a closer fit.
pub(crate) struct Match<'a> {
    pub items: &'a [usize],
    pub looseness: usize,
}

/// The ways in which an id can be spelled, closest first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Exact,
    Path,
    Folded,
    Stem,
    Tail,
    TailStem,
    Number,
}

pub(crate) struct Matcher(HashMap<(Form, String), Vec<usize>>);

impl Matcher {
    pub fn new(ids: &[impl AsRef<str>]) -> Self {
        let mut forms = HashMap::<_, Vec<usize>>::new();
        for (item, id) in ids.iter().enumerate() {
            let mut add = |form, key: &str| forms.entry((form, key.into())).or_default().push(item);
            let path = tidy(id.as_ref());
            let folded = path.to_lowercase();
            add(Form::Exact, id.as_ref());
            add(Form::Path, &path);
            add(Form::Folded, &folded);
            add(Form::Stem, stem(&folded));
            for tail in tails(&folded) {
                add(Form::Tail, tail);
                add(Form::TailStem, stem(tail));
            }
            if let Some(number) = number(stem(&folded)) {
                add(Form::Number, number);
            }
        }
        Self(forms)
    }

    pub fn find(&self, name: &str) -> Option<Match<'_>> {
        let path = tidy(name);
        let folded = path.to_lowercase();
        let mut keys = vec![
            (Form::Exact, name),
            (Form::Path, &path),
            (Form::Folded, &folded),
            (Form::Stem, &folded),
            (Form::Tail, &folded),
            (Form::TailStem, &folded),
            (Form::Folded, stem(&folded)),
        ];
        if folded.bytes().all(|byte| byte.is_ascii_digit()) {
            keys.extend(number(&folded).map(|number| (Form::Number, number)));
        }
        // The name may start in a folder above the one that the ids start in.
        for tail in tails(&folded) {
            keys.extend([
                (Form::Folded, tail),
                (Form::Stem, tail),
                (Form::Folded, stem(tail)),
            ]);
        }
        keys.into_iter()
            .enumerate()
            .find_map(|(step, (form, key))| {
                let items = self.0.get(&(form, key.into()))?;
                Some(Match {
                    items,
                    looseness: step,
                })
            })
    }
}

/// Forward slashes, with no empty or `.` folders and no spaces around the parts. Accents are
/// composed, since macOS stores them apart from their letters.
fn tidy(name: &str) -> String {
    let name: String = name.nfkc().collect();
    let parts = name.split(['/', '\\']).map(str::trim);
    parts
        .filter(|part| !matches!(*part, "" | "."))
        .collect::<Vec<_>>()
        .join("/")
}

/// `b/c` and `c` for `a/b/c`.
fn tails(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[at + 1..])
}

/// Without the extension. The `.2` of `v1.2` is none.
fn stem(path: &str) -> &str {
    let is_extension = |end: &str| {
        end.bytes().all(|b| b.is_ascii_alphanumeric())
            && end.bytes().any(|b| b.is_ascii_alphabetic())
    };
    path.rsplit_once('.')
        .filter(|(_, end)| is_extension(end))
        .map_or(path, |(stem, _)| stem)
}

/// The 7 of `ants/T7.off`.
pub(crate) fn trailing_number(name: &str) -> Option<u128> {
    number(stem(name.trim())).map(|digits| digits.parse().unwrap_or(0))
}

/// The digits that end `stem`, without leading zeros.
fn number(stem: &str) -> Option<&str> {
    let digits = &stem[stem.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
    (!digits.is_empty()).then(|| digits.trim_start_matches('0'))
}
