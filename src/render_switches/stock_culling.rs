//! The values of `culling` that are Bevy's own: on the GPU, and none.

use bevy::camera::visibility::{NoCpuCulling, NoFrustumCulling};
use bevy::prelude::*;

use crate::schedule::FrameSystems;
use crate::settings::{Culling, Settings};

pub fn plugin(app: &mut App) {
    let off = |settings: Res<Settings>| settings.culling == Culling::Off;
    app.add_systems(
        Update,
        (on_gpu.pipe(mark::<NoCpuCulling>), off.pipe(mark::<NoFrustumCulling>)).after(FrameSystems::Present),
    );
}

/// Bevy tells only the views that exist of a mesh that the GPU culls. So for one frame after a camera or its
/// shadows appear, the CPU culls, and then the meshes are announced afresh.
fn on_gpu(
    settings: Res<Settings>,
    new_views: Query<(), Or<(Added<Camera>, Changed<DirectionalLight>)>>,
) -> bool {
    settings.culling == Culling::Gpu && new_views.is_empty()
}

fn mark<C: Component + Default>(
    In(wanted): In<bool>,
    mut commands: Commands,
    unmarked: Query<Entity, (With<Mesh3d>, Without<C>)>,
    marked: Query<Entity, With<C>>,
) {
    if wanted {
        commands.try_insert_batch(unmarked.iter().map(|entity| (entity, C::default())).collect::<Vec<_>>());
    } else {
        marked.iter().for_each(|entity| _ = commands.entity(entity).try_remove::<C>());
    }
}
