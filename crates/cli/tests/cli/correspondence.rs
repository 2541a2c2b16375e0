use isoshape::mesh_io::read;
use isoshape::mesh_ops::{Creature, Species, perturb, shapes};
use isoshape::ndarray::Array1;

use crate::sandbox::{Sandbox, number};

#[test]
fn match_writes_the_map_in_the_order_of_the_file_and_shows_it() {
    let sandbox = Sandbox::new();
    let horse = Creature::new(Species::Horse).mesh(1000);
    let soup = perturb::soup(&horse);
    sandbox.mesh("a&b.off", &perturb::rotate(&soup, 1));
    sandbox.mesh("b.off", &horse);
    let record = &sandbox.json("match a&b.off b.off --out m.npy --report r.html --ply p.ply")[0];
    assert!(number(&record["distortion"]) < 0.02 && record["doubt"].is_null());

    let map: Array1<i64> = sandbox.npy("m.npy");
    assert_eq!(map.len(), soup.vertices().len());
    let pairs = map.iter().zip(soup.vertices());
    let exact = pairs.filter(|&(&image, corner)| horse.vertices()[image as usize] == *corner);
    assert!(exact.count() as f64 > 0.95 * map.len() as f64);

    let page = sandbox.read("r.html");
    assert!(page.contains("a&#38;b.off") && !page.contains("a&b"));
    assert_eq!(page.matches("data:image/png").count(), 6);
    assert_eq!(
        read(sandbox.path("p.ply")).unwrap().vertices().len(),
        map.len() + 1000
    );
}

#[test]
fn match_warns_of_a_doubtful_map_and_takes_landmarks() {
    let sandbox = Sandbox::new();
    sandbox.mesh("a.off", &shapes::torus(1.0, 0.3, 40, 12));
    sandbox.mesh("b.off", &shapes::torus(1.0, 0.3, 50, 17));
    let line = "match a.off b.off --out m.npy";
    sandbox
        .run(0, line)
        .says("may be wrong")
        .says("--landmarks");
    sandbox.run(2, "match a.off b.off");

    let line = format!("{line} --landmarks l.csv");
    sandbox.run(1, &line).says("l.csv");
    sandbox.write("l.csv", "a,b\n5,850\n");
    sandbox.run(1, &line).says("from 0 to 849");
    sandbox.write("l.csv", "a,b\n5,8\n6\n");
    sandbox.run(1, &line).says("l.csv: line 3");
    sandbox.write("l.csv", "a,b\r\n5,849\r\n");
    sandbox.run(0, &line);
    let map: Array1<i64> = sandbox.npy("m.npy");
    assert_eq!(map[5], 849);
}
