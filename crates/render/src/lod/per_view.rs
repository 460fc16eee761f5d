//! Swaps coarser levels into each view's list of visible entities.

use std::any::TypeId;

use bevy::camera::visibility::{CascadesVisibleEntities, NoAutoAabb, SetViewVisibility, VisibleEntities};
use bevy::diagnostic::FrameCount;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::choice::{Lens, choose, stretch};
use super::{Detail, Lod, LodDiagnostics, LodLevel};
use crate::stand_in::LookOf;
use crate::viewpoint::FrozenView;

/// The choices that an entity remembers: those of four cameras and their shadows. Further cameras share
/// them, which costs only hysteresis.
pub const MEMORIES: usize = 8;

/// Shadows allow this many times the error. They are soft, and a texel of theirs is wider than a pixel.
const SHADOW_LENIENCY: f32 = 3.0;

/// A level's entity goes once no view has wanted it for this many frames, or up to twice as many.
const SWEEP_FRAMES: u32 = 256;

#[derive(SystemParam)]
pub struct Levels<'w, 's> {
    commands: Commands<'w, 's>,
    originals: Query<'w, 's, (&'static mut Detail, &'static GlobalTransform), Without<LodLevel>>,
    looks: Query<'w, 's, LookOf>,
    visibilities: Query<'w, 's, &'static mut ViewVisibility, With<LodLevel>>,
}

impl Levels<'_, '_> {
    /// `tally` is told the level of each entity, or `None` if it is dropped.
    fn swap_into(
        &mut self,
        list: &mut Vec<Entity>,
        lens: Lens,
        pixels: f32,
        memory: usize,
        mut tally: impl FnMut(Option<usize>),
    ) {
        list.retain_mut(|listed| {
            let Ok((detail, transform)) = self.originals.get_mut(*listed) else { return true };
            let Detail { chain: Some(chain), entities, wanted, chosen, .. } = detail.into_inner() else {
                return true;
            };
            let stretch = stretch(transform);
            let pixel = lens
                .pixel_size(transform.affine().transform_point3a(chain.aabb.center), chain.radius * stretch);
            let level = choose(&chain.errors, pixels * pixel / stretch, chosen[memory].into());
            chosen[memory] = level as u8;
            let drawn = level <= chain.meshes.len();
            tally(drawn.then_some(level));
            if let Some(coarser) = level.checked_sub(1).filter(|_| drawn) {
                *wanted |= 1 << coarser;
                *listed = *entities[coarser].get_or_insert_with(|| {
                    let parts = (
                        LodLevel { of: *listed, number: level as u8 },
                        Mesh3d(chain.meshes[coarser].clone()),
                        chain.aabb,
                        NoAutoAabb,
                    );
                    let look =
                        self.looks.get(*listed).expect("only entities with a material get levels").get();
                    let mut entity = self.commands.spawn((parts, *transform, ViewVisibility::VISIBLE));
                    // Without these it is neither moved nor culled by Bevy.
                    entity.remove::<(Transform, Visibility, InheritedVisibility)>().queue(look).id()
                });
                if let Ok(mut visibility) = self.visibilities.get_mut(*listed) {
                    visibility.set_visible();
                }
            }
            drawn
        });
        list.sort_unstable();
    }
}

pub fn select(
    lod: Res<Lod>,
    mut cameras: Query<
        (Entity, &Camera, &GlobalTransform, Option<&FrozenView>, &mut VisibleEntities),
        (With<Camera3d>, Without<LodLevel>),
    >,
    mut suns: Query<&mut CascadesVisibleEntities>,
    mut levels: Levels,
    mut diagnostics: ResMut<LodDiagnostics>,
) {
    let active = cameras.iter_mut().sort::<Entity>().filter(|(_, camera, ..)| camera.is_active);
    for (memory, (entity, camera, transform, frozen, mut visible)) in
        (0..MEMORIES).step_by(2).cycle().zip(active)
    {
        let Some(lens) = Lens::new(camera, frozen.map_or(transform, |frozen| &frozen.0)) else { continue };
        levels.swap_into(visible.get_mut(TypeId::of::<Mesh3d>()), lens, lod.pixel_error, memory, |level| {
            match level {
                Some(level) => diagnostics.at_level[level] += 1,
                None => diagnostics.dropped += 1,
            }
        });
        for mut sun in &mut suns {
            for cascade in sun.entities.get_mut(&entity).into_iter().flatten() {
                levels.swap_into(
                    &mut cascade.entities,
                    lens,
                    lod.pixel_error * SHADOW_LENIENCY,
                    memory + 1,
                    |_| (),
                );
            }
        }
    }
}

/// Keeps the levels' entities with their originals, and removes those that have fallen out of use.
pub fn sweep(
    mut commands: Commands,
    frame: Res<FrameCount>,
    mut originals: ParamSet<(
        Query<(&Detail, &GlobalTransform, LookOf), (Changed<GlobalTransform>, Without<LodLevel>)>,
        Query<&mut Detail>,
    )>,
    mut levels: Query<(&mut GlobalTransform, LookOf), With<LodLevel>>,
) {
    for (detail, transform, look) in &originals.p0() {
        for &entity in detail.entities.iter().flatten() {
            let Ok((mut level_transform, level_look)) = levels.get_mut(entity) else { continue };
            level_transform.set_if_neq(*transform);
            if level_look.get() != look.get() {
                commands.entity(entity).queue(look.get());
            }
        }
    }
    if frame.0.is_multiple_of(SWEEP_FRAMES) {
        for mut detail in &mut originals.p1() {
            let wanted = std::mem::take(&mut detail.wanted);
            let unwanted =
                detail.entities.iter_mut().enumerate().filter(|(level, _)| wanted & 1 << level == 0);
            unwanted
                .filter_map(|(_, entity)| entity.take())
                .for_each(|entity| commands.entity(entity).despawn());
        }
    }
}
