//! The order of a frame, declared once.

use bevy::prelude::*;

pub fn plugin(app: &mut App) {
    use FrameSystems::*;
    app.configure_sets(Update, (Input, Load, Logic, Interpolate, Present).chain());
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameSystems {
    /// Reads the devices, and latches what the next tick will need.
    Input,
    /// Takes in finished loads and changed settings.
    Load,
    /// Runs the ticks that are due.
    Logic,
    /// Blends the last two ticks into what is shown.
    Interpolate,
    /// Moves entities and cameras to match. It only reads the simulation's results.
    Present,
}
