//! The level model of tiltlab, and its readers.
//!
//! Every reader produces the same [`Level`], so nothing after this crate knows where a level came from.
//! What is built here is part of the simulation: it must come out bit for bit the same on every machine.

mod courses;
mod error;
mod extent;
mod files;
mod gltf;
pub mod limits;
mod load;
mod model;
pub mod neverball;
mod progress;
mod reading;
mod ron;
mod shapes;
mod source;
mod validate;

pub use courses::{Course, courses};
pub use error::{LoadError, Position};
pub use glam;
pub use load::{Listing, Loaded, bundled, load};
pub use model::*;
pub use progress::Progress;
pub use source::{ContentHash, Source, SourceError};
