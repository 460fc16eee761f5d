//! Driving in a race. The input follows from the state alone, so the simulation can drive its own balls, and a
//! rollback or a replay drives them the same way again.

use glam::{Vec3, Vec3Swizzles};
use tiltlab_level::Level;

use super::route::{arrival_speed, turning_radius};
use super::steer::{self, Course};
use crate::line::Line;
use crate::movers::Movers;
use crate::player::Player;
use crate::race::{PROGRESS, Race};
use crate::{Input, MAX_PLAYERS, SPEED_CAP, Stage, TICK, TICK_HZ, camera, ticks_in};

/// For each ball: how far it pushes the stick forward, and the side of the track that it likes, from -1 to 1. People
/// take the first balls, so the last ones have both a quick and a slow one among them.
const STYLES: [(f32, f32); MAX_PLAYERS] = [
    (1.0, 0.0),
    (0.86, -0.5),
    (0.94, 0.5),
    (0.89, -0.2),
    (0.97, 0.2),
    (0.92, -0.6),
    (0.87, 0.6),
    (0.95, 0.0),
];
/// The share of the track's width that the bots spread over.
const SPREAD: f32 = 0.6;
/// In ball radii: the length of a bot's slow weave about the side that it likes.
const WEAVE: f32 = 60.0;
/// In seconds. It aims this far ahead, which takes it a little to the inside of a turn.
const LOOK_AHEAD: f32 = 0.3;
/// In seconds: how early it lines up for a boost, and starts round something in its way.
const FORESIGHT: f32 = 1.5;
/// In ball radii: the room that it leaves when it passes something.
const BERTH: f32 = 2.0;
/// In ball radii: how far it counts on cutting a corner.
const CORNER_CUT: f32 = 3.0;
/// The cosine within which its camera faces the way that it wants to go.
const FACING: f32 = 0.9;
/// A bot lets one boost in this many go by.
const BOOSTS_TO_A_MISS: usize = 4;
/// With no progress for this long, it asks to be put back.
const STUCK_TICKS: u32 = 3 * TICK_HZ;
/// Where balls are slow it waits longer: this many times what progress takes from rest.
const PATIENCE: f32 = 2.0;

/// What a driver learns about a circuit beforehand.
pub(crate) struct PaceNotes {
    /// For each leg of the line, in units/s: the route's speed on it, and the most that the turn at its end allows.
    speeds: Vec<(f32, f32)>,
    /// Each boost's distance along the line, and to the right of it.
    boosts: Vec<(f32, f32)>,
    /// In units/s: the least that the route or the drag holds a ball to.
    slowest: f32,
}

impl PaceNotes {
    pub fn new(stage: &Stage, movers: &Movers, line: &Line) -> Self {
        let (level, poses) = (stage.level(), movers.poses());
        let (physics, radius) = (&level.physics, level.physics.ball_radius);
        let mut route = level.route.iter().cycle();
        let speeds = line.legs_from(0.0).zip(line.legs_from(0.0).skip(1)).map(|(leg, next)| {
            let [before, after] = [leg, next].map(|leg| leg.direction().xz().normalize_or_zero());
            let floor = stage.cast_ray(&poses, leg.to + Vec3::Y * radius, leg.to - Vec3::Y * radius);
            let bank = floor.map_or(0.0, |hit| hit.normal.xz().dot((after - before).normalize_or_zero()));
            let grip = (steer::thrust(physics) + physics.gravity * bank).max(physics.gravity / 100.0);
            let turn = turning_radius(before.dot(after), leg.length.min(next.length), CORNER_CUT * radius);
            let waypoint =
                route.by_ref().take(level.route.len()).find(|point| movers.locate(point.place) == leg.to);
            (waypoint.map_or(SPEED_CAP, |waypoint| waypoint.speed), (grip * turn).sqrt())
        });
        let boosts = level.boosts.iter().map(|boost| {
            let at = movers.locate(boost.place);
            let along = line.nearest(at, 0.0..line.length());
            (along, (at - line.at(along)).dot(line.leg_at(along).right()))
        });
        let top_speed = steer::thrust(physics) * TICK / physics.drag;
        let speeds: Vec<(f32, f32)> = speeds.collect();
        let slowest = speeds.iter().map(|leg| leg.0).filter(|&speed| speed > 0.0).fold(top_speed, f32::min);
        Self { speeds, boosts: boosts.collect(), slowest }
    }

