//! Draws egui's meshes into the screen. `bevy_egui` keeps the textures and the transform; its own pass can only
//! draw into Bevy's texture. Paint callbacks are not run.

use std::ops::Range;

use bevy::asset::{AssetEventSystems, load_internal_asset, uuid_handle};
use bevy::camera::visibility::RenderLayers;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::camera::CameraRenderGraph;
use bevy::render::extract_component::ExtractComponent;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderContext, RenderDevice, RenderQueue, ViewQuery};
use bevy::render::sync_world::MainEntity;
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy_egui::egui::epaint::{ClippedPrimitive, Primitive, TextureId, Vertex};
use bevy_egui::render::systems::{EguiTextureBindGroups, EguiTextureId, EguiTransforms};
use bevy_egui::render::{EguiCameraView, EguiPipeline, EguiPipelineKey};
use bevy_egui::{EguiPixelsPerPoint, EguiPostUpdateSet, EguiRenderOutput};
use strum::VariantArray;

use super::Screen;
use super::pens::{self, Pen};

const SHADER: Handle<Shader> = uuid_handle!("b8e4a9d2-17c3-4f65-8d20-3a5c9e71f4b8");

/// By then the shaders and the font's texture have arrived.
const WARMING_FRAMES: u8 = 4;

pub fn plugin(app: &mut App) {
    load_internal_asset!(app, SHADER, "interface.wgsl", Shader::from_wgsl);
    // A new glyph then reaches the GPU in the frame that first shows it.
    app.configure_sets(PostUpdate, EguiPostUpdateSet::PostProcessOutput.before(AssetEventSystems));
    app.sub_app_mut(RenderApp)
        .init_resource::<Painting>()
        .add_systems(Render, prepare.in_set(RenderSystems::PhaseSort))
        .add_systems(PaintInterface, (paint, tiltlab_profiler::end_pass("interface")).chain());
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct PaintInterface;

/// The camera whose target is the screen. It draws its egui context and nothing else.
#[derive(Component, Clone, Default, ExtractComponent)]
#[require(Camera, Projection, RenderLayers::none(), Msaa::Off, CameraRenderGraph::new(PaintInterface))]
pub struct Interface;

#[derive(Resource)]
struct Painting {
    vertices: RawBufferVec<Vertex>,
    indices: RawBufferVec<u32>,
    strokes: Vec<Stroke>,
    pipelines: HashMap<(TextureFormat, Pen), CachedRenderPipelineId>,
}

impl Default for Painting {
    fn default() -> Self {
        Self {
            vertices: RawBufferVec::new(BufferUsages::VERTEX),
            indices: RawBufferVec::new(BufferUsages::INDEX),
            strokes: Vec::new(),
            pipelines: HashMap::new(),
        }
    }
}

struct Stroke {
    indices: Range<u32>,
    pen: Pen,
    texture: TextureId,
    /// In pixels.
    clip: URect,
}

fn pipeline(stock: &EguiPipeline, target_format: TextureFormat, pen: Pen) -> RenderPipelineDescriptor {
    let mut pipeline = stock.specialize(EguiPipelineKey { target_format });
    let fragment = pipeline.fragment.as_mut().expect("it draws colours");
    fragment.shader = SHADER;
    match pen {
        Pen::Textured => fragment.shader_defs.push("TEXTURED".into()),
        Pen::Plain => {}
        Pen::Opaque => fragment.targets = vec![Some(target_format.into())],
    }
    pipeline
}

fn prepare(
    screen: If<Res<Screen>>,
    camera: Single<&EguiCameraView, With<Interface>>,
    mut outputs: Query<(&mut EguiRenderOutput, &EguiPixelsPerPoint)>,
    mut painting: ResMut<Painting>,
    (stock, cache): (Res<EguiPipeline>, Res<PipelineCache>),
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    mut warming: Local<u8>,
) {
    let Painting { vertices, indices, strokes, pipelines } = &mut *painting;
    for &pen in Pen::VARIANTS {
        let queue = || cache.queue_render_pipeline(pipeline(&stock, screen.format(), pen));
        pipelines.entry((screen.format(), pen)).or_insert_with(queue);
    }
    vertices.clear();
    indices.clear();
    strokes.clear();
    let Ok((mut output, scale)) = outputs.get_mut(camera.0) else { return };
    for ClippedPrimitive { clip_rect, primitive } in output.paint_jobs.drain(..) {
        let [min, max] = [clip_rect.min, clip_rect.max]
            .map(|corner| (Vec2::new(corner.x, corner.y) * scale.pixels_per_point).round())
            .map(|corner| corner.as_uvec2().min(screen.size()));
        let (Primitive::Mesh(mesh), true) = (primitive, min.cmplt(max).all()) else { continue };
        let (first_vertex, mut end) = (vertices.len() as u32, indices.len() as u32);
        for (pen, count) in pens::runs(&mesh) {
            end += count;
            strokes.push(Stroke {
                indices: end - count..end,
                pen,
                texture: mesh.texture_id,
                clip: URect { min, max },
            });
        }
        indices.extend(mesh.indices.iter().map(|index| first_vertex + index));
        vertices.extend(mesh.vertices);
    }
    // A driver finishes a shader at its first draw, which for some pens would be at the first menu.
    if *warming < WARMING_FRAMES && !indices.is_empty() {
        *warming += 1;
        let unseen = |&pen| Stroke { indices: 0..3, pen, texture: default(), clip: default() };
        strokes.extend(Pen::VARIANTS.iter().map(unseen));
    }
    vertices.write_buffer(&device, &queue);
    indices.write_buffer(&device, &queue);
}

fn paint(
    camera: ViewQuery<&MainEntity>,
    screen: If<Res<Screen>>,
    painting: Res<Painting>,
    (textures, transforms): (Res<EguiTextureBindGroups>, Res<EguiTransforms>),
    cache: Res<PipelineCache>,
    mut context: RenderContext,
) {
    let camera = *camera.into_inner();
    // With nothing to paint, the pass still clears a screen that no view has drawn in.
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("interface"),
        color_attachments: &[Some(screen.attachment())],
        ..default()
    });
    let (Some(vertices), Some(indices), Some((_, transform)), Some(&offset)) = (
        painting.vertices.buffer(),
        painting.indices.buffer(),
        &transforms.bind_group,
        transforms.offsets.get(&camera),
    ) else {
        return;
    };
    pass.set_bind_group(0, transform, &[offset]);
    pass.set_vertex_buffer(0, vertices.slice(..));
    pass.set_index_buffer(indices.slice(..), IndexFormat::Uint32);
    for Stroke { indices, pen, texture, clip } in &painting.strokes {
        let texture = textures.get(&match *texture {
            TextureId::Managed(id) => EguiTextureId::Managed(camera, id),
            TextureId::User(id) => EguiTextureId::User(id),
        });
        let pipeline =
            painting.pipelines.get(&(screen.format(), *pen)).and_then(|&id| cache.get_render_pipeline(id));
        let (Some((texture, _)), Some(pipeline)) = (texture, pipeline) else { continue };
        pass.set_render_pipeline(pipeline);
        pass.set_scissor_rect(clip.min.x, clip.min.y, clip.width(), clip.height());
        pass.set_bind_group(1, texture, &[]);
        pass.draw_indexed(indices.clone(), 0, 0..1);
    }
}
