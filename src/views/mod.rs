//! A camera for each person, side by side, and one more that draws the interface over them.

mod chase;
mod sky;

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{CameraOutputMode, MsaaWriteback, RenderTarget, Viewport};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::Cascades;
use bevy::light::SimulationLightSystems::{UpdateDirectionalLightCascades, UpdateLightFrusta};
use bevy::light::cluster::{ClusterConfig, GlobalClusterSettings};
use bevy::prelude::*;
use bevy::render::render_resource::BlendState;
use bevy::render::renderer::RenderAdapterInfo;
use bevy_egui::{EguiGlobalSettings, PrimaryEguiContext};

use crate::loading::CurrentLevel;
use crate::schedule::FrameSystems;
use crate::session::Session;
use crate::shading::is_software;

pub use chase::Director;
pub use sky::horizon_color;

pub const MAX_VIEWS: usize = 4;

const LOADING_SKY: Color = Color::srgb(0.47, 0.7, 0.98);

const FIELD_OF_VIEW: f32 = 60_f32.to_radians();

pub fn plugin(app: &mut App) {
    app.world_mut().resource_mut::<EguiGlobalSettings>().auto_create_primary_context = false;
    app.init_resource::<Canvas>()
        .init_resource::<Director>()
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
                lay_out,
                (sky::spawn, chase::follow_balls, sky::stay_level).chain().run_if(resource_exists::<Session>),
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

/// Cameras with equal settings draw into one texture, so only the last has to copy it to the target.
fn shared(canvas: &Canvas, adapter: &RenderAdapterInfo) -> impl Bundle {
    let msaa = if is_software(adapter) { Msaa::Off } else { Msaa::Sample4 };
    (canvas.target.clone(), msaa, Tonemapping::None, DebandDither::Disabled)
}

/// There are no point lights, so the GPU's passes for sorting them would be wasted.
fn skip_light_clustering(mut settings: ResMut<GlobalClusterSettings>) {
    settings.gpu_clustering = None;
}

/// Bevy makes cascades for every camera, and would cull every caster for the overlay's.
fn skip_overlay_shadows(overlay: Single<Entity, With<Camera2d>>, mut suns: Query<&mut Cascades>) {
    suns.iter_mut().for_each(|mut sun| _ = sun.cascades.remove(&*overlay));
}

fn spawn_overlay(mut commands: Commands, canvas: Res<Canvas>, adapter: Res<RenderAdapterInfo>) {
    let camera = Camera {
        order: MAX_VIEWS as isize,
        clear_color: ClearColorConfig::None,
        msaa_writeback: MsaaWriteback::Off,
        output_mode: CameraOutputMode::Write {
            blend_state: Some(BlendState::REPLACE),
            clear_color: default(),
        },
        ..default()
    };
    commands.spawn((Camera2d, camera, PrimaryEguiContext, RenderLayers::none(), shared(&canvas, &adapter)));
}

fn spawn_views(
    mut commands: Commands,
    session: Res<Session>,
    current: Res<CurrentLevel>,
    canvas: Res<Canvas>,
    adapter: Res<RenderAdapterInfo>,
    old: Query<(Entity, &View)>,
) {
    // Cameras are kept where they can be, since a new one has every mesh queued afresh.
    let count = session.script.views();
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
            commands.spawn((View { player }, parts, shared(&canvas, &adapter))).id()
        });
        let projection = Projection::from(PerspectiveProjection { fov: FIELD_OF_VIEW, near, ..default() });
        commands.entity(entity).insert((projection, chase::Chase::default()));
    }
}

fn follow_window(window: Single<&Window>, mut canvas: ResMut<Canvas>) {
    canvas.size = window.physical_size();
}

fn lay_out(
    canvas: Res<Canvas>,
    mut views: Query<(&View, &mut Camera)>,
    mut overlay: Single<&mut Camera, Without<View>>,
) {
    let count = views.count();
    // Until the first level has loaded, nothing else covers the frame before.
    overlay.clear_color = if count == 0 { LOADING_SKY.into() } else { ClearColorConfig::None };
    for (view, mut camera) in &mut views {
        let share = share(view.player, count);
        let [min, max] = [share.min, share.max].map(|corner| (corner * canvas.size.as_vec2()).as_uvec2());
        let physical_size = (max - min).max(UVec2::ONE);
        camera.viewport = Some(Viewport { physical_position: min, physical_size, ..default() });
    }
}
