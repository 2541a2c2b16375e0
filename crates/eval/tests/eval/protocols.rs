use approx::assert_abs_diff_eq;
use isoshape_eval::*;
use isoshape_numerics::Labels;

use crate::line;

#[test]
fn splits_are_stratified_and_depend_on_the_seed_not_on_class_names() {
    let class = |i: usize| (i < 31).then_some([i % 3 / 2, 2][i / 30]);
    let labels = Labels::partial((0..32).map(class));
    let renamed = Labels::partial((0..32).map(|i| class(i).map(|class| 9 - class)));
    let draw = |labels, size, seed| Split::stratified(labels, size, 2, seed).unwrap();
    let splits = draw(&labels, TrainSize::Fraction(0.6), 1);
    let sizes = |split: &Split| {
        Vec::from_iter(
            labels
                .keep_only(&split.train)
                .members()
                .iter()
                .map(Vec::len),
        )
    };
    assert!(matches!(sizes(&splits[0])[..], [12, 6] | [6, 12]));
    assert!(splits[0].test.ends_with(&[30, 31]) && splits[0].test.len() == 14);
    assert_ne!(splits[0], splits[1]);
    assert_eq!(splits, draw(&renamed, TrainSize::Fraction(0.6), 1));
    assert_ne!(splits, draw(&labels, TrainSize::Fraction(0.6), 2));
    assert_eq!(
        draw(&labels, TrainSize::PerClass(15), 1)[0].train.len(),
        15 + 9
    );
    assert!(Split::stratified(&labels, TrainSize::Fraction(f64::NAN), 1, 0).is_err());
}

#[test]
fn saved_splits_follow_their_ids_into_another_order() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("splits.csv");
    let split = Split {
        train: vec![0],
        test: vec![1, 2],
    };
    Split::write(&path, &[split], &["=a", "b,c", "007"]).unwrap();
    let moved = Split {
        train: vec![2],
        test: vec![0, 1],
    };
    assert_eq!(Split::read(&path, &["007", "b,c", "=a"]).unwrap(), [moved]);
    assert!(
        Split::read(&path, &["007", "=a"])
            .unwrap_err()
            .to_string()
            .contains("line 3")
    );
}

#[test]
fn held_out_scores_never_see_training_items() {
    // Items 0 and 4 lie among the other class.
    let distances = line(&[51.5, 0.0, 1.0, 3.0, 1.4, 50.0, 51.0, 53.0]);
    let labels = Labels::new([0, 0, 0, 0, 1, 1, 1, 1]);
    let split = Split {
        train: vec![0, 4],
        test: vec![1, 2, 3, 5, 6, 7],
    };
    let run = |protocol: Protocol| protocol.evaluate(&distances, &labels, &split);
    let (held_out, whole) = (
        run(Protocol::HeldOut).unwrap(),
        run(Protocol::WholeSet).unwrap(),
    );
    assert_eq!(held_out.scores.micro_average.ft, 1.0);
    assert_eq!(held_out.scores.queries[3].item, 5);
    assert!(
        whole.scores.micro_average.ft < 0.6 && whole.statement().contains("2 of these same items")
    );
    assert!(run(Protocol::NoLabels).is_err());
    assert_eq!(
        classification_accuracy(&distances, &labels, &split).unwrap(),
        0.0
    );
    let honest = Split {
        train: vec![1, 5],
        test: vec![0, 2, 3, 6],
    };
    assert_eq!(
        classification_accuracy(&distances, &labels, &honest).unwrap(),
        0.75
    );
    let leaking = Split {
        train: vec![1],
        ..split.clone()
    };
    assert!(
        Protocol::HeldOut
            .evaluate(&distances, &labels, &leaking)
            .is_err()
    );

    let mut worse = held_out.clone();
    worse.scores.micro_average.ft = 0.8;
    let summaries = Summary::by_protocol(&[held_out, whole, worse]);
    assert_eq!((summaries[0].runs, summaries[0].spread.ft), (1, 0.0));
    assert_abs_diff_eq!(summaries[1].mean.ft, 0.9);
    assert_abs_diff_eq!(summaries[1].spread.ft, 0.02_f64.sqrt(), epsilon = 1e-12);
}
