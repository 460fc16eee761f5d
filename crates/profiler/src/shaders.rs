//! Frames look fast while their shaders are still compiling, because things go undrawn.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bevy::prelude::*;
use bevy::render::render_resource::PipelineCache;
use bevy::render::{Render, RenderApp, RenderSystems};

pub(crate) fn plugin(app: &mut App) {
    let compiling = Compiling::default();
    app.insert_resource(compiling.clone());
    if let Some(render) = app.get_sub_app_mut(RenderApp) {
        render.insert_resource(compiling).add_systems(Render, note_compiling.in_set(RenderSystems::Cleanup));
    }
}

#[derive(Resource, Clone, Default)]
struct Compiling(Arc<AtomicBool>);

/// As of the last frame drawn.
pub fn is_compiling_shaders(world: &World) -> bool {
    world.get_resource::<Compiling>().is_some_and(|compiling| compiling.0.load(Ordering::Relaxed))
}

fn note_compiling(pipelines: Res<PipelineCache>, compiling: Res<Compiling>) {
    compiling.0.store(pipelines.waiting_pipelines().next().is_some(), Ordering::Relaxed);
}
