//! The level's sky as what shiny things mirror: a cube map under full shading, and three colours under simple.

use bevy::asset::RenderAssetUsages;
use bevy::camera::Exposure;
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy::render::render_resource::{TextureViewDescriptor, TextureViewDimension};
use image::{Rgba, RgbaImage};
use tiltlab_level::Sky;
use tiltlab_render::mipmaps::{ColorSpace, mipmapped};
use tiltlab_render::simple_shading::{MirroredSky, SimpleShading};

use super::AMBIENT;
use crate::loading::CurrentLevel;
use crate::scene::sky_art;
use crate::views::View;

/// In pixels. A ball or a ripple squeezes the sky into less than this.
const SIDE: u32 = 64;

/// The share of the ambient light that stays the same from all sides. It keeps metal from going black at night.
const EVEN: f32 = 0.55;

pub fn color_mirror(current: Res<CurrentLevel>, mut mirrored: ResMut<MirroredSky>) {
    let [below, horizon, above] =
        [-1.0, 0.0, 1.0].map(|elevation| sky_art::color_at(&current.level().sky, elevation).to_vec3());
    mirrored.set_if_neq(MirroredSky { below, horizon, above });
}

pub fn light_views(
    mut commands: Commands,
    simple: Res<SimpleShading>,
    current: Res<CurrentLevel>,
    views: Query<(Entity, Has<EnvironmentMapLight>), With<View>>,
    ambient: Res<GlobalAmbientLight>,
    mut images: ResMut<Assets<Image>>,
    mut made: Local<Option<(Sky, EnvironmentMapLight)>>,
) {
    let sky = &current.level().sky;
    let outdated = made.take_if(|(of, _)| simple.0 || current.is_changed() && of != sky).is_some();
    for (view, lit) in &views {
        if simple.0 && lit {
            commands.entity(view).remove::<(EnvironmentMapLight, AmbientLight)>();
        } else if !simple.0 && (outdated || !lit) {
            let (_, light) = made.get_or_insert_with(|| (sky.clone(), environment(sky, &mut images)));
            let even = AmbientLight { brightness: EVEN * ambient.brightness, ..default() };
            commands.entity(view).insert((light.clone(), even));
        }
    }
}

fn environment(sky: &Sky, images: &mut Assets<Image>) -> EnvironmentMapLight {
    // With the even share, this is simple shading's ambient light, a little tinted by the sky.
    let diffuse = |direction: Vec3| {
        let tint = sky_art::color_at(sky, direction.y).to_vec3();
        LinearRgba::from_vec3(AMBIENT * (0.83 - EVEN + 0.2 * direction.y + 0.15 * tint))
    };
    EnvironmentMapLight {
        diffuse_map: images.add(cube_map(4, diffuse)),
        specular_map: images.add(cube_map(SIDE, sky_art::mirror(sky))),
        intensity: 1.0 / Exposure::default().exposure(),
        ..default()
    }
}

/// The world's direction through a point of a face, whose coordinates run from -1 to 1, rightward and downward.
/// Cube maps are left-handed, so Z is mirrored.
fn direction(face: usize, Vec2 { x, y }: Vec2) -> Vec3 {
    let faces = [[1.0, -y, -x], [-1.0, -y, x], [x, 1.0, y], [x, -1.0, -y], [x, -y, 1.0], [-x, -y, -1.0]];
    (Vec3::from(faces[face]) * Vec3::new(1.0, 1.0, -1.0)).normalize()
}

/// Its mipmaps serve as the blurs for rough surfaces.
fn cube_map(side: u32, color: impl Fn(Vec3) -> LinearRgba) -> Image {
    let faces = [0, 1, 2, 3, 4, 5].map(|face| {
        let pixel = |x, y| {
            let at = (UVec2::new(x, y).as_vec2() + 0.5) * 2.0 / side as f32 - 1.0;
            Rgba(Srgba::from(color(direction(face, at))).to_u8_array())
        };
        mipmapped(RgbaImage::from_fn(side, side, pixel), ColorSpace::Srgb)
    });
    let mut cube = Image {
        data: Some(faces.iter().flat_map(|face| face.data.iter().flatten()).copied().collect()),
        texture_view_descriptor: Some(TextureViewDescriptor {
            dimension: Some(TextureViewDimension::Cube),
            ..default()
        }),
        sampler: ImageSampler::linear(),
        asset_usage: RenderAssetUsages::RENDER_WORLD,
        ..faces[0].clone()
    };
    cube.texture_descriptor.size.depth_or_array_layers = 6;
    cube
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_faces_meet_at_their_edges() {
        let meet = |a, at: [f32; 2], b, other: [f32; 2]| {
            direction(a, at.into()).abs_diff_eq(direction(b, other.into()), 1e-6)
        };
        for (left, right) in [(4, 0), (0, 5), (5, 1), (1, 4)] {
            assert!(meet(left, [1.0, 0.3], right, [-1.0, 0.3]));
        }
        assert!(meet(2, [0.3, 1.0], 4, [0.3, -1.0]) && meet(4, [0.3, 1.0], 3, [0.3, -1.0]));
        assert_eq!(direction(4, Vec2::ZERO), Vec3::NEG_Z);
    }
}
