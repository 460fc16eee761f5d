//! Files that must be refused, and files damaged at random.

use serde_json::{Value, json};

use crate::gltf_file::GltfFile;
use crate::support::*;

/// Uses most of what the reader knows.
fn furnished() -> GltfFile {
    let mut file = GltfFile::new(json!([
        {"name": "Lift", "mesh": 0, "children": [1, 2], "scale": [3, 1, 3], "rotation": [0, 0, 0, 1]},
        {"name": "goal", "translation": [0, 1, 0]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 4, 5, 0, 1]},
        {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}},
    ]));
    let view = file.view(&png(&[[255; 4]]));
    file.texture(json!({"bufferView": view}));
    file.animate(
        0,
        "translation",
        "CUBICSPLINE",
        &[0.0, 1.0],
        &[0.0, 0.0, 1.0, 1.0, 2.0, 0.0].map(|y| [0.0, y, 0.0]),
    );
    file.animate(0, "rotation", "STEP", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.6, 0.0, 0.8]]);
    file.animate(2, "translation", "LINEAR", &[0.5, 1.0], &[[0.0; 3], [1.0; 3]]);
    file.add("samplers", json!({"wrapS": 33071}));
    file.json["textures"][0]["sampler"] = json!(0);
    file.json["scenes"][0]["extras"] = json!({"time": 30});
    file.json["bufferViews"][0]["byteStride"] = json!(12);
    file.json["accessors"][1]["sparse"] =
        json!({"count": 2, "indices": {"bufferView": 2, "componentType": 5121}, "values": {"bufferView": 1}});
    file.primitive()["mode"] = json!(4);
    file.primitive()["attributes"]["COLOR_0"] = json!(1);
    file
}

#[test]
fn each_fault_in_the_json_is_named() {
    let faults = [
        ("/asset/version", json!("1.0"), "glTF version 1.0"),
        ("/scene", json!(3), "scene 3 is out of range"),
        ("/scenes/0/nodes", json!([9]), "node 9 is out of range"),
        ("/scenes/0/nodes", json!([]), "no triangles"),
        ("/scenes/0/nodes", json!([0, 0]), "node `Lift` appears twice"),
        ("/scenes/0/extras/time", json!("soon"), "`time` must be a number of seconds"),
        ("/nodes/0/children", json!([0]), "node `Lift` is part of a cycle"),
        ("/nodes/0/children", json!([1, 1]), "node `goal` appears twice"),
        ("/nodes/0/children", json!([8]), "node `Lift`: node 8 is out of range"),
        ("/nodes/0/mesh", json!(2), "mesh 2 is out of range"),
        ("/nodes/0/mesh", json!("floor"), "not valid glTF"),
        ("/nodes/0/scale/0", json!(1e39), "node `Lift`: its transform is NaN or infinite"),
        ("/nodes/0/rotation/3", json!(0), "its rotation has length zero"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(99), "accessor 99 is out of range"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(2), "1 components, and should have 3"),
        ("/meshes/0/primitives/0/attributes", json!({}), "no positions"),
        ("/meshes/0/primitives/0/mode", json!(9), "its mode"),
        ("/meshes/0/primitives/0/material", json!(1), "material 1 is out of range"),
        ("/accessors/0/count", json!(3), "vertex 3 is out of range"),
        ("/accessors/0/count", json!(u64::MAX), "run past the end of buffer view 0"),
        ("/accessors/1/count", json!(2), "2 normals for 4 positions"),
        ("/accessors/1/sparse/count", json!(4), "sparse indices are out of order"),
        ("/accessors/2/componentType", json!(5120), "not unsigned"),
        (
            "/accessors/2",
            json!({"componentType": 5125, "type": "SCALAR", "count": 1u64 << 40}),
            "10000000 triangles",
        ),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "past the end of its buffer"),
        ("/buffers/0/byteLength", json!(99_999), "cut short"),
        ("/images/0", json!({"uri": "gone.png"}), "gone.png: no such file"),
        ("/images/0", json!({"uri": "https://example.invalid/a.png"}), "only use local files"),
        ("/images/0", json!({"uri": "data:;base64,!"}), "not valid base64"),
        ("/images/0", json!({"bufferView": 0}), "image 0: not a readable"),
        ("/images/0", json!({}), "no data"),
        ("/animations/0/samplers/0/interpolation", json!("LINEAR"), "6 values for 2 keyframes"),
        ("/animations/0/channels/0/sampler", json!(1), "animation 0: sampler 1 is out of range"),
    ];
    for (pointer, value, cause) in faults {
        let mut file = furnished();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_refused("bad.glb", file.glb(), cause);
    }
}

