//! What the plugins share for drawing entities of their own in place of the app's.
//!
//! Whatever changes how an entity looks or whether it shows marks its `GlobalTransform` as changed. So each
//! plugin has just that one thing to watch.

use std::any::TypeId;

use bevy::camera::visibility::{RenderLayers, VisibilityClass, VisibilityRange};
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::mesh::MeshTag;
use bevy::pbr::Lightmap;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;

use crate::OptimiseSystems;
use crate::geometry::Outline;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Rewritten>()
        .add_observer(
            touch::<Insert, (Mesh3d, LeftAlone, RenderLayers, NotShadowCaster, NotShadowReceiver, ChildOf)>,
        )
        .add_observer(
            touch::<
                Remove,
                (MeshMaterial3d<StandardMaterial>, RenderLayers, NotShadowCaster, NotShadowReceiver, ChildOf),
            >,
        )
        .add_systems(PostUpdate, (touch_changed, note_rewritten).in_set(OptimiseSystems::Notice));
}

/// Marks the entities that the plugins make: batches, pieces and levels of detail.
#[derive(Component, Default)]
pub struct StandIn;

/// Keeps batching, cutting, LOD and the sphere tree away from an entity, so that it keeps all its components.
/// Bevy's mesh picking and ray casts need that, and so do morph targets.
#[derive(Component, Clone, Copy, Default)]
pub struct LeftAlone;

/// Holds an entity's mesh while a stand-in is drawn for it. The entity has no `Mesh3d` meanwhile, which
/// keeps it out of Bevy's per-frame scans. Inserting one takes it back.
#[derive(Component)]
pub struct Parked(pub Handle<Mesh>);

/// Entities whose picture is just their mesh, their [`Look`] and their place.
pub(crate) type Plain = (
    Without<LeftAlone>,
    Without<Lightmap>,
    Without<MeshTag>,
    Or<(Without<VisibilityRange>, With<crate::lod::Detail>)>,
);

pub(crate) fn park(mut entity: EntityWorldMut) {
    let Some(Mesh3d(mesh)) = entity.take() else { return };
    entity.insert(Parked(mesh));
    // Bevy adds the class again with every new `Mesh3d`.
    let drawn_otherwise = entity.get_mut::<VisibilityClass>().is_some_and(|mut classes| {
        classes.retain(|class| *class != TypeId::of::<Mesh3d>());
        !classes.is_empty()
    });
    if !drawn_otherwise {
        entity.remove::<ViewVisibility>();
    }
}

pub(crate) fn unpark(mut entity: EntityWorldMut) {
    if let Some(Parked(mesh)) = entity.take() {
        entity.insert_if_new((Mesh3d(mesh), ViewVisibility::HIDDEN));
    }
}

#[derive(QueryData)]
pub(crate) struct LookOf {
    pub material: &'static MeshMaterial3d<StandardMaterial>,
    layers: Option<&'static RenderLayers>,
    no_shadow: Has<NotShadowCaster>,
    unshadowed: Has<NotShadowReceiver>,
}

/// What a stand-in takes over from the entity that it stands in for.
#[derive(Clone, PartialEq)]
pub(crate) struct Look {
    pub material: Handle<StandardMaterial>,
    pub manner: Manner,
}

/// Which views draw an entity, and how.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Manner {
    layers: RenderLayers,
    no_shadow: bool,
    unshadowed: bool,
}

impl LookOfItem<'_, '_> {
    pub fn get(&self) -> Look {
        let layers = self.layers.cloned().unwrap_or_default();
        let manner = Manner { layers, no_shadow: self.no_shadow, unshadowed: self.unshadowed };
        Look { material: self.material.0.clone(), manner }
    }
}

impl EntityCommand for Look {
    type Out = ();

    fn apply(self, mut entity: EntityWorldMut) {
        fn set<C: Component>(entity: &mut EntityWorldMut, component: Option<C>) {
            match component {
                Some(component) => entity.insert(component),
                None => entity.remove::<C>(),
            };
        }
        let Manner { layers, no_shadow, unshadowed } = self.manner;
        entity.insert(MeshMaterial3d(self.material));
        set(&mut entity, Some(layers).filter(|layers| *layers != default()));
        set(&mut entity, no_shadow.then_some(NotShadowCaster));
        set(&mut entity, unshadowed.then_some(NotShadowReceiver));
    }
}

/// Whether moving a material's triangles between meshes leaves the picture as it was. Blending depends on
/// the order in which meshes are drawn.
pub(crate) fn is_solid(material: &StandardMaterial) -> bool {
    matches!(material.alpha_mode, AlphaMode::Opaque | AlphaMode::Mask(_))
        && material.specular_transmission == 0.0
}

/// Works out what `InheritedVisibility` would say, since entities in the sphere tree have none.
#[derive(SystemParam)]
pub(crate) struct Shown<'w, 's> {
    own: Query<'w, 's, (&'static Visibility, Option<&'static ChildOf>)>,
    parents: Query<'w, 's, &'static InheritedVisibility>,
}

impl Shown<'_, '_> {
    pub fn get(&self, entity: Entity) -> bool {
        match self.own.get(entity) {
            Ok((Visibility::Inherited, Some(child))) => {
                self.parents.get(child.parent()).ok().is_none_or(|shown| shown.get())
            }
            Ok((visibility, _)) => visibility != Visibility::Hidden,
            Err(_) => false,
        }
    }
}

fn touch<E: EntityEvent, B: Bundle>(event: On<E, B>, mut transforms: Query<&mut GlobalTransform>) {
    if let Ok(mut transform) = transforms.get_mut(event.event_target()) {
        transform.set_changed();
    }
}

fn touch_changed(
    changed: Query<Entity, Or<(Changed<Visibility>, Changed<MeshMaterial3d<StandardMaterial>>)>>,
    parents: Query<&Children, Changed<InheritedVisibility>>,
    mut transforms: Query<&mut GlobalTransform>,
) {
    let mut touched = transforms.iter_many_mut(changed.iter().chain(parents.iter().flatten().copied()));
    while let Some(mut transform) = touched.fetch_next() {
        transform.set_changed();
    }
}

/// The meshes that the app has changed. It may well again, so nothing is derived from them.
#[derive(Resource, Default)]
pub(crate) struct Rewritten(pub HashSet<AssetId<Mesh>>);

impl Rewritten {
    pub fn outline(&self, id: AssetId<Mesh>, meshes: &Assets<Mesh>) -> Option<Outline> {
        meshes.get(id).filter(|_| !self.0.contains(&id)).and_then(Outline::of)
    }
}

/// The resource counts as changed only when it grows.
fn note_rewritten(mut events: MessageReader<AssetEvent<Mesh>>, mut rewritten: ResMut<Rewritten>) {
    for event in events.read() {
        match event {
            AssetEvent::Modified { id } if !rewritten.0.contains(id) => _ = rewritten.0.insert(*id),
            AssetEvent::Removed { id } => _ = rewritten.bypass_change_detection().0.remove(id),
            _ => {}
        }
    }
}
