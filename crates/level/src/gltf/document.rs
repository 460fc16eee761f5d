//! A glTF file's JSON and the bytes that it refers to.
//!
//! Only the `gltf` crate's plain data types are used. Its validator and its readers index and unwrap, and
//! so panic on bad files; here every reference is checked when it is followed.

use std::ops::Range;
use std::sync::Arc;

use gltf::json::{self, Index, validation::Checked};
use serde::Deserialize;
use serde_json::Value;

use crate::files::{self, FileName};
use crate::limits::Limit;
use crate::reading::Reading;
use crate::{LoadError, Position};

/// The extensions that a file may require.
const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    // Blender requires it whenever lamps are exported. The game brings its own sun.
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];
/// Two bytes of JSON can become a few hundred in memory. A mesh on its own node takes about a dozen.
const MAX_JSON_OBJECTS: usize = 4_000_000;

/// The crate's own root refuses two things that Blender writes: an empty scene, and a channel with no node.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Root {
    pub accessors: Vec<json::Accessor>,
    pub animations: Vec<Animation>,
    buffers: Vec<json::Buffer>,
    pub buffer_views: Vec<json::buffer::View>,
    pub images: Vec<json::Image>,
    pub materials: Vec<json::Material>,
    pub meshes: Vec<json::Mesh>,
    pub nodes: Vec<json::Node>,
    pub samplers: Vec<json::texture::Sampler>,
    scene: Option<Index<Scene>>,
    scenes: Vec<Scene>,
    pub textures: Vec<json::Texture>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<Index<json::Node>>,
    pub extras: Value,
}

#[derive(Deserialize)]
pub struct Animation {
    pub channels: Vec<Channel>,
    pub samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: Index<json::animation::Sampler>,
    pub target: Target,
}

#[derive(Deserialize)]
pub struct Target {
    pub node: Option<Index<json::Node>>,
    pub path: Checked<json::animation::Property>,
}

/// What decides whether the rest can be understood.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a glTF object")]
struct Preamble {
    asset: json::Asset,
    #[serde(default)]
    extensions_required: Vec<String>,
}

pub struct Document {
    pub root: Root,
    /// A `.glb` file's own buffer is a part of the file, and is not copied.
    buffers: Vec<(Arc<[u8]>, Range<usize>)>,
}

impl Document {
    pub fn open(reading: &mut Reading, file: &FileName) -> Result<Self, LoadError> {
        let bytes = reading.files.read(file)?;
        let (json, mut binary) = if bytes.starts_with(b"glTF") {
            chunks(&bytes).map_err(|cause| file.error(cause))?
        } else {
            (0..bytes.len(), None)
        };
        let root = parse(files::text(&bytes[json]).trim_end_matches('\0'), file)?;
        let mut buffers = Vec::new();
        for (index, buffer) in root.buffers.iter().enumerate() {
            let fail = |cause: &str| file.error(format!("buffer {index}: {cause}"));
            let (bytes, range) = match &buffer.uri {
                Some(uri) => {
                    let bytes = fetch(reading, file, uri).map_err(|cause| fail(&cause))?;
                    (bytes.clone(), 0..bytes.len())
                }
                None => (bytes.clone(), binary.take().ok_or_else(|| fail("it has no data"))?),
            };
            let (have, need) = (range.len(), buffer.byte_length.0);
            if (have as u64) < need {
                let name =
                    buffer.uri.as_deref().filter(|uri| !uri.starts_with("data:")).unwrap_or("its data");
                return Err(fail(&format!("{name} is cut short: it has {have} of {need} bytes")));
            }
            buffers.push((bytes, range));
        }
        Ok(Self { root, buffers })
    }

    /// `None` in a file that is only a library of nodes.
    pub fn scene(&self) -> Result<Option<&Scene>, String> {
        let Root { scene, scenes, .. } = &self.root;
        scene.map_or(Ok(scenes.first()), |scene| get("scene", scenes, scene).map(Some))
    }

    /// The bytes of a buffer view, and their stride if they have one.
    pub fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>), String> {
        let view = get("buffer view", &self.root.buffer_views, index)?;
        let (bytes, range) = get("buffer", &self.buffers, Index::new(view.buffer.value() as u32))?;
        let from = bytes[range.clone()].get(size(view.byte_offset.unwrap_or_default())..);
        let bytes = from.and_then(|from| from.get(..size(view.byte_length)));
        let bytes = bytes.ok_or_else(|| format!("buffer view {index} runs past the end of its buffer"))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }
}

pub fn get<'a, T>(what: &str, table: &'a [T], index: Index<T>) -> Result<&'a T, String> {
    table
        .get(index.value())
        .ok_or_else(|| format!("{what} {index} is out of range: there are {}", table.len()))
}

