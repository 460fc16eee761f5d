//! The `shading` setting, and the light that both kinds of shading share.

mod environment;

use std::f32::consts::PI;
use std::time::Duration;

use bevy::camera::Exposure;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use tiltlab_render::simple_shading::{ShaderClock, SimpleShading, SimpleShadingPlugin};

use crate::fixed_logic::Shown;
use crate::loading::CurrentLevel;
use crate::math::ToBevy;
use crate::quality::Quality;
use crate::schedule::FrameSystems;

/// What the sun and the ambient light add to a white surface that faces the sun. They sum to about one,
/// since simple shading has no tone mapping.
const SUNLIGHT: f32 = 0.62;
const AMBIENT: f32 = 0.5;

/// Under full shading the sun is this much stronger, which deepens the shadows.
const HDR_SUN: f32 = 1.25;

/// How far from the camera shadow maps reach, in ball radii.
const SHADOW_REACH: f32 = 120.0;

pub fn plugin(app: &mut App) {
    let brightness = AMBIENT / Exposure::default().exposure();
    app.add_plugins(SimpleShadingPlugin)
        .insert_resource(GlobalAmbientLight { brightness, ..default() })
        .init_resource::<ShaderClock>()
        .add_systems(
            Update,
            (
                choose_shading,
                keep_time,
                (aim_sun, environment::color_mirror).run_if(resource_exists_and_changed::<CurrentLevel>),
            )
                .in_set(FrameSystems::Present),
        )
        .add_systems(
            Update,
            environment::light_views.run_if(resource_exists::<CurrentLevel>).after(FrameSystems::Present),
        );
    app.world_mut().spawn(DirectionalLight::default());
}

/// Whether the CPU is standing in for a GPU.
pub fn is_software(adapter: &RenderAdapterInfo) -> bool {
    adapter.device_type == wgpu_types::DeviceType::Cpu
}

fn choose_shading(
    quality: Res<Quality>,
    mut switch: ResMut<SimpleShading>,
    sun: Single<&mut DirectionalLight>,
) {
    switch.set_if_neq(SimpleShading(quality.simple_shading));
    let light = SUNLIGHT * if quality.simple_shading { 1.0 } else { HDR_SUN };
    let mut sun = sun.into_inner();
    sun.reborrow()
        .map_unchanged(|sun| &mut sun.illuminance)
        .set_if_neq(light * PI / Exposure::default().exposure());
    sun.map_unchanged(|sun| &mut sun.shadow_maps_enabled).set_if_neq(quality.shadows);
}

fn keep_time(shown: Res<Shown>, mut clock: ResMut<ShaderClock>) {
    clock.0 = Duration::from_secs_f32(shown.seconds);
}

fn aim_sun(mut commands: Commands, current: Res<CurrentLevel>, sun: Single<Entity, With<DirectionalLight>>) {
    let level = current.level();
    let reach = SHADOW_REACH * level.physics.ball_radius;
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 2,
        minimum_distance: 0.0,
        first_cascade_far_bound: reach / 5.0,
        maximum_distance: reach,
        ..default()
    };
    let aim = Transform::default().looking_to(-level.sky.sun.to_bevy(), Vec3::Z);
    commands.entity(*sun).insert((aim, cascades.build()));
}
