//! The courses of the main game.

use serde::Deserialize;

/// Floors that are played one after another, on one set of lives.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Course {
    pub name: String,
    /// The names of bundled levels.
    pub floors: Vec<String>,
}

/// From the easiest to the hardest, as `levels/courses.ron` lists them.
pub fn courses() -> Vec<Course> {
    ron::from_str(include_str!("../../../levels/courses.ron")).expect("the bundled courses parse")
}
