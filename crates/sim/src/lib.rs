//! The deterministic simulation of tiltlab.
//!
//! A [`Stage`] is a level made ready to collide with. [`Simulation::step`] advances it by one tick, and gives
//! the same bits on every machine. Play, replays, bots and benchmarks all call it; drawing reads [`Frame`]s.

pub mod bench;
mod bodies;
mod bot;
mod camera;
mod contacts;
mod contest;
mod elements;
mod frame;
pub mod golf;
mod hash;
mod input;
mod line;
mod movers;
mod player;
mod race;
mod referee;
mod replay;
mod seesaws;
mod simulation;
mod spawn;
mod stage;
mod sweep;
#[cfg(test)]
mod tests;
mod world;

pub use bot::{Bot, solve};
pub use contest::balls;
pub use frame::*;
pub use hash::StateHash;
pub use input::Input;
pub use rapier3d::math::Pose;
pub use replay::{
    GhostFrame, Playback, Recorder, Replay, ReplayError, ReplayFault, ReplayHeader, VerifyError,
};
pub use simulation::{Setup, Simulation, Snapshot};
pub use stage::{RayHit, Stage};
pub use tiltlab_collision::{Cell, CollisionDiagnostics, IndexKind, Kernel, Method};

/// Goes up whenever the same level and inputs can give a different state. Replays and records from another
/// version still play, but can't be verified or compared.
pub const PHYSICS_VERSION: u32 = 1;
pub const TICK_HZ: u32 = 60;
/// A second and a half to see the floor and lean into the start.
pub const READY_TICKS: u32 = 90;
pub const MAX_PLAYERS: usize = 8;
/// In units/s. Nothing loose goes faster.
pub const SPEED_CAP: f32 = 100.0;

/// In seconds.
const TICK: f32 = 1.0 / TICK_HZ as f32;

/// The length of [`Phase::Ready`]. A race has a countdown of three seconds.
pub fn ready_ticks(mode: tiltlab_level::Mode) -> u32 {
    if mode == tiltlab_level::Mode::Race { 3 * TICK_HZ } else { READY_TICKS }
}

fn ticks_in(seconds: f32) -> u32 {
    (seconds * TICK_HZ as f32).round() as u32
}
