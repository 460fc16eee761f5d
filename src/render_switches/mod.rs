//! Brings the render plugins into the game, and gives them their settings.

mod freeze;
mod memory_panel;
mod probes;
mod stock_culling;
#[cfg(test)]
pub mod tests;
mod views_panel;

use bevy::prelude::*;
use tiltlab_render::lod::{Lod, LodMode};
use tiltlab_render::material_batching::MaterialBatching;
use tiltlab_render::sphere_tree::SphereTreeCulling;
use tiltlab_render::texture_dedup::TextureDedup;
use tiltlab_render::viewpoint::ViewpointPlugin;
use tiltlab_render::{LodPlugin, MaterialBatchingPlugin, SphereTreePlugin, TextureDedupPlugin};

use crate::quality::Quality;
use crate::schedule::FrameSystems;
use crate::settings::{Culling, Detail, Settings, Toggle};

pub fn plugin(app: &mut App) {
    app.add_plugins((
        TextureDedupPlugin,
        MaterialBatchingPlugin,
        LodPlugin,
        SphereTreePlugin,
        ViewpointPlugin,
    ))
    .add_plugins((
        stock_culling::plugin,
        probes::plugin,
        memory_panel::plugin,
        views_panel::plugin,
        freeze::plugin,
    ))
    .add_systems(
        Update,
        apply
            .run_if(resource_changed::<Settings>.or_eager(resource_changed::<Quality>))
            .in_set(FrameSystems::Present),
    );
}

fn apply(
    settings: Res<Settings>,
    quality: Res<Quality>,
    mut textures: ResMut<TextureDedup>,
    mut batching: ResMut<MaterialBatching>,
    mut lod: ResMut<Lod>,
    mut sphere_tree: ResMut<SphereTreeCulling>,
) {
    textures.set_if_neq(TextureDedup {
        dedup: settings.texture_dedup == Toggle::On,
        packing: settings.texture_packing == Toggle::On,
        budget: settings.texture_budget.0.map(|mebibytes| u64::from(mebibytes) << 20),
    });
    batching.set_if_neq(MaterialBatching(settings.batching == Toggle::On));
    let mode = match settings.lod {
        Detail::Off => LodMode::Off,
        // Meshes that the GPU culls are in no view's list, so nothing can be swapped there.
        Detail::On if settings.culling != Culling::Gpu => LodMode::PerView,
        Detail::On | Detail::Ranges => LodMode::Ranges,
    };
    lod.set_if_neq(Lod { mode, pixel_error: quality.lod_error });
    sphere_tree.set_if_neq(SphereTreeCulling(settings.culling == Culling::SphereTree));
}
