//! Draws every `StandardMaterial` with one texture and vertex lighting.
//!
//! The app's entities keep their materials. Each material gets a simple twin, and the twin takes its place
//! only in the render world.

mod material;

use bevy::asset::{AssetEventSystems, embedded_asset};
use bevy::pbr::{MaterialExtractionSystems, RenderMaterialInstances, late_sweep_material_instances};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::{Extract, RenderApp};

use material::{Lighting, SimpleMaterial};

pub struct SimpleShadingPlugin;

impl Plugin for SimpleShadingPlugin {
    fn build(&self, app: &mut App) {
        embedded_asset!(app, "simple.wgsl");
        app.add_plugins(MaterialPlugin::<SimpleMaterial>::default())
            .init_resource::<SimpleShading>()
            .init_resource::<Twins>()
            .add_systems(
                PostUpdate,
                (
                    update_twins.after(TransformSystems::Propagate),
                    redraw.run_if(resource_changed::<SimpleShading>),
                )
                    .before(AssetEventSystems),
            );
        app.sub_app_mut(RenderApp).add_systems(
            ExtractSchedule,
            swap_in_twins.after(MaterialExtractionSystems).before(late_sweep_material_instances),
        );
    }
}

/// The switch. Simple materials receive no shadows, so turn shadow maps off with it.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SimpleShading(pub bool);

#[derive(Resource, Default)]
struct Twins(HashMap<AssetId<StandardMaterial>, Handle<SimpleMaterial>>);

fn update_twins(
    switch: Res<SimpleShading>,
    mut twins: ResMut<Twins>,
    standard: Res<Assets<StandardMaterial>>,
    mut simple: ResMut<Assets<SimpleMaterial>>,
    suns: Query<(&DirectionalLight, &GlobalTransform)>,
    ambient: Res<GlobalAmbientLight>,
    mut last_lighting: Local<Lighting>,
) {
    let lighting = Lighting::new(suns.iter().next(), &ambient);
    let relit = std::mem::replace(&mut *last_lighting, lighting) != lighting;
    if !(relit || switch.is_changed() || standard.is_changed()) {
        return;
    }
    twins.0.retain(|&id, _| switch.0 && standard.contains(id));
    for (id, material) in standard.iter().filter(|_| switch.0) {
        let twin = SimpleMaterial::new(material, lighting);
        let handle = twins.0.entry(id).or_insert_with(|| simple.reserve_handle());
        if simple.get(handle.id()) != Some(&twin) {
            simple.insert(handle.id(), twin).expect("the handle is held");
        }
    }
}

/// Makes Bevy extract every entity's mesh and material afresh.
fn redraw(mut drawn: Query<(&mut Mesh3d, &mut MeshMaterial3d<StandardMaterial>)>) {
    for (mut mesh, mut material) in &mut drawn {
        mesh.set_changed();
        material.set_changed();
    }
}

fn swap_in_twins(twins: Extract<Res<Twins>>, mut drawn: ResMut<RenderMaterialInstances>) {
    if twins.0.is_empty() {
        return;
    }
    for instance in drawn.instances.values_mut() {
        if let Ok(id) = instance.asset_id.try_typed::<StandardMaterial>()
            && let Some(twin) = twins.0.get(&id)
        {
            instance.asset_id = twin.id().untyped();
        }
    }
}