    /// The ticks without progress after which a ball of some radius is stuck.
    fn patience(&self, level: &Level, radius: f32) -> u32 {
        let distance = PROGRESS * radius;
        let seconds = (2.0 * distance / steer::thrust(&level.physics)).sqrt() + distance / self.slowest;
        ticks_in(PATIENCE * seconds).max(STUCK_TICKS)
    }
}

pub(crate) fn input(level: &Level, race: &Race, movers: &Movers, players: &[Player], index: usize) -> Input {
    let (player, racer, line) = (&players[index], &race.racers[index], &race.circuit.line);
    let speed = player.velocity.xz().length();
    let ahead = racer.along + 4.0 * player.radius + speed * LOOK_AHEAD;
    let aim = line.at(ahead) + line.leg_at(ahead).right() * lane(level, race, movers, players, index);

    // It keeps what a boost or a hill gives it, and brakes only for turns.
    let braking = steer::thrust(&level.physics) + speed * level.physics.drag / TICK / 2.0;
    let notes = &race.circuit.notes.speeds;
    let cruise = notes[line.leg_at(racer.along).index].0;
    let coasting = speed * (1.0 - level.physics.drag / (TICK * steer::GAIN));
    let stop = racer.along + speed * speed / braking;
    let turns = line.legs_from(racer.along).take_while(|leg| leg.start <= stop);
    let limits = turns.map(|leg| {
        arrival_speed((leg.start + leg.length - racer.along).max(0.0), notes[leg.index].1, braking)
    });
    let velocity =
        (aim - player.position).xz().normalize_or_zero() * limits.fold(cruise.max(coasting), f32::min);
    let stick = steer::input(&Course { velocity, ..Course::default() }, player, &level.physics);

    // Steering takes nothing from the stick's other axis, as a person who holds two keys soon finds.
    let throttle = Input::from_stick(0.0, STYLES[index].0).y;
    let flat_out =
        velocity.dot(camera::axes(player.camera.heading)[1]) > speed.max(FACING * velocity.length());
    Input {
        x: stick.x,
        y: if flat_out { throttle } else { stick.y.min(throttle) },
        button: racer.stalled_ticks > race.circuit.notes.patience(level, player.radius),
    }
}

/// How far to the right of the line a bot wants to be.
fn lane(level: &Level, race: &Race, movers: &Movers, players: &[Player], index: usize) -> f32 {
    let (player, racer, line) = (&players[index], &race.racers[index], &race.circuit.line);
    let width = |number| level.checkpoints[number as usize % level.checkpoints.len()].width;
    let room = width(racer.passed).min(width(racer.passed + 1)) * SPREAD / 2.0;
    let weave = libm::sinf(racer.along / (WEAVE * player.radius) + 2.0 * index as f32);
    let liked = (STYLES[index].1 + 0.4 * weave) * room;

    let sight = FORESIGHT * player.velocity.length() + 4.0 * player.radius;
    let boosts = race.circuit.notes.boosts.iter().enumerate();
    let boost = boosts
        .filter(|(number, _)| {
            !(number + index + usize::from(racer.lap(level))).is_multiple_of(BOOSTS_TO_A_MISS)
        })
        .map(|(_, &(along, side))| ((along - racer.along).rem_euclid(line.length()), side))
        .filter(|&(distance, _)| distance < sight)
        .min_by(|a, b| (a.0 + (a.1 - liked).abs()).total_cmp(&(b.0 + (b.1 - liked).abs())));
    let wanted = boost.map_or(liked, |(_, side)| side);

    let balls = players.iter().filter(|other| other.is_playing());
    let balls = balls.map(|other| (other.position, other.velocity, other.radius));
    let bumpers = level.bumpers.iter().map(|bumper| (movers.locate(bumper.place), Vec3::ZERO, bumper.radius));
    let forward = line.leg_at(racer.along).direction();
    let in_the_way = balls.chain(bumpers).filter_map(|(at, velocity, radius)| {
        let (offset, clear) = (at - player.position, radius + (1.0 + BERTH) * player.radius);
        let reach = clear + FORESIGHT * (player.velocity - velocity).dot(forward);
        if offset.dot(forward) <= 0.0 || offset.length() > reach {
            return None;
        }
        let along = line.nearest(at, racer.along..racer.along + reach);
        let side = (at - line.at(along)).dot(line.leg_at(along).right());
        ((side - wanted).abs() < clear).then_some((offset.length(), side, clear))
    });
    in_the_way.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(wanted, |(_, side, clear)| {
        let near_side = side + clear.copysign(wanted - side);
        if near_side.abs() <= room { near_side } else { side - clear.copysign(side) }
    })
}
