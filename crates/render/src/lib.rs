//! Bevy plugins that make frames cheaper, and the counters that show by how much.
//!
//! They work on ordinary `Mesh3d` and `StandardMaterial` content, and know nothing of the game. Add any of
//! them after `DefaultPlugins`. Each has a resource that switches it while the app runs, and another with
//! its figures.

mod background;
pub mod counters;
mod geometry;
pub mod lod;
pub mod material_batching;
mod material_swap;
pub mod mesh_splitting;
pub mod mipmaps;
mod schedule;
pub mod simple_shading;
pub mod sphere_tree;
mod stand_in;
#[cfg(test)]
mod tests;
pub mod texture_dedup;
pub mod viewpoint;

pub use geometry::bytes as mesh_bytes;
pub use geometry::narrowest_indices;
pub use lod::LodPlugin;
pub use material_batching::MaterialBatchingPlugin;
pub use material_swap::DrawAs;
pub use schedule::OptimiseSystems;
pub use sphere_tree::SphereTreePlugin;
pub use stand_in::{LeftAlone, Parked, StandIn};
pub use texture_dedup::TextureDedupPlugin;
