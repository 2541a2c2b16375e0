//! Tests against dense solvers, analytic results and real meshes.

mod eigensolver;
mod geodesics;
mod laplacian;
mod spectrum;
mod support;
