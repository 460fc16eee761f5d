//! What the game says to a player, from the tables in `assets/messages`.

mod font;
mod tables;
#[cfg(test)]
mod tests;

use std::path::Path;

use bevy::prelude::*;

pub use tables::{fill, find};

pub fn plugin(app: &mut App) {
    app.add_plugins(font::plugin);
}

/// The text of a key in the language in force, with each `{name}` filled in.
macro_rules! t {
    ($key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::messages::fill($key, &[$((stringify!($name), &$value as &dyn std::fmt::Display)),*])
    };
}

pub(crate) use t;

/// A level's file has its author's title. The tables translate those of the bundled levels.
pub fn level_title(level: &Path, own: &str) -> String {
    find(&format!("level.{}.title", level.display())).unwrap_or(own).into()
}

pub fn level_hint(level: &Path, own: &str) -> String {
    find(&format!("level.{}.hint", level.display())).unwrap_or(own).into()
}
