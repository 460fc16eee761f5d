//! Keyboards, gamepads and the mouse become intent: a stick for each person, and actions for the interface.

mod actions;
mod controls;
mod gamepads;
mod prompts;
mod sticks;

use bevy::prelude::*;

use crate::schedule::FrameSystems;
pub use actions::{Action, Actions, Button};
pub use controls::Control;
pub use prompts::{Device, Prompts};
pub use sticks::Sticks;

pub fn plugin(app: &mut App) {
    app.init_resource::<Sticks>()
        .init_resource::<Actions>()
        .init_resource::<Prompts>()
        .init_resource::<crate::ui::Away>()
        .init_resource::<gamepads::Gamepads>()
        .add_systems(
            Update,
            (gamepads::seat, actions::sample, sticks::sample, prompts::follow_device)
                .chain()
                .in_set(FrameSystems::Input),
        );
}
