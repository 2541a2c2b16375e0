//! The forms in which models, indexes and features are stored.
//!
//! They are types of their own, so that a change to a live struct never changes a file. A format
//! such as postcard knows fields and variants only by their order, hence these rules:
//!
//! - Never reorder, rename, retype or remove a field or a variant here, and never add a field.
//! - A new encoder or fusion step is a new variant at the end of its enum.
//! - A new optional field is a new variant at the end of the type's extras. Its absence must mean
//!   what files meant before it existed.
//! - A new setting in a recipe must default to what recipes did without it.
//! - A release that adds any of these raises [`FORMAT`], so that older ones say why they refuse.
//!
//! Format 1 is format 2 without the extras. `tests/kept` has files that release 0.1.0 wrote.

mod blend;
mod encoder;
mod features;
mod format;
mod fusion;
mod index;
mod model;
pub mod recipe;

pub(crate) use format::FORMAT;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Flaw};

fn pack(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("stored types are plain data")
}

/// Reads a value from the start of `bytes`, and ignores what follows it.
fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    Ok(unpack_start(bytes)?.0)
}

/// The value at the start of `bytes`, and what follows it.
fn unpack_start<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), Error> {
    postcard::take_from_bytes(bytes).map_err(|cause| Flaw::Undecodable(cause.into()).into())
}
