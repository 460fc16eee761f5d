//! Levels and models in glTF 2.0, as `.glb` or `.gltf`, with Blender's habits in mind.

mod accessor;
mod document;
mod ground;
mod material;
mod motion;
mod names;
mod nodes;
mod primitive;
mod tracks;
mod tree;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::str::FromStr;

use serde_json::Value;

use self::accessor::Accessors;
use self::document::Document;
use self::nodes::{Frame, Parts};
use self::tracks::Channels;
use self::tree::Tree;
use crate::files::FileName;
use crate::reading::Reading;
use crate::{Level, LoadError, Rules};

/// A file as a whole level. What its scene does not say is worked out from its shape.
pub(crate) fn read(reading: &mut Reading, file: &FileName) -> Result<Level, LoadError> {
    let document = Document::open(reading, file)?;
    whole_level(&document, reading, file).map_err(|cause| file.error(cause))
}

/// A file as something to place in a level: its objects, movers and markers, with no start or rules added.
pub(crate) fn read_model(reading: &mut Reading, file: &FileName) -> Result<Level, LoadError> {
    let document = Document::open(reading, file)?;
    model(&document, reading, file).map_err(|cause| file.error(cause))
}

/// One file on its way to being a level.
struct Import<'i, 'a, 'f> {
    reading: &'i mut Reading<'a, 'f>,
    file: &'i FileName,
    document: &'i Document,
    accessors: Accessors<'i>,
    tree: Tree,
    channels: Channels<'i>,
    materials: material::Materials,
    meshes: BTreeMap<usize, Rc<Parts>>,
    /// Nodes so far.
    visited: usize,
    level: Level,
}

impl Import<'_, '_, '_> {
    fn warn(&mut self, message: impl std::fmt::Display) {
        self.reading.warn(self.file, message);
    }
}

fn model(document: &Document, reading: &mut Reading, file: &FileName) -> Result<Level, String> {
    let accessors = Accessors::new(document);
    let mut import = Import {
        reading,
        file,
        document,
        tree: Tree::new(document)?,
        channels: Channels::new(&document.root, &accessors)?,
        accessors,
        materials: Default::default(),
        meshes: BTreeMap::new(),
        visited: 0,
        level: Level::default(),
    };
    if import.channels.has_unknown_targets {
        import.warn("only animations of a node's position and rotation are played");
    }
    for root in std::mem::take(&mut import.tree.roots) {
        import.walk(root, Frame::default(), Default::default())?;
    }
    ground::settle(&mut import.level);
    Ok(import.level)
}

fn whole_level(document: &Document, reading: &mut Reading, file: &FileName) -> Result<Level, String> {
    let mut level = model(document, reading, file)?;
    if level.objects.is_empty() {
        return Err("its scene has no triangles; was it exported with nothing selected?".to_owned());
    }
    reading.report(1.0, "Finding the floor");
    if level.starts.is_empty() {
        let start = ground::choose_start(&level);
        let advice =
            if start.is_some() { "the ball begins above a surface" } else { "there is no solid floor" };
        reading.warn(file, format!("no node is named `start`, and {advice}"));
        level.starts.push(start.unwrap_or_default());
    } else if !ground::starts_have_floors(&level) {
        reading.warn(
            file,
            "nothing solid is under a start; a mesh named `start` is only a marker, and not a floor",
        );
    }

    let properties = Properties(document.scene()?.map_or(&Value::Null, |scene| &scene.extras));
    level.title = properties.get("title", "text")?.unwrap_or_else(|| file.stem().to_owned());
    level.hint = properties.get("hint", "text")?.unwrap_or_default();
    // Levels from before these two were read may have them for another purpose, and must still open.
    let mut ignore = |cause: &String| reading.warn(file, format!("{cause}, so it is ignored"));
    let music = properties.get("music", "Orchard, Lagoon, Orbit, Race or Golf").inspect_err(&mut ignore);
    let bonus = properties.get("bonus", "true or false").inspect_err(ignore);
    level.music = music.ok().flatten().unwrap_or_default();
    level.rules = Rules {
        seconds: properties.get("time", "a number of seconds")?.filter(|&seconds| seconds != 0.0),
        fall_out: properties.get("fall_out", "a height")?.unwrap_or_else(|| crate::extent::fall_out(&level)),
        bananas_needed: properties.get("bananas_needed", "a whole number")?.unwrap_or(0),
        bonus: bonus == Ok(Some(true)),
        ..Rules::default()
    };
    Ok(level)
}

/// A scene's custom properties.
struct Properties<'a>(&'a Value);

impl Properties<'_> {
    /// Blender's properties change type at a click, so `5`, `5.0` and `"5"` are all the same.
    fn get<T: FromStr>(&self, name: &str, expected: &str) -> Result<Option<T>, String> {
        let mut fields = self.0.as_object().into_iter().flatten();
        let Some((_, value)) = fields.find(|(key, _)| key.trim().eq_ignore_ascii_case(name)) else {
            return Ok(None);
        };
        let text = value
            .as_str()
            .map(|text| text.trim().to_owned())
            .or(value.as_f64().map(|number| number.to_string()))
            .or(value.as_bool().map(|flag| flag.to_string()));
        let parsed = text.and_then(|text| text.parse().ok());
        parsed
            .map(Some)
            .ok_or_else(|| format!("the scene's property `{name}` must be {expected}, not {value}"))
    }
}
