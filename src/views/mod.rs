//! A camera for each person, side by side, and one more that draws the interface over them.

mod chase;
mod director;
pub mod flight;
mod sky;

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{CameraOutputMode, Hdr, MsaaWriteback, RenderTarget, Viewport};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::Cascades;
use bevy::light::SimulationLightSystems::{UpdateDirectionalLightCascades, UpdateLightFrusta};
use bevy::light::cluster::{ClusterConfig, GlobalClusterSettings};
use bevy::post_process::bloom::{Bloom, BloomPrefilter};
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy_egui::{EguiGlobalSettings, PrimaryEguiContext};

use crate::loading::CurrentLevel;
use crate::quality::Quality;
use crate::schedule::FrameSystems;
use crate::screen::{Interface, OnScreen};
use crate::session::Session;
use crate::shading::is_software;

pub use director::Director;
pub use sky::{SkyLook, horizon_color, layer};

pub const MAX_VIEWS: usize = 4;

const LOADING_SKY: Color = Color::srgb(0.47, 0.7, 0.98);

pub const FIELD_OF_VIEW: f32 = 60_f32.to_radians();

/// A white floor in the sun is about 1.1, and lamps are 1.6 to 4.
const BLOOM: Bloom = Bloom {
    intensity: 0.25,
    prefilter: BloomPrefilter { threshold: 1.3, threshold_softness: 0.15 },
    ..Bloom::OLD_SCHOOL
};

/// The height of the sharpest blur, for a view as tall as the canvas.
const BLOOM_ROWS: u32 = 256;

pub fn plugin(app: &mut App) {
    app.world_mut().resource_mut::<EguiGlobalSettings>().auto_create_primary_context = false;
    app.init_resource::<Canvas>()
        .add_plugins(director::plugin)
        .add_systems(Startup, (spawn_overlay, skip_light_clustering))
        .add_systems(
            PostUpdate,
            skip_overlay_shadows.after(UpdateDirectionalLightCascades).before(UpdateLightFrusta),
        )
        .add_systems(
            Update,
            (
                follow_window,
                spawn_views.run_if(resource_added::<Session>),
                (lay_out, choose_range),
                (
                    sky::paint.run_if(resource_exists_and_changed::<CurrentLevel>),
                    sky::spawn,
                    chase::follow_balls,
                    sky::stay_level,
                )
                    .chain()
                    .run_if(resource_exists::<Session>),
            )
                .chain()
                .in_set(FrameSystems::Present),
        );
}

/// What the views share out.
#[derive(Resource, Default)]
pub struct Canvas {
    pub target: RenderTarget,
    /// In pixels.
    pub size: UVec2,
}

#[derive(Component)]
#[require(chase::Chase)]
pub struct View {
    pub player: usize,
}

/// The part of the canvas that one of `count` views takes, from 0 to 1 on each axis.
pub fn share(view: usize, count: usize) -> Rect {
    let size = Vec2::new(if count > 1 { 0.5 } else { 1.0 }, if count > 2 { 0.5 } else { 1.0 });
    let min = Vec2::new((view % 2) as f32, (view / 2) as f32) * size;
    Rect { min, max: min + size }
}

/// There are no point lights, so the GPU's passes for sorting them would be wasted.
fn skip_light_clustering(mut settings: ResMut<GlobalClusterSettings>) {
    settings.gpu_clustering = None;
}

/// Bevy makes cascades for every camera, and would cull every caster for the overlay's.
fn skip_overlay_shadows(overlay: Single<Entity, With<Interface>>, mut suns: Query<&mut Cascades>) {
    suns.iter_mut().for_each(|mut sun| _ = sun.cascades.remove(&*overlay));
}

fn spawn_overlay(mut commands: Commands, canvas: Res<Canvas>) {
    let camera = Camera { order: MAX_VIEWS as isize, ..default() };
    commands.spawn((Interface, camera, PrimaryEguiContext, canvas.target.clone()));
}

