//! The players' balls: a see-through shell that spins, around a monkey that doesn't.

use std::f32::consts::TAU;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use tiltlab_render::material_batching::Moves;
use tiltlab_sim::MAX_PLAYERS;

use super::figures::Figures;
use super::sculpture::{Sculpture, hex, meridian, sculpted, turn};
use super::{disc_shadow, monkey};
use crate::fixed_logic::Shown;
use crate::math::ToBevy;
use crate::schedule::FrameSystems;
use crate::session::Session;

pub const PLAYER_COLORS: [[u8; 3]; MAX_PLAYERS] = [
    [255, 72, 96],
    [56, 150, 255],
    [64, 214, 96],
    [255, 196, 32],
    [186, 100, 255],
    [255, 136, 40],
    [40, 220, 214],
    [255, 130, 210],
];

pub fn plugin(app: &mut App) {
    app.add_observer(dress_ghost).add_systems(
        Update,
        (spawn.run_if(resource_added::<Session>), (follow, monkey::animate, disc_shadow::lay))
            .chain()
            .run_if(resource_exists::<Session>)
            .in_set(FrameSystems::Present),
    );
}

/// Marks the entities that belong to a player.
#[derive(Component, Clone, Copy)]
#[require(Moves)]
pub struct Player(pub usize);

#[derive(Component)]
struct Shell;

/// A pale ball of radius 1 whose monkey faces -Z. It finds its own mesh and material.
#[derive(Component)]
#[require(Moves, NotShadowCaster, Transform, Visibility)]
pub struct GhostBall;

fn dress_ghost(
    added: On<Add, GhostBall>,
    mut commands: Commands,
    figures: Res<Figures>,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    let pale = hex(0xc8ecff);
    // Triangles blend in their order, so the monkey comes before the shell.
    let mesh = sculpted(&mut meshes, |s| {
        monkey::statue(s);
        s.fade(pale.with_alpha(0.22));
        s.lathe([24, 14], Transform::IDENTITY, meridian, |_| pale.with_alpha(0.12));
    });
    commands.entity(added.entity).try_insert((Mesh3d(mesh), MeshMaterial3d(figures.glass.clone())));
}

fn spawn(
    mut commands: Commands,
    shown: Res<Shown>,
    old: Query<Entity, With<Player>>,
    figures: Res<Figures>,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    for (index, &[red, green, blue]) in PLAYER_COLORS.iter().enumerate().take(shown.frame.players.len()) {
        let (player, color) = (Player(index), Srgba::rgb_u8(red, green, blue).into());
        let mesh = Mesh3d(sculpted(&mut meshes, |s| shell(s, color)));
        commands.spawn((player, Shell, mesh, MeshMaterial3d(figures.glass.clone()), NotShadowCaster));
        monkey::spawn(commands.spawn(player), color, &figures, &mut meshes);
        commands.spawn((player, disc_shadow::DiscShadow));
    }
}

/// Tinted and clear in quarters, like a beach ball, so that its colour and its spin show from any side.
fn shell(s: &mut Sculpture, color: LinearRgba) {
    let place = Transform::from_rotation(Quat::from_rotation_z(0.5));
    for (quarter, color) in (0_u8..4)
        .zip([color.with_alpha(0.38), color.mix(&LinearRgba::WHITE, 0.2).with_alpha(0.1)].iter().cycle())
    {
        s.sheet([9, 18], place, |u, v| turn(meridian(v), (f32::from(quarter) + u) / 4.0), |_, _| *color);
    }
    for seam in [0.0, 0.25, 0.5, 0.75] {
        let point =
            |u: f32, v| Quat::from_rotation_y(TAU * seam) * (1.004 * meridian(v)).extend(0.035 * (0.5 - u));
        s.sheet([1, 18], place, point, |_, _| color.with_alpha(0.6));
    }
}

fn follow(shown: Res<Shown>, mut shells: Query<(&Player, &mut Transform), With<Shell>>) {
    for (&Player(index), mut transform) in &mut shells {
        let player = &shown.frame.players[index];
        *transform = player.ball.pose.to_bevy().with_scale(Vec3::splat(player.radius));
    }
}
