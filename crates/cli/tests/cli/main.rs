//! Runs the real executable.

mod correspondence;
mod duplicates;
mod experiments;
mod files;
mod library;
mod meshes;
mod real_data;
mod reports;
mod sandbox;
mod usage;
