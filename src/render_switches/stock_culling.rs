//! The values of `culling` that are Bevy's own: on the GPU, and none.

use bevy::camera::visibility::{NoCpuCulling, NoFrustumCulling};
use bevy::light::CascadeShadowConfig;
use bevy::pbr::MeshUniform;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use tiltlab_render::LeftAlone;

use crate::schedule::FrameSystems;
use crate::settings::{Culling, Settings};
use crate::ui::Notices;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, choose.pipe(apply).after(FrameSystems::Present));
}

/// Without culling on the CPU, every view needs a record of every mesh in one buffer. Past the device's
/// limit Bevy would quit, so the CPU goes on culling.
fn choose(
    settings: Res<Settings>,
    meshes: Query<(), With<Mesh3d>>,
    cameras: Query<(), With<Camera3d>>,
    sun: Single<(&DirectionalLight, &CascadeShadowConfig)>,
    device: Res<RenderDevice>,
    mut notices: ResMut<Notices>,
    mut told: Local<bool>,
) -> Culling {
    let views = cameras.count() * if sun.0.shadow_maps_enabled { sun.1.bounds.len() } else { 1 };
    let bytes = (meshes.count() * views * size_of::<MeshUniform>()) as u64;
    let too_many = matches!(settings.culling, Culling::Gpu | Culling::Off)
        && bytes > device.limits().max_storage_buffer_binding_size;
    if too_many && !*told {
        notices.flash(format!(
            "This GPU can't hold so many meshes and views for culling={}, so the CPU culls.",
            settings.culling
        ));
    }
    *told = too_many;
    if too_many { Culling::Stock } else { settings.culling }
}

fn apply(
    In(culling): In<Culling>,
    new_views: Query<(), Or<(Added<Camera>, Changed<DirectionalLight>)>>,
    canvas: Res<crate::views::Canvas>,
    mut was_shown: Local<bool>,
    mut on_gpu: Marker<NoCpuCulling>,
    mut unculled: Marker<NoFrustumCulling>,
) {
    // Bevy tells only the views that exist of a mesh that the GPU culls. So for one frame after a camera or
    // its shadows appear, or the window is restored, the CPU culls, and then the meshes are announced afresh.
    let steady = std::mem::replace(&mut *was_shown, canvas.size.min_element() > 0);
    on_gpu.set(culling == Culling::Gpu && new_views.is_empty() && steady);
    unculled.set(culling == Culling::Off);
}

/// Puts a component on every mesh that isn't left alone, or on none.
#[derive(bevy::ecs::system::SystemParam)]
struct Marker<'w, 's, C: Component> {
    commands: Commands<'w, 's>,
    unmarked: Query<'w, 's, Entity, (With<Mesh3d>, Without<C>, Without<LeftAlone>)>,
    marked: Query<'w, 's, Entity, (With<C>, Without<LeftAlone>)>,
}

impl<C: Component + Default> Marker<'_, '_, C> {
    fn set(&mut self, wanted: bool) {
        if wanted {
            self.commands.try_insert_batch(
                self.unmarked.iter().map(|entity| (entity, C::default())).collect::<Vec<_>>(),
            );
        } else {
            self.marked.iter().for_each(|entity| _ = self.commands.entity(entity).try_remove::<C>());
        }
    }
}
