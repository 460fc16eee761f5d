//! Presses that the interface acts on.

use bevy::prelude::*;
use bevy_egui::input::EguiWantsInput;
use strum::VariantArray;

use super::Control;
use crate::settings::Settings;
use crate::ui::Cue;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Action {
    Up,
    Down,
    Left,
    Right,
    Confirm,
    Back,
    Pause,
    Retry,
    Rewind,
    Swing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Key(KeyCode),
    Pad(GamepadButton),
    Mouse(MouseButton),
}

impl Action {
    /// The menus' own can't be rebound, so that there is always a way back.
    fn fixed(self) -> &'static [Button] {
        use {Button::*, GamepadButton as P, KeyCode::*};
        match self {
            Self::Up => &[Key(ArrowUp), Pad(P::DPadUp)],
            Self::Left => &[Key(ArrowLeft), Pad(P::DPadLeft)],
            Self::Down => &[Key(ArrowDown), Pad(P::DPadDown)],
            Self::Right => &[Key(ArrowRight), Pad(P::DPadRight)],
            Self::Confirm => &[Key(Enter), Key(NumpadEnter), Key(Space), Pad(P::South)],
            Self::Back => &[Key(Escape), Key(Backspace), Pad(P::East), Mouse(MouseButton::Right)],
            Self::Pause => &[Key(Escape), Mouse(MouseButton::Right)],
            Self::Retry | Self::Rewind | Self::Swing => &[],
        }
    }

    /// The first of each device's is the one that prompts name.
    pub(super) fn buttons(self, settings: &Settings) -> Vec<Button> {
        let tilt = |way| vec![Control::Tilt { seat: 0, way }];
        let command = |index| vec![Control::Key(index), Control::Pad(index)];
        let controls = match self {
            Self::Up => tilt(0),
            Self::Left => tilt(1),
            Self::Down => tilt(2),
            Self::Right => tilt(3),
            Self::Confirm | Self::Back => Vec::new(),
            Self::Pause => command(0),
            Self::Retry => command(1),
            Self::Rewind => command(2),
            Self::Swing => command(3),
        };
        let acts_in_menus = !matches!(self, Self::Rewind | Self::Swing);
        let bound = controls.into_iter().map(|control| control.button(settings));
        self.fixed()
            .iter()
            .copied()
            .chain(bound.filter(|button| !acts_in_menus || !button.works_menus()))
            .collect()
    }
}

impl Button {
    pub(super) fn works_menus(self) -> bool {
        Action::VARIANTS.iter().any(|action| action.fixed().contains(&self))
    }
}

/// How far a stick must be pushed to step through a menu.
const FLICK: f32 = 0.6;

/// A direction that is held steps again after the first of these, and then at the second, in seconds.
const REPEAT: [f32; 2] = [0.45, 0.09];

const DIRECTIONS: [(Action, Vec2); 4] = [
    (Action::Up, Vec2::Y),
    (Action::Down, Vec2::NEG_Y),
    (Action::Left, Vec2::NEG_X),
    (Action::Right, Vec2::X),
];

/// This frame's actions. Whoever acts on one takes it, so that none is acted on twice.
#[derive(Resource, Default)]
pub struct Actions {
    pressed: Vec<Action>,
    held: Vec<Action>,
    /// Whatever went down in this frame, bound or not.
    pub buttons: Vec<Button>,
    /// What the menus made of them.
    pub cues: Vec<Cue>,
    /// The direction that is held, and the seconds until it steps again.
    repeat: Option<(Action, f32)>,
}

impl Actions {
    pub fn take(&mut self, action: Action) -> bool {
        self.pressed.iter().position(|&pressed| pressed == action).map(|at| self.pressed.remove(at)).is_some()
    }

    pub fn is_any_pressed(&self, buttons: &[Button]) -> bool {
        buttons.iter().any(|button| self.buttons.contains(button))
    }

    pub fn held(&self, action: Action) -> bool {
        self.held.contains(&action)
    }

    /// Leaves it for whoever acts on it.
    pub fn is_pressed(&self, action: Action) -> bool {
        self.pressed.contains(&action)
    }

    /// Call it on changing screens: Escape is two actions, and the next screen must not see the other.
    pub fn clear(&mut self) {
        self.pressed.clear();
        self.buttons.clear();
        self.repeat = None;
    }
}

pub fn sample(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    gamepads: Query<&Gamepad>,
    settings: Res<Settings>,
    egui: Option<Res<EguiWantsInput>>,
    time: Res<Time<Real>>,
    mut actions: ResMut<Actions>,
) {
    let on_debug_window = egui.is_some_and(|egui| egui.is_pointer_over_area());
    let buttons: Vec<_> = (keys.get_just_pressed().copied().map(Button::Key))
        .chain(gamepads.iter().flat_map(Gamepad::get_just_pressed).copied().map(Button::Pad))
        .chain(mouse.get_just_pressed().filter(|_| !on_debug_window).copied().map(Button::Mouse))
        .collect();
    let is_down = |button: &Button| match *button {
        Button::Key(key) => keys.pressed(key),
        Button::Pad(button) => gamepads.iter().any(|pad| pad.pressed(button)),
        Button::Mouse(button) => mouse.pressed(button),
    };
    let stick: Vec2 = gamepads.iter().map(Gamepad::left_stick).sum();
    let (mut pressed, mut held) = (Vec::new(), Vec::new());
    let mut repeat = actions.repeat.map(|(action, wait)| (action, wait - time.delta_secs().min(REPEAT[1])));
    for &action in Action::VARIANTS {
        let bound = action.buttons(&settings);
        let way = DIRECTIONS.iter().find(|(direction, _)| *direction == action).map(|&(_, way)| way);
        let flicked = way.is_some_and(|way| stick.dot(way) > FLICK);
        let is_held = flicked || bound.iter().any(is_down);
        if bound.iter().any(|button| buttons.contains(button)) || flicked && !actions.held(action) {
            pressed.push(action);
            repeat = way.map(|_| (action, REPEAT[0]));
        } else if is_held && repeat.is_some_and(|(repeating, wait)| repeating == action && wait <= 0.0) {
            pressed.push(action);
            repeat = Some((action, REPEAT[1]));
        }
        held.extend(is_held.then_some(action));
    }
    *actions = Actions { pressed, held, buttons, cues: Vec::new(), repeat };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tilt_keys_that_are_the_menus_own_keep_their_meaning_there() {
        let mut settings = Settings::default();
        assert!(Control::Tilt { seat: 0, way: 0 }.bind(Button::Key(KeyCode::ArrowDown), &mut settings));
        assert!(!Action::Up.buttons(&settings).contains(&Button::Key(KeyCode::ArrowDown)));
    }
}
