//! The tamarin in the ball. The model fits a ball of radius 1 and faces -Z.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::prelude::*;
use tiltlab_render::material_batching::Moves;
use tiltlab_sim::Outcome;

use super::ball::Player;
use super::figures::Figures;
use super::sculpture::{Sculpture, hex, sculpted};
use crate::fixed_logic::Shown;
use crate::math::ToBevy;

const FUR: u32 = 0xc9762b;
const MANE: u32 = 0xf0a03c;
const SKIN: u32 = 0xffdcae;
const DARK: u32 = 0x2a1810;

/// The speed at which the legs swing their widest, in ball radii a second.
const SPRINT: f32 = 14.0;

#[derive(Component, Default)]
#[require(Transform, Visibility)]
pub struct Monkey {
    /// In radians.
    stride: f32,
    seconds: Option<f32>,
    bearing: Quat,
    /// When it reached the goal, by [`Shown::seconds`].
    won: Option<f32>,
}

#[derive(Component)]
#[require(Moves)]
pub struct Limb {
    /// -1 on the left, 1 on the right.
    side: f32,
    is_arm: bool,
}

impl Limb {
    fn all() -> [Self; 4] {
        [(-1.0, false), (1.0, false), (-1.0, true), (1.0, true)].map(|(side, is_arm)| Self { side, is_arm })
    }

    /// `spread` raises it sideways and `swing` forward, in radians.
    fn posed(&self, spread: f32, swing: f32) -> Transform {
        let [across, height] = if self.is_arm { [0.21, -0.2] } else { [0.13, -0.54] };
        Transform::from_xyz(across * self.side, height, 0.0)
            .with_rotation(Quat::from_rotation_x(swing) * Quat::from_rotation_z(spread * self.side))
    }
}

pub fn spawn(mut entity: EntityCommands, scarf: LinearRgba, figures: &Figures, meshes: &mut Assets<Mesh>) {
    let mesh = sculpted(meshes, |s| limb(s, Vec3::ZERO));
    entity.insert((Monkey::default(), figures.painted(&sculpted(meshes, |s| body(s, scarf)))));
    for limb in Limb::all() {
        entity.with_child((limb.posed(0.0, 0.0), limb, figures.painted(&mesh)));
    }
}

/// The whole monkey in one piece.
pub fn statue(s: &mut Sculpture) {
    body(s, LinearRgba::WHITE);
    Limb::all().iter().for_each(|part| limb(s, part.posed(0.0, 0.0).translation * Vec3::new(1.3, 1.0, 1.0)));
}

fn limb(s: &mut Sculpture, joint: Vec3) {
    s.blob((joint + Vec3::new(0.0, -0.14, 0.0)).into(), [0.075, 0.2, 0.075], hex(FUR));
    s.blob((joint + Vec3::new(0.0, -0.31, -0.03)).into(), [0.09, 0.07, 0.12], hex(SKIN));
}

fn body(s: &mut Sculpture, scarf: LinearRgba) {
    s.blob([0.0, -0.38, 0.0], [0.25, 0.29, 0.22], hex(FUR));
    s.blob([0.0, -0.4, -0.09], [0.17, 0.2, 0.16], hex(SKIN));
    s.torus(Transform::from_xyz(0.0, -0.13, 0.0), 0.18, 0.07, scarf);
    s.blob([0.07, -0.25, 0.22], [0.07, 0.14, 0.04], scarf);

    s.blob([0.0, 0.22, 0.0], [0.39, 0.35, 0.35], hex(MANE));
    s.blob([0.0, 0.08, -0.24], [0.22, 0.15, 0.16], hex(SKIN));
    s.blob([0.0, 0.14, -0.39], [0.04, 0.028, 0.025], hex(DARK));
    s.blob([0.0, 0.03, -0.37], [0.07, 0.035, 0.03], hex(0xa02830));
    for side in [-1.0, 1.0] {
        s.blob([0.11 * side, 0.26, -0.22], [0.15, 0.17, 0.13], hex(SKIN));
        s.blob([0.12 * side, 0.27, -0.335], [0.045, 0.065, 0.03], hex(DARK));
        s.blob([0.44 * side, 0.27, 0.02], [0.17, 0.18, 0.06], hex(FUR));
        s.blob([0.46 * side, 0.27, 0.02], [0.1, 0.11, 0.075], hex(SKIN));
        s.blob([0.09 * side, 0.57, 0.02], [0.05, 0.1, 0.06], hex(0xffffff));
    }
    s.blob([0.0, 0.61, 0.02], [0.06, 0.14, 0.07], hex(0xffffff));

    let curl = |v: f32| Vec2::new(0.2, 0.2) + Vec2::from_angle(-2.35 + 7.0 * v) * (0.29 - 0.23 * v);
    let root = Transform::from_xyz(0.0, -0.56, 0.16).with_rotation(Quat::from_rotation_y(-0.8));
    s.tube(
        [6, 18],
        root,
        curl,
        |v| 0.05 * (1.0 - v.powi(12)),
        |v| hex(if v > 0.75 { 0xffffff } else { FUR }),
    );
}

