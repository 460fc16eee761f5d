//! One GPU copy of each distinct picture, whatever its path, file or encoding.
//!
//! The app's images and materials stay as they are. The plugin stops Bevy from uploading the images that
//! standard materials use, uploads the distinct pictures itself, and makes each image a view of one. Small
//! pictures share an array, and a budget drops the largest mipmaps of those with the most texels to spare.

mod decode;
mod density;
mod plan;
mod share;
mod views;

use bevy::asset::AssetEventSystems;
use bevy::image::ImageSampler;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::RenderApp;

pub use decode::{DecodedTextures, TextureRequest, TextureSource};

pub struct TextureDedupPlugin;

impl Plugin for TextureDedupPlugin {
    fn build(&self, app: &mut App) {
        let share = share::share.after(TransformSystems::Propagate).before(AssetEventSystems);
        app.init_resource::<TextureDedup>()
            .init_resource::<SharedTextures>()
            .init_resource::<Copies>()
            .add_systems(PostUpdate, share);
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            views::plugin(render_app);
        }
    }
}

/// The switches. Each works without the others.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureDedup {
    pub dedup: bool,
    pub packing: bool,
    /// In bytes, for the textures that the plugin uploads. Only textures with mipmaps can shrink.
    pub budget: Option<u64>,
}

impl Default for TextureDedup {
    fn default() -> Self {
        Self { dedup: true, packing: true, budget: None }
    }
}

/// Where an image's pixels are on the GPU.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The image that was uploaded.
    pub allocation: AssetId<Image>,
    pub layer: u32,
    /// As uploaded, which the budget may have made smaller.
    pub size: UVec2,
    /// Of the layer, with its mipmaps.
    pub bytes: u64,
    sampler: ImageSampler,
}

/// The images that the plugin has taken over.
#[derive(Resource, Default, PartialEq)]
pub struct SharedTextures {
    pub views: HashMap<AssetId<Image>, View>,
    first_like: HashMap<AssetId<Image>, AssetId<Image>>,
    /// The switches that the views follow. `None` before the first frame.
    pub in_force: Option<TextureDedup>,
}

impl SharedTextures {
    /// The first image with the same pixels, colour space and sampler.
    pub fn first_like(&self, image: AssetId<Image>) -> AssetId<Image> {
        self.first_like.get(&image).copied().unwrap_or(image)
    }
}

/// The images that were never decoded, each with the one that has its pixels.
#[derive(Resource, Default)]
struct Copies(HashMap<AssetId<Image>, Handle<Image>>);

/// The textures that every standard material has, whatever Bevy's features.
pub(crate) fn texture_slots(material: &mut StandardMaterial) -> [&mut Option<Handle<Image>>; 6] {
    [
        &mut material.base_color_texture,
        &mut material.emissive_texture,
        &mut material.metallic_roughness_texture,
        &mut material.normal_map_texture,
        &mut material.occlusion_texture,
        &mut material.depth_map,
    ]
}

fn textures_of(material: &StandardMaterial) -> impl Iterator<Item = AssetId<Image>> + use<> {
    texture_slots(&mut material.clone()).map(|slot| slot.as_ref().map(Handle::id)).into_iter().flatten()
}
