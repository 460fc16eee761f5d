//! How the player's files are written, so that nothing already saved is ever lost.
//!
//! Whoever changes a folder holds its [`Lock`], reads what is there now, and replaces whole files by renaming. All of
//! it happens on the [`Disk`]'s thread.

mod disk;
mod document;
mod failure;
mod lock;
#[cfg(test)]
mod tests;

use bevy::prelude::*;

#[cfg(test)]
pub use disk::finish;
pub use disk::{Disk, SaveSystems};
pub use document::{Hex, Version, read, update};
pub use failure::{At, Failure};
pub use lock::Lock;

pub fn plugin(app: &mut App) {
    app.add_plugins(disk::plugin);
}
