//! Saved runs: the folder that keeps them, the browser that lists them, and the viewer that plays them.

mod browser;
mod catalogue;
mod folder;
mod free_camera;
mod labels;
mod prompt_bar;
mod shelves;
#[cfg(test)]
pub mod tests;
mod transport;
mod viewer;

use bevy::prelude::*;

pub use browser::ReplayBrowser;
pub use folder::{MOST_RECENT, ReplayFolder};
pub use viewer::Viewer;

pub fn plugin(app: &mut App) {
    app.add_plugins((browser::plugin, shelves::plugin, viewer::plugin));
}
