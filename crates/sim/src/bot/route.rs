//! Following waypoints: aim at a point a little ahead on the line, and brake in time for what comes after.

use glam::{Vec2, Vec3, Vec3Swizzles};
use tiltlab_level::{Level, Pad, Place, Waypoint};

use super::steer::{self, Course};
use crate::movers::Movers;
use crate::player::Player;
use crate::ticks_in;

/// In seconds ahead. Aiming this far on asks for just the acceleration that holds a curve.
const LOOK_AHEAD: f32 = 2.0 / steer::GAIN;
/// In radii: how far the ball may cut a corner, and how near counts as being at a waypoint.
const TOLERANCE: f32 = 0.6;
/// The share of full tilt that braking and cornering plan on. The rest corrects errors.
const MARGIN: f32 = 0.65;
/// The cosine of a turn so sharp that the ball goes right up to the corner.
const SHARP: f32 = 0.3;
/// The waypoints ahead that braking considers.
const HORIZON: usize = 48;

#[derive(Clone)]
pub(super) struct Route {
    points: Vec<Point>,
    /// The point that the ball is making for.
    next: usize,
    /// Where the way to it starts.
    from: Option<Place>,
    wait: Wait,
}

#[derive(Clone, Copy)]
struct Point {
    waypoint: Waypoint,
    /// The ball must really get here: it is in a switch or a teleporter, or it is the last.
    exact: bool,
    teleports: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Wait {
    No,
    /// The ball has just arrived. The next point may be in range, but about to leave.
    Arrived,
    /// The next point was out of range, so when it comes there is all the time that there will be.
    Ready,
}

impl Route {
    /// The level's route and then the goal nearest its end. `None` if there is neither.
    pub fn new(level: &Level) -> Option<Self> {
        let movers = Movers::new(level);
        let last = level.route.last();
        let end = last.map_or(level.starts.first()?.at, |waypoint| movers.locate(waypoint.place));
        let distance = |place| movers.locate(place).distance(end);
        let goal = level
            .goals
            .iter()
            .map(|goal| goal.pad.place)
            .min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let speed = last.map_or(steer::cruise(&level.physics), |waypoint| waypoint.speed);
        let goal = goal.map(|place| Waypoint { place, speed, wait_within: None });

        let point = |waypoint: Waypoint| {
            let holds = |pad: &Pad| {
                let offset = movers.locate(waypoint.place) - movers.locate(pad.place);
                offset.xz().length() < pad.radius && offset.y.abs() < pad.height
            };
            let teleports = level.teleporters.iter().any(|teleporter| holds(&teleporter.pad));
            Point {
                waypoint,
                teleports,
                exact: teleports || level.switches.iter().any(|switch| holds(&switch.pad)),
            }
        };
        let mut points: Vec<_> = level.route.iter().copied().chain(goal).map(point).collect();
        points.last_mut()?.exact = true;
        let wait = if points[0].waypoint.wait_within.is_some() { Wait::Arrived } else { Wait::No };
        Some(Self { points, next: 0, from: None, wait })
    }

    pub fn is_waiting(&self) -> bool {
        self.wait != Wait::No
    }

    pub fn course(&mut self, level: &Level, movers: &Movers, player: &Player) -> Course {
        let here = Place { at: player.position - Vec3::Y * player.radius, mover: None };
        if player.jumped && player.teleported {
            self.resume_at(here, player.radius, movers);
        }
        self.from.get_or_insert(here);
        self.pass_waypoints(level, movers, player);

        let ball = player.position.xz();
        let (from, to) = (self.from.unwrap_or(here), self.points[self.next].waypoint);
        let braking = steer::thrust(&level.physics) * MARGIN;
        if self.is_waiting() {
            let offset = movers.locate(from).xz() - ball;
            let speed = arrival_speed(offset.length(), 0.0, braking).min(steer::cruise(&level.physics));
            return Course { velocity: offset.normalize_or_zero() * speed, ground: velocity(movers, from) };
        }

        // The line moves with its ends, so the ball takes on a platform's velocity as it nears it.
        let (start, end) = (movers.locate(from).xz(), movers.locate(to.place).xz());
        let share = share_along(start, end, ball);
        let ground = velocity(movers, from).lerp(velocity(movers, to.place), share);
        let reach = player.radius + (player.velocity.xz() - ground).length() * LOOK_AHEAD;
        let aim = self.ahead(movers, start.lerp(end, share), reach);
        let speed = self.speed_limit(movers, ball, start, braking, TOLERANCE * player.radius);
        Course { velocity: (aim - ball).normalize_or_zero() * speed, ground }
    }

