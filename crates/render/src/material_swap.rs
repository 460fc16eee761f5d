//! Draws entities with other materials than their own. The swap happens in the render world, so the app's
//! entities keep their `MeshMaterial3d`.

use bevy::asset::UntypedAssetId;
use bevy::pbr::{MaterialExtractionSystems, RenderMaterialInstances, late_sweep_material_instances};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::render::{Extract, RenderApp};

use crate::OptimiseSystems;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Swaps>()
        .add_observer(redraw_one::<Insert>)
        .add_observer(redraw_one::<Remove>)
        .add_systems(PostUpdate, redraw.run_if(resource_changed::<Swaps>).in_set(OptimiseSystems::Repair));
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        let swap = swap.after(MaterialExtractionSystems).before(late_sweep_material_instances);
        render_app.add_systems(ExtractSchedule, swap);
    }
}

/// Draws an entity with this material for now, as debug views do.
#[derive(Component, Clone, PartialEq)]
pub struct DrawAs(pub Handle<StandardMaterial>);

type MaterialId = AssetId<StandardMaterial>;

#[derive(Resource, Default)]
pub(crate) struct Swaps {
    /// From a material to the first that is equal to it.
    pub equal: HashMap<MaterialId, MaterialId>,
    /// From a material to its twin in the shading that is in force, if it has one.
    pub twins: HashMap<MaterialId, UntypedAssetId>,
}

impl Swaps {
    pub fn first_equal(&self, material: MaterialId) -> MaterialId {
        self.equal.get(&material).copied().unwrap_or(material)
    }

    fn resolve(&self, material: MaterialId) -> UntypedAssetId {
        let material = self.first_equal(material);
        self.twins.get(&material).copied().unwrap_or(material.untyped())
    }
}

/// Has Bevy extract afresh the entities whose material now resolves to another.
fn redraw(
    swaps: Res<Swaps>,
    materials: Res<Assets<StandardMaterial>>,
    mut drawn: Query<(&mut Mesh3d, &MeshMaterial3d<StandardMaterial>, Option<&DrawAs>)>,
    mut resolved: Local<HashMap<MaterialId, UntypedAssetId>>,
) {
    let now: HashMap<_, _> = materials.ids().map(|id| (id, swaps.resolve(id))).collect();
    let was = |id: &MaterialId| resolved.get(id).copied().unwrap_or(id.untyped());
    let moved: HashSet<_> = now.iter().filter(|&(id, to)| was(id) != *to).map(|(id, _)| *id).collect();
    *resolved = now;
    if moved.is_empty() {
        return;
    }
    for (mut mesh, material, draw_as) in &mut drawn {
        if moved.contains(&draw_as.map_or(material.id(), |draw_as| draw_as.0.id())) {
            mesh.set_changed();
        }
    }
}

fn redraw_one<E: EntityEvent>(event: On<E, DrawAs>, mut meshes: Query<&mut Mesh3d>) {
    if let Ok(mut mesh) = meshes.get_mut(event.event_target()) {
        mesh.set_changed();
    }
}

/// Covers the entities that Bevy has just extracted, and those that were marked above.
fn swap(
    swaps: Extract<Res<Swaps>>,
    changed: Extract<
        Query<
            (Entity, &MeshMaterial3d<StandardMaterial>, Option<&DrawAs>),
            Or<(Changed<Mesh3d>, Changed<ViewVisibility>)>,
        >,
    >,
    mut drawn: ResMut<RenderMaterialInstances>,
) {
    for (entity, material, draw_as) in &changed {
        if let Some(instance) = drawn.instances.get_mut(&bevy::render::sync_world::MainEntity::from(entity)) {
            instance.asset_id = swaps.resolve(draw_as.map_or(material.id(), |draw_as| draw_as.0.id()));
        }
    }
}
