use approx::assert_relative_eq;
use isoshape_mesh_io::{Format::Gltf, read};
use serde_json::{Value, json};

use crate::*;

/// A document and its one buffer.
pub struct File(Value, Vec<u8>);

impl File {
    pub fn rectangle() -> Self {
        let mut file = Self(
            json!({
                "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
                "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
                "accessors": [], "bufferViews": [], "buffers": [{}],
            }),
            Vec::new(),
        );
        file.accessor(
            "VEC3",
            5126,
            4,
            &floats(rectangle().vertices().as_flattened()),
        );
        file.accessor("SCALAR", 5121, 6, &[0, 1, 2, 0, 2, 3]);
        file
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let views = self.0["bufferViews"].as_array_mut().unwrap();
        views.push(json!({"buffer": 0, "byteOffset": self.1.len(), "byteLength": bytes.len()}));
        self.1.extend(bytes);
        views.len() - 1
    }

    fn accessor(&mut self, shape: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        let list = self.0["accessors"].as_array_mut().unwrap();
        list.push(
            json!({"bufferView": view, "componentType": component, "count": count, "type": shape}),
        );
        list.len() - 1
    }

    fn set(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        self.0.pointer_mut(parent).unwrap()[key] = value;
        self
    }

    fn primitive(self, key: &str, value: Value) -> Self {
        self.set(&format!("/meshes/0/primitives/0/{key}"), value)
    }

    fn with_uri(&self, uri: &str) -> String {
        let mut document = self.0.clone();
        document["buffers"][0]["uri"] = uri.into();
        document.to_string()
    }

    pub fn glb(&self) -> Vec<u8> {
        let text = self.0.to_string() + "\0";
        let (json, data) = (text.len() as u32, self.1.len() as u32);
        [
            b"glTF",
            &words(&[2, 28 + json + data, json])[..],
            b"JSON",
            text.as_bytes(),
            &words(&[data]),
            b"BIN\0",
            &self.1,
        ]
        .concat()
    }

    #[track_caller]
    fn load(&self) -> TriMesh {
        load(Gltf, self.glb())
    }
}

#[test]
fn buffers_in_the_file_and_in_data_uris() {
    let file = File::rectangle();
    is_rectangle(Gltf, file.glb());
    let base64 = "AAAAAAAAAAAAAIC/AAAAQAAAAAAAAIC/AAAAQAAAwD8AAIC/AAAAAAAAwD8AAIC/AAECAAIDAA==";
    is_rectangle(
        Gltf,
        file.with_uri(&format!("data:application/gltf-buffer;base64,{base64}")),
    );
    is_rectangle(
        Gltf,
        format!(
            "\u{feff}{}",
            file.with_uri(&format!("data:;base64,{base64}"))
        )
        .replace('/', "\\/"),
    );
}

#[test]
fn external_buffers_come_only_from_below_the_file() {
    let (file, dir) = (File::rectangle(), tempfile::tempdir().unwrap());
    let (path, outside) = (dir.path().join("a/x.gltf"), dir.path().join("outside.bin"));
    std::fs::create_dir_all(dir.path().join("a/b")).unwrap();
    std::fs::write(dir.path().join("a/b/c d.bin"), &file.1).unwrap();
    std::fs::write(dir.path().join("a/lfs.bin"), "version https://git-lfs").unwrap();
    std::fs::write(&outside, &file.1).unwrap();
    let attempt = |uri: &str| {
        std::fs::write(&path, file.with_uri(uri)).unwrap();
        read(&path).map_err(|error| error.to_string())
    };
    for uri in ["b/c%20d.bin", "./b\\c d.bin"] {
        assert_eq!(attempt(uri), Ok(rectangle()));
    }
    for uri in [
        "../outside.bin",
        "%2e%2e/outside.bin",
        outside.to_str().unwrap(),
    ] {
        assert!(attempt(uri).unwrap_err().contains("outside its folder"));
    }
    assert!(
        attempt("gone.bin")
            .unwrap_err()
            .contains("its buffer `gone.bin`")
    );
    assert!(attempt("lfs.bin").unwrap_err().contains("Git LFS"));
    refused(Gltf, file.with_uri("b.bin"), "read it from a path");
}

