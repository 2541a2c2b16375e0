use std::fs;

use isoshape::mesh_ops::{Creature, Species, perturb, shapes, subdivide};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, number};

/// A hand, and its copies and relatives, in `parts/` and in the library `a.db`.
fn hands() -> Sandbox {
    let (sandbox, hand) = (
        Sandbox::new(),
        Creature::new(Species::Hand).pose(2).mesh(400),
    );
    for (name, mesh) in [
        ("a&b", hand.clone()),
        ("fine", perturb::rotate(&subdivide(&hand), 1)),
        ("large", perturb::scale(&hand, 25.4)),
        ("left", perturb::mirror(&hand)),
        ("rough", perturb::noise(&hand, 0.01, 1)),
        ("ring", shapes::torus(1.0, 0.3, 16, 8)),
    ] {
        sandbox.mesh(&format!("parts/{name}.ply"), &mesh);
    }
    sandbox.run(0, "index parts --library a.db --recipe shape-dna");
    sandbox
}

fn relations(group: &Value) -> Value {
    let related = group["related"].as_array().unwrap().iter();
    related
        .map(|it| json!([it["id"], it["relation"]]))
        .collect()
}

#[test]
fn only_the_same_are_grouped_and_relatives_stand_beside_them() {
    let sandbox = hands();
    let groups = sandbox.json("duplicates --library a.db --report r.html");
    assert_eq!(groups.len(), 1);
    assert_eq!(groups[0]["ids"], json!(["a&b.ply", "fine.ply"]));
    let expected = [
        ["large.ply", "rescaled"],
        ["left.ply", "mirrored"],
        ["rough.ply", "near"],
    ];
    assert_eq!(relations(&groups[0]), json!(expected));
    assert!((number(&groups[0]["related"][0]["scale_ratio"]) - 25.4).abs() < 1e-6);
    assert!(number(&groups[0]["related"][2]["deviation"]) > 0.0);

    let page = sandbox.read("r.html");
    assert_eq!(page.matches("data:image/png").count(), 4);
    assert!(page.contains("inches to millimetres") && !page.contains("a&b"));
    let text = sandbox.run(0, "duplicates --library a.db").stdout;
    assert!(
        text.starts_with("a&b.ply\nfine.ply\n    rescaled: large.ply"),
        "{text}"
    );

    let loose = sandbox.json("duplicates --library a.db --tolerance 0.005");
    assert_eq!(loose[0]["ids"], json!(["a&b.ply", "fine.ply", "rough.ply"]));
    sandbox
        .run(2, "duplicates --library a.db --tolerance 3")
        .says("from 0 to 0.05");
}

#[test]
fn a_shape_whose_file_is_gone_or_changed_is_unverified() {
    let sandbox = hands();
    fs::copy(
        sandbox.path("parts/a&b.ply"),
        sandbox.path("parts/copy.ply"),
    )
    .unwrap();
    sandbox.run(0, "index parts --library a.db");
    fs::remove_file(sandbox.path("parts/copy.ply")).unwrap();
    sandbox.mesh("parts/fine.ply", &shapes::icosphere(1));
    let outcome = sandbox.run(0, "duplicates --library a.db --json --report r.html");
    let groups = outcome
        .says("unverified")
        .says("groups of duplicates: 0")
        .records();
    assert_eq!(groups[0]["ids"], json!(["a&b.ply"]));
    let related = relations(&groups[0]);
    for id in ["copy.ply", "fine.ply"] {
        assert!(
            related
                .as_array()
                .unwrap()
                .contains(&json!([id, "unverified"]))
        );
    }
}

#[test]
fn compare_measures_and_shows_where_two_shapes_differ() {
    let sandbox = Sandbox::new();
    sandbox.mesh("a&b.off", &shapes::cuboid([40.0, 20.0, 10.0]));
    sandbox.mesh(
        "long.off",
        &perturb::rotate(&shapes::cuboid([40.4, 20.0, 10.0]), 1),
    );
    let record = &sandbox.json("compare a&b.off long.off --report r.html --ply d.ply")[0];
    assert_eq!(
        [&record["relation"], &record["duplicate"]],
        [&json!("near"), &json!(false)]
    );
    assert!((0.199..0.401).contains(&number(&record["deviation"])));
    assert_eq!(record["transform"][3], json!([0.0, 0.0, 0.0, 1.0]));
    let page = sandbox.read("r.html");
    assert!(page.matches("data:image/png").count() == 4 && !page.contains("a&b"));
    let both = isoshape::mesh_io::read(sandbox.path("d.ply")).unwrap();
    assert!(both.pieces().count == 2 && (both.area() - 5624.0).abs() < 1e-6);

    let loose = &sandbox.json("compare a&b.off long.off --tolerance 0.02")[0];
    assert_eq!(
        [&loose["relation"], &loose["duplicate"]],
        [&json!("same"), &json!(true)]
    );
}

#[test]
#[cfg(unix)]
fn a_link_is_not_the_first_of_its_group() {
    let sandbox = Sandbox::new();
    sandbox.mesh("parts/real.off", &shapes::torus(1.0, 0.3, 16, 8));
    std::os::unix::fs::symlink("real.off", sandbox.path("parts/link.off")).unwrap();
    sandbox.run(0, "index parts --library a.db --recipe shape-dna");
    let groups = sandbox.json("duplicates --library a.db");
    assert_eq!(groups[0]["ids"], json!(["real.off", "link.off"]));
}
