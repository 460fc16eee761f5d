//! Takes images over from Bevy, uploads what the plan says, and hands them back.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use bevy::asset::RenderAssetUsages;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::render::render_resource::{TextureDimension, TextureUsages};
use xxhash_rust::xxh3::Xxh3;

use super::density::Surfaces;
use super::plan::{self, Allocation, Content, Picture, Shape};
use super::{Copies, SharedTextures, TextureDedup, View, textures_of};

type ImageId = AssetId<Image>;

#[derive(Default)]
pub struct Custody {
    /// The images that Bevy no longer uploads.
    held: BTreeMap<ImageId, Held>,
    uploaded: HashMap<Allocation, Handle<Image>>,
    /// Those that the app has changed. It may well again, so they stay with Bevy.
    rewritten: HashSet<ImageId>,
    /// Those that will report a change only because they were handed back.
    handed_back: HashSet<ImageId>,
}

struct Held {
    content: Content,
    shape: Shape,
    usage: RenderAssetUsages,
}

pub fn share(
    switches: Res<TextureDedup>,
    mut images: ResMut<Assets<Image>>,
    mut events: MessageReader<AssetEvent<Image>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut copies: ResMut<Copies>,
    mut shared: ResMut<SharedTextures>,
    surfaces: Surfaces,
    mut custody: Local<Custody>,
) {
    if !(custody.note(events.read()) | switches.is_changed() | materials.is_changed() | images.is_changed()) {
        return;
    }
    let on = switches.dedup || switches.packing || switches.budget.is_some();
    let used = materials.iter().flat_map(|(_, material)| textures_of(material));
    // An image outlives its material by a frame or two, and handing it back would upload it for nothing.
    let lingering = custody.held.keys().copied().filter(|&id| images.contains(id));
    let wanted: BTreeSet<_> =
        used.chain(lingering).filter(|id| on && !custody.rewritten.contains(id)).collect();
    copies.0.retain(|&copy, original| {
        let stays = switches.dedup && wanted.contains(&copy);
        if !stays && images.contains(copy) {
            custody.fill(copy, original, &mut images);
        }
        stays
    });
    let changed = custody.hold_only(&wanted, &copies, &mut images);
    if !(changed || switches.is_changed() || switches.budget.is_some() && materials.is_changed()) {
        return;
    }

    let repeats = if switches.budget.is_some() { surfaces.repeats(&materials) } else { default() };
    let views = custody.upload(&switches, &repeats, &copies, &mut images);
    // A material's bind group keeps its old textures until the material is touched.
    let moved = |image: ImageId| views.get(&image) != shared.views.get(&image);
    let stale: Vec<_> =
        materials.iter().filter(|(_, material)| textures_of(material).any(moved)).map(|(id, _)| id).collect();
    stale.into_iter().for_each(|id| _ = materials.get_mut(id).map(|material| material.into_inner()));
    shared.set_if_neq(SharedTextures {
        first_like: first_like(custody.held.keys(), &views),
        views,
        in_force: Some(*switches),
    });
}

fn first_like<'a>(
    ordered: impl Iterator<Item = &'a ImageId>,
    views: &HashMap<ImageId, View>,
) -> HashMap<ImageId, ImageId> {
    let mut firsts: HashMap<_, Vec<ImageId>> = HashMap::new();
    let first_of = |&id: &ImageId| {
        let view = &views[&id];
        let by_sampler = firsts.entry((view.allocation, view.layer)).or_default();
        let first = by_sampler.iter().copied().find(|first| views[first].sampler == view.sampler);
        by_sampler.extend(first.is_none().then_some(id));
        Some((id, first?))
    };
    ordered.filter_map(first_of).collect()
}

