//! Repair, simplification, sampling and generation of triangle meshes.
