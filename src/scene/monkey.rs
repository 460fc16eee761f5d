//! The tamarin in the ball. The model fits a ball of radius 1 and faces -Z.

use std::f32::consts::{FRAC_PI_2, PI};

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
}

#[derive(Component)]
#[require(Moves)]
pub struct Limb {
    /// -1 on the left, 1 on the right.
    side: f32,
    is_arm: bool,
}

pub fn spawn(mut entity: EntityCommands, scarf: LinearRgba, figures: &Figures, meshes: &mut Assets<Mesh>) {
    let paint = MeshMaterial3d(figures.paint.clone());
    let limb = Mesh3d(sculpted(meshes, |s| {
        s.blob([0.0, -0.14, 0.0], [0.075, 0.2, 0.075], hex(FUR));
        s.blob([0.0, -0.31, -0.03], [0.09, 0.07, 0.12], hex(SKIN));
    }));
    entity.insert((Monkey::default(), Mesh3d(sculpted(meshes, |s| body(s, scarf))), paint.clone()));
    for (side, is_arm) in [(-1.0, false), (1.0, false), (-1.0, true), (1.0, true)] {
        let joint =
            if is_arm { Vec3::new(0.21 * side, -0.2, 0.0) } else { Vec3::new(0.13 * side, -0.54, 0.0) };
        entity.with_child((
            Limb { side, is_arm },
            limb.clone(),
            paint.clone(),
            Transform::from_translation(joint),
        ));
    }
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
        let elapsed = monkey.seconds.replace(shown.seconds).map(|before| (shown.seconds - before).max(0.0));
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
        let bob = 0.035 * effort * monkey.stride.sin().abs();
        *transform = Transform {
            translation: player.ball.pose.translation.to_bevy() + Vec3::Y * bob * player.radius,
            rotation: wanted
                .slerp(transform.rotation, elapsed.map_or(0.0, |elapsed| (-12.0 * elapsed).exp())),
            scale: Vec3::splat(player.radius),
        };

        let waving = matches!(outcome, Some(Outcome::Goal | Outcome::Fall));
        let mut limbs = limbs.iter_many_mut(children);
        while let Some((limb, mut transform)) = limbs.fetch_next() {
            let swing = monkey.stride.sin() * effort.sqrt() * limb.side;
            let (spread, swing) = match limb.is_arm {
                true if waving => (1.9 + 0.4 * (14.0 * shown.seconds).sin(), 0.0),
                true => (0.5 + 0.6 * effort, -swing),
                false => (0.05, swing),
            };
            transform.rotation = Quat::from_rotation_x(swing) * Quat::from_rotation_z(spread * limb.side);
        }
    }
}
