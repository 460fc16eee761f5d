//! Each view has its own sky, which leans with its camera and so stays level on screen.

use bevy::camera::visibility::RenderLayers;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use tiltlab_level::Sky;
use tiltlab_render::LeftAlone;

use super::View;
use super::chase::Chase;
use crate::loading::CurrentLevel;
use crate::quality::{Quality, Walls};
use crate::scene::{sky_art, visible_if};

/// Far beyond any stage. Depth is reversed and has no far limit, so the distance costs no precision.
const RADIUS: f32 = 20_000.0;

#[derive(Component)]
#[relationship(relationship_target = HasSky)]
pub struct SkyOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = SkyOf, linked_spawn)]
pub struct HasSky(Entity);

/// The current level's sky.
#[derive(Resource)]
pub struct SkyLook(Handle<Mesh>, Handle<StandardMaterial>);

impl SkyLook {
    pub fn around(&self, eye: Vec3, layer: usize) -> impl Bundle + use<> {
        let place = Transform::from_translation(eye).with_scale(Vec3::splat(RADIUS));
        let look = (Mesh3d(self.0.clone()), MeshMaterial3d(self.1.clone()));
        // LOD would take the stars away.
        (look, place, RenderLayers::layer(layer), NotShadowCaster, LeftAlone)
    }
}

/// What only this player's view sees.
pub fn layer(player: usize) -> usize {
    player + 1
}

pub fn paint(
    mut commands: Commands,
    current: Res<CurrentLevel>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    // Masked things are drawn after opaque ones, so only the pixels that show are shaded.
    let alpha_mode = AlphaMode::Mask(0.0);
    let material = StandardMaterial { unlit: true, fog_enabled: false, alpha_mode, ..default() };
    commands
        .insert_resource(SkyLook(meshes.add(sky_art::dome(&current.level().sky)), materials.add(material)));
}

pub fn spawn(mut commands: Commands, look: Res<SkyLook>, views: Query<(Entity, &View, Has<HasSky>)>) {
    for (entity, view, _) in views.iter().filter(|&(.., has_sky)| !has_sky || look.is_changed()) {
        commands.entity(entity).despawn_related::<HasSky>();
        commands.spawn((SkyOf(entity), look.around(Vec3::ZERO, layer(view.player))));
    }
}

pub fn stay_level(
    quality: Res<Quality>,
    mut views: Query<(&Chase, &Transform, Has<Walls>, Option<&mut EnvironmentMapLight>)>,
    mut skies: Query<(&SkyOf, &mut Transform, &mut Visibility), Without<Chase>>,
) {
    for (SkyOf(view), mut transform, mut visibility) in &mut skies {
        if let Ok((chase, camera, baked, mirrored)) = views.get_mut(*view) {
            mirrored.into_iter().for_each(|mut mirrored| mirrored.rotation = chase.lean);
            // A baked backdrop has the sky in it.
            visibility.set_if_neq(visible_if(!baked));
            let scale = Vec3::splat(quality.fogged_at().unwrap_or(RADIUS));
            *transform = Transform { translation: camera.translation, rotation: chase.lean, scale };
        }
    }
}

pub fn horizon_color(sky: &Sky) -> LinearRgba {
    sky_art::color_at(sky, 0.0)
}
