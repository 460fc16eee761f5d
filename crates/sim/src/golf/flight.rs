//! How a golf ball is struck, and how the turf slows it.

use glam::{Vec2, Vec3};
use tiltlab_level::Physics;

use crate::{TICK, camera};

/// In √(gravity × radius): 40 units/s by default, and as far in ball radii in a level with other numbers.
const FULL_POWER: f32 = 9.5;
/// As a share of the ball's weight. It stays put on a slope of up to this gradient, which is 9°.
pub(super) const ROLLING_RESISTANCE: f32 = 0.16;
/// The speed along the turf that a landing takes, for each unit/s of impact. A high shot stops sooner for it.
const BITE: f32 = 0.55;

/// In units/s: the speed that makes a ball's weight and size matter equally, from which golf takes its own.
pub(super) fn natural_speed(physics: &Physics) -> f32 {
    (physics.gravity * physics.ball_radius).sqrt()
}

/// The velocity that a stroke gives. From there the ball flies under the level's gravity alone.
pub fn launch_velocity(physics: &Physics, heading: f32, loft: f32, power: f32) -> Vec3 {
    let (rise, run) = libm::sincosf(loft);
    let forward = camera::axes(heading)[1] * run;
    Vec3::new(forward.x, rise, forward.y) * power * FULL_POWER * natural_speed(physics)
}

/// The speed that the turf takes in a tick from a ball that meets it at `impact`, on ground whose normal has this Y.
pub(super) fn resistance(physics: &Physics, impact: f32, upness: f32) -> f32 {
    ROLLING_RESISTANCE * physics.gravity * upness * TICK + BITE * (impact - physics.bounce_threshold).max(0.0)
}

/// About how far a stroke goes before it stops, if it lands on level ground `rise` above where it was played.
pub fn range(physics: &Physics, loft: f32, power: f32, rise: f32) -> f32 {
    let launch = launch_velocity(physics, 0.0, loft, power);
    let (mut velocity, mut at) = (Vec2::new(-launch.z, launch.y), Vec2::new(0.0, -rise));
    if launch.y * launch.y <= 2.0 * physics.gravity * rise.max(0.0) {
        // It can't fly that high, so it rolls up, and pays for the climb with its speed.
        let left = launch.length_squared() - 2.0 * physics.gravity * rise;
        (velocity, at) = (Vec2::X * left.max(0.0).sqrt(), Vec2::ZERO);
    }
    for _ in 0..super::LONGEST_ROLL_TICKS {
        velocity.y -= physics.gravity * TICK;
        at += velocity * TICK;
        if at.y <= 0.0 && velocity.y < 0.0 {
            let run = velocity.x * (1.0 - physics.drag) - resistance(physics, -velocity.y, 1.0);
            if run <= 0.0 {
                break;
            }
            let rebound = physics.bounce * (-velocity.y - physics.bounce_threshold).max(0.0);
            (velocity, at.y) = (Vec2::new(run, rebound), 0.0);
        }
    }
    at.x
}

/// The power at which a stroke goes a distance, or all that there is.
pub(super) fn power_for(physics: &Physics, loft: f32, distance: f32, rise: f32) -> f32 {
    let halve = |(weak, strong): (f32, f32), _| {
        let power = (weak + strong) / 2.0;
        if range(physics, loft, power, rise) < distance { (power, strong) } else { (weak, power) }
    };
    // Eight halvings are finer than the meter.
    (0..8).fold((0.0, 1.0), halve).1
}
