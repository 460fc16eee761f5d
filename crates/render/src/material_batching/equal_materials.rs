//! Finds the materials that would draw the same.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::MaterialBatching;
use crate::material_swap::Swaps;
use crate::simple_shading::{Finish, Finishes};
use crate::texture_dedup::{SharedTextures, texture_slots};

/// A material's textures, and all its other fields as text: it has dozens, more with each of Bevy's
/// features, and no `PartialEq`.
type Description = ([Option<AssetId<Image>>; 6], String);

fn describe(material: &StandardMaterial, finish: Option<&Finish>) -> Description {
    let mut rest = material.clone();
    // The same colour may be written in many spaces.
    rest.base_color = rest.base_color.to_linear().into();
    let textures = texture_slots(&mut rest).map(|slot| slot.take().map(|texture| texture.id()));
    (textures, format!("{rest:?} {finish:?}"))
}

/// The materials that are drawn as another, equal one.
#[derive(Resource, Default)]
pub struct EqualMaterials(pub usize);

pub fn find(
    switch: Res<MaterialBatching>,
    materials: Res<Assets<StandardMaterial>>,
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
    textures: Option<Res<SharedTextures>>,
    finishes: Option<Res<Finishes>>,
    mut swaps: ResMut<Swaps>,
    mut count: ResMut<EqualMaterials>,
    mut described: Local<HashMap<AssetId<StandardMaterial>, Description>>,
) {
    let mut changed = switch.is_changed() || textures.as_ref().is_some_and(DetectChanges::is_changed);
    for event in events.read() {
        changed = true;
        if let AssetEvent::Modified { id } | AssetEvent::Removed { id } = event {
            described.remove(id);
        }
    }
    if !changed {
        return;
    }
    if switch.0 {
        let finish = |id| finishes.as_ref().and_then(|finishes| finishes.0.get(&id));
        materials.iter().for_each(|(id, material)| {
            _ = described.entry(id).or_insert_with(|| describe(material, finish(id)))
        });
    } else {
        described.clear();
    }
    let first_like = |image| textures.as_ref().map_or(image, |textures| textures.first_like(image));
    let mut firsts = HashMap::new();
    let equal = materials.ids().filter_map(|id| {
        let (images, rest) = described.get(&id)?;
        let first = *firsts.entry((images.map(|image| image.map(first_like)), rest)).or_insert(id);
        (first != id).then_some((id, first))
    });
    swaps.reborrow().map_unchanged(|swaps| &mut swaps.equal).set_if_neq(equal.collect());
    count.0 = swaps.equal.len();
}
