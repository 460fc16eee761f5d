//! The controls that a player can rebind, over the settings that hold them.

use bevy::prelude::*;

use super::Button;
use crate::settings::{Settings, named};
use crate::views::MAX_VIEWS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// The ways are forward, left, back, right and gently.
    Tilt {
        seat: usize,
        way: usize,
    },
    /// The commands are pause, retry, rewind and swing.
    Key(usize),
    Pad(usize),
}

/// They open the menu and the DebugWindow, whatever is bound.
const RESERVED: [KeyCode; 2] = [KeyCode::Escape, KeyCode::F3];

impl Control {
    pub const WAYS: usize = 5;
    pub const COMMANDS: usize = 4;

    fn all() -> impl Iterator<Item = Self> {
        let tilts = (0..MAX_VIEWS).flat_map(|seat| (0..Self::WAYS).map(move |way| Self::Tilt { seat, way }));
        tilts.chain((0..Self::COMMANDS).flat_map(|index| [Self::Key(index), Self::Pad(index)]))
    }

    pub fn button(self, settings: &Settings) -> Button {
        match self {
            Self::Tilt { seat, way } => Button::Key(seats(settings)[seat][way]),
            Self::Key(index) => Button::Key(settings.command_keys.0[index]),
            Self::Pad(index) => Button::Pad(settings.command_buttons.0[index]),
        }
    }

    /// Whether the button could be bound. A control that had it gets this one's old button, so none is left
    /// without and none shares.
    pub fn bind(self, button: Button, settings: &mut Settings) -> bool {
        let (old, holder) =
            (self.button(settings), Self::all().find(|other| other.button(settings) == button));
        let can_be_saved = match button {
            Button::Key(key) => named::<KeyCode>(&format!("{key:?}")).is_some() && !RESERVED.contains(&key),
            Button::Pad(button) => named::<GamepadButton>(&format!("{button:?}")).is_some(),
            Button::Mouse(_) => false,
        };
        let allowed = can_be_saved && self.allows(button) && holder.is_none_or(|holder| holder.allows(old));
        allowed && self.set(button, settings) && holder.is_none_or(|holder| holder.set(old, settings))
    }

    /// Pause and retry act while a menu is up.
    fn allows(self, button: Button) -> bool {
        !matches!(self, Self::Key(0 | 1) | Self::Pad(0 | 1)) || !button.works_menus()
    }

    pub fn reset_all(settings: &mut Settings) {
        let defaults = Settings::default();
        Self::all().for_each(|control| _ = control.set(control.button(&defaults), settings));
    }

    fn set(self, button: Button, settings: &mut Settings) -> bool {
        let Settings { keys_1, keys_2, keys_3, keys_4, command_keys, command_buttons, .. } = settings;
        match (self, button) {
            (Self::Tilt { seat, way }, Button::Key(key)) => {
                [&mut keys_1.0, &mut keys_2.0, &mut keys_3.0, &mut keys_4.0][seat][way] = key;
            }
            (Self::Key(index), Button::Key(key)) => command_keys.0[index] = key,
            (Self::Pad(index), Button::Pad(button)) => command_buttons.0[index] = button,
            _ => return false,
        }
        true
    }
}

pub(super) fn seats(settings: &Settings) -> [[KeyCode; Control::WAYS]; MAX_VIEWS] {
    [settings.keys_1.0, settings.keys_2.0, settings.keys_3.0, settings.keys_4.0]
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORWARD: Control = Control::Tilt { seat: 0, way: 0 };

    #[test]
    fn a_key_that_is_taken_changes_places() {
        let mut settings = Settings::default();
        assert!(FORWARD.bind(Button::Key(KeyCode::KeyR), &mut settings));
        assert_eq!((settings.keys_1.0[0], settings.command_keys.0[1]), (KeyCode::KeyR, KeyCode::KeyW));
        Control::reset_all(&mut settings);
        assert_eq!(settings, Settings::default());
    }

    #[test]
    fn a_reserved_or_nameless_key_or_another_devices_button_is_refused() {
        let nameless = KeyCode::Unidentified(bevy::input::keyboard::NativeKeyCode::Xkb(300));
        let mut settings = Settings::default();
        for button in [Button::Key(KeyCode::F3), Button::Key(nameless), Button::Pad(GamepadButton::Start)] {
            assert!(!FORWARD.bind(button, &mut settings));
        }
        // Retry would be left with the button that confirms.
        assert!(!Control::Pad(3).bind(Button::Pad(GamepadButton::North), &mut settings));
        assert_eq!(settings, Settings::default());
    }
}
