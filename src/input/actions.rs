//! Presses that the interface acts on.

use bevy::prelude::*;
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
    /// The first of each device's is the one that prompts name. The menus' own can't be rebound, so that there
    /// is always a way back.
    pub(super) fn buttons(self, settings: &Settings) -> Vec<Button> {
        use {Button::*, GamepadButton as P, KeyCode::*};
        let tilt = |way| Control::Tilt { seat: 0, way }.button(settings);
        let command =
            |index| [Control::Key(index), Control::Pad(index)].map(|it| it.button(settings)).to_vec();
        match self {
            Self::Up => vec![Key(ArrowUp), tilt(0), Pad(P::DPadUp)],
            Self::Left => vec![Key(ArrowLeft), tilt(1), Pad(P::DPadLeft)],
            Self::Down => vec![Key(ArrowDown), tilt(2), Pad(P::DPadDown)],
            Self::Right => vec![Key(ArrowRight), tilt(3), Pad(P::DPadRight)],
            Self::Confirm => vec![Key(Enter), Key(NumpadEnter), Key(Space), Pad(P::South)],
            Self::Back => vec![Key(Escape), Key(Backspace), Pad(P::East), Mouse(MouseButton::Right)],
            Self::Pause => [vec![Key(Escape), Mouse(MouseButton::Right)], command(0)].concat(),
            Self::Retry => command(1),
            Self::Rewind => command(2),
            Self::Swing => command(3),
        }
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
    time: Res<Time<Real>>,
    mut actions: ResMut<Actions>,
) {
    let buttons: Vec<_> = (keys.get_just_pressed().copied().map(Button::Key))
        .chain(gamepads.iter().flat_map(Gamepad::get_just_pressed).copied().map(Button::Pad))
        .chain(mouse.get_just_pressed().copied().map(Button::Mouse))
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
