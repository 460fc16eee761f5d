//! Each view has its own sky, which leans with its camera and so stays level on screen.

use std::f32::consts::{PI, TAU};

use bevy::camera::visibility::RenderLayers;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use tiltlab_level::Sky;
use tiltlab_render::material_batching::Moves;
use tiltlab_render::viewpoint::FarPlane;

use super::View;
use super::chase::Chase;
use crate::loading::CurrentLevel;
use crate::scene::Sculpture;

/// Far beyond any stage. Depth is reversed and has no far limit, so the distance costs no precision.
const RADIUS: f32 = 20_000.0;

const CLOUDS: u32 = 46;

#[derive(Component)]
#[require(Moves)]
#[relationship(relationship_target = HasSky)]
pub struct SkyOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = SkyOf, linked_spawn)]
pub struct HasSky(Entity);

pub fn layer(player: usize) -> usize {
    player + 1
}

pub fn spawn(
    mut commands: Commands,
    current: Res<CurrentLevel>,
    views: Query<(Entity, &View, Has<HasSky>)>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut look: Local<(Handle<Mesh>, Handle<StandardMaterial>)>,
) {
    if current.is_changed() {
        let material = StandardMaterial { unlit: true, fog_enabled: false, ..default() };
        *look = (meshes.add(dome(&current.level().sky)), materials.add(material));
    }
    for (entity, view, _) in views.iter().filter(|&(.., has_sky)| !has_sky || current.is_changed()) {
        commands.entity(entity).despawn_related::<HasSky>();
        let (mesh, material) = (Mesh3d(look.0.clone()), MeshMaterial3d(look.1.clone()));
        commands.spawn((
            SkyOf(entity),
            mesh,
            material,
            RenderLayers::layer(layer(view.player)),
            NotShadowCaster,
        ));
    }
}

pub fn stay_level(
    views: Query<(&Chase, &Transform, Option<&FarPlane>)>,
    mut skies: Query<(&SkyOf, &mut Transform), Without<Chase>>,
) {
    for (SkyOf(view), mut transform) in &mut skies {
        if let Ok((chase, camera, far)) = views.get(*view) {
            let scale = Vec3::splat(far.map_or(RADIUS, |far| far.0));
            *transform = Transform { translation: camera.translation, rotation: chase.lean, scale };
        }
    }
}

/// The gradient, at `height` from 0 (straight down) to 1.
fn color_at(sky: &Sky, height: f32) -> LinearRgba {
    let at = height.clamp(0.0, 1.0) * (sky.gradient.len() - 1) as f32;
    let stop = |index: f32| LinearRgba::from_f32_array_no_alpha(sky.gradient[index as usize]);
    stop(at.floor()).mix(&stop(at.ceil()), at.fract())
}

pub fn horizon_color(sky: &Sky) -> LinearRgba {
    color_at(sky, 0.5)
}

fn dome(sky: &Sky) -> Mesh {
    let mut dome = Sculpture::default();
    if let Some(white) = sky.clouds {
        (0..CLOUDS)
            .for_each(|cloud| add_cloud(&mut dome, sky, LinearRgba::from_f32_array_no_alpha(white), cloud));
    }
    // Drawn from the top down, so that it faces inward.
    dome.lathe(
        [16, 32],
        Transform::IDENTITY,
        |v| Vec2::new((PI * v).sin(), (PI * v).cos()),
        |v| color_at(sky, 1.0 - v),
    );
    dome.into()
}

/// A row of flat puffs that face the centre, bright on top and fading into the sky below.
fn add_cloud(dome: &mut Sculpture, sky: &Sky, white: LinearRgba, cloud: u32) {
    // Multiples of an irrational number spread evenly with no pattern to see.
    let spread = |n: u32, step: f32| (n as f32 * step).fract();
    let elevation = 0.3 - 0.85 * spread(cloud, 0.754_877_7);
    let toward = Quat::from_rotation_y(TAU * spread(cloud, 0.618_034)) * Quat::from_rotation_x(elevation);
    let size = (0.02 + 0.03 * spread(cloud, 0.414_213_6)) * (1.0 + 1.6 * elevation.abs());
    let behind = color_at(sky, 0.5 + elevation / PI);
    for puff in 0..5_u32 {
        let along = puff as f32 - 2.0;
        let radius =
            size * (1.15 - 0.26 * along.abs()) * (0.75 + 0.4 * spread(5 * cloud + puff, 0.569_840_3));
        let centre = Vec3::new(0.72 * size * along, 0.0, -0.96 + 0.0002 * cloud as f32);
        let point = |u: f32, v: f32| {
            let rim = Vec2::from_angle(-TAU * u) * v * radius;
            centre + Vec3::new(rim.x, if rim.y > 0.0 { rim.y } else { 0.2 * rim.y }, 0.0)
        };
        let paint = |u, v| behind.mix(&white, (0.42 + 0.4 * point(u, v).y / size).clamp(0.0, 1.0));
        dome.sheet([14, 1], Transform::from_rotation(toward), point, paint);
    }
}