pub fn animate(
    shown: Res<Shown>,
    mut monkeys: Query<(&Player, &mut Monkey, &mut Transform, &Children)>,
    mut limbs: Query<(&Limb, &mut Transform), Without<Monkey>>,
) {
    for (&Player(index), mut monkey, mut transform, children) in &mut monkeys {
        let player = &shown.frame.players[index];
        let elapsed = monkey.seconds.replace(shown.seconds).map(|before| (shown.seconds - before).abs());
        let travel = player.velocity.to_bevy().with_y(0.0) / player.radius;
        let effort = (travel.length() / SPRINT).min(1.0);
        monkey.stride += elapsed.unwrap_or(0.0) * 24.0 * effort.sqrt();

        let outcome = player.outcome.map(|(outcome, _)| outcome);
        let facing = match outcome {
            Some(_) => player.heading + PI,
            None if effort > 0.05 => f32::atan2(-travel.x, -travel.z),
            None => player.heading,
        };
        let lean = match outcome {
            Some(Outcome::Fall) => FRAC_PI_2,
            Some(Outcome::Goal) => 0.2,
            Some(Outcome::Timeout) => -0.4,
            None => -0.3 * effort,
        };
        let wanted = Quat::from_rotation_y(facing) * Quat::from_rotation_x(lean);
        monkey.bearing = wanted.slerp(monkey.bearing, elapsed.map_or(0.0, |elapsed| (-12.0 * elapsed).exp()));
        monkey.won = (outcome == Some(Outcome::Goal)).then(|| monkey.won.unwrap_or(shown.seconds));
        let dance = monkey.won.map(|won| Dance::at((shown.seconds - won).max(0.0)));
        let rise = dance.map_or(0.035 * effort * monkey.stride.sin().abs(), |dance| 0.2 * dance.leap);
        *transform = Transform {
            translation: player.ball.pose.translation.to_bevy() + Vec3::Y * rise * player.radius,
            rotation: monkey.bearing * dance.map_or(Quat::IDENTITY, |dance| dance.turn),
            scale: Vec3::splat(player.radius),
        };

        let mut limbs = limbs.iter_many_mut(children);
        while let Some((limb, mut transform)) = limbs.fetch_next() {
            let swing = monkey.stride.sin() * effort.sqrt() * limb.side;
            *transform = match (dance, limb.is_arm) {
                (Some(dance), true) => limb.posed(1.2 + 1.1 * dance.leap, 0.3),
                (Some(dance), false) => limb.posed(0.05 + 0.8 * dance.leap, 0.0),
                (None, true) if outcome == Some(Outcome::Fall) => {
                    limb.posed(1.9 + 0.4 * (14.0 * shown.seconds).sin(), 0.0)
                }
                (None, true) => limb.posed(0.5 + 0.6 * effort, -swing),
                (None, false) => limb.posed(0.05, swing),
            };
        }
    }
}

/// A moment of the goal's celebration: star jumps, with a backflip or a twirl between them.
#[derive(Clone, Copy)]
struct Dance {
    /// From 0 on its feet to 1 at the top of a jump.
    leap: f32,
    turn: Quat,
}

impl Dance {
    /// In seconds.
    const JUMP: f32 = 0.5;

    fn at(seconds: f32) -> Self {
        let (jump, through) = ((seconds / Self::JUMP) as u32, (seconds / Self::JUMP).fract());
        let leap = 4.0 * through * (1.0 - through);
        let round = TAU * SmoothStepCurve.sample_clamped(through);
        let turn = match jump % 4 {
            0 => Quat::from_rotation_z(0.3 * leap),
            1 => Quat::from_rotation_x(round),
            2 => Quat::from_rotation_z(-0.3 * leap),
            _ => Quat::from_rotation_y(round),
        };
        Self { leap, turn }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dance_never_snaps() {
        for step in 0..5000 {
            let [before, after] = [step, step + 1].map(|step| Dance::at(step as f32 / 1000.0));
            assert!(before.turn.angle_between(after.turn) < 0.03 && (before.leap - after.leap).abs() < 0.01);
        }
    }
}