#[test]
fn transforms_nest_and_meshes_repeat() {
    let nodes = json!([
        {"children": [1, 2], "matrix": [2,0,0,0, 0,2,0,0, 0,0,2,0, 10,0,0,1]},
        {"mesh": 0, "translation": [0, 0, 1], "rotation": [0, 0, 0.7, 0.7], "scale": [3, 1, 1]},
        {"mesh": 0},
        {"mesh": 0, "name": "in no scene"},
    ]);
    let mesh = File::rectangle().set("/nodes", nodes).load();
    assert_relative_eq!(mesh.area(), 36.0 + 12.0, epsilon = 1e-12);
    assert_relative_eq!(mesh.vertices()[2][..], [7.0, 12.0, 0.0], epsilon = 1e-12);
}

#[test]
fn integers_may_be_written_as_decimals() {
    is_rectangle(
        Gltf,
        File::rectangle()
            .set("/accessors/0/count", json!(4.0))
            .glb(),
    );
    refused(
        Gltf,
        File::rectangle()
            .set("/accessors/0/count", json!(4.5))
            .glb(),
        "4.5",
    );
}

#[test]
fn a_mirrored_node_keeps_its_front() {
    let mesh = File::rectangle()
        .set("/nodes/0/scale", json!([-1, 1, 1]))
        .load();
    assert_eq!(mesh.area_vector(0), [0.0, 0.0, 1.5]);
}

#[test]
fn the_default_scene_or_else_everything() {
    let scenes = json!([{}, {"nodes": [0]}]);
    is_rectangle(
        Gltf,
        File::rectangle()
            .set("/scenes", scenes)
            .set("/scene", json!(1))
            .glb(),
    );
    let file = File::rectangle().set("/scenes", json!([]));
    is_rectangle(Gltf, file.glb());
    is_rectangle(Gltf, file.set("/nodes", json!([])).glb());
}

#[test]
fn strips_fans_and_shared_vertices() {
    let unindexed = |mode| {
        File::rectangle()
            .primitive("indices", json!(null))
            .primitive("mode", json!(mode))
    };
    is_rectangle(Gltf, unindexed(6).glb());
    assert_eq!(unindexed(5).load().faces(), [[0, 1, 2], [2, 1, 3]]);
    refused(Gltf, unindexed(1).glb(), "no faces");
    refused(Gltf, unindexed(4).glb(), "4 corners");
    let fan = json!({"attributes": {"POSITION": 0}, "mode": 6});
    let mesh = File::rectangle()
        .set("/meshes/0/primitives", json!([fan, fan]))
        .load();
    assert_eq!((mesh.vertices().len(), mesh.faces().len()), (4, 4));
}

#[test]
fn interleaved_quantized_positions() {
    let mut file = File::rectangle();
    let bytes = [
        9, 0, 0, 128, 9, 127, 0, 129, 9, 127, 127, 129, 9, 0, 127, 129,
    ];
    let accessor = file.accessor("VEC3", 5120, 4, &bytes);
    let file = file
        .primitive("attributes/POSITION", json!(accessor))
        .set("/accessors/2/byteOffset", json!(1))
        .set("/accessors/2/normalized", json!(true))
        .set("/bufferViews/2/byteStride", json!(4))
        .set("/nodes/0/scale", json!([2, 1.5, 1]))
        .set(
            "/extensionsRequired",
            json!(["KHR_mesh_quantization", "KHR_texture_basisu"]),
        );
    is_rectangle(Gltf, file.glb());
}

