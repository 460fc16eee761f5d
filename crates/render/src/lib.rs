//! Bevy plugins that make frames cheaper, and the counters that show by how much.
//!
//! They work on ordinary `Mesh3d` and `StandardMaterial` content, and know nothing of the game.

pub mod counters;
pub mod mipmaps;
pub mod simple_shading;
