//! Advice on a stroke. Each turn starts from it, and the bot takes it.

use glam::{Quat, Vec3, Vec3Swizzles};
use tiltlab_level::{Pad, Place};

use super::flight;
use crate::line::Line;
use crate::movers::Movers;
use crate::{RayHit, Stage, TICK, camera, sweep};

/// In ball radii. A waypoint that is nearer than this is not worth a stroke.
const NOT_WORTH_IT: f32 = 24.0;
/// The most power at which a putt is advised, which leaves some for slopes.
const FIRM_PUTT: f32 = 0.8;
/// The lofts that are tried for a shot through the air, in degrees. The first goes far, with little run after it.
const PITCHES: [f32; 3] = [35.0, 48.0, 60.0];
/// A pitch must still land well with this share of its power.
const MISHIT: f32 = 0.92;
/// In ball radii. A putt is played to stop this far past the cup, since a short one never drops.
const PAST_THE_CUP: f32 = 4.0;
/// In degrees off the line, and in ball radii: the putts that are tried round something in the way.
const WAYS_ROUND: [f32; 6] = [30.0, -30.0, 60.0, -60.0, 90.0, -90.0];
const SIDE_STEP: f32 = 8.0;
/// The ticks of flight that are taken as one straight line.
const STRIDE_TICKS: usize = 6;
/// In ball radii, between the points at which the ground on the way is looked at.
const PACE: f32 = 3.0;

#[derive(Clone, Copy)]
pub(crate) struct Advice {
    pub heading: f32,
    pub loft: f32,
    pub power: f32,
}

/// For a ball at `ball`: play to the next waypoint down the hole or else to the cup, along the ground if that is
/// open and near enough, and otherwise at the lowest loft that lands well. With none, and something right in
/// front of the ball, putt round it.
pub(crate) fn advise(stage: &Stage, movers: &Movers, ball: Vec3) -> Advice {
    let level = stage.level();
    let radius = level.physics.ball_radius;
    let cups = level.goals.iter().map(|goal| movers.locate(goal.pad.place));
    let cup = cups.min_by(|a, b| a.distance(ball).total_cmp(&b.distance(ball))).unwrap_or(ball + Vec3::NEG_Z);
    let tee = level.starts.first().map(|start| start.at);
    let route = level.route.iter().map(|waypoint| movers.locate(waypoint.place));
    let points: Vec<_> = tee.into_iter().chain(route).chain([cup]).collect();
    let waypoint = Line::new(&points).and_then(|line| {
        // The last leg goes back from the cup to the tee.
        let end = line.length() - cup.distance(points[0]);
        let along = line.nearest(ball, 0.0..end);
        let legs = line.legs_from(along).take_while(|leg| leg.start + leg.length < end - radius);
        legs.map(|leg| leg.to).find(|point| point.distance(ball) > NOT_WORTH_IT * radius)
    });

    let target = waypoint.unwrap_or(cup) + Vec3::Y * radius;
    let (physics, way) = (&level.physics, target - ball);
    let shot = |way: Vec3, loft, past| Advice {
        heading: camera::heading_of(way),
        loft,
        power: flight::power_for(physics, loft, way.xz().length() + past, way.y),
    };
    let putt = shot(way, 0.0, if waypoint.is_none() { PAST_THE_CUP * radius } else { 0.0 });
    if putt.power < FIRM_PUTT && is_open(stage, movers, ball, target) {
        return putt;
    }
    let pitches = PITCHES.map(|degrees| shot(way, degrees.to_radians(), 0.0));
    let is_safe = |pitch: &Advice| {
        let launch = flight::launch_velocity(physics, pitch.heading, pitch.loft, pitch.power);
        [1.0, MISHIT].iter().all(|share| lands_well(stage, movers, ball, launch * share))
    };
    let step_aside = || {
        let ahead = way.with_y(0.0).normalize_or_zero() * SIDE_STEP * radius;
        let is_free = |way: Vec3| is_open(stage, movers, ball, ball + way);
        let ways = WAYS_ROUND.map(|degrees| Quat::from_rotation_y(degrees.to_radians()) * ahead);
        ways.into_iter().find(|&way| !is_free(ahead) && is_free(way)).map(|way| shot(way, 0.0, 0.0))
    };
    pitches.into_iter().find(is_safe).or_else(step_aside).unwrap_or(pitches[0])
}

/// Whether the first thing in a ball's flight is ground that it could stop on.
fn lands_well(stage: &Stage, movers: &Movers, from: Vec3, launch: Vec3) -> bool {
    let gravity = Vec3::NEG_Y * stage.level().physics.gravity;
    let at = |tick: u32| from + (launch + gravity * (tick as f32 * TICK / 2.0)) * (tick as f32 * TICK);
    let strides = (0..super::LONGEST_ROLL_TICKS).step_by(STRIDE_TICKS);
    let mut strides = strides.take_while(|&tick| at(tick).y > stage.level().rules.fall_out);
    let is_turf = |hit: RayHit| hit.normal.xz().length() < flight::ROLLING_RESISTANCE * hit.normal.y;
    let first = strides.find_map(|tick| {
        let (from, to) = (at(tick), at(tick + STRIDE_TICKS as u32));
        if meets_bumper(stage, movers, from, to) {
            Some(false)
        } else {
            stage.cast_ray(&[], from, to).map(is_turf)
        }
    });
    first.unwrap_or(false)
}

/// Whether a ball could roll from one point to the other, with ground under it and nothing that stands still in its
/// way. What moves is a matter of timing.
fn is_open(stage: &Stage, movers: &Movers, from: Vec3, to: Vec3) -> bool {
    let radius = stage.level().physics.ball_radius;
    let (poses, pace) = (movers.poses(), PACE * radius);
    let paces = (from.distance(to) / pace).ceil() as u32;
    let walk = (1..=paces).try_fold(from, |last, number| {
        let over = from.lerp(to, number as f32 / paces as f32).with_y(last.y + pace / 2.0);
        let depth = 2.0 * pace;
        let floor = stage.cast_ray(&poses, over, over - Vec3::Y * depth)?;
        let next = over + Vec3::Y * (radius - floor.fraction * depth);
        stage.cast_ray(&[], last, next).is_none().then_some(next)
    });
    walk.is_some() && !meets_bumper(stage, movers, from, to)
}

fn meets_bumper(stage: &Stage, movers: &Movers, from: Vec3, to: Vec3) -> bool {
    let ball = stage.level().physics.ball_radius;
    stage.level().bumpers.iter().any(|bumper| {
        let place = Place { at: movers.locate(bumper.place), mover: None };
        let reach = Pad { place, radius: bumper.radius + ball, height: bumper.height + ball };
        sweep::held_by(&reach, from, to, 0.0).is_some()
    })
}
