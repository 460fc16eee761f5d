//! The deterministic simulation of tiltlab.

mod frame;

pub use frame::*;
