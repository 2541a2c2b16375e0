//! Times `read` on each file that is named, and the copying that no reader of whole files avoids.

use isoshape::mesh_io::read;

pub fn run(files: &[String]) -> crate::Outcome {
    for file in files {
        let (seconds, mesh) = crate::best_of(9, || read(file));
        let mesh = mesh?;
        let (triangles, area) = (mesh.faces().len(), mesh.area());
        let vertices = mesh.vertices().len();
        drop(mesh);
        let (floor, _) = crate::best_of(9, || {
            let _bytes = std::hint::black_box(std::fs::read(file));
            (vec![1_u8; 24 * vertices], vec![1_u8; 12 * triangles])
        });
        let row = serde_json::json!({
            "seconds": seconds, "floor": floor, "triangles": triangles, "area": area
        });
        println!("{row}");
    }
    Ok(())
}
