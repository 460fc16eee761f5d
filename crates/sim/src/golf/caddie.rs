//! Advice on a stroke. Each turn starts from it, and the bot takes it.

use glam::{Vec3, Vec3Swizzles};

use super::flight;
use crate::line::Line;
use crate::movers::Movers;
use crate::{Stage, camera};

/// In ball radii. A waypoint that is nearer than this is not worth a stroke.
const NOT_WORTH_IT: f32 = 24.0;
/// The most power at which a putt is advised, which leaves some for slopes.
const FIRM_PUTT: f32 = 0.8;
/// In radians: near the longest carry, with little run after it.
const PITCH: f32 = 35_f32.to_radians();
/// In ball radii, between the points at which the ground on the way is looked at.
const PACE: f32 = 3.0;

#[derive(Clone, Copy)]
pub(crate) struct Advice {
    /// Where the ball's centre should stop.
    pub target: Vec3,
    /// Whether that is the cup.
    pub last: bool,
    pub heading: f32,
    pub loft: f32,
}

/// For a ball at `ball`: play to the next waypoint down the hole or else to the cup, along the ground if that is
/// open and near enough.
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
    let way = target - ball;
    let putts = way.xz().length() < flight::range(&level.physics, 0.0, FIRM_PUTT, way.y)
        && is_open(stage, movers, ball, target);
    Advice {
        target,
        last: waypoint.is_none(),
        heading: camera::heading_of(way),
        loft: if putts { 0.0 } else { PITCH },
    }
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
    walk.is_some()
}
