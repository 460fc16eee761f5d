//! Counts what the renderer really draws, whichever optimisations are on.
//!
//! Counting reads draw arguments back from the GPU and waits for them, so it happens only when asked for.

mod draws;
mod readback;

use std::sync::{Arc, Mutex};

use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{TextureDescriptor, TextureUsages};
use bevy::render::texture::GpuImage;
use bevy::render::{Render, RenderApp, RenderDebugFlags, RenderSystems};

use draws::DrawLog;

/// Give these to `RenderPlugin::debug_flags`. Without them, indirect draws can't be read back, and
/// [`PassCounts::drawn`] is `None`.
pub const DEBUG_FLAGS: RenderDebugFlags = RenderDebugFlags::ALLOW_COPIES_FROM_INDIRECT_PARAMETERS;

pub struct RenderCountersPlugin;

impl Plugin for RenderCountersPlugin {
    fn build(&self, app: &mut App) {
        let counters = RenderCounters::default();
        app.insert_resource(counters.clone());
        app.sub_app_mut(RenderApp)
            .insert_resource(counters)
            .init_resource::<DrawLog>()
            .add_systems(Core3d, draws::keep_arguments.after(Core3dSystems::MainPass))
            .add_systems(Render, draws::wrap_draw_functions.run_if(run_once).before(RenderSystems::Render))
            .add_systems(
                Render,
                (
                    begin.before(RenderSystems::Render),
                    finish.after(RenderSystems::Render).before(RenderSystems::Cleanup),
                ),
            );
    }
}

/// Asks for a frame to be counted, and holds the last answer.
#[derive(Resource, Clone, Default)]
pub struct RenderCounters(Arc<Mutex<Exchange>>);

#[derive(Default)]
struct Exchange {
    wanted: bool,
    latest: Option<FrameCounts>,
}

impl RenderCounters {
    /// Counts the next frame that is drawn.
    pub fn request(&self) {
        self.0.lock().unwrap().wanted = true;
    }

    pub fn latest(&self) -> Option<FrameCounts> {
        self.0.lock().unwrap().latest
    }
}

/// One frame's 3D meshes, over all views. Interface and gizmos are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameCounts {
    pub main: PassCounts,
    pub shadow: PassCounts,
    /// The textures on the GPU that are only sampled, and their bytes with mipmaps.
    pub textures: usize,
    pub texture_bytes: u64,
}

impl FrameCounts {
    pub fn draw_calls(&self) -> u64 {
        self.main.draw_calls + self.shadow.draw_calls
    }

    pub fn material_switches(&self) -> u64 {
        self.main.material_switches + self.shadow.material_switches
    }

    pub fn drawn(&self) -> Option<Drawn> {
        Some(self.main.drawn? + self.shadow.drawn?)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassCounts {
    /// The commands issued. A multi-draw is one.
    pub draw_calls: u64,
    /// The draws whose material's bind group is not that of the draw before.
    pub material_switches: u64,
    pub drawn: Option<Drawn>,
}

/// What is left of the draw calls after any culling on the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Drawn {
    /// The draws with at least one instance, counting each part of a multi-draw.
    pub sub_draws: u64,
    pub triangles: u64,
}

impl Drawn {
    fn one_draw(vertices: u32, instances: u32) -> Self {
        Self { sub_draws: (instances > 0).into(), triangles: u64::from(vertices / 3) * u64::from(instances) }
    }
}

impl std::ops::Add for Drawn {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { sub_draws: self.sub_draws + other.sub_draws, triangles: self.triangles + other.triangles }
    }
}

fn begin(counters: Res<RenderCounters>, mut log: ResMut<DrawLog>) {
    log.0 = std::mem::take(&mut counters.0.lock().unwrap().wanted).then(Mutex::default);
}

fn finish(world: &mut World) {
    let Some(log) = world.resource_mut::<DrawLog>().0.take() else { return };
    let mut log = log.into_inner().unwrap();
    let images = world.resource::<RenderAssets<GpuImage>>().iter().map(|(_, image)| image);
    let (texture_bytes, textures) = resident(
        images.filter(|image| !image.texture_descriptor.usage.contains(TextureUsages::RENDER_ATTACHMENT)),
    );
    let counts = FrameCounts {
        main: log.count(world, false),
        shadow: log.count(world, true),
        textures,
        texture_bytes,
    };
    world.resource::<RenderCounters>().0.lock().unwrap().latest = Some(counts);
}

/// The bytes of the textures behind `images`, counting each texture once, and the number of those.
pub fn resident<'a>(images: impl IntoIterator<Item = &'a GpuImage>) -> (u64, usize) {
    let textures: HashMap<_, _> = images
        .into_iter()
        .map(|image| (image.texture.id(), texture_bytes(&image.texture_descriptor)))
        .collect();
    (textures.values().sum(), textures.len())
}

fn texture_bytes(texture: &TextureDescriptor) -> u64 {
    let levels = (0..texture.mip_level_count).filter_map(|level| texture.mip_level_size(level));
    levels.map(|size| texture.format.theoretical_memory_footprint(size)).sum()
}
