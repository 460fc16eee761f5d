//! The `far_plane` setting. The sky draws in to that distance and hides what a culler lets through, so the
//! picture is the same under all of them. Fog leads up to it. A baked backdrop takes the place of both.

use bevy::prelude::*;
use tiltlab_render::viewpoint::FarPlane;

use super::{Quality, Walls};
use crate::loading::CurrentLevel;
use crate::schedule::FrameSystems;
use crate::views::{View, horizon_color};

/// Where the fog begins and where it is complete, as shares of the distance.
pub const FOG: [f32; 2] = [0.55, 0.92];

pub fn plugin(app: &mut App) {
    app.add_systems(Update, apply.run_if(resource_exists::<CurrentLevel>).after(FrameSystems::Present));
}

fn apply(
    mut commands: Commands,
    quality: Res<Quality>,
    current: Res<CurrentLevel>,
    views: Query<(Entity, &Transform, Option<&Walls>, Option<&FarPlane>, Has<DistanceFog>), With<View>>,
) {
    let foggy = quality.fogged_at();
    for (view, eye, walls, far, has_fog) in &views {
        let wanted = walls.map(|walls| walls.depth(eye)).or(foggy).map(FarPlane);
        let moved = wanted.as_ref() != far;
        match wanted {
            Some(far) if moved => _ = commands.entity(view).insert(far),
            None if moved => _ = commands.entity(view).remove::<FarPlane>(),
            _ => {}
        }
        match foggy {
            Some(distance) if moved || !has_fog || current.is_changed() => {
                let [start, end] = FOG.map(|share| share * distance);
                let color = horizon_color(&current.level().sky).into();
                commands.entity(view).insert(DistanceFog {
                    color,
                    falloff: FogFalloff::Linear { start, end },
                    ..default()
                });
            }
            None if has_fog => _ = commands.entity(view).remove::<DistanceFog>(),
            _ => {}
        }
    }
}
