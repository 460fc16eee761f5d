//! The chase camera. Its heading and pitch come from the simulation; leaning and avoiding walls are only
//! for show.

use std::f32::consts::PI;

use bevy::prelude::*;
use tiltlab_render::viewpoint::FrozenView;
use tiltlab_sim::{Outcome, PlayerFrame};

use super::{Director, View};
use crate::fixed_logic::Shown;
use crate::loading::CurrentLevel;
use crate::math::{ToBevy, to_sim};

/// The share of the tilt that shows on screen.
const LEAN: f32 = 0.6;

/// The camera tries these extra pitches in turn to see over a wall, in radians.
const LIFTS: [f32; 6] = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0];

/// Just short of straight down, where the heading would lose its meaning.
const MAX_PITCH: f32 = 1.45;

/// The room kept between the camera and a wall, in ball radii. The near plane's corners fit in it.
const CLEARANCE: f32 = 0.4;

/// How fast the camera rises, and settles or backs off again, in e-foldings a second.
const RISE: f32 = 6.0;
const SETTLE: f32 = 2.5;

/// After the goal the camera swings round to the monkey's face in this many seconds, and drifts on at this many
/// radians a second.
const CHEER_SECONDS: f32 = 1.6;
const CHEER_DRIFT: f32 = 0.12;

#[derive(Component, Default)]
pub struct Chase {
    /// Turns the level camera into the leaning one. The stage itself never moves for tilt.
    pub lean: Quat,
    last: Option<Placed>,
    /// When the ball was first seen to have reached the goal, in seconds.
    won: Option<f32>,
}

#[derive(Clone, Copy)]
struct Placed {
    seconds: f32,
    lift: f32,
    /// The share of the full distance that the walls allow.
    reach: f32,
    eye: Vec3,
}

pub fn follow_balls(
    current: Res<CurrentLevel>,
    shown: Res<Shown>,
    director: Res<Director>,
    mut views: Query<(&View, &mut Chase, &mut Transform), Without<FrozenView>>,
) {
    let physics = &current.level().physics;
    let first_hit =
        |from, to| current.stage.cast_ray(&shown.movers, to_sim(from), to_sim(to)).map(|hit| hit.fraction);
    for (view, mut chase, mut transform) in &mut views {
        if director.free {
            chase.lean = Quat::IDENTITY;
            continue;
        }
        let distance = physics.camera_distance * physics.ball_radius;
        *transform = chase.follow(
            &shown.frame.players[shown.first_viewed + view.player],
            distance,
            shown.seconds,
            first_hit,
        );
        if let Some(overruled) = director.overrule(&transform, distance) {
            (*transform, chase.lean) = (overruled, Quat::IDENTITY);
        }
    }
}

