//! Keyboards and gamepads become intent: a stick for each person, and actions for the interface.

mod actions;
mod sticks;

use bevy::prelude::*;

use crate::schedule::FrameSystems;
pub use actions::{Action, Actions};
pub use sticks::{SEATS, Sticks};

pub fn plugin(app: &mut App) {
    app.init_resource::<Sticks>()
        .init_resource::<Actions>()
        .add_systems(Update, (sticks::sample, actions::sample).in_set(FrameSystems::Input));
}
