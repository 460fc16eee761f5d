//! Listens in on Bevy's draw functions.

use std::any::TypeId;
use std::sync::Mutex;

use bevy::core_pipeline::core_3d::{AlphaMask3d, Opaque3d, Transparent3d};
use bevy::pbr::{
    MaterialBindGroupIndex, PreparedMaterial, RenderMaterialInstances, RenderMeshInstances, Shadow,
};
use bevy::prelude::*;
use bevy::render::batching::gpu_preprocessing::IndirectParametersBuffers;
use bevy::render::erased_render_asset::ErasedRenderAssets;
use bevy::render::mesh::{RenderMesh, RenderMeshBufferInfo};
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_phase::{
    Draw, DrawError, DrawFunctions, PhaseItem, PhaseItemExtraIndex, TrackedRenderPass,
};
use bevy::render::renderer::RenderContext;

use super::readback::{IndirectDraw, Readback};
use super::{Drawn, PassCounts};

/// The draws of this frame, if it is being counted.
#[derive(Resource, Default)]
pub struct DrawLog(pub Option<Mutex<Draws>>);

#[derive(Default)]
pub struct Draws {
    list: Vec<LoggedDraw>,
    /// How many of them have had their arguments copied.
    kept: usize,
    readback: Readback,
}

struct LoggedDraw {
    shadow: bool,
    view: Entity,
    /// `None` if the draw binds no material.
    material: Option<(TypeId, MaterialBindGroupIndex)>,
    arguments: Arguments,
}

enum Arguments {
    Direct(Drawn),
    Indirect(IndirectDraw),
}

pub fn wrap_draw_functions(world: &mut World) {
    fn wrap<P: PhaseItem>(world: &World) {
        let mut functions = world.resource::<DrawFunctions<P>>().write();
        let plain = std::mem::take(&mut functions.draw_functions);
        functions.draw_functions =
            plain.into_iter().map(|draw| Box::new(Logged(draw)) as Box<dyn Draw<P>>).collect();
    }
    wrap::<Opaque3d>(world);
    wrap::<AlphaMask3d>(world);
    wrap::<Transparent3d>(world);
    wrap::<Shadow>(world);
}

struct Logged<P>(Box<dyn Draw<P>>);

impl<P: PhaseItem> Draw<P> for Logged<P> {
    fn prepare(&mut self, world: &World) {
        self.0.prepare(world);
    }

    fn draw<'w>(
        &mut self,
        world: &'w World,
        pass: &mut TrackedRenderPass<'w>,
        view: Entity,
        item: &P,
    ) -> Result<(), DrawError> {
        if let Some(log) = &world.resource::<DrawLog>().0 {
            log.lock().unwrap().list.extend(describe(world, view, item));
        }
        self.0.draw(world, pass, view, item)
    }
}

/// `None` for what is not a mesh.
fn describe<P: PhaseItem>(world: &World, view: Entity, item: &P) -> Option<LoggedDraw> {
    let entity = item.main_entity();
    let mesh = world.resource::<RenderMeshInstances>().mesh_asset_id(entity)?;
    let mesh = world.resource::<RenderAssets<RenderMesh>>().get(mesh)?;
    let (indexed, vertices) = match mesh.buffer_info {
        RenderMeshBufferInfo::Indexed { count, .. } => (true, count),
        RenderMeshBufferInfo::NonIndexed => (false, mesh.vertex_count),
    };
    let arguments = match item.extra_index() {
        PhaseItemExtraIndex::IndirectParametersIndex { range, batch_set_index } => {
            Arguments::Indirect(IndirectDraw {
                phase: TypeId::of::<P>(),
                indexed,
                range,
                batch_set: batch_set_index.map(u32::from),
                copies: None,
            })
        }
        _ => Arguments::Direct(Drawn::one_draw(vertices, item.batch_range().len() as u32)),
    };
    let id = world.resource::<RenderMaterialInstances>().instances.get(&entity)?.asset_id;
    let material = world.resource::<ErasedRenderAssets<PreparedMaterial>>().get(id)?;
    let shadow = TypeId::of::<P>() == TypeId::of::<Shadow>();
    let depth_only = shadow && material.properties.alpha_mode == AlphaMode::Opaque;
    Some(LoggedDraw {
        shadow,
        view,
        material: (!depth_only).then_some((id.type_id(), material.binding.group)),
        arguments,
    })
}

/// Bevy rewrites the indirect arguments for every view, so each view's are copied as soon as it has drawn.
pub fn keep_arguments(
    log: Res<DrawLog>,
    buffers: Option<Res<IndirectParametersBuffers>>,
    mut context: RenderContext,
) {
    let (Some(log), Some(buffers)) = (&log.0, buffers) else { return };
    let Draws { list, kept, readback } = &mut *log.lock().unwrap();
    let indirect = list[*kept..].iter_mut().filter_map(|draw| match &mut draw.arguments {
        Arguments::Indirect(indirect) => Some(indirect),
        Arguments::Direct(_) => None,
    });
    readback.copy(indirect, &buffers, &mut context);
    *kept = list.len();
}

impl Draws {
    pub fn count(&mut self, world: &World, shadow: bool) -> PassCounts {
        let mut counts = PassCounts { draw_calls: 0, material_switches: 0, drawn: Some(Drawn::default()) };
        let mut bound = None;
        for draw in self.list.iter().filter(|draw| draw.shadow == shadow) {
            counts.draw_calls += 1;
            if let Some(material) = draw.material {
                counts.material_switches +=
                    u64::from(bound.replace((draw.view, material)) != Some((draw.view, material)));
            }
            let drawn = match &draw.arguments {
                Arguments::Direct(drawn) => Some(*drawn),
                Arguments::Indirect(indirect) => self.readback.drawn(indirect, world.resource()),
            };
            counts.drawn = counts.drawn.zip(drawn).map(|(sum, more)| sum + more);
        }
        counts
    }
}
