/// One of N parts of a folder, written `I/N`. Count I from 0 or from 1: `0/N` is `N/N`.
///
/// A file's part depends on its path below the folder alone, so new files move no others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    count: u32,
    /// From 1.
    number: u32,
}

/// This text does not name a [`Shard`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is no shard: write I/N with I up to N, such as 3/8")]
pub struct NotAShard(pub String);

impl Shard {
    /// Part `number` of `count`, if there is such a part.
    pub fn new(number: u32, count: u32) -> Option<Self> {
        (count > 0 && number <= count).then_some(Self {
            count,
            number: if number == 0 { count } else { number },
        })
    }

    /// The part after this one. After the last comes the first.
    pub(crate) fn next(self) -> Self {
        Self {
            number: self.number % self.count + 1,
            ..self
        }
    }

    pub(crate) fn takes(self, name: &str) -> bool {
        let [a, b, c, d, ..] = *blake3::hash(name.as_bytes()).as_bytes();
        u32::from_le_bytes([a, b, c, d]) % self.count == self.number - 1
    }
}

impl std::str::FromStr for Shard {
    type Err = NotAShard;

    fn from_str(text: &str) -> Result<Self, NotAShard> {
        let parse = || {
            let (number, count) = text.split_once('/')?;
            Self::new(number.parse().ok()?, count.parse().ok()?)
        };
        parse().ok_or_else(|| NotAShard(text.into()))
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl serde::Serialize for Shard {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
