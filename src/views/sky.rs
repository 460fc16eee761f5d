//! Each view has its own sky, which leans with its camera and so stays level on screen.

use bevy::camera::visibility::RenderLayers;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use tiltlab_level::Sky;
use tiltlab_render::LeftAlone;
use tiltlab_render::viewpoint::FarPlane;

use super::View;
use super::chase::Chase;
use crate::loading::CurrentLevel;
use crate::scene::sky_art;

/// Far beyond any stage. Depth is reversed and has no far limit, so the distance costs no precision.
const RADIUS: f32 = 20_000.0;

/// LOD would take its stars away.
#[derive(Component)]
#[require(LeftAlone)]
#[relationship(relationship_target = HasSky)]
pub struct SkyOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = SkyOf, linked_spawn)]
pub struct HasSky(Entity);

pub fn layer(player: usize) -> usize {
    player + 1
}

pub fn spawn(
    mut commands: Commands,
    current: Res<CurrentLevel>,
    views: Query<(Entity, &View, Has<HasSky>)>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut look: Local<(Handle<Mesh>, Handle<StandardMaterial>)>,
) {
    if current.is_changed() {
        let material = StandardMaterial { unlit: true, fog_enabled: false, ..default() };
        *look = (meshes.add(sky_art::dome(&current.level().sky)), materials.add(material));
    }
    for (entity, view, _) in views.iter().filter(|&(.., has_sky)| !has_sky || current.is_changed()) {
        commands.entity(entity).despawn_related::<HasSky>();
        let (mesh, material) = (Mesh3d(look.0.clone()), MeshMaterial3d(look.1.clone()));
        commands.spawn((
            SkyOf(entity),
            mesh,
            material,
            RenderLayers::layer(layer(view.player)),
            NotShadowCaster,
        ));
    }
}

pub fn stay_level(
    mut views: Query<(&Chase, &Transform, Option<&FarPlane>, Option<&mut EnvironmentMapLight>)>,
    mut skies: Query<(&SkyOf, &mut Transform), Without<Chase>>,
) {
    for (SkyOf(view), mut transform) in &mut skies {
        if let Ok((chase, camera, far, mirrored)) = views.get_mut(*view) {
            mirrored.into_iter().for_each(|mut mirrored| mirrored.rotation = chase.lean);
            let scale = Vec3::splat(far.map_or(RADIUS, |far| far.0));
            *transform = Transform { translation: camera.translation, rotation: chase.lean, scale };
        }
    }
}

pub fn horizon_color(sky: &Sky) -> LinearRgba {
    sky_art::color_at(sky, 0.0)
}
