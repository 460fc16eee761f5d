//! Levels written by hand. The text is parsed into a tree of elements, and each then builds itself.

mod builder;
mod elements;
mod materials;
mod mistake;
mod node;
mod patterns;
mod physics;
mod sky;
mod values;
mod world;

use ron::extensions::Extensions;
use serde::{Deserialize, Deserializer};

use self::builder::Builder;
use self::mistake::Mistake;
use self::node::Node;
use self::values::{Name, Number, Seconds, Table, Whole};
use self::world::World;
use crate::files::{self, FileName};
use crate::limits::MAX_NESTING;
use crate::reading::Reading;
use crate::validate::{require, within};
use crate::{Level, Listing, LoadError, Mode, Music, Physics, Rules, Start};

const FORMAT_VERSION: u32 = 1;
/// In bytes. The limit on objects, written out one by one, fits twice over.
const MAX_TEXT: usize = 64 << 20;
/// `ron` counts up to this many levels of recursion from one element to those inside it.
const RECURSION_PER_NESTING: usize = 12;
/// A lap needs a line to leave, and another to show that the racer went round.
const CHECKPOINTS: std::ops::RangeInclusive<usize> = 2..=1000;

#[derive(Deserialize)]
#[serde(rename = "Level", default, deny_unknown_fields)]
struct Document {
    #[serde(rename = "version")]
    _version: Version,
    title: Option<String>,
    hint: String,
    mode: Mode,
    /// The outer `None` leaves it to the mode.
    #[serde(deserialize_with = "given")]
    time: Option<Option<Seconds>>,
    fall_out: Option<Number>,
    bananas_needed: Whole<0, 1_000_000>,
    bonus: bool,
    laps: Whole<1, 99>,
    par: Whole<1, 20>,
    music: Option<Music>,
    #[serde(deserialize_with = "physics::parse")]
    physics: Physics,
    include: Vec<Name>,
    sky: Option<sky::Sky>,
    materials: Table<materials::Definition>,
    parts: Table<Vec<Node>>,
    elements: Vec<Node>,
}

impl Default for Document {
    fn default() -> Self {
        Self {
            _version: Version,
            title: None,
            hint: String::new(),
            mode: Mode::default(),
            time: None,
            fall_out: None,
            bananas_needed: Whole(0),
            bonus: false,
            laps: Whole(Rules::default().laps.into()),
            par: Whole(Rules::default().par.into()),
            music: None,
            physics: Physics::default(),
            include: Vec::new(),
            sky: None,
            materials: Table::default(),
            parts: Table::default(),
            elements: Vec::new(),
        }
    }
}

fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(value: D) -> Result<Option<T>, D::Error> {
    T::deserialize(value).map(Some)
}

#[derive(Deserialize)]
#[serde(try_from = "Whole<1, { u32::MAX }>")]
struct Version;

impl TryFrom<Whole<1, { u32::MAX }>> for Version {
    type Error = String;

    fn try_from(Whole(version): Whole<1, { u32::MAX }>) -> Result<Self, String> {
        if version > FORMAT_VERSION {
            return Err(format!(
                "the level has format version {version}, and this release reads up to {FORMAT_VERSION}"
            ));
        }
        Ok(Self)
    }
}

impl Document {
    fn listing(&self, file: &FileName) -> Listing {
        // A string that runs over several lines holds the file's own line ends.
        let tidy = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
        let title = tidy(self.title.as_deref().unwrap_or(file.stem()));
        Listing { name: file.stem().to_owned(), title, hint: tidy(&self.hint), mode: self.mode }
    }

    fn suits_its_mode(&self, level: &Level) -> Result<(), String> {
        match (self.mode, &level.checkpoints) {
            (Mode::Main | Mode::Lab, _) => return Ok(()),
            (Mode::Race, lines) => {
                within("the number of a race's checkpoints", lines.len(), CHECKPOINTS)?;
                require(
                    lines.iter().any(|line| line.at.distance(lines[0].at) >= 2.0 * self.physics.ball_radius),
                    "a race's checkpoints are all in one place, so there is no way round",
                )?;
            }
            (Mode::Golf, _) => {
                require(!level.goals.is_empty(), "a golf hole needs a Goal, which is its cup")?
            }
        }
        require(!self.bonus, "a race or a golf hole can't be a `bonus` floor")?;
        require(self.bananas_needed.0 == 0, "a race or a golf hole can't have `bananas_needed`")
    }

    fn build(&self, reading: &mut Reading, file: &FileName) -> Result<Level, Mistake> {
        let mut level =
            Builder::new(reading, file, &self.parts.0).level(&self.materials.0, &self.elements)?;
        self.suits_its_mode(&level)?;
        if level.starts.is_empty() {
            reading.warn(file, "the level has no Start, so the ball starts at (0, 0, 0)");
            level.starts.push(Start::default());
        }
        let Listing { title, hint, mode, .. } = self.listing(file);
        let (seconds, music) = match mode {
            Mode::Main | Mode::Lab => (Rules::default().seconds, Music::default()),
            Mode::Race => (None, Music::Race),
            Mode::Golf => (None, Music::Golf),
        };
        let rules = Rules {
            seconds: self.time.map_or(seconds, |time| time.map(|time| time.0)),
            fall_out: self.fall_out.map_or_else(|| crate::extent::fall_out(&level), |height| height.0),
            bananas_needed: self.bananas_needed.0,
            bonus: self.bonus,
            laps: self.laps.0 as u8,
            par: self.par.0 as u8,
        };
        level.music = self.music.unwrap_or(music);
        let sky = self.sky.as_ref().map(sky::Sky::build).unwrap_or_default();
        Ok(Level { title, hint, mode, rules, physics: self.physics.clone(), sky, ..level })
    }
}

pub(crate) fn read(reading: &mut Reading, file: &FileName) -> Result<Level, LoadError> {
    let own = Text::read(reading, file.clone())?;
    let mut document: Document = parse(file, &own.text)?;
    let included =
        world::texts(reading, file, &document.include).map_err(|mistake| mistake.among(&own, &[]))?;
    for Text { file, text } in included.iter().rev() {
        parse::<World>(file, text)?.fill(&mut document);
    }
    document.build(reading, file).map_err(|mistake| mistake.among(&own, &included))
}

/// A file of RON, which must stay where it is while mistakes can still point into it.
struct Text {
    file: FileName,
    text: String,
}

impl Text {
    fn read(reading: &mut Reading, file: FileName) -> Result<Self, LoadError> {
        let bytes = reading.files.read(&file)?;
        if bytes.len() > MAX_TEXT {
            return Err(file.error(format!("a RON level may have at most {MAX_TEXT} bytes")));
        }
        Ok(Self { text: files::text(&bytes).into_owned(), file })
    }
}

fn parse<'a, T: Deserialize<'a>>(file: &FileName, text: &'a str) -> Result<T, LoadError> {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
        .with_recursion_limit((MAX_NESTING + 1) * RECURSION_PER_NESTING)
        .from_str(text)
        .map_err(|error| mistake::parse_error(file, error))
}

pub(crate) fn listing(file: &FileName, text: &str) -> Result<Listing, LoadError> {
    Ok(parse::<Document>(file, text)?.listing(file))
}
