//! Reading a struct of either format, from any serde format.

use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::Error;

/// The format that this program writes.
pub(crate) const FORMAT: u32 = 2;

/// A format that this program reads. It is the first field of what is stored, so that a newer
/// one is named as such before its other fields confuse the reader.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(super) struct Format(u32);

impl Format {
    pub const CURRENT: Self = Self(FORMAT);
}

impl From<Format> for u32 {
    fn from(format: Format) -> Self {
        format.0
    }
}

impl TryFrom<u32> for Format {
    type Error = Error;

    fn try_from(format: u32) -> Result<Self, Error> {
        if format > FORMAT {
            return Err(Error::NewerFormat(format));
        }
        Ok(Self(format))
    }
}

/// Reads a struct whose `fields` begin with its format and end with its extras, which have a
/// default.
///
/// Where fields have no names, the derived code alone would look for extras past the end of a
/// value of format 1.
pub(super) fn read<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
    name: &'static str,
    fields: &'static [&'static str],
) -> Result<T, D::Error> {
    let reader = Reader {
        fields: fields.len(),
        value: PhantomData,
    };
    deserializer.deserialize_struct(name, fields, reader)
}

struct Reader<T> {
    fields: usize,
    value: PhantomData<T>,
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Reader<T> {
    type Value = T;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a stored model or index")
    }

    fn visit_map<A: MapAccess<'de>>(self, named: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(named))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rest: A) -> Result<T, A::Error> {
        let Some(format) = rest.next_element::<u32>()? else {
            return Err(de::Error::missing_field("format"));
        };
        let has_extras = format > 1;
        T::deserialize(SeqAccessDeserializer::new(Fields {
            format: Some(format),
            left: self.fields - usize::from(!has_extras),
            rest,
        }))
    }
}

/// A struct's fields in order, the first of which has been read already.
struct Fields<A> {
    format: Option<u32>,
    left: usize,
    rest: A,
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Fields<A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        match self.format.take() {
            Some(format) => seed.deserialize(format.into_deserializer()).map(Some),
            None => self.rest.next_element_seed(seed),
        }
    }
}
