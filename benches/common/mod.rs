//! What the criterion benchmarks share.

use std::time::Duration;

use criterion::Criterion;

/// Runs `benchmarks` with few samples, so that all of `cargo bench` takes minutes.
pub fn run(benchmarks: impl FnOnce(&mut Criterion)) {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    benchmarks(&mut criterion);
    criterion.final_summary();
}
