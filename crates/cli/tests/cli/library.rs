use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use isoshape::mesh_ops::{perturb, shapes::torus};
use isoshape::ndarray::Ix2;
use serde_json::json;

use crate::sandbox::Sandbox;

const QUICK: &str = r#"
rerank = { method = "diffusion" }
views = [{ descriptor = { kind = "shape-dna" }, dimensions = 8 }]
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_classes(&["thin", "thick"]);
    sandbox.write("quick.toml", QUICK);
    sandbox.mesh("q.off", &torus(2.0, 0.83, 16, 8));
    sandbox
}

#[test]
fn a_library_is_made_queried_and_kept_up() {
    let sandbox = sandbox();
    sandbox
        .run(1, "query q.off --library a.db")
        .says("no library")
        .says("`isoshape index`");
    sandbox.run(1, "index nowhere --library a.db");
    assert!(!sandbox.path("a.db").exists());
    sandbox.run(
        0,
        "index shapes --library a.db --recipe quick.toml --labels folders",
    );

    let answer = &sandbox.json("query q.off --library a.db -k 3 --report r.html")[0];
    assert_eq!([&answer["query"], &answer["class"]], ["q.off", "thick"]);
    assert_eq!(answer["hits"][0]["id"], "thick/T15.off");
    assert!(sandbox.read("r.html").contains("T15.off"));
    let hits = |options| sandbox.json(&format!("query --library a.db {options}"))[0]["hits"].take();
    assert_eq!(hits("q.off --only thin/ -k 1")[0]["label"], "thin");
    assert_eq!(hits("--id thin/T6.off --cutoff 0"), json!([]));

    let copy = perturb::mirror(&torus(3.0, 0.45, 16, 8));
    sandbox.mesh("shapes/copy.ply", &copy);
    sandbox.write("shapes/bad.off", "OFF");
    fs::remove_file(sandbox.path("shapes/thick/T12.off")).unwrap();
    let update = sandbox.run(3, "index shapes --library a.db --json");
    let record = &update.says("bad.off").says("T12.off is gone").records()[0];
    assert_eq!([&record["added"], &record["shapes"]], [1, 13]);
    let info = &sandbox.json("info --library a.db --check")[0];
    assert_eq!(
        (&info["recipe"], &info["classes"]["thick"]),
        (&json!("quick"), &json!(6))
    );
    let group = &sandbox.json("duplicates --library a.db")[0];
    assert_eq!(group["ids"], json!(["copy.ply"]));
    assert_eq!(group["related"][0]["id"], "thin/T6.off");

    sandbox.run(0, "remove copy.ply thick/T12.off --library a.db");
    sandbox
        .run(1, "remove copy.ply --library a.db")
        .says("no shape");
    fs::remove_dir_all(sandbox.path("shapes")).unwrap();
    sandbox.run(0, "refit --library a.db");
    sandbox.run(0, "export --library a.db --out v.npy");
    sandbox.run(0, "export --library a.db --out v.csv");
    let vectors = sandbox.npy::<f32, Ix2>("v.npy");
    assert_eq!(
        (
            vectors.nrows(),
            sandbox.read("v.npy.ids.csv").lines().count()
        ),
        (11, 12)
    );
    let row = format!(r#""thick/T13.off","thick",{:?},"#, vectors[[0, 0]]);
    assert!(
        sandbox
            .read("v.csv")
            .lines()
            .nth(1)
            .unwrap()
            .starts_with(&row)
    );
}

#[test]
fn a_new_recipe_on_a_renamed_folder_gives_a_fresh_library() {
    let sandbox = sandbox();
    sandbox.run(0, "index shapes --library a.db --recipe quick.toml");
    fs::rename(sandbox.path("shapes"), sandbox.path("b")).unwrap();
    let changed = sandbox.run(0, "index b --library a.db --recipe shape-dna");
    assert!(!changed.says("12 shapes again").stderr.contains("warning"));
    sandbox.run(0, "index b --library fresh.db --recipe shape-dna");
    let answers = |name| sandbox.json(&format!("query q.off --library {name}"));
    assert_eq!(answers("a.db"), answers("fresh.db"));
}

#[test]
fn stored_meshes_that_stood_in_are_reported_until_they_are_mended() {
    let sandbox = sandbox();
    sandbox.run(0, "index shapes --library a.db --recipe quick.toml");
    fs::rename(sandbox.path("shapes"), sandbox.path("b")).unwrap();
    sandbox
        .run(0, "refit --library a.db --recipe shape-dna")
        .says("`isoshape index` on their folder mends them");
    assert_eq!(sandbox.json("info --library a.db")[0]["simplified"], 12);
    assert_eq!(sandbox.json("index b --library a.db")[0]["mended"], 12);
    assert_eq!(sandbox.json("info --library a.db")[0]["simplified"], 0);
}

#[test]
fn a_recipe_that_cannot_work_makes_no_library_and_names_no_function() {
    let sandbox = sandbox();
    sandbox.write(
        "none.toml",
        format!(r#"{QUICK}learning = {{ method = "adaptive", dimensions = 0 }}"#),
    );
    sandbox.write(
        "custom.toml",
        r#"views = [{ descriptor = { kind = "custom", name = "mine", version = 1 } }]"#,
    );
    sandbox
        .run(1, "index shapes --library a.db --recipe none.toml")
        .says("dimensions is 0");
    let refusal = sandbox.run(1, "index shapes --library a.db --recipe custom.toml");
    assert!(!refusal.says("only a program").stderr.contains("`attach`"));
    assert!(!sandbox.path("a.db").exists());
}

#[test]
fn killed_runs_end_as_an_unbroken_one() {
    let sandbox = sandbox();
    for i in 0..120 {
        let mesh = torus(1.0, 0.1 + 0.005 * f64::from(i), 40, 20);
        sandbox.mesh(&format!("shapes/more/{i}.off"), &mesh);
    }
    let index = |name| format!("index shapes --library {name} --recipe quick.toml --threads 1");
    sandbox.run(0, &index("whole.db"));

    let (mut kept, mut wait) = (0, Duration::from_millis(1));
    loop {
        let mut run = sandbox.command(&index("cut.db"));
        let mut child = run.stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(wait);
        if kept > 0 {
            sandbox.run(0, "query q.off --library cut.db");
        }
        child.kill().unwrap();
        if child.wait().unwrap().success() {
            break;
        }
        // A kill before the first commit leaves no library, or one without bytes.
        if let Ok(library) = isoshape::store::Library::open(sandbox.path("cut.db")) {
            library.check().unwrap();
            let before = std::mem::replace(&mut kept, library.info().unwrap().shapes);
            assert!(kept >= before);
        }
        wait = wait * 3 / 2;
    }
    let answers = |name| sandbox.json(&format!("query q.off shapes/thin -k 200 --library {name}"));
    assert_eq!(answers("cut.db"), answers("whole.db"));
}

#[test]
#[ignore = "needs GNU parallel"]
fn shards_under_gnu_parallel_merge_into_one_run() {
    let sandbox = sandbox();
    sandbox.run(0, "index shapes --library whole.db --recipe quick.toml");
    let job = "index shapes --model whole.db --shard {}/4 --library part{}.db ::: 1 2 3 4";
    let mut parallel = Command::new("parallel");
    parallel
        .args(["-q", env!("CARGO_BIN_EXE_isoshape")])
        .args(job.split(' '));
    assert!(
        parallel
            .current_dir(sandbox.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );

    sandbox
        .run(1, "merge part1.db part2.db part4.db --library all.db")
        .says("3/4");
    sandbox.run(
        0,
        "merge part4.db part3.db part2.db part1.db --library all.db",
    );
    let answers = |name| sandbox.json(&format!("query q.off shapes --library {name}"));
    assert_eq!(answers("all.db"), answers("whole.db"));
}