fn spawn_views(
    mut commands: Commands,
    session: Res<Session>,
    current: Res<CurrentLevel>,
    old: Query<(Entity, &View)>,
) {
    // Cameras are kept where they can be, since a new one has every mesh queued afresh.
    let count = session.views();
    old.iter()
        .filter(|(_, view)| view.player >= count)
        .for_each(|(entity, _)| commands.entity(entity).despawn());
    let near = current.level().physics.ball_radius / 5.0;
    for player in 0..count {
        let kept = old.iter().find(|(_, view)| view.player == player).map(|(entity, _)| entity);
        let entity = kept.unwrap_or_else(|| {
            let camera = Camera {
                order: player as isize,
                // The sky covers the view, and clearing would wipe the other views too.
                clear_color: ClearColorConfig::None,
                output_mode: CameraOutputMode::Skip,
                msaa_writeback: MsaaWriteback::Off,
                ..default()
            };
            let layers = RenderLayers::default().with(sky::layer(player));

            let parts = (Camera3d::default(), camera, layers, ClusterConfig::Single);
            // The screen's own last pass does the tone mapping.
            let output = (OnScreen, Tonemapping::None, DebandDither::Disabled);
            commands.spawn((View { player }, parts, output)).id()
        });
        let projection = Projection::from(PerspectiveProjection { fov: FIELD_OF_VIEW, near, ..default() });
        commands.entity(entity).insert((projection, chase::Chase::default()));
    }
}

fn follow_window(window: Single<&Window>, mut canvas: ResMut<Canvas>) {
    canvas.size = window.physical_size();
}

/// The views share one picture, which is the canvas at the render scale.
fn lay_out(
    canvas: Res<Canvas>,
    quality: Res<Quality>,
    mut views: Query<(&View, &mut Camera, &mut RenderTarget, &mut Projection)>,
    mut overlay: Single<&mut Camera, (With<Interface>, Without<View>)>,
) {
    let count = views.count();
    overlay.clear_color = if count == 0 { LOADING_SKY } else { Color::BLACK }.into();
    // Even a hidden window leaves a pixel for each view.
    let picture = (canvas.size.as_vec2() * quality.render_scale).round().max(Vec2::splat(2.0));
    for (view, mut camera, mut target, mut projection) in &mut views {
        if !matches!(*target, RenderTarget::None { size } if size == picture.as_uvec2()) {
            *target = RenderTarget::None { size: picture.as_uvec2() };
            // Bevy would not look at the target again.
            projection.set_changed();
        }
        let share = share(view.player, count);
        let [min, max] = [share.min, share.max].map(|corner| (corner * picture).as_uvec2());
        camera.viewport = Some(Viewport { physical_position: min, physical_size: max - min, ..default() });
    }
}

/// Full shading draws in HDR, multisampled on a GPU, and what is brighter than any sunlit surface glows.
fn choose_range(
    mut commands: Commands,
    quality: Res<Quality>,
    (canvas, adapter): (Res<Canvas>, Res<RenderAdapterInfo>),
    mut views: Query<(Entity, Option<&Bloom>, &mut Msaa), With<View>>,
) {
    // Bevy makes the blur as wide as the view's shape asks, and every GPU takes this many columns.
    let most_rows = (8192 * canvas.size.y / canvas.size.x.max(1)).max(4);
    let max_mip_dimension = most_rows.min(BLOOM_ROWS / if views.count() > 2 { 2 } else { 1 });
    for (entity, bloom, mut msaa) in &mut views {
        if quality.is_changed() || msaa.is_added() {
            msaa.set_if_neq(if quality.simple_shading || is_software(&adapter) {
                Msaa::Off
            } else {
                Msaa::Sample4
            });
        }
        match bloom {
            Some(_) if quality.simple_shading => _ = commands.entity(entity).remove::<(Bloom, Hdr)>(),
            Some(bloom) if bloom.max_mip_dimension == max_mip_dimension => {}
            _ if quality.simple_shading => {}
            _ => _ = commands.entity(entity).insert((Hdr, Bloom { max_mip_dimension, ..BLOOM })),
        }
    }
}
