//! Brings a view's picture to the screen: tone-mapped if it is HDR, and stretched if it is smaller.
//!
//! Bevy's own tone mapping covers the whole texture, so in split screen it would map the first view four times.

use bevy::asset::{load_internal_asset, uuid_handle};
use bevy::core_pipeline::upscaling::upscaling;
use bevy::core_pipeline::{Core3d, Core3dSystems, FullscreenShader};
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_resource::binding_types::{sampler, texture_2d};
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderContext, RenderDevice, ViewQuery};
use bevy::render::view::ViewTarget;
use bevy::render::{Render, RenderApp, RenderStartup, RenderSystems};

use super::direct::Direct;
use super::{OnScreen, Screen};

const SHADER: Handle<Shader> = uuid_handle!("6f0b3c1e-52a7-4d0c-9a43-8c1d7e25b960");

pub fn plugin(app: &mut App) {
    load_internal_asset!(app, SHADER, "develop.wgsl", Shader::from_wgsl);
    app.sub_app_mut(RenderApp)
        .init_resource::<SpecializedRenderPipelines<Developer>>()
        .add_systems(RenderStartup, set_up)
        .add_systems(Render, choose_pipelines.in_set(RenderSystems::PrepareResources))
        .add_systems(Core3d, develop.after(Core3dSystems::PostProcess).before(upscaling));
}

#[derive(Resource)]
struct Developer {
    layout: BindGroupLayoutDescriptor,
    sampler: Sampler,
    vertex: VertexState,
}

#[derive(Component)]
struct Recipe(CachedRenderPipelineId);

fn set_up(mut commands: Commands, device: Res<RenderDevice>, fullscreen: Res<FullscreenShader>) {
    let bindings =
        (texture_2d(TextureSampleType::Float { filterable: true }), sampler(SamplerBindingType::Filtering));
    let smooth =
        SamplerDescriptor { mag_filter: FilterMode::Linear, min_filter: FilterMode::Linear, ..default() };
    commands.insert_resource(Developer {
        layout: BindGroupLayoutDescriptor::new(
            "develop",
            &BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, bindings),
        ),
        sampler: device.create_sampler(&smooth),
        vertex: fullscreen.to_vertex_state(),
    });
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    format: TextureFormat,
    hdr: bool,
    stretched: bool,
}

impl SpecializedRenderPipeline for Developer {
    type Key = Key;

    fn specialize(&self, Key { format, hdr, stretched }: Key) -> RenderPipelineDescriptor {
        let defs = [("HDR", hdr), ("STRETCHED", stretched)].into_iter().filter(|&(_, wanted)| wanted);
        RenderPipelineDescriptor {
            label: Some("develop".into()),
            layout: vec![self.layout.clone()],
            vertex: self.vertex.clone(),
            fragment: Some(FragmentState {
                shader: SHADER,
                shader_defs: defs.map(|(name, _)| name.into()).collect(),
                targets: vec![Some(format.into())],
                ..default()
            }),
            ..default()
        }
    }
}

fn choose_pipelines(
    mut commands: Commands,
    screen: If<Res<Screen>>,
    views: Query<(Entity, &ExtractedCamera), With<OnScreen>>,
    developer: Res<Developer>,
    cache: Res<PipelineCache>,
    mut pipelines: ResMut<SpecializedRenderPipelines<Developer>>,
) {
    for (entity, camera) in &views {
        let stretched = camera.physical_target_size != Some(screen.size());
        let key = Key { format: screen.format(), hdr: camera.hdr, stretched };
        commands.entity(entity).insert(Recipe(pipelines.specialize(&cache, &developer, key)));
    }
}

fn develop(
    view: ViewQuery<(&Recipe, &ExtractedCamera, &ViewTarget), Without<Direct>>,
    screen: If<Res<Screen>>,
    developer: Res<Developer>,
    cache: Res<PipelineCache>,
    mut context: RenderContext,
) {
    let (Recipe(id), camera, target) = view.into_inner();
    let (Some(pipeline), Some(viewport), Some(picture)) =
        (cache.get_render_pipeline(*id), &camera.viewport, camera.physical_target_size)
    else {
        return;
    };
    let [min, max] = [viewport.physical_position, viewport.physical_position + viewport.physical_size]
        .map(|corner| (corner * screen.size() / picture).min(screen.size()));
    let bindings = context.render_device().create_bind_group(
        "develop",
        &cache.get_bind_group_layout(&developer.layout),
        &BindGroupEntries::sequential((target.main_texture_view(), &developer.sampler)),
    );
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("develop"),
        color_attachments: &[Some(screen.attachment())],
        ..default()
    });
    pass.set_scissor_rect(min.x, min.y, max.x - min.x, max.y - min.y);
    pass.set_render_pipeline(pipeline);
    pass.set_bind_group(0, &bindings, &[]);
    pass.draw(0..3, 0..1);
}
