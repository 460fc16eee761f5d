use std::sync::Arc;

use tiltlab_level::{Level, LoadError, MoverId};

use crate::{assert_near, load, png, triangles, write};

/// A textured triangle that stands still, one that slides along X, and a banana on that one.
const MODEL: &str = r#"{
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"mesh": 0}, {"mesh": 0, "children": [2]}, {"name": "Banana.001", "translation": [0, 1, 0]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 3}, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    "textures": [{"source": 0}],
    "images": [{"uri": "skin.png"}],
    "animations": [{
        "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
        "samplers": [{"input": 1, "output": 2}]
    }],
    "buffers": [{"uri": "data.bin", "byteLength": 44}],
    "bufferViews": [{"buffer": 0, "byteLength": 44}],
    "accessors": [
        {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, -1], "max": [1, 0, 0]},
        {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [2]},
        {"bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3"},
        {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"}
    ]
}"#;

fn placed(elements: &str) -> Result<Arc<Level>, LoadError> {
    let folder = tempfile::tempdir().unwrap();
    let numbers: [f32; 11] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 2.0];
    write(folder.path(), "kit/data.bin", numbers.map(f32::to_le_bytes).as_flattened());
    write(folder.path(), "kit/skin.png", png(2, 2));
    write(folder.path(), "kit/a.GLTF", MODEL);
    write(folder.path(), "kit/b.gltf", MODEL);
    load(write(folder.path(), "level.ron", format!("Level(elements: [{elements}])")))
        .map(|loaded| loaded.level)
}

#[test]
fn a_model_is_decoded_once_however_often_it_is_placed() {
    let level = placed(
        r#"Repeat(count: 50, step: (2, 0, 0), with: [Model(file: "kit/a.GLTF")]),
           Model(file: "./kit\\a.GLTF"), Model(file: "kit/b.gltf", solid: false)"#,
    )
    .unwrap();
    assert_eq!((level.meshes.len(), level.images.len(), level.objects.len()), (2, 1, 104));
    assert_eq!((level.movers.len(), level.banana_count()), (52, 52));
    assert_eq!(level.objects.iter().filter(|object| !object.solid).count(), 2);
}

#[test]
fn a_model_takes_its_animation_and_markers_with_it() {
    let level =
        placed(r#"Moving(spin: 9, with: [Model(file: "kit/b.gltf", at: (0, 5, 0), turn: 90, scale: 2)])"#)
            .unwrap();
    assert_near(triangles(&level)[0][1], [0.0, 5.0, -2.0]);
    assert_near(triangles(&level)[1][1], [2.0, 0.0, 0.0]);
    let first = &level.keys[level.movers[1].position];
    assert_eq!(first.carrier, Some(MoverId(0)));
    assert_near(level.keys[first.next].position, [0.0, 5.0, -2.0]);
    assert_eq!(level.pickups[0].place.mover, Some(MoverId(1)));
    assert_near(level.pickups[0].place.at, [0.0, 2.0, 0.0]);
    assert!(
        placed(r#"Model(file: "kit/b.gltf", scale: (1, 2, 1))"#).unwrap_err().cause().contains("unevenly")
    );
}
