//! Each person's tilt, latched between frames and ticks.

use bevy::prelude::*;
use tiltlab_sim::Input;

use crate::session::Session;
use crate::views::MAX_VIEWS;

/// A worn stick rests up to about this far from its centre.
const DEAD_ZONE: f32 = 0.15;

/// Few sticks reach 1 in every direction, so this much counts as all the way.
const FULL_TRAVEL: f32 = 0.92;

/// The share of full tilt that keys give while the seat's gentle key is held.
const GENTLE: f32 = 0.4;

const DIRECTIONS: [Vec2; 4] = [Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y, Vec2::X];

/// One person's part of the keyboard.
pub struct Seat {
    pub name: &'static str,
    /// In the order of [`DIRECTIONS`].
    keys: [KeyCode; 4],
    gentle: KeyCode,
}

pub const SEATS: [Seat; MAX_VIEWS] = {
    use KeyCode::*;
    [
        Seat { name: "W A S D", keys: [KeyW, KeyA, KeyS, KeyD], gentle: ShiftLeft },
        Seat { name: "Arrows", keys: [ArrowUp, ArrowLeft, ArrowDown, ArrowRight], gentle: ShiftRight },
        Seat { name: "I J K L", keys: [KeyI, KeyJ, KeyK, KeyL], gentle: KeyN },
        Seat { name: "Numpad", keys: [Numpad8, Numpad4, Numpad5, Numpad6], gentle: Numpad0 },
    ]
};

#[derive(Resource, Default)]
pub struct Sticks([Latch; MAX_VIEWS]);

impl Sticks {
    /// The input for one tick.
    pub fn take(&mut self) -> [Input; MAX_VIEWS] {
        self.0.each_mut().map(|latch| {
            let stick = latch.take();
            Input::from_stick(stick.x, stick.y)
        })
    }
}

/// A frame may hold no tick, or several. A tap that ends before the next tick counts for exactly one.
#[derive(Default)]
struct Latch {
    held: Vec2,
    tapped: Vec2,
}

impl Latch {
    fn take(&mut self) -> Vec2 {
        Vec2::select(self.held.cmpne(Vec2::ZERO), self.held, std::mem::take(&mut self.tapped))
    }
}

pub fn sample(
    keys: Res<ButtonInput<KeyCode>>,
    gamepads: Query<(Entity, &Gamepad)>,
    session: Option<Res<Session>>,
    mut sticks: ResMut<Sticks>,
) {
    let people = session.filter(|session| !session.paused).map_or(0, |session| session.script.people());
    sticks.0.iter_mut().for_each(|latch| latch.held = Vec2::ZERO);
    if people == 0 {
        // Keys pressed in a menu must not reach the first tick after it.
        sticks.take();
        return;
    }
    // Someone playing alone has every device.
    let owner = |device: usize| if people == 1 { 0 } else { device };
    for (device, seat) in SEATS.iter().enumerate() {
        let latch = &mut sticks.0[owner(device)];
        let gentle = SEATS
            .iter()
            .enumerate()
            .any(|(other, seat)| owner(other) == owner(device) && keys.pressed(seat.gentle));
        for (key, direction) in seat.keys.into_iter().zip(DIRECTIONS) {
            let push = direction * if gentle { GENTLE } else { 1.0 };
            latch.held += push * f32::from(keys.pressed(key));
            latch.tapped += push * f32::from(keys.just_pressed(key));
        }
    }
    for (device, (_, gamepad)) in gamepads.iter().sort_by_key::<Entity, _>(|pad| pad.index_u32()).enumerate()
    {
        if let Some(latch) = sticks.0.get_mut(owner(device)) {
            latch.held += shape(gamepad.left_stick()) + gamepad.dpad();
        }
    }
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
