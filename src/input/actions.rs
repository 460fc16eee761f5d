//! Presses that the interface acts on.

use bevy::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Up,
    Down,
    Left,
    Right,
    Confirm,
    Back,
    Pause,
    Retry,
}

const BINDINGS: [(Action, &[KeyCode], GamepadButton); 8] = {
    use {GamepadButton as Pad, KeyCode::*};
    [
        (Action::Up, &[ArrowUp, KeyW], Pad::DPadUp),
        (Action::Down, &[ArrowDown, KeyS], Pad::DPadDown),
        (Action::Left, &[ArrowLeft, KeyA], Pad::DPadLeft),
        (Action::Right, &[ArrowRight, KeyD], Pad::DPadRight),
        (Action::Confirm, &[Enter, NumpadEnter, Space], Pad::South),
        (Action::Back, &[Escape, Backspace], Pad::East),
        (Action::Pause, &[Escape, KeyP], Pad::Start),
        (Action::Retry, &[KeyR], Pad::North),
    ]
};

/// How far a stick must be pushed to step through a menu.
const FLICK: f32 = 0.6;

/// This frame's actions. Whoever acts on one takes it, so that none is acted on twice.
#[derive(Resource, Default)]
pub struct Actions(Vec<Action>);

impl Actions {
    pub fn take(&mut self, action: Action) -> bool {
        self.0.iter().position(|&pressed| pressed == action).map(|at| self.0.remove(at)).is_some()
    }

    /// Call it on changing screens: Escape is two actions, and the next screen must not see the other.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

pub fn sample(
    keys: Res<ButtonInput<KeyCode>>,
    gamepads: Query<&Gamepad>,
    mut actions: ResMut<Actions>,
    mut last_stick: Local<Vec2>,
) {
    actions.clear();
    for (action, bound, button) in BINDINGS {
        if keys.any_just_pressed(bound.iter().copied()) || gamepads.iter().any(|pad| pad.just_pressed(button))
        {
            actions.0.push(action);
        }
    }
    let stick = gamepads.iter().map(Gamepad::left_stick).sum();
    let before = std::mem::replace(&mut *last_stick, stick);
    for (action, way) in
        [(Action::Up, Vec2::Y), (Action::Down, -Vec2::Y), (Action::Left, -Vec2::X), (Action::Right, Vec2::X)]
    {
        if stick.dot(way) > FLICK && before.dot(way) <= FLICK {
            actions.0.push(action);
        }
    }
}
