//! The simulation's tests. They are inside the crate so that they can put a ball anywhere, at any speed.

mod bot;
mod feel;
mod movers;
mod neverball;
mod rules;
mod scene;
mod shots;
