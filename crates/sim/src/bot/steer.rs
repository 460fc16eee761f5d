//! From the velocity that the bot wants to the stick that gets it. Vectors are level: X and Z.

use glam::{Vec2, Vec3Swizzles};
use tiltlab_level::Physics;

use crate::player::{Player, TILT_RESPONSE};
use crate::{Input, TICK, camera};

/// In 1/s: the acceleration asked for each unit/s of error.
pub(super) const GAIN: f32 = 8.0;
/// The share of the way to the wanted tilt to go in a tick. The stick is pushed past it to get there so soon.
const URGENCY: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Course {
    /// Over `ground`.
    pub velocity: Vec2,
    /// The velocity of the route itself, where it rides a mover.
    pub ground: Vec2,
}

/// In units/s²: what full tilt gives on the flat.
pub(super) fn thrust(physics: &Physics) -> f32 {
    physics.gravity * libm::sinf(physics.max_tilt.to_radians())
}

/// In units/s: an easy pace, from which the ball stops within four radii.
pub(super) fn cruise(physics: &Physics) -> f32 {
    (8.0 * thrust(physics) * physics.ball_radius).sqrt()
}

pub(super) fn input(course: &Course, player: &Player, physics: &Physics) -> Input {
    let mut wanted = (course.velocity + course.ground - player.velocity.xz()) * GAIN;
    if let Some(ground) = player.ground.filter(|ground| ground.part.is_stage() && ground.normal.y > 0.5) {
        // Make up for the slope and the drag before they show as an error.
        wanted -= ground.normal.xz() * ground.normal.y * physics.gravity;
        wanted += player.slip().xz() * physics.drag / TICK;
    }

    // Staying on the line comes before speed, when there is not enough tilt for both.
    let thrust = thrust(physics);
    let ahead = course.velocity.try_normalize().or(wanted.try_normalize()).unwrap_or(Vec2::X);
    let across = wanted.dot(ahead.perp()).clamp(-thrust, thrust);
    let room = (1.25 * thrust * thrust - across * across).sqrt();
    let wanted = ahead.perp() * across + ahead * wanted.dot(ahead).clamp(-room, room);

    let lean = Vec2::from(camera::axes(player.camera.heading).map(|axis| axis.dot(wanted))) / thrust;
    let lean = lean / lean.abs().max_element().max(1.0);
    let now = player.tilt / physics.max_tilt.to_radians();
    let stick = now + (lean - now) * (URGENCY / TILT_RESPONSE);
    Input::from_stick(stick.x, stick.y)
}
