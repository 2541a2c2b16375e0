use std::process::Stdio;

use isoshape::Recipe;
use isoshape::mesh_ops::shapes;

use crate::sandbox::Sandbox;

#[test]
fn wrong_usage_exits_2() {
    let sandbox = Sandbox::with_classes(&["a"]);
    for line in [
        "",
        "frobnicate",
        "inspect",
        "inspect shapes --threads 0",
        "spectrum shapes -k 0",
        "spectrum shapes --tolerance nan",
        "spectrum shapes --laplacian graph",
        "distances shapes --out d.xlsx",
        "distances shapes --out d.npy --rerank magic",
        "evaluate shapes --train-fraction 60",
        "evaluate shapes --train-fraction 0.5 --train-per-class 2",
        "evaluate shapes --fit-on training",
        "evaluate shapes --save-splits s.csv",
        "describe shapes/a/T6.off --descriptor wks --out w.npy --normalization area",
        "describe shapes/a/T6.off --descriptor shape-dna --out w.ply",
    ] {
        assert!(sandbox.run(2, line).stdout.is_empty(), "{line}");
    }
}

#[test]
fn bad_input_exits_1_and_is_named() {
    let sandbox = Sandbox::with_classes(&["a"]);
    sandbox.write("empty/notes.txt", "");
    sandbox.write("broken/x.off", "OFF\n3 1 0\n0 0");
    for (line, cause) in [
        ("inspect gone.off", "gone.off"),
        ("spectrum broken", "x.off"),
        ("compare shapes/a/T6.off broken/x.off", "x.off"),
        ("distances empty --out d.npy", "no meshes"),
        ("distances broken --out d.npy", "x.off"),
        ("distances shapes --out d.npy --recipe nope", "mfml"),
        ("evaluate shapes/a", "--labels"),
        ("score gone.npy --labels folders", "gone.npy"),
    ] {
        assert!(sandbox.run(1, line).says(cause).stdout.is_empty(), "{line}");
    }
    assert!(!sandbox.path("d.npy").exists());
}

#[test]
fn a_closed_pipe_neither_panics_nor_loses_files() {
    let sandbox = Sandbox::new();
    sandbox.mesh("a.off", &shapes::icosphere(1));
    for (line, status) in [
        ("spectrum a.off gone.off --out out", 3),
        ("completions bash", 0),
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = sandbox.command(line);
        command
            .stdout(Stdio::from(writer.try_clone().unwrap()))
            .stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status));
    }
    assert!(sandbox.path("out/a.npy").exists());
}

#[test]
fn every_listed_recipe_prints_as_toml_that_reads_back() {
    let sandbox = Sandbox::new();
    let listed = sandbox.json("recipe");
    assert_eq!(listed.len(), Recipe::names().count());
    for record in listed {
        let name = record["name"].as_str().unwrap();
        let toml = sandbox.run(0, &format!("recipe {name}")).stdout;
        assert_eq!(Recipe::from_toml(&toml).ok(), Recipe::named(name));
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Sandbox::new()
            .run(0, &format!("completions {shell}"))
            .stdout;
        assert!(script.contains("train-fraction") && script.contains("neighbor-set"));
    }
}
