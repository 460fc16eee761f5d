//! Which entities are in the tree, and keeping it true to them.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{NoCpuCulling, NoFrustumCulling, RenderLayers, VisibilityRange};
use bevy::light::NotShadowCaster;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::SphereTreeCulling;
use super::tree::SphereTree;
use crate::stand_in::{LeftAlone, Shown};

#[derive(Component)]
pub struct InTree;

/// The views that may list an entity.
#[derive(Clone, PartialEq)]
pub(super) struct Audience {
    pub layers: RenderLayers,
    pub casts_shadows: bool,
}

/// The tree, and what goes with its keys, which are entities' indices. Hidden entities are left out.
#[derive(Resource, Default)]
pub struct SphereIndex {
    pub(super) tree: SphereTree,
    /// The few distinct ones.
    pub(super) audiences: Vec<Audience>,
    /// With the place of its audience.
    pub(super) entities: Vec<(Entity, u32)>,
    pub(super) boxes: Vec<(Aabb, Affine3A)>,
}

impl SphereIndex {
    pub fn meshes(&self) -> usize {
        self.tree.len()
    }

    pub fn bytes(&self) -> usize {
        self.tree.bytes() + size_of_val(&self.entities[..]) + size_of_val(&self.boxes[..])
    }

    pub fn depth(&self) -> usize {
        self.tree.depth()
    }

    /// The centres and radii of one level. The meshes are level 0.
    pub fn spheres(&self, level: usize) -> impl Iterator<Item = (Vec3, f32)> {
        self.tree.spheres(level)
    }

    fn set(&mut self, entity: Entity, aabb: Aabb, place: Affine3A, audience: Audience) {
        let key = entity.index_u32() as usize;
        let known = self.audiences.iter().position(|known| *known == audience).unwrap_or_else(|| {
            self.audiences.push(audience);
            self.audiences.len() - 1
        });
        if self.entities.len() <= key {
            self.entities.resize(key + 1, (Entity::PLACEHOLDER, 0));
            self.boxes.resize(key + 1, default());
        }
        self.entities[key] = (entity, known as u32);
        self.boxes[key] = (aabb, place);
        // Under shear the four diagonals differ in length.
        let diagonals =
            [Vec3A::ONE, Vec3A::new(-1.0, 1.0, 1.0), Vec3A::new(1.0, -1.0, 1.0), Vec3A::new(1.0, 1.0, -1.0)];
        let radius = diagonals
            .map(|signs| (place.matrix3 * (aabb.half_extents * signs)).length())
            .into_iter()
            .fold(0.0, f32::max);
        self.tree.set(key as u32, place.transform_point3a(aabb.center).extend(radius));
    }
}

type Suited = (
    (With<Mesh3d>, With<Aabb>, With<ViewVisibility>),
    (
        Without<LeftAlone>,
        Without<Children>,
        Without<NoFrustumCulling>,
        Without<NoCpuCulling>,
        Without<VisibilityRange>,
    ),
);

type Unsuited = Or<(
    With<LeftAlone>,
    Without<Mesh3d>,
    Without<Aabb>,
    With<NoFrustumCulling>,
    With<NoCpuCulling>,
    With<VisibilityRange>,
)>;

fn hand_back(commands: &mut Commands, entity: Entity, shown: &Shown) {
    let visibility =
        if shown.get(entity) { InheritedVisibility::VISIBLE } else { InheritedVisibility::HIDDEN };
    commands.entity(entity).try_remove::<InTree>().try_insert(visibility);
}

pub fn release(
    mut commands: Commands,
    switch: Res<SphereTreeCulling>,
    all: Query<Entity, With<InTree>>,
    unsuited: Query<Entity, (With<InTree>, Unsuited)>,
    shown: Shown,
) {
    if switch.0 {
        unsuited.iter().for_each(|entity| hand_back(&mut commands, entity, &shown));
    } else {
        all.iter().for_each(|entity| hand_back(&mut commands, entity, &shown));
    }
}

/// At once, because the children are about to inherit from it.
pub fn release_parent(
    added: On<Add, Children>,
    mut commands: Commands,
    members: Query<(), With<InTree>>,
    shown: Shown,
) {
    if members.contains(added.entity) {
        hand_back(&mut commands, added.entity, &shown);
    }
}

pub fn follow(
    mut commands: Commands,
    switch: Res<SphereTreeCulling>,
    mut index: ResMut<SphereIndex>,
    mut gone: RemovedComponents<InTree>,
    newcomers: Query<Entity, (Suited, With<InheritedVisibility>)>,
    changed: Query<Entity, (With<InTree>, Or<(Changed<GlobalTransform>, Changed<Aabb>)>)>,
    members: Query<(Entity, &Aabb, &GlobalTransform, Option<&RenderLayers>, Has<NotShadowCaster>)>,
    shown: Shown,
) {
    if !switch.0 {
        gone.clear();
        *index = default();
        return;
    }
    gone.read().for_each(|entity| index.tree.remove(entity.index_u32()));
    for entity in &newcomers {
        commands.entity(entity).try_insert(InTree).try_remove::<InheritedVisibility>();
    }
    for (entity, aabb, transform, layers, no_shadow) in members.iter_many(newcomers.iter().chain(&changed)) {
        if shown.get(entity) {
            let audience =
                Audience { layers: layers.cloned().unwrap_or_default(), casts_shadows: !no_shadow };
            index.set(entity, *aabb, transform.affine(), audience);
        } else {
            index.tree.remove(entity.index_u32());
        }
    }
    index.tree.refit();
}
