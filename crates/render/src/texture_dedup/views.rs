//! In the render world, makes each shared image a view of one layer of its allocation, with its own sampler.

use bevy::image::ImageSampler;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::erased_render_asset::prepare_erased_assets;
use bevy::render::render_asset::{RenderAssets, prepare_assets};
use bevy::render::render_resource::{DefaultImageSampler, TextureViewDescriptor, TextureViewDimension};
use bevy::render::renderer::RenderDevice;
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, Render, RenderSystems};

use super::{SharedTextures, View};
use crate::simple_shading::{FullMaterial, SimpleMaterial};

pub fn plugin(render_app: &mut SubApp) {
    let create = create
        .in_set(RenderSystems::PrepareAssets)
        .after(prepare_assets::<GpuImage>)
        .before(prepare_erased_assets::<MeshMaterial3d<StandardMaterial>>)
        .before(prepare_erased_assets::<MeshMaterial3d<SimpleMaterial>>)
        .before(prepare_erased_assets::<MeshMaterial3d<FullMaterial>>);
    render_app.init_resource::<Views>().add_systems(ExtractSchedule, extract).add_systems(Render, create);
}

#[derive(Resource, Default)]
struct Views {
    all: HashMap<AssetId<Image>, View>,
    to_create: Vec<AssetId<Image>>,
}

/// Outdated images go before Bevy prepares any, or it would write new pixels into a shared texture.
fn extract(
    shared: Extract<Res<SharedTextures>>,
    mut views: ResMut<Views>,
    mut images: ResMut<RenderAssets<GpuImage>>,
) {
    if !shared.is_changed() {
        return;
    }
    let old = std::mem::replace(&mut views.all, shared.views.clone());
    for &id in old.keys().chain(shared.views.keys()).filter(|&id| old.get(id) != shared.views.get(id)) {
        images.remove(id);
        views.to_create.push(id);
    }
}

fn create(
    mut views: ResMut<Views>,
    mut images: ResMut<RenderAssets<GpuImage>>,
    device: Res<RenderDevice>,
    default_sampler: Res<DefaultImageSampler>,
) {
    let Views { all, to_create } = &mut *views;
    to_create.retain(|&id| {
        let Some(view) = all.get(&id) else { return false };
        let Some(mut image) = images.get(view.allocation).cloned() else { return true };
        image.texture_view = image.texture.create_view(&TextureViewDescriptor {
            dimension: Some(TextureViewDimension::D2),
            base_array_layer: view.layer,
            array_layer_count: Some(1),
            ..default()
        });
        image.sampler = match &view.sampler {
            ImageSampler::Default => (**default_sampler).clone(),
            ImageSampler::Descriptor(sampler) => device.create_sampler(&sampler.as_wgpu()),
        };
        images.insert(id, image);
        false
    });
}
