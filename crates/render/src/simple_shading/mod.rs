//! Draws every `StandardMaterial` with one texture and vertex lighting.
//!
//! The app's entities keep their materials. Each material gets a simple twin, and the twin takes its place
//! only in the render world.

mod material;

use bevy::asset::{AssetEventSystems, embedded_asset};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;

use crate::material_swap::Swaps;
use material::Lighting;
pub(crate) use material::SimpleMaterial;

pub struct SimpleShadingPlugin;

impl Plugin for SimpleShadingPlugin {
    fn build(&self, app: &mut App) {
        crate::schedule::add_shared(app);
        embedded_asset!(app, "simple.wgsl");
        app.add_plugins(MaterialPlugin::<SimpleMaterial>::default())
            .init_resource::<SimpleShading>()
            .add_systems(
                PostUpdate,
                update_twins.after(TransformSystems::Propagate).before(AssetEventSystems),
            );
    }
}

/// The switch. Simple materials receive no shadows, so turn shadow maps off with it.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SimpleShading(pub bool);

fn update_twins(
    switch: Res<SimpleShading>,
    standard: Res<Assets<StandardMaterial>>,
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
    mut simple: ResMut<Assets<SimpleMaterial>>,
    mut swaps: ResMut<Swaps>,
    suns: Query<(&DirectionalLight, &GlobalTransform)>,
    ambient: Res<GlobalAmbientLight>,
    mut twins: Local<HashMap<AssetId<StandardMaterial>, Handle<SimpleMaterial>>>,
    mut last_lighting: Local<Lighting>,
) {
    // A material that is touched without changing wants its textures bound again.
    let touched: HashSet<_> = events
        .read()
        .filter_map(|event| if let AssetEvent::Modified { id } = event { Some(*id) } else { None })
        .collect();
    let lighting = Lighting::new(suns.iter().next(), &ambient);
    let relit = std::mem::replace(&mut *last_lighting, lighting) != lighting;
    if !(relit || switch.is_changed() || standard.is_changed() || !touched.is_empty()) {
        return;
    }
    twins.retain(|&id, _| switch.0 && standard.contains(id));
    for (id, material) in standard.iter().filter(|_| switch.0) {
        let twin = SimpleMaterial::new(material, lighting);
        let handle = twins.entry(id).or_insert_with(|| simple.reserve_handle());
        if touched.contains(&id) || simple.get(handle.id()) != Some(&twin) {
            simple.insert(handle.id(), twin).expect("the handle is held");
        }
    }
    let ids = twins.iter().map(|(&id, twin)| (id, twin.id().untyped())).collect();
    swaps.reborrow().map_unchanged(|swaps| &mut swaps.simple).set_if_neq(ids);
}