pub fn valid<T: Copy>(what: &str, value: Checked<T>) -> Result<T, String> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(format!("its {what} is not one that glTF defines")),
    }
}

pub fn size(size: json::validation::USize64) -> usize {
    usize::try_from(size.0).unwrap_or(usize::MAX)
}

/// How a message names a node, a mesh or a material.
pub fn label<T>(what: &str, name: &Option<String>, index: Index<T>) -> String {
    name.as_ref().map_or_else(|| format!("{what} {index}"), |name| format!("{what} `{name:.80}`"))
}

/// The bytes in a data URI, or in the local file that a relative one names.
pub fn fetch(reading: &mut Reading, file: &FileName, uri: &str) -> Result<Arc<[u8]>, String> {
    if let Ok(url) = data_url::DataUrl::process(uri) {
        let (bytes, _) = url.decode_to_vec().map_err(|_| "its embedded data is not valid base64")?;
        reading.budget.spend(Limit::Bytes, bytes.len())?;
        return Ok(bytes.into());
    }
    let name = file.resolve(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())?;
    reading.files.read(&name).map_err(|error| error.to_string())
}

/// Where the JSON and the binary chunk are in a `.glb` file. Later chunks belong to extensions.
fn chunks(bytes: &[u8]) -> Result<(Range<usize>, Option<Range<usize>>), String> {
    const CUT_SHORT: &str = "the file is cut short";
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or(CUT_SHORT)?;
        Ok::<_, &str>(u32::from_le_bytes(*word) as usize)
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(wrong_version(&version.to_string()));
    }
    if bytes.len() < length {
        return Err(format!("{CUT_SHORT}: it has {} of {length} bytes", bytes.len()));
    }
    let chunk = |at: usize, kind: &[u8; 4]| {
        if bytes.get(at + 4..at + 8) != Some(kind) {
            return Ok(None);
        }
        let end = (at + 8).checked_add(word(at)?).filter(|&end| end <= bytes.len());
        end.map(|end| Some(at + 8..end)).ok_or("a chunk runs past the end of the file")
    };
    let json = chunk(12, b"JSON")?.ok_or("the file does not begin with a JSON chunk")?;
    let binary = chunk(json.end, b"BIN\0")?;
    Ok((json, binary))
}

fn wrong_version(version: &str) -> String {
    format!("it is glTF version {version}; export it again as glTF 2.0")
}

fn parse(text: &str, file: &FileName) -> Result<Root, LoadError> {
    let mistake = |error: serde_json::Error| {
        let (line, column) = (error.line(), error.column());
        let message = error.to_string();
        let cause = message.trim_end_matches(&format!(" at line {line} column {column}"));
        let kind = if error.is_eof() { "the file is cut short" } else { "not valid glTF" };
        let error = file.error(format!("{kind}: {cause}"));
        if line > 0 && file.extension() == "gltf" {
            error.at(Position { line, column: column.max(1) })
        } else {
            error
        }
    };
    if text.bytes().filter(|&byte| byte == b'{').count() > MAX_JSON_OBJECTS {
        return Err(file.error(format!("a glTF file may have at most {MAX_JSON_OBJECTS} JSON objects")));
    }
    let preamble: Preamble = serde_json::from_str(text).map_err(mistake)?;
    if preamble.asset.version.split('.').next() != Some("2") {
        return Err(file.error(wrong_version(&preamble.asset.version)));
    }
    if let Some(name) = preamble.extensions_required.iter().find(|name| !EXTENSIONS.contains(&name.as_str()))
    {
        return Err(file.error(format!("it requires the unsupported extension {name}; {}", advice(name))));
    }
    serde_json::from_str(text).or_else(|first| {
        // glTF allows `5.0` where it wants an integer, and serde does not.
        let mut value = serde_json::from_str(text).map_err(mistake)?;
        whole_numbers_to_integers(&mut value);
        serde_json::from_value(value).map_err(|second| {
            mistake(if first.to_string().starts_with(&second.to_string()) { first } else { second })
        })
    })
}

fn advice(extension: &str) -> &'static str {
    match extension {
        "KHR_draco_mesh_compression" | "EXT_meshopt_compression" | "KHR_meshopt_compression" => {
            "export it again without mesh compression (in Blender, untick Compression)"
        }
        "KHR_texture_basisu" | "EXT_texture_avif" | "MSFT_texture_dds" => {
            "export it again with PNG, JPEG or WebP images"
        }
        _ => "import it into Blender and export it again without that extension",
    }
}

/// The parser has already limited the nesting.
fn whole_numbers_to_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(whole_numbers_to_integers),
        Value::Object(fields) => fields.values_mut().for_each(whole_numbers_to_integers),
        Value::Number(number) => {
            if let Some(float) = number.as_f64().filter(|&float| f64::from(float as u32) == float) {
                *number = (float as u32).into();
            }
        }
        _ => {}
    }
}
