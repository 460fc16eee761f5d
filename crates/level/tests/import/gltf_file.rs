//! Writes glTF files.

use std::sync::Arc;

use serde_json::{Value, json};
use tiltlab_level::glam::Vec3;
use tiltlab_level::{Level, Loaded, Object};

use crate::support::{Folder, corners};

/// A square of side 2 that faces up.
pub const SQUARE: [[f32; 3]; 4] = [[-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0]];

#[derive(Clone)]
pub struct GltfFile {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl GltfFile {
    /// Mesh 0 is the square, with positions in accessor 0. Every node that is not a child is in the scene.
    pub fn new(nodes: Value) -> Self {
        let all = nodes.as_array().unwrap();
        let children: Vec<_> = all.iter().filter_map(|node| node["children"].as_array()).flatten().collect();
        let roots: Vec<_> = (0..all.len()).filter(|&node| !children.contains(&&json!(node))).collect();
        let json =
            json!({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": roots}], "nodes": nodes});
        let mut file = Self { json, binary: Vec::new() };
        let attributes =
            json!({"POSITION": file.floats(&SQUARE), "NORMAL": file.floats(&[[0.0, 1.0, 0.0]; 4])});
        let indices = file.accessor(&[0, 1, 2, 0, 2, 3], 5121, 1, 6);
        file.add("meshes", json!({"primitives": [{"attributes": attributes, "indices": indices}]}));
        file
    }

    pub fn square() -> Self {
        Self::new(json!([{"mesh": 0}]))
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn add(&mut self, table: &str, item: Value) -> usize {
        let table =
            self.json.as_object_mut().unwrap().entry(table).or_insert(json!([])).as_array_mut().unwrap();
        table.push(item);
        table.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.add("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, width: usize, count: usize) -> usize {
        let (view, kind) = (self.view(bytes), ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1]);
        self.add(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": count}),
        )
    }

    pub fn floats<const WIDTH: usize>(&mut self, values: &[[f32; WIDTH]]) -> usize {
        self.accessor(bytemuck::cast_slice(values.as_flattened()), 5126, WIDTH, values.len())
    }

    /// Adds an animation of one channel.
    pub fn animate<const WIDTH: usize>(
        &mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        times: &[f32],
        values: &[[f32; WIDTH]],
    ) {
        let (input, output) = (self.floats::<1>(times.as_chunks().0), self.floats(values));
        let samplers = json!([{"input": input, "output": output, "interpolation": interpolation}]);
        let channels = json!([{"sampler": 0, "target": {"node": node, "path": path}}]);
        self.add("animations", json!({"samplers": samplers, "channels": channels}));
    }

    /// Gives the square a material with this image.
    pub fn texture(&mut self, image: Value) {
        self.add("images", image);
        self.add("textures", json!({"source": 0}));
        self.add("materials", json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
        self.primitive()["material"] = json!(0);
        self.primitive()["attributes"]["TEXCOORD_0"] = json!(self.floats(&[[1.0, 0.0]; 4]));
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let [total, text, data] = [28 + json.len() + self.binary.len(), json.len(), self.binary.len()]
            .map(|length| (length as u32).to_le_bytes());
        [b"glTF\x02\0\0\0".as_slice(), &total, &text, b"JSON", &json, &data, b"BIN\0", &self.binary].concat()
    }

    /// The text of a `.gltf` whose buffer is at `uri`.
    pub fn gltf(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = json!(uri);
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn load(&self) -> Loaded {
        Folder::new().load("test.glb", self.glb()).unwrap()
    }

    pub fn level(&self) -> Arc<Level> {
        self.load().level
    }
}

pub fn data_uri(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let digits = bytes.chunks(3).flat_map(|group| {
        let bits =
            group.iter().zip([16, 8, 0]).map(|(&byte, shift)| usize::from(byte) << shift).sum::<usize>();
        (0..=group.len()).map(move |digit| char::from(DIGITS[bits >> (18 - 6 * digit) & 63]))
    });
    format!("data:application/octet-stream;base64,{}", digits.collect::<String>())
}

/// An object's triangles in its mover's frame, or the level's.
pub fn placed(level: &Level, object: &Object) -> Vec<[Vec3; 3]> {
    let triangles = corners(&level.meshes[object.mesh]);
    triangles.map(|triangle| triangle.map(|corner| object.transform.transform_point3(corner))).collect()
}
