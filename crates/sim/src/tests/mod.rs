//! The simulation's tests. They are inside the crate so that they can put a ball anywhere, at any speed.

mod bot;
mod determinism;
mod feel;
mod golf;
mod machines;
mod movers;
mod neverball;
mod race;
mod replays;
mod rules;
mod scene;
mod shots;
