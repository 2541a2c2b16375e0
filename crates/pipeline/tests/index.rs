//! The index in memory.

use isoshape_geometry::TriMesh;
use isoshape_mesh_ops::perturb;
use isoshape_mesh_ops::shapes::torus;
use isoshape_pipeline::{Collection, Error, Hits, Index, Recipe, Search};

fn ring(i: usize) -> TriMesh {
    torus(1.0, 0.1 + 0.002 * i as f64, 14, 7)
}

fn rings(count: usize) -> Collection {
    (0..count).map(|i| (i.to_string(), ring(i))).collect()
}

fn quick() -> Recipe {
    Recipe {
        rerank: Some(Default::default()),
        ..Recipe::named("shape-dna").unwrap()
    }
}

fn ids(hits: &Hits) -> Vec<&str> {
    hits.iter().map(|hit| hit.id.as_str()).collect()
}

#[test]
fn cutoffs_and_filters_apply_before_the_top_k() {
    let mut index = quick().index(&rings(300)).unwrap();
    let far = index.search("0", Search::top(3).only(|id| id > "296" && id.len() == 3));
    assert_eq!(ids(&far.unwrap()), ["297", "298", "299"]);
    let all = index.search("0", usize::MAX).unwrap();
    assert!(all.len() == 299 && all.is_sorted_by_key(|hit| hit.distance));

    let cutoff = all[9].fingerprint_distance;
    let near = index
        .search("0", Search::top(99).max_fingerprint_distance(cutoff))
        .unwrap();
    let expected = all.iter().filter(|hit| hit.fingerprint_distance <= cutoff);
    assert!(near.iter().eq(expected));
    assert!(
        index
            .search("0", Search::top(1).max_fingerprint_distance(0.0))
            .unwrap()
            .is_empty()
    );
    assert!(
        index
            .search("0", Search::top(1).max_fingerprint_distance(f32::NAN))
            .is_err()
    );

    index.set_label("30", Some("thin")).unwrap();
    index.set_label("200", Some("thick")).unwrap();
    assert_eq!(index.search("0", 1).unwrap().likely_class(), Some("thin"));
}

#[test]
fn an_exact_copy_is_first_even_among_equal_vectors() {
    for count in [1, 2, 5] {
        let mut index = Recipe::default().index(&rings(count)).unwrap();
        index
            .insert("double", &perturb::scale(&ring(7), 2.0))
            .unwrap();
        index.insert("same", &ring(7)).unwrap();
        assert_eq!(index.search(&ring(0), 1).unwrap()[0].id, "0");
        let hits = index.search(&ring(7), 2).unwrap();
        assert_eq!(
            (ids(&hits), hits[0].distance),
            (vec!["same", "double"], 0.0)
        );
        assert!((hits[1].scale_ratio - 2.0).abs() < 1e-9);
    }
}

#[test]
fn changes_leave_no_trace() {
    let built = quick().index(&rings(6)).unwrap();
    let mut index = Index::new(built.model().clone());
    index.insert("only", &ring(9)).unwrap();
    index.remove("only").unwrap();
    assert!(index.search(&ring(0), 3).unwrap().is_empty());
    for (id, i) in [
        ("x", 20),
        ("5", 5),
        ("1", 30),
        ("0", 0),
        ("2", 2),
        ("3", 3),
        ("4", 4),
        ("1", 1),
    ] {
        index.insert(id, &ring(i)).unwrap();
    }
    index.remove("x").unwrap();
    assert!(matches!(index.remove("x"), Err(Error::UnknownId(_))));
    for query in [ring(4), ring(20), ring(30)] {
        let [ours, theirs] = [&index, &built].map(|it| it.search(&query, 9).unwrap());
        assert_eq!(ids(&ours), ids(&theirs));
    }

    let foreign = quick().fit(&rings(3)).unwrap().descriptions.remove(0);
    assert!(matches!(
        index.search(&foreign, 1),
        Err(Error::OtherModel { .. })
    ));
    assert!(matches!(
        index.insert_described("y", foreign),
        Err(Error::OtherModel { .. })
    ));
}

#[test]
fn it_round_trips_with_a_format_version() {
    fn shared(_: &(impl Send + Sync)) {}
    let mut shapes = rings(4);
    shapes.insert_file("lost", "there is no such file.off");
    for name in ["default", "bow-wks"] {
        let index = Recipe::named(name).unwrap().index(&shapes).unwrap();
        shared(&index);
        assert_eq!(index.skipped()[0].id, "lost");
        let bytes = postcard::to_stdvec(&index).unwrap();
        assert_eq!(postcard::from_bytes::<Index>(&bytes).unwrap(), index);
        let text = serde_json::to_string(&index).unwrap();
        assert_eq!(serde_json::from_str::<Index>(&text).unwrap(), index);
        let newer = text.replacen(r#"{"format":"#, r#"{"format":9"#, 1);
        let error = serde_json::from_str::<Index>(&newer).unwrap_err();
        assert!(error.to_string().contains("upgrade"));
    }
}
