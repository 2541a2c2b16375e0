//! Times `read` on each file that is named.

use isoshape::mesh_io::read;

pub fn run(files: &[String]) -> crate::Outcome {
    for file in files {
        let (seconds, mesh) = crate::best_of(9, || read(file));
        let mesh = mesh?;
        let (triangles, area) = (mesh.faces().len(), mesh.area());
        let row = serde_json::json!({ "seconds": seconds, "triangles": triangles, "area": area });
        println!("{row}");
    }
    Ok(())
}
