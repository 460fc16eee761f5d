//! Each scope's name is stored once, and is a number from then on.

use std::num::NonZeroU32;
use std::sync::{LazyLock, RwLock};

use bevy::platform::collections::HashMap;
use bevy::prelude::ShortName;

/// Bounds the table in an app that makes up names as it runs. Bevy itself has a few thousand.
const MOST_NAMES: usize = 50_000;

static TABLE: LazyLock<RwLock<Table>> = LazyLock::new(RwLock::default);

#[derive(Default)]
struct Table {
    /// In full, and without module paths.
    texts: Vec<(&'static str, &'static str)>,
    numbers: HashMap<&'static str, u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    System,
    /// The commands that a system queued, being applied.
    Commands,
    /// Its own time is mostly waiting for systems on other threads.
    Schedule,
    Span,
}

const KINDS: [Kind; 4] = [Kind::System, Kind::Commands, Kind::Schedule, Kind::Span];

/// One more than a text's number times four plus a [`Kind`], since a span's id can't be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScopeName(pub(super) NonZeroU32);

impl ScopeName {
    pub fn new(kind: Kind, text: &str) -> Self {
        let known = TABLE.read().unwrap().numbers.get(text).copied();
        let number = known.unwrap_or_else(|| TABLE.write().unwrap().add(text));
        Self(NonZeroU32::MIN.saturating_add(4 * number + kind as u32))
    }

    pub fn kind(self) -> Kind {
        KINDS[self.index() % 4]
    }

    /// With its module path.
    pub fn path(self) -> &'static str {
        TABLE.read().unwrap().texts[self.index() / 4].0
    }

    /// Small and dense, for tables.
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl std::fmt::Display for ScopeName {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let short = TABLE.read().unwrap().texts[self.index() / 4].1;
        write!(f, "{short}{}", if self.kind() == Kind::Commands { " (commands)" } else { "" })
    }
}

impl Table {
    fn add(&mut self, text: &str) -> u32 {
        let text = if self.texts.len() < MOST_NAMES { text } else { "too many names" };
        if let Some(&number) = self.numbers.get(text) {
            return number;
        }
        let (text, number) = (&*text.to_owned().leak(), self.texts.len() as u32);
        self.texts.push((text, shorten(text).leak()));
        self.numbers.insert(text, number);
        number
    }
}

/// Drops module paths, but keeps the last module before a name of one word, such as `hud::show`.
fn shorten(path: &str) -> String {
    let short = ShortName(path).to_string();
    let module = path.strip_suffix(&short).and_then(|rest| rest.rsplit("::").nth(1));
    match module {
        Some(module) if !short.contains('_') => format!("{module}::{short}"),
        _ => short,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names_stay_telling() {
        assert_eq!(shorten("game::ui::hud::show"), "hud::show");
        assert_eq!(shorten("bevy_asset::track_assets<bevy_mesh::Mesh>"), "track_assets<Mesh>");
        assert_eq!(shorten("bevy_render::renderer::render_system"), "render_system");
        assert_eq!(shorten("PostUpdate"), "PostUpdate");
    }
}