impl Chase {
    fn follow(
        &mut self,
        player: &PlayerFrame,
        distance: f32,
        seconds: f32,
        first_hit: impl Fn(Vec3, Vec3) -> Option<f32>,
    ) -> Transform {
        let ball = player.ball.pose.translation.to_bevy();
        let has_won = matches!(player.outcome, Some((Outcome::Goal, _)));
        self.won = has_won.then(|| self.won.unwrap_or(seconds));
        let cheering = self.won.map_or(0.0, |won| (seconds - won).max(0.0));
        let round =
            PI * EaseFunction::SmoothStep.sample_clamped(cheering / CHEER_SECONDS) + CHEER_DRIFT * cheering;
        let heading = Quat::from_rotation_y(player.heading + round);
        let lean = Quat::from_rotation_z(LEAN * player.tilt.x) * Quat::from_rotation_x(LEAN * player.tilt.y);
        self.lean = heading * lean * heading.inverse();
        let (aim, up) = (ball + self.lean * Vec3::Y * player.radius, self.lean * Vec3::Y);

        let last = self.last.filter(|_| !player.ball.jumped);
        if let (Some(last), Some((Outcome::Fall, _))) = (last, player.outcome) {
            // Hang back, and watch it go.
            let eye = aim + (last.eye - aim).clamp_length_max(3.0 * distance);
            return Transform::from_translation(eye)
                .looking_at(aim, self.lean * heading * Vec3::new(0.0, 1.0, -1.0));
        }

        let eye_at = |lift: f32| {
            let pitch = Quat::from_rotation_x(-(player.pitch + lift).min(MAX_PITCH));
            aim + heading * lean * pitch * Vec3::Z * distance
        };
        let reach_at = |lift: f32| {
            let line = eye_at(lift) - ball;
            let margin = CLEARANCE * player.radius / line.length();
            first_hit(ball, ball + line * (1.0 + margin))
                .map_or(1.0, |hit| (hit * (1.0 + margin) - margin).max(margin))
        };
        // Under a roof no lift is clear, and staying low and close is best.
        let wanted = LIFTS.into_iter().find(|&lift| reach_at(lift) >= 1.0).unwrap_or(0.0);
        let ease = |from: f32, to: f32, rate: f32, since: f32| {
            to.lerp(from, (-rate * (since - seconds).abs()).exp())
        };
        let lift = last.map_or(wanted, |last| {
            ease(last.lift, wanted, if wanted > last.lift { RISE } else { SETTLE }, last.seconds)
        });
        // Coming in is instant, so that the ball is never hidden.
        let reach = last.map_or(1.0, |last| ease(last.reach, 1.0, SETTLE, last.seconds)).min(reach_at(lift));
        let eye = ball.lerp(eye_at(lift), reach);
        self.last = Some(Placed { seconds, lift, reach, eye });
        Transform::from_translation(eye).looking_at(ball.lerp(aim, reach), up)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn player() -> PlayerFrame {
        PlayerFrame { radius: 0.5, pitch: 18_f32.to_radians(), ..default() }
    }

    /// A wall behind the ball, across the camera's line.
    fn wall(z: f32, top: f32) -> impl Fn(Vec3, Vec3) -> Option<f32> {
        move |from, to| {
            Some((z - from.z) / (to.z - from.z))
                .filter(|&t| (0.0..=1.0).contains(&t) && from.lerp(to, t).y < top)
        }
    }

    #[test]
    fn in_the_open_it_looks_down_from_behind_at_a_point_above_the_ball() {
        let camera = Chase::default().follow(&player(), 3.2, 0.0, |_, _| None);
        assert!((camera.translation + camera.forward() * 3.2).abs_diff_eq(Vec3::Y * 0.5, 1e-5));
        assert!((camera.forward().y + 18_f32.to_radians().sin()).abs() < 1e-5);
    }

    #[test]
    fn tilting_right_lowers_the_right_of_the_stage_by_its_share() {
        let mut player = player();
        player.tilt.x = 0.4;
        player.pitch = 0.0;
        let camera = Chase::default().follow(&player, 3.2, 0.0, |_, _| None);
        assert!(((camera.rotation.inverse() * Vec3::X).y + (0.4 * LEAN).sin()).abs() < 1e-5);
    }

    #[test]
    fn a_wall_never_hides_the_ball() {
        for (z, top) in [(1.0, 1.0), (2.0, 3.0), (0.5, 100.0)] {
            let mut chase = Chase::default();
            chase.follow(&player(), 3.2, 0.0, |_, _| None);
            for frame in 1..200 {
                let eye = chase.follow(&player(), 3.2, frame as f32 / 60.0, wall(z, top)).translation;
                assert_eq!(wall(z, top)(Vec3::ZERO, eye), None);
            }
        }
    }

    #[test]
    fn it_rises_over_a_low_wall_and_keeps_its_distance() {
        let eye = Chase::default().follow(&player(), 3.2, 0.0, wall(1.0, 1.0)).translation;
        assert!((eye.distance(Vec3::Y * 0.5) - 3.2).abs() < 1e-4);
    }
}