#[test]
fn sparse_accessors_and_morph_targets() {
    let mut file = File::rectangle();
    let (at, new) = (file.view(&[2]), file.view(&floats(&[4.0, 6.0, 8.0])));
    let sparse = json!({"count": 1, "indices": {"bufferView": at, "componentType": 5121}, "values": {"bufferView": new}});
    let target = file.accessor("VEC3", 5126, 4, &[]);
    let file = file
        .set("/accessors/2/bufferView", json!(null))
        .set("/accessors/2/sparse", sparse.clone())
        .primitive("targets", json!([{"POSITION": target}]));
    is_rectangle(Gltf, file.glb());
    let file = file.set("/meshes/0/weights", json!([0.5]));
    assert_eq!(
        file.load().vertices()[1..3],
        [[2.0, 0.0, -1.0], [4.0, 4.5, 3.0]]
    );
    let file = file
        .set("/nodes/0/weights", json!([0]))
        .set("/accessors/0/sparse", sparse);
    assert_eq!(
        file.load().vertices()[1..3],
        [[2.0, 0.0, -1.0], [4.0, 6.0, 8.0]]
    );
}

#[test]
fn joints_alone_pose_a_skinned_mesh() {
    let mut file = File::rectangle();
    let joints = file.accessor("VEC4", 5121, 4, &[0, 1, 0, 0].repeat(4));
    let weights = [
        [1.0, 0.0, 0.0, 0.0],
        [0.5, 0.5, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0; 4],
    ];
    let weights = file.accessor("VEC4", 5126, 4, &floats(weights.as_flattened()));
    let up = [
        1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 1., 1.,
    ];
    let unbind = file.accessor("MAT4", 5126, 2, &floats(&up).repeat(2));
    let mesh = file
        .primitive("attributes", json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights}))
        .set("/nodes", json!([{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"children": [2]}, {"scale": [3, 3, 3]}]))
        .set("/skins", json!([{"joints": [1, 2], "inverseBindMatrices": unbind}]))
        .load();
    assert_eq!(
        mesh.vertices(),
        [[0.0; 3], [4.0, 0.0, 0.0], [6.0, 4.5, 0.0], [0.0, 1.5, 0.0]]
    );
}

#[test]
fn instances_are_placed_and_counted_first() {
    let mut file = File::rectangle();
    let scales = file.accessor("VEC3", 5126, 2, &floats(&[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]));
    let file = file.set(
        "/nodes/0/extensions",
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": scales}}}),
    );
    assert_eq!(file.load().area(), 15.0);
    refused(
        Gltf,
        file.set("/accessors/2/count", json!(1u64 << 31)).glb(),
        "which is the limit",
    );
}

#[test]
fn faults() {
    for (pointer, value, message) in [
        ("/nodes/0/children", json!([0]), "cycle"),
        ("/nodes", json!([{"children": [1, 1]}, {}]), "two parents"),
        ("/nodes/0/mesh", json!(7), "mesh 7"),
        ("/nodes/0/scale", json!([0, 0, 0]), "no area"),
        ("/scenes", json!([{}]), "no faces"),
        ("/accessors/0/count", json!(3), "index 3 is out of range"),
        ("/accessors/0/count", json!(40_000_000), "which holds 4"),
        ("/accessors/0/type", json!("VEC2"), "not `VEC3`"),
        ("/bufferViews/0/byteLength", json!(999), "cut short"),
        (
            "/extensionsRequired",
            json!(["KHR_draco_mesh_compression"]),
            "Draco",
        ),
        (
            "/extensionsRequired",
            json!(["EXT_meshopt_compression"]),
            "meshopt",
        ),
        ("/extensionsRequired", json!(["ACME_shape"]), "`ACME_shape`"),
    ] {
        refused(Gltf, File::rectangle().set(pointer, value).glb(), message);
    }
    let zeros = File::rectangle().set("/accessors/0/bufferView", json!(null));
    refused(
        Gltf,
        zeros.set("/accessors/0/count", json!(40_000_000)).glb(),
        "cannot hold",
    );
    refused(
        Gltf,
        r#"{"nodes": {"a": {}}, "asset": {"version": "1.0"}}"#,
        "version `1.0`",
    );
    refused(Gltf, "{\n\"asset\": {", "line 2: it is cut short");
    refused(Gltf, "{}", "not glTF");
}
