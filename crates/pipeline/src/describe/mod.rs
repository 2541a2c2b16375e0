//! From one mesh to one vector for each view, and its fingerprint.

pub mod encoding;
pub mod extractor;
pub mod features;
pub mod fingerprint;
pub mod prepare;
pub mod source;
pub mod versions;
pub mod vocabulary;
