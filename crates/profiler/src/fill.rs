//! Opaque rectangles with a shader of their own. egui's samples a texture, converts colours and blends for every
//! pixel, and on a software renderer the window's background alone would cost as much as a whole scene.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_phase::TrackedRenderPass;
use bevy::render::render_resource::RenderPipeline;
use bevy::render::renderer::RenderDevice;
use bevy::render::sync_world::RenderEntity;
use bevy_egui::egui::{self, Color32, PaintCallbackInfo};
use bevy_egui::render::{EguiBevyPaintCallback, EguiBevyPaintCallbackImpl, EguiPipelineKey};

/// One triangle covers the viewport. The instance's number is the colour, which saves a buffer.
const SHADER: &str = "
struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

@vertex fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) srgb: u32) -> Corner {
    let place = vec2f(vec2u(corner & 1, corner >> 1)) * 4.0 - 1.0;
    let color = unpack4x8unorm(srgb).rgb;
    let linear = select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
    return Corner(vec4f(place, 0.0, 1.0), vec4f(linear, 1.0));
}

@fragment fn fragment(corner: Corner) -> @location(0) vec4f {
    return corner.color;
}";

pub(crate) fn fill(rect: egui::Rect, color: Color32) -> egui::Shape {
    EguiBevyPaintCallback::new_paint_callback(rect, Fill(color)).into()
}

struct Fill(Color32);

#[derive(Resource, Default)]
struct Pipelines(HashMap<EguiPipelineKey, RenderPipeline>);

impl EguiBevyPaintCallbackImpl for Fill {
    fn update(&self, _: PaintCallbackInfo, _: RenderEntity, key: EguiPipelineKey, world: &mut World) {
        let device = world.resource::<RenderDevice>().clone();
        world.get_resource_or_init::<Pipelines>().0.entry(key).or_insert_with(|| pipeline(&device, key));
    }

    fn render<'pass>(
        &self,
        _: PaintCallbackInfo,
        pass: &mut TrackedRenderPass<'pass>,
        _: RenderEntity,
        key: EguiPipelineKey,
        world: &'pass World,
    ) {
        if let Some(pipeline) = world.get_resource::<Pipelines>().and_then(|pipelines| pipelines.0.get(&key))
        {
            let srgb = u32::from_le_bytes([self.0.r(), self.0.g(), self.0.b(), 0]);
            pass.set_render_pipeline(pipeline);
            pass.draw(0..3, srgb..srgb + 1);
        }
    }
}

fn pipeline(device: &RenderDevice, key: EguiPipelineKey) -> RenderPipeline {
    let (label, source) = (Some("profiler fill"), wgpu::ShaderSource::Wgsl(SHADER.into()));
    let module = &device.create_and_validate_shader_module(wgpu::ShaderModuleDescriptor { label, source });
    let targets = &[Some(key.target_format.into())];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: default(),
            targets,
        }),
        primitive: default(),
        depth_stencil: None,
        multisample: default(),
        multiview_mask: None,
        cache: None,
    })
}
