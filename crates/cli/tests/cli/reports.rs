use base64::prelude::{BASE64_STANDARD, Engine};

use crate::sandbox::{Sandbox, number};

/// The palette indices of each thumbnail in a page.
fn thumbnails(page: &str) -> Vec<Vec<u8>> {
    let decode = |rest: &str| {
        let bytes = BASE64_STANDARD
            .decode(rest.split(')').next().unwrap())
            .unwrap();
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes))
            .read_info()
            .unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        pixels
    };
    page.split("url(data:image/png;base64,")
        .skip(1)
        .map(decode)
        .collect()
}

/// The first pixel is in the margin, and so is background.
fn coverage(pixels: &[u8]) -> f64 {
    pixels.iter().filter(|&&pixel| pixel != pixels[0]).count() as f64 / pixels.len() as f64
}

#[test]
fn the_demo_finds_its_creatures_and_shows_them() {
    let sandbox = Sandbox::new();
    let records = sandbox.json("demo");
    let (summary, queries) = records.split_last().unwrap();
    assert!(number(&summary["ft"]) > 0.9);
    let hit = queries[0]["hits"][0]["id"].as_str().unwrap();
    sandbox.run(0, &format!("inspect isoshape-demo/meshes/{hit}"));
    let page = sandbox.read("isoshape-demo/report.html");
    assert!(page.contains(hit) && !page.contains("://"));
    let pictures = thumbnails(&page);
    assert!(pictures.len() > 70 && pictures.iter().all(|pixels| coverage(pixels) > 0.02));
}

#[test]
fn a_thumbnail_shows_the_broad_side_however_the_mesh_lies() {
    use isoshape::mesh_ops::{perturb, shapes};

    let sandbox = Sandbox::new();
    for i in 0..6 {
        let ring = shapes::torus(1.0, 0.1 + 0.001 * f64::from(i), 32, 8);
        sandbox.mesh(
            &format!("s/{}/{i}.off", i / 3),
            &perturb::rotate(&ring, i as u64),
        );
    }
    sandbox.run(0, "evaluate s --recipe shape-dna --report r.html");
    let pictures = thumbnails(&sandbox.read("r.html"));
    assert_eq!(pictures.len(), 6);
    for pixels in pictures {
        // From above a ring covers 4πRr, in a frame that it fills to 92%; from the side a third.
        let from_above = 4.0 * std::f64::consts::PI * 0.1 / (2.2f64 / 0.92).powi(2);
        assert!((0.9..1.2).contains(&(coverage(&pixels) / from_above)));
    }
}

#[cfg(unix)]
#[test]
fn names_stay_text() {
    let sandbox = Sandbox::with_classes(&["<img src=x onerror=\"a()\">&", "=1+1\u{1b}[2J\n"]);
    sandbox.write("shapes/<script>\u{1b}[2J.off", "");
    let recipe =
        "name = \"=cmd|<script>\\u001b\"\n[[views]]\ndescriptor = { kind = \"shape-dna\" }";
    sandbox.write("r.toml", recipe);
    let outputs = "--report r.html --curves c.svg --curves c.csv --save-splits s.csv";
    let line =
        format!("evaluate shapes --recipe r.toml --train-fraction 0.5 --per-class {outputs}");
    for outcome in [sandbox.run(3, &line), sandbox.run(3, "inspect shapes")] {
        assert!(outcome.stdout.contains("=1+1\\u{1b}[2J"));
        assert!(!(outcome.stdout + &outcome.stderr).contains('\u{1b}'));
    }
    let (page, chart) = (sandbox.read("r.html"), sandbox.read("c.svg"));
    for text in [&page, &chart] {
        assert!(text.contains("=cmd|&#60;script&#62;"));
        assert!(
            !text.contains("<script") && !text.contains("<img src=x") && !text.contains('\u{1b}')
        );
    }
    for part in [
        "held out",
        "<polyline",
        "Classes",
        "Tier image",
        "Worst queries",
        "onerror",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert_eq!(sandbox.read("c.csv").matches("\"'=cmd").count(), 2 * 20);
    assert_eq!(sandbox.read("s.csv").matches("\"'=1+1").count(), 6);
}
