//! The life of a batch: planned, merged in the background, drawn, and dissolved.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::camera::primitives::Aabb;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::math::Affine3A;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::cells::{self, Candidate, MOST_BYTES};
use super::{Batch, MaterialBatching, Moves};
use crate::background::Background;
use crate::geometry::Geometry;
use crate::material_swap::Swaps;
use crate::stand_in::{LookOf, Plain, Rewritten, Shown, is_solid, park, unpark};
use crate::{Parked, StandIn};

/// Planning waits for this many frames with nothing new, but no longer than the second number.
const QUIET_FRAMES: u32 = 2;
const LONGEST_WAIT: u32 = 120;

#[derive(Component)]
pub struct MemberOf(Entity);

#[derive(Resource, Default)]
pub struct Batches {
    merging: EntityHashMap<Background<Mesh>>,
    /// Those that a member has left.
    broken: EntityHashSet,
    /// The frames since the first and the last change that no plan has seen.
    unplanned: Option<(u32, u32)>,
}

impl Batches {
    pub fn is_busy(&self) -> bool {
        self.unplanned.is_some() || !self.merging.is_empty()
    }

    fn plan_soon(&mut self) {
        self.unplanned.get_or_insert_default().1 = 0;
    }
}

pub fn note_leaver(removed: On<Remove, MemberOf>, members: Query<&MemberOf>, mut batches: ResMut<Batches>) {
    batches.broken.extend(members.get(removed.entity).map(|member| member.0));
}

type Loose = (Plain, Without<MemberOf>, Without<StandIn>, Without<Moves>);

pub fn plan(
    mut commands: Commands,
    switch: Res<MaterialBatching>,
    mut batches: ResMut<Batches>,
    (meshes, materials): (Res<Assets<Mesh>>, Res<Assets<StandardMaterial>>),
    (swaps, rewritten): (Res<Swaps>, Res<Rewritten>),
    newcomers: Query<(), (Loose, With<Mesh3d>, Or<(Added<Aabb>, Added<Mesh3d>)>)>,
    loose: Query<(Entity, &Mesh3d, Ref<GlobalTransform>, LookOf), Loose>,
    existing: Query<(&Batch, &Transform)>,
    shown: Shown,
) {
    if !switch.0 {
        batches.unplanned = None;
        return;
    }
    if switch.is_changed() || swaps.is_changed() || !newcomers.is_empty() {
        batches.plan_soon();
    }
    batches.unplanned = batches.unplanned.map(|(first, last)| (first + 1, last + 1));
    if batches.unplanned.take_if(|&mut (first, last)| last > QUIET_FRAMES || first > LONGEST_WAIT).is_none() {
        return;
    }

    // A mirrored mesh's winding would depend on the material's culling, so it stays as it is.
    let still = |transform: &Ref<GlobalTransform>| {
        !transform.is_changed() && transform.affine().matrix3.determinant() > 0.0
    };
    let items: Vec<_> = loose
        .iter()
        .sort::<Entity>()
        .filter(|(entity, _, transform, look)| {
            still(transform) && shown.get(*entity) && materials.get(look.material).is_some_and(is_solid)
        })
        .collect();
    let mut sources = HashMap::new();
    for (_, mesh, ..) in &items {
        sources.entry(mesh.id()).or_insert_with(|| (rewritten.outline(mesh.id(), &meshes), 0)).1 += 1;
    }
    let mut kinds = BTreeMap::new();
    let candidates = items.iter().enumerate().filter_map(|(item, (_, mesh, transform, look))| {
        let (Some(mesh), uses) = sources[&mesh.id()] else { return None };
        let next = kinds.len();
        let kind = *kinds
            .entry((swaps.first_equal(look.material.id()), look.get().manner, mesh.layout))
            .or_insert(next);
        Some(Candidate { item, kind, at: transform.translation(), mesh, uses })
    });
    let room = MOST_BYTES.saturating_sub(existing.iter().map(|(batch, _)| batch.bytes).sum());

    let mut copies = HashMap::new();
    for cell in cells::plan(candidates.collect(), room, existing.iter().map(|(_, place)| place.translation)) {
        // Vertices are relative to a point nearby, which keeps their precision far from the origin.
        let origin = Affine3A::from_translation(cell[0].at);
        let (members, parts): (Vec<_>, Vec<_>) = cell
            .iter()
            .map(|member| {
                let (entity, mesh, transform, _) = &items[member.item];
                let copy = || Arc::new(Geometry::of(meshes.get(mesh.id()).expect("it has an outline")));
                (
                    (*entity, mesh.id()),
                    (
                        copies.entry(mesh.id()).or_insert_with(copy).clone(),
                        origin.inverse() * transform.affine(),
                    ),
                )
            })
            .unzip();
        let bytes = cell.iter().map(|member| member.mesh.bytes()).sum();
        let batch =
            commands.spawn(Transform::from_translation(cell[0].at)).queue(items[cell[0].item].3.get()).id();
        commands.try_insert_batch(
            members.iter().map(|&(member, _)| (member, MemberOf(batch))).collect::<Vec<_>>(),
        );
        commands.entity(batch).insert(Batch { members, bytes });
        let merge = move || {
            let mut merged = Geometry::default();
            parts.iter().for_each(|(part, place)| merged.append(part, *place));
            merged.into_mesh()
        };
        batches.merging.insert(batch, Background::start(merge));
    }
}