    /// Picks the route up again after a teleport, at the nearest point still to come.
    fn resume_at(&mut self, here: Place, radius: f32, movers: &Movers) {
        let distance = |index: &usize| movers.locate(self.points[*index].waypoint.place).distance(here.at);
        let nearest = (self.next..self.points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        self.next = nearest.unwrap_or(self.next);
        // A teleporter that the ball came out on is the way back, not the way on.
        if self.points[self.next].teleports
            && distance(&self.next) < 2.0 * radius
            && self.next + 1 < self.points.len()
        {
            self.next += 1;
        }
        (self.from, self.wait) = (Some(here), Wait::No);
    }

    fn pass_waypoints(&mut self, level: &Level, movers: &Movers, player: &Player) {
        while let Some(from) = self.from {
            if self.is_waiting() && !self.may_leave(level, movers, from) {
                return;
            }
            self.wait = Wait::No;
            let Some(after) = self.points.get(self.next + 1).map(|point| point.waypoint) else { return };
            let point = self.points[self.next];
            let ball = player.position.xz();
            let [start, corner, end] =
                [from, point.waypoint.place, after.place].map(|place| movers.locate(place).xz());
            let there = ball.distance(corner) < TOLERANCE * player.radius;
            let passed = if point.teleports && !player.teleported {
                false
            } else if self.must_reach(self.next, start, movers) {
                there
            } else {
                // Past the line that halves the corner.
                let through = (corner - start).normalize_or_zero() + (end - corner).normalize_or_zero();
                there || (ball - corner).dot(through) > 0.0
            };
            if !passed {
                return;
            }
            self.from = Some(point.waypoint.place);
            self.next += 1;
            self.wait = if after.wait_within.is_some() { Wait::Arrived } else { Wait::No };
        }
    }

    fn may_leave(&mut self, level: &Level, movers: &Movers, from: Place) -> bool {
        let to = self.points[self.next].waypoint;
        let range = to.wait_within.unwrap_or(f32::MAX);
        let in_range = |movers: &Movers| movers.locate(from).distance(movers.locate(to.place)) <= range;
        if in_range(movers) && self.wait == Wait::Ready {
            return true;
        }
        // The movers are as easy to foresee for the bot as for someone who has watched them go round.
        let lasts = || {
            let run_up = to.speed / steer::thrust(&level.physics);
            let crossing = movers.locate(from).distance(movers.locate(to.place)) / to.speed + run_up;
            let mut future = movers.clone();
            (0..ticks_in(crossing.min(5.0))).all(|_| {
                future.advance(level);
                in_range(&future)
            })
        };
        if !in_range(movers) {
            self.wait = Wait::Ready;
        }
        in_range(movers) && lasts()
    }

    /// Whether the ball goes right up to a point, coming from `start`, rather than round it.
    fn must_reach(&self, index: usize, start: Vec2, movers: &Movers) -> bool {
        self.points[index].exact || self.turn(index, start, movers).is_none_or(|(cosine, _)| cosine < SHARP)
    }

    /// The cosine of the turn at a point and the shorter of its two legs, or `None` if the ball stops there.
    fn turn(&self, index: usize, start: Vec2, movers: &Movers) -> Option<(f32, f32)> {
        let after = self.points.get(index + 1).filter(|after| after.waypoint.wait_within.is_none())?;
        let corner = self.locate(index, movers);
        let (before, after) = (corner - start, movers.locate(after.waypoint.place).xz() - corner);
        let cosine = before.try_normalize().zip(after.try_normalize()).map_or(1.0, |(a, b)| a.dot(b));
        Some((cosine, before.length().min(after.length())))
    }

    /// The point `distance` further along the route than `at`, or the first that the ball must reach.
    fn ahead(&self, movers: &Movers, mut at: Vec2, mut distance: f32) -> Vec2 {
        let mut start = self.from.map_or(at, |from| movers.locate(from).xz());
        for index in self.next..self.points.len() {
            let corner = self.locate(index, movers);
            if at.distance(corner) > distance || self.must_reach(index, start, movers) {
                return at.move_towards(corner, distance);
            }
            distance -= at.distance(corner);
            (at, start) = (corner, corner);
        }
        at
    }

    /// The most speed from which every corner, stop and slower stretch ahead can still be made.
    fn speed_limit(&self, movers: &Movers, ball: Vec2, mut start: Vec2, braking: f32, tolerance: f32) -> f32 {
        let mut limit = self.points[self.next].waypoint.speed;
        let (mut at, mut distance) = (ball, 0.0);
        for index in (self.next..self.points.len()).take(HORIZON) {
            let corner = self.locate(index, movers);
            distance += at.distance(corner);
            let point = &self.points[index];
            let there = match (self.turn(index, start, movers), self.points.get(index + 1)) {
                // The ball rolls on into the goal and into a teleporter.
                _ if point.teleports => point.waypoint.speed,
                (_, None) => point.waypoint.speed,
                (None, _) => 0.0,
                (Some((cosine, leg)), Some(after)) => {
                    after.waypoint.speed.min((braking * turning_radius(cosine, leg, tolerance)).sqrt())
                }
            };
            limit = limit.min(arrival_speed(distance, there, braking));
            if there == 0.0 || point.teleports {
                break;
            }
            (at, start) = (corner, corner);
        }
        limit
    }

    fn locate(&self, index: usize, movers: &Movers) -> Vec2 {
        movers.locate(self.points[index].waypoint.place).xz()
    }
}

/// The widest arc that rounds a turn within `tolerance` of its corner, and within half of its shorter leg.
pub(super) fn turning_radius(cosine: f32, leg: f32, tolerance: f32) -> f32 {
    let half_cosine = ((1.0 + cosine) / 2.0).clamp(0.0, 0.999_99).sqrt();
    let half_sine = (1.0 - half_cosine * half_cosine).sqrt();
    let radius = (tolerance / (1.0 - half_cosine)).min((leg / 2.0).max(tolerance) / half_sine) * half_cosine;
    radius.max(tolerance / 2.0)
}

/// The speed to ask for so as to be doing `speed` in `distance`. The ball lags what is asked by 1/GAIN seconds,
/// so with twice that to spare, this solves v² = speed² + 2·braking·(distance - 2(v - speed)/GAIN) for v.
pub(super) fn arrival_speed(distance: f32, speed: f32, braking: f32) -> f32 {
    let lag = 2.0 * braking / steer::GAIN;
    ((speed + lag) * (speed + lag) + 2.0 * braking * distance).sqrt() - lag
}

fn share_along(start: Vec2, end: Vec2, point: Vec2) -> f32 {
    let way = end - start;
    ((point - start).dot(way) / way.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

fn velocity(movers: &Movers, place: Place) -> Vec2 {
    movers.motion(place.mover).map_or(Vec2::ZERO, |motion| motion.velocity_at(movers.locate(place)).xz())
}
