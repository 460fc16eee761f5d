//! Which events throw bits, how many, and where to.

use std::f32::consts::TAU;

use bevy::prelude::*;
use rand::RngExt;
use rand_pcg::Pcg32;
use tiltlab_level::{Level, Physics, PickupKind};
use tiltlab_sim::{Event, Frame, Outcome, PlayerFrame, Stage};

use super::bits::{Launch, Shape, direction};
use super::spectacle::Moment;
use crate::math::ToBevy;

/// The budget at which debris comes in the numbers below. It grows with the square root of a larger one.
const PLAIN_BUDGET: f32 = 150.0;

/// Confetti is its plain size at this budget, and larger at a smaller one, so that a little still fills the view.
const FULL_BUDGET: f32 = 4000.0;

/// The [`impact_strength`] from which chips fly.
const HARD: f32 = 0.25;

/// A celebration that nobody has a view of gets this share of one that somebody has.
const UNSEEN: f32 = 0.1;

/// The fireworks of a celebration, and the arms of its spiral.
const SHELLS: usize = 8;
const ARMS: usize = 3;

/// In radians. Steps of it never bunch up.
const GOLDEN_ANGLE: f32 = 2.4;

/// In ball radii. Bits start this far from a ball's centre, clear of its collider.
const CLEAR: f32 = 1.2;

/// Hues, in degrees.
const GOLD: f32 = 48.0;
const GRASS: f32 = 105.0;
const ICE: f32 = 190.0;

/// From 0 to 1, which is the speed of a fall from about twelve ball radii.
pub fn impact_strength(speed: f32, physics: &Physics) -> f32 {
    (speed / (5.0 * (physics.gravity * physics.ball_radius).sqrt())).min(1.0)
}

#[derive(Clone, Copy)]
enum Kind {
    /// Confetti every way at once.
    Pop,
    /// A rainbow that the ball unwinds as it rises.
    Spiral,
    /// Shells of stars around it.
    Fireworks,
    /// Stars of a hue, thrown up.
    Sparkle(f32),
    /// Along what the ball has hit, with a strength from 0 to 1.
    Splash(Shape, LinearRgba, f32),
}

impl Kind {
    /// Large bursts are spread out, so that no one frame pays for them.
    fn seconds(self) -> f32 {
        match self {
            Self::Pop => 0.3,
            Self::Spiral | Self::Fireworks => 3.6,
            Self::Sparkle(_) | Self::Splash(..) => 0.0,
        }
    }
}

struct Burst {
    kind: Kind,
    player: usize,
    count: usize,
    /// Of its confetti.
    size: f32,
    fired: usize,
    /// In seconds.
    age: f32,
}

/// Those that have bits left to throw.
#[derive(Default)]
pub struct Bursts(Vec<Burst>);

impl Bursts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn start(&mut self, event: Event, moment: &Moment, level: &Level, budget: usize) {
        let debris = |count: f32| count * (budget as f32 / PLAIN_BUDGET).sqrt();
        let confetti = |player: u8, share: f32| {
            // Golfers take turns at the one view.
            let seen = moment.frame.golf.is_some() || moment.viewed.contains(&player.into());
            share * budget as f32 * if seen { 1.0 } else { UNSEEN }
        };
        let size = (FULL_BUDGET / budget as f32).powf(0.2).min(2.0);
        let mut start = |player: u8, kind, count: f32| {
            self.0.push(Burst {
                kind,
                player: player.into(),
                count: count.ceil() as usize,
                size,
                fired: 0,
                age: 0.0,
            });
        };
        match event {
            Event::Finished { player, outcome: Outcome::Goal } => {
                for (kind, share) in [(Kind::Pop, 0.35), (Kind::Spiral, 0.45), (Kind::Fireworks, 0.2)] {
                    start(player, kind, confetti(player, share));
                }
            }
            Event::Lap { player, .. } => start(player, Kind::Pop, confetti(player, 0.15)),
            Event::Pickup { player, pickup } => {
                match level.pickups.get(pickup as usize).map(|pickup| pickup.kind) {
                    Some(PickupKind::Bananas(1)) => start(player, Kind::Sparkle(GOLD), debris(5.0)),
                    Some(PickupKind::Bananas(_)) => start(player, Kind::Sparkle(GOLD), debris(14.0)),
                    _ => start(player, Kind::Sparkle(ICE), debris(10.0)),
                }
            }
            Event::Bumper { player, .. } => {
                start(player, Kind::Splash(Shape::Star, vivid(GOLD), 0.8), debris(8.0))
            }
            Event::Boost { player } => start(player, Kind::Splash(Shape::Star, vivid(ICE), 0.3), debris(6.0)),
            Event::Stroke { player, power } => {
                start(
                    player,
                    Kind::Splash(Shape::Chip, vivid(GRASS) * 0.6, power),
                    debris(4.0 + 12.0 * power),
                );
            }
            Event::Impact { player, speed } => {
                let (strength, dust) =
                    (impact_strength(speed, &level.physics), LinearRgba::rgb(0.9, 0.8, 0.6));
                if strength > HARD {
                    start(player, Kind::Splash(Shape::Chip, dust, strength), debris(14.0 * strength));
                }
            }
            _ => {}
        }
    }

    /// Throws what has come due in `seconds`.
    pub fn fire(
        &mut self,
        stage: &Stage,
        frame: &Frame,
        seconds: f32,
        random: &mut Pcg32,
        mut throw: impl FnMut(Launch, &mut Pcg32),
    ) {
        self.0.retain_mut(|burst| {
            burst.age += seconds;
            let progress = match (burst.kind, (burst.age / burst.kind.seconds()).min(1.0)) {
                (Kind::Fireworks, progress) => (progress * SHELLS as f32).floor() / SHELLS as f32,
                (_, progress) => progress,
            };
            let (due, player) = ((progress * burst.count as f32) as usize, &frame.players[burst.player]);
            let up = if let Kind::Splash(..) = burst.kind {
                nearest_normal(stage, frame, player)
            } else {
                Vec3::Y
            };
            while burst.fired < due {
                throw(burst.launch(player, up, stage.level().physics.ball_radius, random), random);
                burst.fired += 1;
            }
            burst.fired < burst.count
        });
    }
}

