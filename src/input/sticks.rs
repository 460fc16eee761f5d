//! Each person's tilt, latched between frames and ticks.

use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use bevy::window::CursorOptions;
use tiltlab_sim::Input;

use super::controls::seats;
use super::gamepads::Gamepads;

use crate::session::Session;
use crate::settings::Settings;
use crate::views::MAX_VIEWS;

/// A worn stick rests up to about this far from its centre.
const DEAD_ZONE: f32 = 0.15;

/// Few sticks reach 1 in every direction, so this much counts as all the way.
const FULL_TRAVEL: f32 = 0.92;

/// The share of full tilt that keys give while the seat's gentle key is held.
const GENTLE: f32 = 0.4;

const DIRECTIONS: [Vec2; 4] = [Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y, Vec2::X];

/// The mouse gives full tilt this many pixels from where it started.
const MOUSE_TRAVEL: f32 = 260.0;

/// How fast the mouse's tilt settles to level, in e-foldings a second. A mouse has no spring to do that.
const MOUSE_SETTLE: f32 = 1.2;

#[derive(Resource, Default)]
pub struct Sticks {
    latches: [Latch; MAX_VIEWS],

    /// Everyone gets the first stick, as when they take turns.
    shared: bool,
    /// The button has been up since the last menu, in which it may have confirmed something.
    armed: bool,
}

impl Sticks {
    /// The input for one tick.
    pub fn take(&mut self) -> [Input; MAX_VIEWS] {
        let inputs = self.latches.each_mut().map(|latch| {
            let (stick, button) = latch.take();
            Input { button: button && self.armed, ..Input::from_stick(stick.x, stick.y) }
        });
        if self.shared { [inputs[0]; MAX_VIEWS] } else { inputs }
    }
}

/// A frame may hold no tick, or several. A tap that ends before the next tick counts for exactly one.
#[derive(Default)]
struct Latch {
    held: Vec2,
    tapped: Vec2,
    button_held: bool,
    button_tapped: bool,
}

impl Latch {
    fn take(&mut self) -> (Vec2, bool) {
        let stick = Vec2::select(self.held.cmpne(Vec2::ZERO), self.held, std::mem::take(&mut self.tapped));
        (stick, std::mem::take(&mut self.button_tapped) || self.button_held)
    }
}

pub fn sample(
    keys: Res<ButtonInput<KeyCode>>,
    (seated, gamepads): (Res<Gamepads>, Query<&Gamepad>),
    (motion, time): (Res<AccumulatedMouseMotion>, Res<Time<Real>>),
    clicks: Res<ButtonInput<MouseButton>>,
    settings: Res<Settings>,
    session: Option<Res<Session>>,
    cursor: Query<&CursorOptions>,
    mut sticks: ResMut<Sticks>,
    mut mouse: Local<Vec2>,
) {
    let Some(session) =
        session.filter(|session| !session.paused && !session.waiting && session.script.people() > 0)
    else {
        // Keys pressed in a menu must not reach the first tick after it.
        (*sticks, *mouse) = default();
        return;
    };
    sticks.latches.iter_mut().for_each(|latch| (latch.held, latch.button_held) = default());
    // Someone playing alone has every device, and so has the golfer whose turn it is.
    sticks.shared = session.script.people() == 1 || session.latest().frame.golf.is_some();
    let shared = sticks.shared;
    let owner = |device: usize| if shared { 0 } else { device };
    let seats = seats(&settings);
    for (device, seat) in seats.iter().enumerate() {
        let latch = &mut sticks.latches[owner(device)];
        let gentle = (seats.iter().enumerate())
            .any(|(other, &[.., gentle])| owner(other) == owner(device) && keys.pressed(gentle));
        // There is one swing key, so in a split race the other seats ask to be put back with two of their own.
        latch.button_held |= !shared && keys.all_pressed([seat[1], seat[3]]);
        for (&key, direction) in seat.iter().zip(DIRECTIONS) {
            let push = direction * if gentle { GENTLE } else { 1.0 };
            latch.held += push * f32::from(keys.pressed(key));
            latch.tapped += push * f32::from(keys.just_pressed(key));
        }
    }
    let ([.., swing_key], [.., swing_button]) = (settings.command_keys.0, settings.command_buttons.0);
    for (device, pad) in seated.seated() {
        if let (Some(latch), Ok(gamepad)) = (sticks.latches.get_mut(owner(device)), gamepads.get(pad)) {
            latch.held += shape(gamepad.left_stick()) + gamepad.dpad();
            latch.button_held |= gamepad.pressed(swing_button);
            latch.button_tapped |= gamepad.just_pressed(swing_button);
        }
    }

    let captured = cursor.iter().any(|cursor| !cursor.visible);
    *mouse = if captured { mouse_tilt(*mouse, motion.delta, time.delta_secs()) } else { Vec2::ZERO };
    let first = &mut sticks.latches[0];
    first.held += *mouse;
    first.button_held |= keys.pressed(swing_key) || captured && clicks.pressed(MouseButton::Left);
    first.button_tapped |= keys.just_pressed(swing_key) || captured && clicks.just_pressed(MouseButton::Left);
    sticks.armed |= sticks.latches.iter().all(|latch| !latch.button_held && !latch.button_tapped);
}

fn mouse_tilt(tilt: Vec2, moved: Vec2, seconds: f32) -> Vec2 {
    let settled = tilt * (-MOUSE_SETTLE * seconds).exp();
    (settled + Vec2::new(moved.x, -moved.y) / MOUSE_TRAVEL).clamp(Vec2::NEG_ONE, Vec2::ONE)
}

/// Takes out a round dead zone, and stretches the stick's circle over the square of tilts, so that a full
/// diagonal is as steep as two keys make it.
fn shape(stick: Vec2) -> Vec2 {
    let travel = ((stick.length() - DEAD_ZONE) / (FULL_TRAVEL - DEAD_ZONE)).min(1.0);
    if travel > 0.0 { stick / stick.abs().max_element() * travel } else { Vec2::ZERO }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drifting_stick_is_still_in_every_direction() {
        for degrees in 0..360 {
            assert_eq!(shape(Vec2::from_angle((degrees as f32).to_radians()) * 0.14), Vec2::ZERO);
        }
    }

    #[test]
    fn tilt_starts_gently_keeps_its_direction_and_reaches_the_corners() {
        assert!(shape(Vec2::X * 0.16).x < 0.02);
        assert!(shape(Vec2::new(0.05, 0.6)).angle_to(Vec2::new(0.05, 0.6)).abs() < 1e-5);
        assert_eq!(shape(Vec2::new(0.68, -0.68)), Vec2::new(1.0, -1.0));
    }
}
