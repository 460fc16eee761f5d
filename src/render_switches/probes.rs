//! What the render plugins report to the DebugWindow: the value in force, their counters and their cost.

use bevy::camera::visibility::{NoCpuCulling, NoFrustumCulling};
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use tiltlab_profiler::widgets::{bytes, count};
use tiltlab_profiler::{FrameLog, Part};
use tiltlab_render::counters::RenderCounters;
use tiltlab_render::lod::{Lod, LodChains, LodDiagnostics, LodMode};
use tiltlab_render::material_batching::{Batch, Batches, EqualMaterials, MaterialBatching};
use tiltlab_render::mesh_splitting::SplitMeshes;
use tiltlab_render::sphere_tree::{CullingDiagnostics, SphereIndex};
use tiltlab_render::texture_dedup::SharedTextures;
use tiltlab_render::{LeftAlone, OptimiseSystems};

use crate::settings::{Culling, Detail, Settings, SwitchStatus, Toggle, add_probe};

pub fn plugin(app: &mut App) {
    for set in
        [OptimiseSystems::Notice, OptimiseSystems::Index, OptimiseSystems::Cull, OptimiseSystems::Select]
    {
        app.world_mut().resource_mut::<FrameLog>().count_set(Part::Culling, PostUpdate, set);
    }
    add_probe(app, "texture_dedup", "tiltlab_render::texture_dedup", texture_dedup);
    add_probe(app, "texture_packing", "", texture_packing);
    add_probe(app, "batching", "tiltlab_render::material_batching", batching);
    add_probe(app, "lod", "tiltlab_render::lod", lod);
    add_probe(app, "culling", "tiltlab_render::sphere_tree", culling);
}

fn spelt(on: bool) -> String {
    if on { Toggle::On } else { Toggle::Off }.to_string()
}

fn many(number: usize) -> String {
    count(number as u64)
}

/// A figure from the renderer's last count.
fn counted(
    counters: &RenderCounters,
    figure: impl Fn(tiltlab_render::counters::FrameCounts) -> Option<String>,
) -> String {
    counters.latest().and_then(figure).unwrap_or_else(|| "unavailable".into())
}

fn texture_dedup(shared: Res<SharedTextures>, counters: Res<RenderCounters>) -> SwitchStatus {
    let pictures: HashSet<_> = shared.views.values().map(|view| (view.allocation, view.layer)).collect();
    SwitchStatus {
        in_force: shared.in_force.map(|switches| spelt(switches.dedup)),
        counters: vec![
            ("copies saved", many(shared.views.len() - pictures.len())),
            ("on the GPU", counted(&counters, |counts| Some(bytes(counts.texture_bytes)))),
        ],
        cost: None,
    }
}

fn texture_packing(shared: Res<SharedTextures>, counters: Res<RenderCounters>) -> SwitchStatus {
    let arrays: HashSet<_> =
        shared.views.values().filter(|view| view.layer > 0).map(|view| view.allocation).collect();
    SwitchStatus {
        in_force: shared.in_force.map(|switches| spelt(switches.packing)),
        counters: vec![
            ("arrays", many(arrays.len())),
            ("allocations", counted(&counters, |counts| Some(many(counts.textures)))),
        ],
        cost: None,
    }
}

fn batching(
    switch: Res<MaterialBatching>,
    state: Res<Batches>,
    equal: Res<EqualMaterials>,
    batches: Query<&Batch>,
    counters: Res<RenderCounters>,
) -> SwitchStatus {
    let settled = !state.is_busy() && (switch.0 || batches.is_empty());
    SwitchStatus {
        in_force: settled.then(|| spelt(switch.0)),
        counters: vec![
            ("meshes merged", many(batches.iter().map(Batch::members).sum())),
            ("batches", many(batches.count())),
            ("materials merged", many(equal.0)),
            ("draw calls", counted(&counters, |counts| Some(count(counts.draw_calls())))),
        ],
        cost: Some(bytes(batches.iter().map(Batch::bytes).sum::<usize>() as u64)),
    }
}

fn lod(
    lod: Res<Lod>,
    settings: Res<Settings>,
    (chains, split): (Res<LodChains>, Res<SplitMeshes>),
    chosen: Res<LodDiagnostics>,
    counters: Res<RenderCounters>,
) -> SwitchStatus {
    let value = match lod.mode {
        LodMode::Off => Detail::Off,
        LodMode::Ranges if settings.lod == Detail::Ranges => Detail::Ranges,
        LodMode::PerView | LodMode::Ranges => Detail::On,
    };
    let triangles = counted(&counters, |counts| counts.drawn().map(|drawn| count(drawn.triangles)));
    let mut figures = vec![("triangles", triangles)];
    if lod.mode == LodMode::PerView {
        figures.extend([
            ("simplified", many(chosen.at_level[1..].iter().sum())),
            ("dropped", many(chosen.dropped)),
        ]);
    }
    SwitchStatus {
        in_force: (!chains.is_busy() && !split.is_busy()).then(|| value.to_string()),
        counters: figures,
        cost: Some(bytes(chains.bytes() as u64)),
    }
}

fn culling(
    index: Res<SphereIndex>,
    culled: Res<CullingDiagnostics>,
    split: Res<SplitMeshes>,
    on_gpu: Query<(), With<NoCpuCulling>>,
    unculled: Query<(), (With<NoFrustumCulling>, Without<LeftAlone>)>,
) -> SwitchStatus {
    let value = match () {
        _ if index.meshes() > 0 => Culling::SphereTree,
        _ if !on_gpu.is_empty() => Culling::Gpu,
        _ if !unculled.is_empty() => Culling::Off,
        _ => Culling::Stock,
    };
    SwitchStatus {
        in_force: (!split.is_busy()).then(|| value.to_string()),
        counters: vec![
            ("in the tree", many(index.meshes())),
            ("spheres tested", many(culled.spheres_tested)),
            ("found", many(culled.found)),
        ],
        cost: Some(bytes(index.bytes() as u64)),
    }
}
