//! Saved runs.

mod folder;

use bevy::prelude::*;

pub use folder::{MOST_RECENT, ReplayFolder};

/// Exists while its screen is up. It has none yet.
#[derive(Resource)]
pub struct ReplayBrowser;

impl ReplayBrowser {
    pub fn open(_: &mut World) {}
}