#[test]
fn faults_in_the_data_are_named() {
    let mut file = furnished();
    file.binary[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_refused("bad.glb", file.glb(), "mesh 0: its positions: a number is NaN");

    let mut file = GltfFile::square();
    file.animate(0, "translation", "LINEAR", &[2.0, 1.0, 3.0], &[[0.0; 3]; 3]);
    assert_refused("bad.glb", file.glb(), "go backward");
    assert_refused("bad.gltf", file.gltf("lost.bin"), "lost.bin: no such file");
    assert_refused("bad.gltf", file.gltf("."), "buffer 0");
    assert_refused("bad.gltf", "{\n  \"asset\": oops", "bad.gltf:2:12: not valid glTF");
    assert_refused("bad.gltf", &file.gltf("a.bin")[..200], "cut short");
    let whole = file.glb();
    (4..whole.len()).step_by(5).for_each(|length| assert_refused("bad.glb", &whole[..length], "cut short"));
}

#[test]
fn a_required_extension_that_is_unsupported_says_how_to_export() {
    let mut file = GltfFile::square();
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    assert_refused(
        "bad.glb",
        file.glb(),
        "KHR_draco_mesh_compression; export it again without mesh compression",
    );
}

#[test]
fn a_small_file_cannot_ask_for_a_huge_level() {
    let chain: Vec<_> =
        (1..200).map(|child| json!({"children": [child]})).chain([json!({"mesh": 0})]).collect();
    assert_refused("bad.glb", GltfFile::new(chain.into()).glb(), "nested more than 64 deep");

    let mut crowd = GltfFile::new(vec![json!({"mesh": 0}); 2000].into());
    crowd.primitive()["indices"] = json!(crowd.accessor(&[0, 1, 2].repeat(10_000), 5121, 1, 30_000));
    assert_refused("bad.glb", crowd.glb(), "at most 10000000 triangles");

    assert_refused("bad.gltf", "{".repeat(5_000_000), "at most 4000000 JSON objects");
}

/// The JSON pointer of everything in `value`.
fn pointers(value: &Value, own: String, all: &mut Vec<String>) {
    let fields = value.as_object().into_iter().flatten().map(|(key, field)| (key.clone(), field));
    let items =
        value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    for (key, inner) in fields.chain(items) {
        all.push(format!("{own}/{key}"));
        pointers(inner, format!("{own}/{key}"), all);
    }
}

#[test]
fn damaged_files_never_panic() {
    let whole = furnished();
    whole.load();
    let mut places = Vec::new();
    pointers(&whole.json, String::new(), &mut places);
    let values = json!([
        0,
        0,
        1,
        1,
        2,
        3,
        4,
        5,
        6,
        7,
        9,
        12,
        -1,
        0.5,
        1e30,
        1e39,
        1e-40,
        5120,
        5121,
        5123,
        5125,
        5126,
        u32::MAX,
        u64::MAX,
        null,
        [],
        {},
        "",
        "start",
        "SCALAR",
        "VEC3",
        "VEC4",
        "MAT4",
        "STEP",
        "CUBICSPLINE",
        "scale",
        "rotation",
    ]);
    fuzz(&Folder::new(), "fuzz.glb", |dice| {
        let mut file = whole.clone();
        match dice.below(6) {
            0 => return dice.damage(&file.glb()),
            1 => file.binary = dice.damage(&file.binary),
            _ => {}
        }
        for _ in 0..dice.below(4) {
            let other = whole.json.pointer(dice.pick::<String>(&places)).unwrap();
            let value = if dice.below(4) == 0 { other } else { dice.pick(values.as_array().unwrap()) };
            if let Some(place) = file.json.pointer_mut(dice.pick::<String>(&places)) {
                *place = value.clone();
            }
        }
        file.glb()
    });
}
