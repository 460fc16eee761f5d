//! Draws a view's meshes straight into the screen.

use bevy::core_pipeline::core_3d::{
    AlphaMask3d, Opaque3d, Transparent3d, main_opaque_pass_3d, main_transparent_pass_3d,
};
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_phase::{
    DrawError, TrackedRenderPass, ViewBinnedRenderPhases, ViewSortedRenderPhases,
};
use bevy::render::render_resource::{RenderPassDescriptor, StoreOp};
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthTexture};
use bevy::render::{Render, RenderApp, RenderSystems};

use super::{OnScreen, Screen};

pub fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .add_systems(Render, choose.in_set(RenderSystems::PrepareBindGroups))
        .add_systems(
            Core3d,
            (opaque.before(main_opaque_pass_3d), transparent.after(main_transparent_pass_3d))
                .in_set(Core3dSystems::MainPass),
        );
}

/// Holds the view's depth texture. Without that, Bevy's own main passes skip the view.
#[derive(Component)]
pub struct Direct(ViewDepthTexture);

fn choose(
    mut commands: Commands,
    screen: Option<Res<Screen>>,
    views: Query<(Entity, &ExtractedCamera, &ExtractedView, &Msaa), With<OnScreen>>,
) {
    for (entity, camera, view, msaa) in &views {
        let fits = |screen: &Res<Screen>| {
            camera.physical_target_size == Some(screen.size()) && view.target_format == screen.format()
        };
        let direct = *msaa == Msaa::Off && !camera.hdr && screen.as_ref().is_some_and(fits);
        commands.entity(entity).remove::<Direct>().queue(move |mut view: EntityWorldMut| {
            if direct && let Some(depth) = view.take() {
                view.insert(Direct(depth));
            }
        });
    }
}

fn begin<'a>(
    context: &'a mut RenderContext,
    screen: &Screen,
    Direct(depth): &Direct,
    camera: &ExtractedCamera,
) -> TrackedRenderPass<'a> {
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("direct view"),
        color_attachments: &[Some(screen.attachment())],
        depth_stencil_attachment: Some(depth.get_attachment(StoreOp::Store)),
        ..default()
    });
    if let Some(viewport) = &camera.viewport {
        pass.set_camera_viewport(viewport);
    }
    pass
}

fn opaque(
    world: &World,
    view: ViewQuery<(&Direct, &ExtractedCamera, &ExtractedView)>,
    screen: If<Res<Screen>>,
    solid: Res<ViewBinnedRenderPhases<Opaque3d>>,
    masked: Res<ViewBinnedRenderPhases<AlphaMask3d>>,
    mut context: RenderContext,
) {
    let (entity, (direct, camera, view)) = (view.entity(), view.into_inner());
    let mut pass = begin(&mut context, &screen, direct, camera);
    if let Some(phase) = solid.get(&view.retained_view_entity) {
        report(phase.render(&mut pass, world, entity));
    }
    if let Some(phase) = masked.get(&view.retained_view_entity) {
        report(phase.render(&mut pass, world, entity));
    }
}

fn transparent(
    world: &World,
    view: ViewQuery<(&Direct, &ExtractedCamera, &ExtractedView)>,
    screen: If<Res<Screen>>,
    phases: Res<ViewSortedRenderPhases<Transparent3d>>,
    mut context: RenderContext,
) {
    let (entity, (direct, camera, view)) = (view.entity(), view.into_inner());
    if let Some(phase) = phases.get(&view.retained_view_entity).filter(|phase| !phase.items.is_empty()) {
        report(phase.render(&mut begin(&mut context, &screen, direct, camera), world, entity));
    }
}

fn report(drawn: Result<(), DrawError>) {
    if let Err(error) = drawn {
        error!("a view was not drawn in full: {error}");
    }
}
