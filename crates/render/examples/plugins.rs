//! The four plugins in an ordinary Bevy app. Keys 1 to 4 switch them, and the title shows what is drawn.

use bevy::prelude::*;
use bevy::render::RenderPlugin;
use tiltlab_render::counters::{DEBUG_FLAGS, RenderCounters, RenderCountersPlugin};
use tiltlab_render::lod::{Lod, LodMode};
use tiltlab_render::material_batching::MaterialBatching;
use tiltlab_render::mipmaps::{ColorSpace, mipmapped};
use tiltlab_render::sphere_tree::SphereTreeCulling;
use tiltlab_render::texture_dedup::TextureDedup;
use tiltlab_render::{LodPlugin, MaterialBatchingPlugin, SphereTreePlugin, TextureDedupPlugin};

fn main() {
    App::new()
        .add_plugins(DefaultPlugins.set(RenderPlugin { debug_flags: DEBUG_FLAGS, ..default() }))
        .add_plugins((
            TextureDedupPlugin,
            MaterialBatchingPlugin,
            LodPlugin,
            SphereTreePlugin,
            RenderCountersPlugin,
        ))
        .add_systems(Startup, scene)
        .add_systems(Update, (switch, report))
        .run();
}

/// Boxes and balls. Each row has its own copy of one texture and one material.
fn scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut images: ResMut<Assets<Image>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let shapes = [meshes.add(Cuboid::default()), meshes.add(Sphere::default().mesh().uv(48, 24))];
    let checker =
        image::RgbaImage::from_fn(64, 64, |x, y| image::Rgba([255, ((x ^ y) & 16) as u8 * 12, 40, 255]));
    for row in 0..40_u8 {
        let material = materials.add(images.add(mipmapped(checker.clone(), ColorSpace::Srgb)));
        for column in 0..40_u8 {
            let at = Transform::from_xyz(3.0 * f32::from(column) - 60.0, 0.0, -3.0 * f32::from(row));
            commands.spawn((
                Mesh3d(shapes[usize::from(column % 2)].clone()),
                MeshMaterial3d(material.clone()),
                at,
            ));
        }
    }
    commands.spawn((
        DirectionalLight { illuminance: 2500.0, ..default() },
        Transform::default().looking_to(-Vec3::ONE, Vec3::Y),
    ));
    let eye = Transform::from_xyz(0.0, 5.0, 8.0).looking_at(Vec3::NEG_Z * 12.0, Vec3::Y);
    commands.spawn((Camera3d::default(), bevy::core_pipeline::tonemapping::Tonemapping::None, eye));
}

fn switch(
    keys: Res<ButtonInput<KeyCode>>,
    mut textures: ResMut<TextureDedup>,
    mut batching: ResMut<MaterialBatching>,
    mut lod: ResMut<Lod>,
    mut culling: ResMut<SphereTreeCulling>,
) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::Digit1 => textures.dedup ^= true,
            KeyCode::Digit2 => batching.0 ^= true,
            KeyCode::Digit3 => {
                lod.mode = if lod.mode == LodMode::Off { LodMode::PerView } else { LodMode::Off }
            }
            KeyCode::Digit4 => culling.0 ^= true,
            _ => {}
        }
    }
}

fn report(counters: Res<RenderCounters>, mut window: Single<&mut Window>) {
    counters.request();
    if let Some(counts) = counters.latest() {
        let triangles = counts.drawn().map_or("uncounted".into(), |drawn| drawn.triangles.to_string());
        window.title = format!(
            "{} draws, {triangles} triangles, {} texture bytes",
            counts.draw_calls(),
            counts.texture_bytes
        );
    }
}
