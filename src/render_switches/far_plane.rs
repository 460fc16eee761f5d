//! The `far_plane` setting. The sky draws in to that distance and hides what a culler lets through, so the
//! picture is the same under all of them. Fog leads up to it.

use bevy::prelude::*;
use tiltlab_render::viewpoint::FarPlane;

use crate::loading::CurrentLevel;
use crate::schedule::FrameSystems;
use crate::settings::Settings;
use crate::views::{View, horizon_color};

/// Where the fog begins and where it is complete, as shares of the distance.
const FOG: [f32; 2] = [0.55, 0.95];

pub fn plugin(app: &mut App) {
    app.add_systems(Update, apply.run_if(resource_exists::<CurrentLevel>).after(FrameSystems::Present));
}

fn apply(
    mut commands: Commands,
    settings: Res<Settings>,
    current: Res<CurrentLevel>,
    views: Query<(Entity, Ref<View>)>,
) {
    for (entity, _) in
        views.iter().filter(|(_, view)| view.is_added() || settings.is_changed() || current.is_changed())
    {
        let Some(distance) = settings.far_plane.0.map(f32::from) else {
            commands.entity(entity).remove::<(FarPlane, DistanceFog)>();
            continue;
        };
        let [start, end] = FOG.map(|share| share * distance);
        let color = horizon_color(&current.level().sky).into();
        let fog = DistanceFog { color, falloff: FogFalloff::Linear { start, end }, ..default() };
        commands.entity(entity).insert((FarPlane(distance), fog));
    }
}
