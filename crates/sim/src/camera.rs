//! Where a player's camera looks. Tilt is relative to its heading, which makes that part of the state.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles};

/// In radians a tick.
const MAX_TURN: f32 = 2.8_f32.to_radians();
/// The share of the angle to the direction of travel that the camera wants to close in a tick.
const TURN_GAIN: f32 = 0.08;
/// The share of a change in its rate of turn that the camera makes in a tick. With the gain above, it settles
/// without swinging past.
const TURN_RESPONSE: f32 = 0.3;
/// In ball radii a second. The camera ignores a ball that is creeping, so that a player can line one up.
const FOLLOW_FROM: f32 = 1.0;
/// In ball radii a second. From here on the camera turns at its full rate.
const FOLLOW_FULLY: f32 = 10.0;

/// In radians below level, on the flat.
const REST_PITCH: f32 = 18_f32.to_radians();
/// In radians. A climb shows what is ahead without looking from under the floor, and a fall shows the landing.
const PITCH_RANGE: [f32; 2] = [-5_f32.to_radians(), 65_f32.to_radians()];
/// The share of the ball's angle of descent that is added to the pitch.
const PITCH_GAIN: f32 = 0.7;
/// The share of the way to its pitch that the camera goes in a tick: slow enough to ride out a bounce.
const PITCH_RESPONSE: f32 = 0.05;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Camera {
    pub heading: f32,
    /// In radians a tick.
    pub turn: f32,
    pub pitch: f32,
}

impl Camera {
    pub fn new(heading: f32) -> Self {
        Self { heading: wrap(heading), turn: 0.0, pitch: REST_PITCH }
    }

    /// Swings behind a ball whose velocity is `travel`, in ball radii a second.
    pub fn follow(&mut self, travel: Vec3) {
        let speed = travel.xz().length();
        let eagerness = ((speed - FOLLOW_FROM) / (FOLLOW_FULLY - FOLLOW_FROM)).clamp(0.0, 1.0);
        let astray = wrap(heading_of(travel) - self.heading);
        let wanted = (astray * TURN_GAIN).clamp(-MAX_TURN, MAX_TURN) * eagerness;
        self.turn += (wanted - self.turn) * TURN_RESPONSE;
        self.heading = wrap(self.heading + self.turn);

        // The added speed keeps a hop on the spot from counting as a vertical dive.
        let descent = libm::atan2f(-travel.y, speed + FOLLOW_FULLY / 2.0);
        let wanted = (REST_PITCH + descent * PITCH_GAIN).clamp(PITCH_RANGE[0], PITCH_RANGE[1]);
        self.pitch += (wanted - self.pitch) * PITCH_RESPONSE;
    }
}

/// The level directions to the right of a heading and along it, as X and Z.
pub(crate) fn axes(heading: f32) -> [Vec2; 2] {
    let (sin, cos) = libm::sincosf(heading);
    [Vec2::new(cos, -sin), Vec2::new(-sin, -cos)]
}

pub(crate) fn heading_of(direction: Vec3) -> f32 {
    libm::atan2f(-direction.x, -direction.z)
}

/// The same angle, between -π and π.
pub(crate) fn wrap(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { libm::remainderf(angle, TAU) }
}
