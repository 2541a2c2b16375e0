pub fn run(_: &[String]) -> crate::Outcome {
    crate::best_of(1, || Err("no comparison for this stage".into())).1
}