/// Until now the members have drawn themselves.
pub fn finish(
    mut commands: Commands,
    mut batches: ResMut<Batches>,
    mut meshes: ResMut<Assets<Mesh>>,
    planned: Query<&Batch>,
    members: Query<&Mesh3d>,
) {
    let Batches { merging, broken, .. } = &mut *batches;
    merging.retain(|&entity, job| {
        let Ok(batch) = planned.get(entity) else { return false };
        let Some(mesh) = job.take() else { return true };
        if batch.members.iter().all(|&(member, id)| members.get(member).is_ok_and(|mesh| mesh.id() == id)) {
            batch.members.iter().for_each(|&(member, _)| _ = commands.entity(member).queue_silenced(park));
            commands.entity(entity).insert(Mesh3d(meshes.add(mesh)));
        } else {
            broken.insert(entity);
        }
        false
    });
}

pub fn dissolve(
    mut commands: Commands,
    switch: Res<MaterialBatching>,
    mut batches: ResMut<Batches>,
    (swaps, rewritten): (Res<Swaps>, Res<Rewritten>),
    materials: Res<Assets<StandardMaterial>>,
    all: Query<(Entity, &Batch, &MeshMaterial3d<StandardMaterial>)>,
    disturbed: Query<
        (Entity, &MemberOf),
        Or<(Changed<GlobalTransform>, With<Moves>, (With<Parked>, With<Mesh3d>))>,
    >,
    member_materials: Query<&MeshMaterial3d<StandardMaterial>>,
) {
    let mut broken = std::mem::take(&mut batches.broken);
    for (member, &MemberOf(batch)) in &disturbed {
        broken.insert(batch);
        commands.entity(member).insert(Moves);
    }
    if switch.is_changed() || swaps.is_changed() || rewritten.is_changed() || materials.is_changed() {
        for (entity, batch, material) in &all {
            let same =
                |other: &MeshMaterial3d<_>| swaps.first_equal(other.id()) == swaps.first_equal(material.id());
            let belongs = |(member, mesh): &(Entity, _)| {
                member_materials.get(*member).is_ok_and(same) && !rewritten.0.contains(mesh)
            };
            if !(switch.0
                && materials.get(material).is_some_and(is_solid)
                && batch.members.iter().all(belongs))
            {
                broken.insert(entity);
            }
        }
    }
    for (entity, batch, _) in all.iter_many(&broken) {
        for &(member, _) in &batch.members {
            commands.entity(member).queue_silenced(|mut member: EntityWorldMut| {
                member.remove::<MemberOf>();
                unpark(member);
            });
        }
        commands.entity(entity).despawn();
        batches.plan_soon();
    }
}
