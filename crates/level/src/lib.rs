//! The level model of tiltlab, and its readers.
//!
//! Every reader produces the same [`Level`], so nothing after this crate knows where a level came from.
//! What is built here is part of the simulation: it must come out bit for bit the same on every machine.

mod model;

pub use glam;
pub use model::*;
