//! What must hold for any bytes in any format.

use isoshape_mesh_io::{Format, VertexData, read_bytes, to_bytes};

/// Either a short, printable error, or a mesh with a finite area that survives being written.
pub fn check(bytes: &[u8], format: Format) {
    match read_bytes(bytes, format) {
        Ok(mesh) => {
            assert!(mesh.area().is_finite() && mesh.area() > 0.0);
            if let Ok(written) = to_bytes(&mesh, format, VertexData::default()) {
                assert_eq!(read_bytes(&written, format).unwrap(), mesh);
            }
        }
        Err(error) => {
            let message = error.to_string();
            assert!(message.len() < 1000, "{message}");
            assert!(!message.contains(char::is_control), "{message:?}");
        }
    }
}
