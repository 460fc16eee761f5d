//! The names of buttons, on the device that was used last.

use bevy::prelude::*;

use super::{Action, Actions, Button, Control};
use crate::messages::t;
use crate::settings::{OffOn, Settings};

/// A stick that is pushed this far is in use, and not drifting.
const IN_USE: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    #[default]
    Keyboard,
    Gamepad,
}

#[derive(Resource, Default)]
pub struct Prompts {
    pub device: Device,
    settings: Settings,
}

impl Prompts {
    pub fn of(&self, action: Action) -> String {
        let on_device =
            |button: &Button| matches!(button, Button::Pad(_)) == (self.device == Device::Gamepad);
        action.buttons(&self.settings).into_iter().find(on_device).map(Button::name).unwrap_or_default()
    }

    /// What tilts the floor for someone playing alone.
    pub fn tilt(&self) -> String {
        match self.device {
            Device::Gamepad => t!("button.left_stick"),
            Device::Keyboard if self.settings.mouse_tilt == OffOn::On => t!("button.mouse"),
            Device::Keyboard => t!("button.either", first = self.seat(1), second = self.seat(0)),
        }
    }

    /// A seat's four tilt keys.
    pub fn seat(&self, seat: usize) -> String {
        let keys = [0, 1, 2, 3].map(|way| Control::Tilt { seat, way }.button(&self.settings));
        match keys.map(|key| if let Button::Key(key) = key { key } else { KeyCode::Escape }) {
            [KeyCode::ArrowUp, KeyCode::ArrowLeft, KeyCode::ArrowDown, KeyCode::ArrowRight] => {
                t!("button.arrows")
            }
            [KeyCode::Numpad8, KeyCode::Numpad4, KeyCode::Numpad5, KeyCode::Numpad6] => t!("button.numpad"),
            _ => keys.map(Button::name).join(" "),
        }
    }
}

impl Button {
    pub fn name(self) -> String {
        use {GamepadButton as P, KeyCode::*};
        match self {
            Self::Key(ArrowUp) | Self::Pad(P::DPadUp) => t!("button.up"),
            Self::Key(ArrowDown) | Self::Pad(P::DPadDown) => t!("button.down"),
            Self::Key(ArrowLeft) | Self::Pad(P::DPadLeft) => t!("button.left"),
            Self::Key(ArrowRight) | Self::Pad(P::DPadRight) => t!("button.right"),
            Self::Key(Space) => t!("button.space"),
            Self::Key(ShiftLeft) => t!("button.left_shift"),
            Self::Key(ShiftRight) => t!("button.right_shift"),
            Self::Key(Escape) => "Esc".into(),
            // The rest go by what is printed on them.
            Self::Key(key) => format!("{key:?}").trim_start_matches("Key").trim_start_matches("Digit").into(),
            Self::Pad(P::South) => "A".into(),
            Self::Pad(P::East) => "B".into(),
            Self::Pad(P::West) => "X".into(),
            Self::Pad(P::North) => "Y".into(),
            Self::Pad(P::LeftTrigger) => "LB".into(),
            Self::Pad(P::RightTrigger) => "RB".into(),
            Self::Pad(P::LeftTrigger2) => "LT".into(),
            Self::Pad(P::RightTrigger2) => "RT".into(),
            Self::Pad(button) => format!("{button:?}"),
            Self::Mouse(_) => t!("button.mouse"),
        }
    }
}

pub fn follow_device(
    actions: Res<Actions>,
    gamepads: Query<&Gamepad>,
    settings: Res<Settings>,
    mut prompts: ResMut<Prompts>,
) {
    prompts.device = match actions.buttons.last() {
        Some(Button::Key(_) | Button::Mouse(_)) => Device::Keyboard,
        Some(Button::Pad(_)) => Device::Gamepad,
        None if gamepads.iter().any(|pad| pad.left_stick().length() > IN_USE) => Device::Gamepad,
        None if gamepads.is_empty() => Device::Keyboard,
        None => prompts.device,
    };
    if settings.is_changed() {
        prompts.settings = settings.clone();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prompts_follow_the_device_and_the_bindings() {
        let mut app = App::new();
        app.init_resource::<Actions>().init_resource::<Prompts>().init_resource::<Settings>();
        app.add_systems(Update, follow_device).world_mut().spawn(Gamepad::default());
        let retry_after = |app: &mut App, buttons: &[Button]| {
            app.world_mut().resource_mut::<Actions>().buttons = buttons.into();
            app.update();
            app.world().resource::<Prompts>().of(Action::Retry)
        };
        assert_eq!(retry_after(&mut app, &[]), "R");
        assert_eq!(retry_after(&mut app, &[Button::Pad(GamepadButton::South)]), "Y");
        assert_eq!(retry_after(&mut app, &[]), "Y");
        Control::Key(1).bind(Button::Key(KeyCode::Digit0), &mut app.world_mut().resource_mut::<Settings>());
        assert_eq!(retry_after(&mut app, &[Button::Key(KeyCode::KeyW)]), "0");
    }
}
