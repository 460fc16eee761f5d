//! The models of the level's elements, each of unit radius and height.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::light::NotShadowCaster;
use bevy::prelude::*;

use super::sculpture::{Sculpture, hex, sculpted};

/// Bright enough to bloom under full shading. Simple shading draws it as white.
pub(super) const GLOW: Color = Color::linear_rgb(2.2, 2.2, 2.2);

/// Matt things mirror less of the sky than Bevy would have them, since it only greys their colours.
pub(super) fn reflectance(roughness: f32) -> f32 {
    (0.7 * (1.0 - roughness)).min(0.5)
}

#[derive(Resource, Clone)]
pub struct Figures {
    /// White, for meshes that bring their own colours.
    pub paint: Handle<StandardMaterial>,
    /// The same, glowing and see-through.
    pub lamp: Handle<StandardMaterial>,
    pub glass: Handle<StandardMaterial>,

    pub banana: Handle<Mesh>,
    pub bunch: Handle<Mesh>,
    pub grow: Handle<Mesh>,
    pub shrink: Handle<Mesh>,
    pub clock: Handle<Mesh>,
    pub bumper: Handle<Mesh>,
    /// Off, then on.
    pub switch: [Handle<Mesh>; 2],
    pub teleporter: Handle<Mesh>,
}

impl FromWorld for Figures {
    fn from_world(world: &mut World) -> Self {
        let see_through = || StandardMaterial { alpha_mode: AlphaMode::Blend, ..default() };
        // Whiter than white, so that the things that matter stand out from the stage.
        let base_color = Color::linear_rgb(1.15, 1.15, 1.15);
        let paint = world.add_asset(StandardMaterial {
            base_color,
            perceptual_roughness: 0.5,
            reflectance: reflectance(0.5),
            ..default()
        });
        let lamp = world.add_asset(StandardMaterial {
            base_color: GLOW,
            unlit: true,
            cull_mode: None,
            ..see_through()
        });
        let glass = world.add_asset(StandardMaterial { perceptual_roughness: 0.2, ..see_through() });
        let meshes = &mut *world.resource_mut::<Assets<Mesh>>();
        Self {
            paint,
            lamp,
            glass,
            banana: sculpted(meshes, |s| banana(s, Transform::from_rotation(Quat::from_rotation_z(-0.5)))),
            bunch: sculpted(meshes, bunch),
            grow: sculpted(meshes, |s| arrow(s, Quat::IDENTITY, hex(0x4fdc6a))),
            shrink: sculpted(meshes, |s| arrow(s, Quat::from_rotation_x(PI), hex(0xff5fb0))),
            clock: sculpted(meshes, clock),
            bumper: sculpted(meshes, bumper),
            switch: [0xff4040, 0x40ff70].map(|color| sculpted(meshes, |s| switch(s, hex(color)))),
            teleporter: sculpted(meshes, teleporter),
        }
    }
}

impl Figures {
    pub(super) fn painted(&self, mesh: &Handle<Mesh>) -> impl Bundle + use<> {
        (Mesh3d(mesh.clone()), MeshMaterial3d(self.paint.clone()))
    }

    pub(super) fn glowing(&self, mesh: &Handle<Mesh>) -> impl Bundle + use<> {
        (Mesh3d(mesh.clone()), MeshMaterial3d(self.lamp.clone()), NotShadowCaster)
    }
}

fn banana(s: &mut Sculpture, place: Transform) {
    let path = |v: f32| Vec2::from_angle(2.0 * v - 1.0) - Vec2::X * 0.75;
    let radius = |v: f32| 0.02 + 0.25 * (PI * v).sin().max(0.0).powf(0.6);
    let paint = |v: f32| hex(if (0.05..0.95).contains(&v) { 0xffd91e } else { 0x6b4a12 });
    s.tube([6, 10], place, path, radius, paint);
}

/// Bananas that hang from one stalk.
fn bunch(s: &mut Sculpture) {
    let stalk = Transform::from_xyz(0.0, 0.9, 0.0);
    for finger in 0..5 {
        let swing = Quat::from_rotation_y(TAU * finger as f32 / 5.0) * Quat::from_rotation_z(0.22);
        banana(s, stalk.with_rotation(swing) * Transform::from_xyz(0.21, -0.84, 0.0));
    }
    s.blob([0.0, 0.92, 0.0], [0.16, 0.2, 0.16], hex(0x5f8f1f));
}

fn arrow(s: &mut Sculpture, pointing: Quat, color: LinearRgba) {
    let profile = [(0.0, -1.0), (0.35, -1.0), (0.35, 0.0), (0.85, 0.0), (0.0, 1.1)];
    s.turned(Transform::from_rotation(pointing), &profile.map(|(radius, height)| (radius, height, color)));
}

fn clock(s: &mut Sculpture) {
    s.blob([0.0; 3], [0.85, 0.85, 0.12], hex(0xffffff));
    s.torus(Transform::from_rotation(Quat::from_rotation_x(FRAC_PI_2)), 0.85, 0.15, hex(0x2f9bff));
    s.blob([0.0, 0.28, 0.0], [0.08, 0.36, 0.2], hex(0x20243a));
    s.blob([0.2, 0.0, 0.0], [0.28, 0.08, 0.2], hex(0x20243a));
}

fn bumper(s: &mut Sculpture) {
    let (dark, red, white, gold) = (hex(0x303858), hex(0xf0384c), hex(0xffffff), hex(0xffcf30));
    let profile = [
        (0.9, 0.0, dark),
        (0.8, 0.16, red),
        (1.0, 0.26, red),
        (1.0, 0.42, white),
        (1.0, 0.6, red),
        (1.0, 0.78, red),
        (0.82, 0.92, white),
        (0.5, 0.96, gold),
        (0.0, 1.04, gold),
    ];
    s.turned(Transform::IDENTITY, &profile);
}

pub(super) const CHECKS: [LinearRgba; 2] = [LinearRgba::WHITE, LinearRgba::rgb(0.012, 0.014, 0.03)];

pub(super) fn checkered(s: &mut Sculpture, from: Vec2, to: Vec2) {
    s.tiled_band(28, from, from.midpoint(to), CHECKS);
    s.tiled_band(28, from.midpoint(to), to, [CHECKS[1], CHECKS[0]]);
}

/// A column of light that fades upward.
pub(super) fn beam(s: &mut Sculpture, color: LinearRgba) {
    s.lathe(
        [24, 3],
        Transform::IDENTITY,
        |v| Vec2::new(1.0, v),
        |v| color.with_alpha(0.5 * (1.0 - v).powi(2)),
    );
}

fn switch(s: &mut Sculpture, color: LinearRgba) {
    s.lathe([24, 1], Transform::IDENTITY, |v| Vec2::new(1.0 - v, 0.015), |v| color.with_alpha(0.9 - 0.5 * v));
    beam(s, color);
}

fn teleporter(s: &mut Sculpture) {
    let (violet, cyan) = (hex(0xa050ff), hex(0x60f0ff));
    s.lathe([24, 1], Transform::IDENTITY, |v| Vec2::new(1.0 - v, 0.015), |v| violet.mix(&hex(0x100030), v));
    beam(s, violet);
    for arm in 0..3 {
        let point = |u: f32, v: f32| {
            Quat::from_rotation_y(TAU * (arm as f32 / 3.0 + 0.7 * u))
                * Vec3::new(0.97, 1.1 * u + 0.08 * v, 0.0)
        };
        s.sheet([16, 1], Transform::IDENTITY, point, |u, _| cyan.with_alpha(1.0 - u));
    }
}
