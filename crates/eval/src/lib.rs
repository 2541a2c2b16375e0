//! Retrieval measures, protocols, and label and matrix files.
