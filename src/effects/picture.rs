//! Draws the effects: all the bits as one mesh, and the scenery as the level's props are.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::light::NotShadowCaster;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use tiltlab_render::LeftAlone;
use tiltlab_render::material_batching::Moves;

use super::Effects;
use super::bits::{Bits, Shape};
use super::scatter::State;
use crate::loading::CurrentLevel;
use crate::scene::{PropArt, visible_if};

/// A bit is brightest when it faces this way or away, so it glitters as it tumbles.
const GLINT: Vec3 = Vec3::new(0.36, 0.8, 0.48);

/// The piece of the level's scatter with this index.
#[derive(Component)]
#[require(Moves, Visibility)]
pub struct Scenery(usize);

#[derive(Component)]
#[require(LeftAlone, NoFrustumCulling, NotShadowCaster)]
pub struct AllBits;

/// It is there from the start, hidden, so that its shader is compiled with the level's.
pub fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    // Lit paper would be dull from one side or the other.
    let material = materials.add(StandardMaterial { unlit: true, cull_mode: None, ..default() });
    commands.spawn((
        AllBits,
        Mesh3d(meshes.add(merged(&default()))),
        MeshMaterial3d(material),
        Visibility::Hidden,
    ));
}

pub fn draw(
    mut commands: Commands,
    effects: Res<Effects>,
    If(current): If<Res<CurrentLevel>>,
    If(art): If<Res<PropArt>>,
    mut meshes: ResMut<Assets<Mesh>>,
    all_bits: Single<(&Mesh3d, &mut Visibility), (With<AllBits>, Without<Scenery>)>,
    mut scenery: Query<(Entity, &Scenery, &mut Transform, &mut Visibility)>,
) {
    let Some((_, spectacle)) = &effects.0 else { return };
    let pieces = &spectacle.scatter.pieces;
    // With no budget nothing could be knocked over, and a ball would pass through it.
    let shows = |index: usize| visible_if(spectacle.budget > 0 && pieces[index].state != State::Gone);
    if art.is_changed() {
        scenery.iter().for_each(|(entity, ..)| commands.entity(entity).despawn());
        for (index, prop) in current.level().scatter.iter().enumerate() {
            let (mesh, material, scale) = art.of(prop);
            commands.spawn((
                Scenery(index),
                mesh,
                material,
                pieces[index].place.with_scale(scale),
                shows(index),
            ));
        }
    } else {
        for (_, &Scenery(index), mut transform, mut visibility) in &mut scenery {
            transform.set_if_neq(pieces[index].place.with_scale(transform.scale));
            visibility.set_if_neq(shows(index));
        }
    }

    let ((mesh, mut visibility), wanted) = (all_bits.into_inner(), visible_if(!spectacle.bits.is_empty()));
    if visibility.set_if_neq(wanted) || !spectacle.bits.is_empty() {
        meshes.insert(mesh, merged(&spectacle.bits)).expect("the entity holds the handle");
    }
}

fn merged(bits: &Bits) -> Mesh {
    // It starts with a triangle of no size, since Bevy can't allocate a mesh with none.
    let (mut positions, mut colors, mut indices) = (vec![[0.0; 3]], vec![[0.0; 4]], vec![0; 3]);
    for bit in bits.iter() {
        let (model, first, place) = (bit.shape.model(), positions.len() as u32, bit.place.compute_affine());
        let shine = 0.6 + 0.45 * (bit.place.rotation * Vec3::Y).dot(GLINT).abs();
        for &(corner, shade) in &model.corners {
            positions.push(place.transform_point3(corner).to_array());
            colors.push((bit.color.to_vec3() * shine * shade).extend(1.0).to_array());
        }
        indices.extend(model.indices.iter().map(|index| first + index));
    }
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_inserted_indices(Indices::U32(indices))
}

/// Of about unit radius.
struct Model {
    /// Each with its share of the bit's colour.
    corners: Vec<(Vec3, f32)>,
    indices: Vec<u32>,
}

impl Model {
    /// A strip through points along X.
    fn ribbon(points: &[Vec3], width: f32) -> Self {
        let edges = points.iter().zip([1.0, 0.8].into_iter().cycle());
        let corners =
            edges.flat_map(|(&point, shade)| [-0.5, 0.5].map(|side| (point + Vec3::Z * side * width, shade)));
        let triangles = (0..2 * points.len() as u32 - 2).flat_map(|first| [first, first + 1, first + 2]);
        Self { corners: corners.collect(), indices: triangles.collect() }
    }
}

impl Shape {
    fn model(self) -> &'static Model {
        static PAPER: LazyLock<Model> = LazyLock::new(|| Model::ribbon(&[Vec3::NEG_X, Vec3::X], 1.2));
        static STREAMER: LazyLock<Model> = LazyLock::new(|| {
            let curl =
                |step: f32| Vec3::new(step / 2.0, 0.08 * (2.0 * step).cos().abs(), 0.25 * (1.6 * step).sin());
            Model::ribbon(&[-2.0, -1.0, 0.0, 1.0, 2.0].map(curl), 0.24)
        });
        // Three triangles, each between two of the five points and a notch.
        static STAR: LazyLock<Model> = LazyLock::new(|| {
            let corner = |tenth: u8| {
                let (radius, shade) = if tenth.is_multiple_of(2) { (1.0, 1.0) } else { (0.382, 1.3) };
                (Quat::from_rotation_y(TAU * f32::from(tenth) / 10.0) * Vec3::X * radius, shade)
            };
            Model {
                corners: [0, 2, 4, 6, 8, 7, 9, 1].map(corner).into(),
                indices: vec![0, 2, 5, 1, 3, 6, 2, 4, 7],
            }
        });
        static CHIP: LazyLock<Model> = LazyLock::new(|| Model {
            corners: vec![
                (Vec3::new(1.0, -0.3, 0.0), 0.9),
                (Vec3::new(-0.6, -0.3, -0.8), 0.5),
                (Vec3::new(-0.5, -0.3, 0.7), 0.7),
                (Vec3::new(0.0, 0.7, 0.0), 1.1),
            ],
            indices: vec![0, 1, 3, 1, 2, 3, 2, 0, 3, 0, 2, 1],
        });
        match self {
            Self::Paper => &PAPER,
            Self::Streamer => &STREAMER,
            Self::Star => &STAR,
            Self::Chip => &CHIP,
        }
    }
}
