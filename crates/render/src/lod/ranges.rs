//! Hands the levels to Bevy's `VisibilityRange`: a child for each, with distances that suit the first camera.

use bevy::camera::visibility::{NoAutoAabb, VisibilityRange};
use bevy::prelude::*;

use super::choice::{Lens, stretch};
use super::{Detail, Lod, LodLevel};
use crate::stand_in::LookOf;

pub fn follow(
    mut commands: Commands,
    lod: Res<Lod>,
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
    mut originals: Query<(Entity, &mut Detail, Ref<GlobalTransform>, LookOf, Option<&VisibilityRange>)>,
    looks: Query<LookOf>,
    shown: crate::stand_in::Shown,
) {
    let Some(lens) = cameras.iter().find_map(|(camera, transform)| Lens::new(camera, transform)) else {
        return;
    };
    let pixels = lens.pixels / lod.pixel_error;
    for (entity, mut detail, transform, look, own_range) in &mut originals {
        if detail.ranged == Some(pixels) && !transform.is_changed() {
            continue;
        }
        let Detail { chain: Some(chain), entities, ranged, .. } = &mut *detail else { continue };
        let start = |level: usize| match level {
            0 => 0.0,
            _ => rounded_up(stretch(&transform) * (chain.errors[level] * pixels + chain.radius)),
        };
        let range = |level| VisibilityRange {
            use_aabb: true,
            ..VisibilityRange::abrupt(start(level), start(level + 1))
        };
        let restyled = looks.iter_many(entities.iter().flatten()).any(|level| level.get() != look.get());
        if ranged.replace(pixels) == Some(pixels) && own_range == Some(&range(0)) && !restyled {
            continue;
        }
        // Ranges are measured from the box, which an entity that isn't culled lacks.
        commands.entity(entity).insert(range(0)).insert_if_new(chain.aabb);
        for (level, (child, mesh)) in (1..).zip(entities.iter_mut().zip(&chain.meshes)) {
            let child = *child.get_or_insert_with(|| {
                // This frame's transforms and visibility have been propagated already.
                let inherited = if shown.get(entity) {
                    InheritedVisibility::VISIBLE
                } else {
                    InheritedVisibility::HIDDEN
                };
                let parts = (
                    LodLevel { of: entity, number: level as u8 },
                    Mesh3d(mesh.clone()),
                    chain.aabb,
                    NoAutoAabb,
                );
                commands.spawn((parts, ChildOf(entity), *transform, inherited)).id()
            });
            commands.entity(child).insert(range(level)).queue(look.get());
        }
    }
}

/// To three bits of mantissa, because Bevy keeps a table of the distinct ranges.
fn rounded_up(distance: f32) -> f32 {
    const DROPPED_BITS: u32 = (1 << 20) - 1;
    f32::from_bits((distance.min(1e30).to_bits() + DROPPED_BITS) & !DROPPED_BITS)
}
