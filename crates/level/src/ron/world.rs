//! Files that levels include, so as to share a look.

use serde::Deserialize;

use super::mistake::Mistake;
use super::node::Node;
use super::values::{Name, Table};
use super::{Document, Text, Version, materials, sky};
use crate::Music;
use crate::files::FileName;
use crate::reading::Reading;
use crate::validate::within;

/// Each may hold as many names as a level, so this bounds them all.
const MOST_INCLUDES: usize = 16;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct World {
    #[serde(rename = "version")]
    _version: Option<Version>,
    sky: Option<sky::Sky>,
    music: Option<Music>,
    materials: Table<materials::Definition>,
    parts: Table<Vec<Node>>,
}

impl World {
    /// Gives a level whatever it doesn't have yet.
    pub fn fill(mut self, level: &mut Document) {
        level.sky = level.sky.take().or(self.sky);
        level.music = level.music.or(self.music);
        self.materials.0.append(&mut level.materials.0);
        self.parts.0.append(&mut level.parts.0);
        (level.materials, level.parts) = (self.materials, self.parts);
    }
}

pub(super) fn texts(reading: &mut Reading, level: &FileName, paths: &[Name]) -> Result<Vec<Text>, Mistake> {
    let read = |(index, path): (usize, &Name)| {
        within("the number of included files", index + 1, 0..=MOST_INCLUDES)
            .map_err(|cause| path.mistake(cause))?;
        Text::read(reading, path.file(level)?).map_err(|error| path.mistake(error))
    };
    paths.iter().enumerate().map(read).collect()
}
