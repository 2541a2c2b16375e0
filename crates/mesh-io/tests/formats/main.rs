//! Tests.
mod real;
