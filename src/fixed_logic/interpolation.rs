//! What is drawn lies between the last two ticks, so that motion is even at any frame rate.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use tiltlab_sim::{BodyFrame, Frame, Pose, TICK_HZ};

use super::Clock;
use crate::schedule::FrameSystems;
use crate::session::Session;
use crate::settings::{Settings, Timestep, Toggle};

pub fn plugin(app: &mut App) {
    app.init_resource::<Shown>()
        .add_systems(Update, show.run_if(resource_exists::<Session>).in_set(FrameSystems::Interpolate));
}

/// The moment on screen. Everything that draws reads this, and nothing else of the run.
#[derive(Resource, Default)]
pub struct Shown {
    pub frame: Frame,
    /// The movers' poses alone, as the stage's queries take them.
    pub movers: Vec<Pose>,
    /// Since the run began. Animations follow it, so they pause with the game and are the same in every shot.
    pub seconds: f32,
    /// The player in the first view. Any further views have the next ones.
    pub first_viewed: usize,
}

fn show(session: Res<Session>, clock: Res<Clock>, settings: Res<Settings>, mut shown: ResMut<Shown>) {
    let blended = settings.interpolation == Toggle::On && settings.timestep == Timestep::Fixed;
    let fraction = if blended && session.is_keeping_up() && !session.held { clock.fraction() } else { 1.0 };
    let (previous, latest) = session.last_two_frames();
    let frame = blend(previous, latest, fraction);
    *shown = Shown {
        seconds: (previous.tick as f32).lerp(latest.tick as f32, fraction) / TICK_HZ as f32,
        movers: frame.movers.iter().map(|mover| mover.pose).collect(),
        first_viewed: session.first_viewed(),
        frame,
    };
}

/// Scores, pickups and the like are those of `to`.
fn blend(from: &Frame, to: &Frame, fraction: f32) -> Frame {
    let mut frame = to.clone();
    let bodies = frame.movers.iter_mut().zip(&from.movers).chain(frame.props.iter_mut().zip(&from.props));
    bodies.for_each(|(body, before)| blend_body(before, body, fraction));
    for (player, before) in
        frame.players.iter_mut().zip(&from.players).filter(|(player, _)| !player.ball.jumped)
    {
        blend_body(&before.ball, &mut player.ball, fraction);
        player.velocity = before.velocity.lerp(player.velocity, fraction);
        player.radius = before.radius.lerp(player.radius, fraction);
        player.tilt = before.tilt.lerp(player.tilt, fraction);
        player.pitch = before.pitch.lerp(player.pitch, fraction);
        let turn = (player.heading - before.heading + PI).rem_euclid(TAU) - PI;
        player.heading = before.heading + turn * fraction;
    }
    frame
}

fn blend_body(before: &BodyFrame, body: &mut BodyFrame, fraction: f32) {
    if !body.jumped {
        body.pose.translation = before.pose.translation.lerp(body.pose.translation, fraction);
        body.pose.rotation = before.pose.rotation.lerp(body.pose.rotation, fraction);
    }
}

#[cfg(test)]
mod tests {
    use tiltlab_level::glam::Vec3;
    use tiltlab_sim::PlayerFrame;

    use super::*;

    fn frame(x: f32, heading: f32, jumped: bool) -> Frame {
        let ball = BodyFrame { pose: Pose::from_translation(Vec3::X * x), jumped };
        Frame { players: vec![PlayerFrame { ball, heading, ..default() }], movers: vec![ball], ..default() }
    }

    #[test]
    fn balls_and_movers_blend_and_the_camera_turns_the_short_way() {
        let between = blend(&frame(0.0, PI - 0.1, false), &frame(4.0, 0.3 - PI, false), 0.25);
        assert_eq!(between.players[0].ball.pose.translation.x, 1.0);
        assert_eq!(between.movers[0].pose.translation.x, 1.0);
        assert!((between.players[0].heading - PI).abs() < 1e-5);
    }

    #[test]
    fn a_jump_leaves_no_streak() {
        let after = frame(40.0, 2.0, true);
        assert_eq!(blend(&frame(0.0, 0.0, false), &after, 0.25), after);
    }
}
