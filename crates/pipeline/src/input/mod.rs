//! What goes into a job: the shapes, and how the job reports on them.

pub mod collection;
pub mod progress;
pub mod skipped;