impl Burst {
    fn launch(&self, player: &PlayerFrame, up: Vec3, radius: f32, random: &mut Pcg32) -> Launch {
        let (centre, carried) = (player.ball.pose.translation.to_bevy(), player.velocity.to_bevy());
        let (any, chance) = (direction(random), random.random::<f32>());
        let level = |angle: f32| Quat::from_rotation_y(angle) * Vec3::X;
        let paper = if self.fired.is_multiple_of(7) { Shape::Streamer } else { Shape::Paper };
        // Speeds are in ball radii a second.
        let from_ball = |shape, color, way: Vec3, speed: f32, life| Launch {
            shape,
            color,
            at: centre + way * CLEAR * player.radius,
            velocity: carried + way * speed * radius,
            size: 1.0,
            life,
        };
        match self.kind {
            Kind::Pop => {
                let (way, hue) = (any.with_y(0.1 + any.y.abs()).normalize(), random.random_range(0.0..360.0));
                let launch = from_ball(paper, vivid(hue), way, 5.0 + 17.0 * chance, 10.0);
                // At the goal the ball stops sooner than the air would stop them.
                let lost = if player.outcome.is_some() { 0.4 * carried } else { Vec3::ZERO };
                Launch { velocity: launch.velocity - lost, size: self.size, ..launch }
            }
            Kind::Spiral => {
                let (arm, along) =
                    ((self.fired % ARMS) as f32 / ARMS as f32, self.fired as f32 / self.count as f32);
                let way = (level(TAU * (4.0 * along + arm)) + 0.9 * Vec3::Y + 0.12 * any).normalize();
                let launch =
                    from_ball(paper, vivid(360.0 * (3.0 * along + arm)), way, 11.0 + 9.0 * chance, 9.0);
                // They need a start on the rising ball to stay in its view.
                Launch { velocity: launch.velocity + Vec3::Y * carried.y * chance, size: self.size, ..launch }
            }
            Kind::Fireworks => {
                let shell = (self.fired * SHELLS / self.count) as f32;
                let at = centre + (7.0 * level(GOLDEN_ANGLE * shell) + 2.0 * Vec3::Y + 0.7 * any) * radius;
                let velocity = carried + (any * (7.0 + chance) + 4.0 * Vec3::Y) * radius;
                let color = vivid(GOLD + 110.0 * shell);
                Launch { shape: Shape::Star, color, at, velocity, size: 1.2 * self.size, life: 5.0 }
            }
            Kind::Sparkle(hue) => {
                let way = (any + 1.2 * Vec3::Y).normalize();
                from_ball(Shape::Star, vivid(hue + 10.0 * any.x), way, 5.0 + 6.0 * chance, 0.8)
            }
            Kind::Splash(shape, color, strength) => {
                let way = (any.reject_from_normalized(up).normalize_or(up) + 0.5 * up).normalize();
                let launch = from_ball(shape, color, way, (6.0 + 14.0 * strength) * (0.5 + chance), 1.4);
                // They stay by the place that was hit, and don't bounce away with the ball.
                let kept = 0.5 * carried.reject_from_normalized(up);
                Launch { velocity: launch.velocity - carried + kept, ..launch }
            }
        }
    }
}

fn vivid(hue: f32) -> LinearRgba {
    Hsva::hsv(hue.rem_euclid(360.0), 0.85, 1.0).into()
}

/// Of the surface that a ball has most likely just left, which is the one that it moves away from fastest.
fn nearest_normal(stage: &Stage, frame: &Frame, player: &PlayerFrame) -> Vec3 {
    let (movers, mut normals): (Vec<_>, Vec<_>) =
        (frame.movers.iter().map(|mover| mover.pose).collect(), Vec::new());
    let (centre, radius) = (player.ball.pose.translation, player.radius);
    stage.ball_contacts(&movers, centre, radius, radius, |contact| normals.push(contact.normal));
    let leaving =
        normals.into_iter().max_by(|a, b| a.dot(player.velocity).total_cmp(&b.dot(player.velocity)));
    leaving.map_or(Vec3::Y, ToBevy::to_bevy)
}