impl Custody {
    /// Returns whether an image in custody was changed.
    fn note<'a>(&mut self, events: impl Iterator<Item = &'a AssetEvent<Image>>) -> bool {
        let mut changed = false;
        for event in events {
            match event {
                AssetEvent::Modified { id } if !self.handed_back.remove(id) => {
                    self.rewritten.insert(*id);
                    changed |= self.held.contains_key(id);
                }
                AssetEvent::Removed { id } => _ = self.rewritten.remove(id),
                _ => {}
            }
        }
        changed
    }

    /// Gives a copy pixels of its own, for Bevy to upload.
    fn fill(&mut self, copy: ImageId, original: &Handle<Image>, images: &mut Assets<Image>) {
        let data = images.get(original).and_then(|original| original.data.clone());
        self.held.remove(&copy);
        if let Some(mut image) = images.get_mut(copy) {
            image.data = image.data.take().or(data);
            image.asset_usage = default();
            self.handed_back.insert(copy);
        }
    }

    /// Returns whether anything changed hands.
    fn hold_only(
        &mut self,
        wanted: &BTreeSet<ImageId>,
        copies: &Copies,
        images: &mut ResMut<Assets<Image>>,
    ) -> bool {
        let before: Vec<_> = self.held.keys().copied().collect();
        self.held.retain(|id, held| {
            let stays = wanted.contains(id) && images.contains(*id);
            if !stays && let Some(mut image) = images.get_mut(*id) {
                image.asset_usage = held.usage;
                self.handed_back.insert(*id);
            }
            stays
        });
        let mut hashed = HashMap::new();
        for &id in wanted {
            let source = copies.0.get(&id).map_or(id, Handle::id);
            if !self.held.contains_key(&id)
                && let Some((content, shape)) =
                    *hashed.entry(source).or_insert_with(|| images.get(source).and_then(identify))
                && let Some(image) = images.get_mut_untracked(id)
            {
                let usage = std::mem::replace(&mut image.asset_usage, RenderAssetUsages::MAIN_WORLD);
                self.held.insert(id, Held { content, shape, usage });
            }
        }
        !self.held.keys().eq(&before)
    }

    fn upload(
        &mut self,
        switches: &TextureDedup,
        repeats: &HashMap<ImageId, f32>,
        copies: &Copies,
        images: &mut Assets<Image>,
    ) -> HashMap<ImageId, View> {
        let mut pictures = BTreeMap::new();
        let mut users: HashMap<Content, Vec<ImageId>> = HashMap::new();
        for (&id, held) in &self.held {
            // Without dedup, no image is like another.
            let content = if switches.dedup { held.content } else { hash((held.content, id)) };
            let texels = (held.shape.size.width as f32 * held.shape.size.height as f32).sqrt();
            let density = repeats.get(&id).map_or(f32::INFINITY, |repeats| repeats * texels);
            let picture = pictures.entry(content).or_insert(Picture { shape: held.shape, density });
            picture.density = picture.density.min(density);
            users.entry(content).or_default().push(id);
        }
        let mut kept = std::mem::take(&mut self.uploaded);
        let mut views = HashMap::new();
        for allocation in plan::allocations(pictures, switches.packing, switches.budget) {
            let source = |content| copies.0.get(&users[content][0]).map_or(users[content][0], Handle::id);
            let handle = kept.remove(&allocation).unwrap_or_else(|| {
                let layers: Vec<_> =
                    allocation.layers.iter().filter_map(|content| images.get(source(content))).collect();
                images.add(stack(&layers, allocation.shape))
            });
            let Shape { size, .. } = allocation.shape;
            for (layer, content) in (0..).zip(&allocation.layers) {
                for (&id, image) in users[content].iter().filter_map(|id| Some((id, images.get(*id)?))) {
                    let (size, bytes, sampler) = (
                        UVec2::new(size.width, size.height),
                        allocation.shape.bytes(),
                        image.sampler.clone(),
                    );
                    views.insert(id, View { allocation: handle.id(), layer, size, bytes, sampler });
                }
            }
            self.uploaded.insert(allocation, handle);
        }
        views
    }
}

fn hash(value: impl Hash) -> Content {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

/// `None` for an image that is more than a flat picture to sample, or whose pixels aren't here.
fn identify(image: &Image) -> Option<(Content, Shape)> {
    let texture = &image.texture_descriptor;
    let shape = Shape { size: texture.size, format: texture.format, mips: texture.mip_level_count };
    let flat = texture.dimension == TextureDimension::D2 && texture.size.depth_or_array_layers == 1;
    let written = texture.usage.intersects(TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING);
    let plain = flat && !written && image.texture_view_descriptor.is_none();
    let data = image.data.as_ref().filter(|data| plain && data.len() as u64 == shape.bytes())?;
    Some((hash((shape, data)), shape))
}

/// Mipmaps are stored largest first, so a shrunken picture is the tail of its data.
fn stack(layers: &[&Image], shape: Shape) -> Image {
    let size =
        bevy::render::render_resource::Extent3d { depth_or_array_layers: layers.len() as u32, ..shape.size };
    let mut array =
        Image::new_uninit(size, TextureDimension::D2, shape.format, RenderAssetUsages::RENDER_WORLD);
    // Bevy writes a reloaded image into its old texture if their descriptors match. No app's has this label.
    array.texture_descriptor.label = Some("shared textures");
    array.texture_descriptor.mip_level_count = shape.mips;
    let tails =
        layers.iter().flat_map(|layer| &layer.data).map(|data| &data[data.len() - shape.bytes() as usize..]);
    array.data = Some(tails.collect::<Vec<_>>().concat());
    array
}
