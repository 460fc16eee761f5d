//! Materials, colours and images.

use std::f32::consts::FRAC_PI_2;

use serde_json::{Value, json};
use tiltlab_level::*;

use crate::gltf_file::{GltfFile, data_uri};
use crate::support::*;

const RED: [[u8; 4]; 1] = [[255, 0, 0, 255]];

fn textured() -> GltfFile {
    let mut file = GltfFile::square();
    let view = file.view(&png(&RED));
    file.texture(json!({"bufferView": view, "mimeType": "image/png"}));
    file
}

fn material(stored: Value) -> Material {
    let mut file = textured();
    file.json["materials"][0] = stored;
    file.level().materials[0].clone()
}

#[test]
fn materials_come_through() {
    let found = material(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 0.25], "metallicFactor": 0.5, "roughnessFactor": 0.125},
        "alphaMode": "BLEND", "doubleSided": true, "emissiveFactor": [0.5, 0, 1],
        "extensions": {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    }));
    let expected = Material {
        color: [1.0, 0.5, 0.0, 0.25],
        emissive: [2.0, 0.0, 4.0],
        metallic: 0.5,
        roughness: 0.125,
        alpha: Alpha::Blend,
        double_sided: true,
        unlit: true,
        ..Material::default()
    };
    assert_eq!(found, expected);
    assert_eq!(material(json!({"alphaMode": "MASK"})).alpha, Alpha::Mask(0.5));
    assert_eq!(material(json!({"alphaMode": "MASK", "alphaCutoff": 0.75})).alpha, Alpha::Mask(0.75));
}

#[test]
fn a_map_that_is_left_out_does_not_leave_its_factor_behind() {
    let mut stored = json!({
        "pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}},
        "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0},
    });
    assert_eq!(material(stored.clone()), Material::default());
    stored["pbrMetallicRoughness"]["baseColorFactor"] = json!([0, 0, 0, 1]);
    let glowing = material(stored);
    assert!(glowing.unlit && glowing.texture.is_some() && glowing.color == [1.0; 4]);
}

#[test]
fn vertex_colours_come_through() {
    let mut file = GltfFile::square();
    file.primitive()["attributes"]["COLOR_0"] = json!(file.floats(&[[0.5, 0.25, 0.0]; 4]));
    assert_eq!(file.level().meshes[0].colors, [[0.5, 0.25, 0.0, 1.0]; 4]);
    let shorts = file.accessor(bytemuck::cast_slice(&[[65_535u16, 0, 0, 13_107]; 4]), 5123, 4, 4);
    file.json["accessors"][shorts]["normalized"] = json!(true);
    file.primitive()["attributes"]["COLOR_0"] = json!(shorts);
    assert_eq!(file.level().meshes[0].colors, [[1.0, 0.0, 0.0, 0.2]; 4]);
}

#[test]
fn texture_transforms_are_baked_into_the_chosen_uvs() {
    let mut file = textured();
    file.primitive()["attributes"]["TEXCOORD_1"] = json!(file.floats(&[[1.0, 1.0]; 4]));
    let transform = json!({"offset": [10, 20], "rotation": FRAC_PI_2, "scale": [2, 3], "texCoord": 1});
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": transform});
    file.json["textures"][0]["sampler"] = json!(0);
    file.add("samplers", json!({"wrapS": 33071, "wrapT": 33648, "magFilter": 9728}));
    let level = file.level();
    assert_near(level.meshes[0].uvs[0].extend(0.0), [13.0, 18.0, 0.0]);
    let texture = Texture { image: ImageId(0), wrap: [Wrap::Clamp, Wrap::Mirror], pixelated: true };
    assert_eq!(level.materials[0].texture, Some(texture));
}

#[test]
fn images_may_be_embedded_or_outside() {
    let folder = Folder::new();
    let outside = folder.write("Textures/rød 1.png", png(&RED));
    for uri in [&data_uri(&png(&RED)), "../Textures/r%C3%B8d%201.png", "../Textures/rød 1.png"] {
        let mut file = GltfFile::square();
        file.texture(json!({"uri": uri}));
        let loaded = folder.load("levels/test.glb", file.glb()).unwrap();
        assert_eq!(loaded.level, textured().level());
        assert_eq!(loaded.source.read().unwrap(), loaded.level);
        let watched = loaded.watch.iter().any(|path| path.canonicalize().ok() == outside.canonicalize().ok());
        assert_eq!(watched, !uri.starts_with("data:"));
    }
}

#[test]
fn a_texture_may_have_only_a_webp_source() {
    let mut file = textured();
    file.json["textures"][0] = json!({"extensions": {"EXT_texture_webp": {"source": 0}}});
    assert_eq!(file.level(), textured().level());
}
