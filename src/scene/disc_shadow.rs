//! A soft disc laid on the triangles under a ball, so that it follows curves and stops at edges. It stands in
//! for shadow maps, and stays beside them because only it shows where a ball will land.

use bevy::asset::RenderAssetUsages;
use bevy::image::ImageSampler;
use bevy::light::NotShadowCaster;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use image::{Rgba, RgbaImage};
use tiltlab_render::mipmaps::{ColorSpace, mipmapped};

use super::ball::Player;
use super::visible_if;
use crate::fixed_logic::Shown;
use crate::loading::CurrentLevel;
use crate::math::{ToBevy, to_sim};

/// These three are in ball radii: how far down a shadow falls, how wide it is, and how far it floats above
/// the floor.
const DROP: f32 = 40.0;
const SPREAD: f32 = 1.05;
const LIFT: f32 = 0.05;

pub fn plugin(app: &mut App) {
    app.init_resource::<ShadowMaterial>();
}

#[derive(Component)]
#[require(NotShadowCaster, Transform, Visibility)]
pub struct DiscShadow;

#[derive(Resource)]
pub struct ShadowMaterial(Handle<StandardMaterial>);

impl FromWorld for ShadowMaterial {
    fn from_world(world: &mut World) -> Self {
        let disc = RgbaImage::from_fn(32, 32, |x, y| {
            let radius = (UVec2::new(x, y).as_vec2() - 15.5).length() / 15.5;
            Rgba([0, 0, 12, (170.0 * ((1.0 - radius) * 3.0).clamp(0.0, 1.0)) as u8])
        });
        let texture = world.add_asset::<Image>(Image {
            sampler: ImageSampler::linear(),
            ..mipmapped(disc, ColorSpace::Srgb)
        });
        let material = StandardMaterial {
            unlit: true,
            alpha_mode: AlphaMode::Blend,
            cull_mode: None,
            // Behind the ball that casts it, in the order of blending.
            depth_bias: -10.0,
            ..texture.into()
        };
        Self(world.add_asset(material))
    }
}

pub fn lay(
    mut commands: Commands,
    current: Res<CurrentLevel>,
    shown: Res<Shown>,
    material: Res<ShadowMaterial>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut shadows: Query<(Entity, &Player, Option<&Mesh3d>, &mut Transform, &mut Visibility), With<DiscShadow>>,
) {
    for (entity, &Player(index), mesh, mut transform, mut visibility) in &mut shadows {
        let player = &shown.frame.players[index];
        let (centre, radius) = (player.ball.pose.translation.to_bevy(), player.radius);
        let below = centre - Vec3::Y * DROP * radius;
        let hit = current.stage.cast_ray(&shown.movers, to_sim(centre), to_sim(below));
        let mut corners = Vec::new();
        if let Some(hit) = hit {
            let (spot, half) = (centre.lerp(below, hit.fraction), SPREAD * radius);
            current.stage.triangles_in(&shown.movers, to_sim(spot - half), to_sim(spot + half), |triangle| {
                corners.extend(cover(triangle.map(|corner| (corner.to_bevy() - spot) / half)));
            });
            *transform =
                Transform::from_translation(spot + Vec3::Y * LIFT * radius).with_scale(Vec3::splat(half));
        }
        visibility.set_if_neq(visible_if(!corners.is_empty()));
        if corners.is_empty() {
            continue;
        }
        let uvs: Vec<_> = corners.iter().map(|corner| corner.xz() * 0.5 + 0.5).collect();
        let patch = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; corners.len()])
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs);
        match mesh {
            Some(mesh) => meshes.insert(mesh, patch).expect("the entity holds the handle"),
            None => {
                _ = commands
                    .entity(entity)
                    .insert((Mesh3d(meshes.add(patch)), MeshMaterial3d(material.0.clone())))
            }
        }
    }
}

/// The corners of triangles that cover the part of `triangle` inside the cube from -1 to 1. Walls get none.
fn cover(triangle: [Vec3; 3]) -> Vec<Vec3> {
    let [a, b, c] = triangle;
    if (b - a).cross(c - a).normalize_or_zero().y.abs() < 0.2 {
        return Vec::new();
    }
    let sides = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let polygon = sides.fold(triangle.to_vec(), |polygon, side| {
        let mut kept = Vec::new();
        for (index, &from) in polygon.iter().enumerate() {
            let to = polygon[(index + 1) % polygon.len()];
            let [out_from, out_to] = [from, to].map(|point| point.dot(side) - 1.0);
            if out_from <= 0.0 {
                kept.push(from);
            }
            if (out_from <= 0.0) != (out_to <= 0.0) {
                kept.push(from.lerp(to, out_from / (out_from - out_to)));
            }
        }
        kept
    });
    (2..polygon.len()).flat_map(|last| [polygon[0], polygon[last - 1], polygon[last]]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn area(corners: &[Vec3]) -> f32 {
        corners.chunks(3).map(|t| (t[1] - t[0]).cross(t[2] - t[0]).length() / 2.0).sum()
    }

    #[test]
    fn the_shadow_stops_at_the_edge_of_the_floor() {
        let floor_from = |x: f32| [Vec3::new(x, 0.0, -50.0), Vec3::new(x, 0.0, 50.0), Vec3::X * 50.0];
        for (edge, covered) in [(-5.0, 4.0), (0.0, 2.0), (5.0, 0.0)] {
            assert!((area(&cover(floor_from(edge))) - covered).abs() < 1e-3);
        }
    }
}
