//! The re-rankers, through their public interface.

mod accuracy;
mod contracts;
mod data;
mod published;
