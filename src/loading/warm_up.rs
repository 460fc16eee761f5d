//! Compiles shaders as a level begins, and not when something first comes into view.
//!
//! Each pairing of a material with a kind of mesh is drawn once, as a triangle of no size in front of the first
//! camera. Drivers finish a shader only at its first draw, so asking for the pipeline would not be enough.
//! Hidden entities count: to warm a thing that appears later, keep a hidden one.

use bevy::asset::RenderAssetUsages;
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::mesh::{Indices, MeshVertexAttributeId, PrimitiveTopology, VertexAttributeValues};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use tiltlab_render::LeftAlone;

use crate::quality::Quality;
use crate::session::Session;
use crate::views::View;

/// A material may have to wait a frame for its textures.
const FRAMES: u8 = 2;

pub fn plugin(app: &mut App) {
    let news = resource_added::<Session>.or_eager(resource_changed::<Quality>).or_eager(
        |mut events: MessageReader<AssetEvent<StandardMaterial>>| {
            events.read().filter(|event| matches!(event, AssetEvent::Added { .. })).count() > 0
        },
    );
    app.add_systems(
        PostUpdate,
        (retire, spawn.run_if(news)).chain_ignore_deferred().before(TransformSystems::Propagate),
    );
}

#[derive(Component)]
struct Sample {
    frames_left: u8,
}

type Layout = Vec<MeshVertexAttributeId>;

/// Whether a thing casts no shadow, and whether it receives none.
type Shadowless = (bool, bool);

#[derive(Default)]
struct Warmed {
    /// The parts of [`Quality`] that every shader depends on.
    under: [bool; 3],
    pairings: HashSet<(AssetId<StandardMaterial>, Shadowless, Layout)>,
    triangles: HashMap<Layout, Handle<Mesh>>,
}

fn spawn(
    mut commands: Commands,
    quality: Res<Quality>,
    views: Query<(Entity, &View, &Projection)>,
    things: Query<(
        &Mesh3d,
        &MeshMaterial3d<StandardMaterial>,
        (Has<NotShadowCaster>, Has<NotShadowReceiver>),
    )>,
    materials: Res<Assets<StandardMaterial>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut warmed: Local<Warmed>,
) {
    let Some((camera, _, Projection::Perspective(lens))) = views.iter().find(|(_, view, _)| view.player == 0)
    else {
        return;
    };
    let under = [quality.simple_shading, quality.shadows, quality.fogged_at().is_some()];
    let same = std::mem::replace(&mut warmed.under, under) == under;
    warmed.pairings.retain(|(material, ..)| same && materials.contains(*material));
    let mut seen = HashSet::new();
    for (mesh, material, shadowless) in &things {
        if !seen.insert((mesh.id(), material.id(), shadowless)) {
            continue;
        }
        let Some(mesh) = meshes.get(mesh) else { continue };
        let Ok(attributes) = mesh.try_attributes() else { continue };
        let layout: Layout = attributes.map(|(attribute, _)| attribute.id).collect();
        if !warmed.pairings.insert((material.id(), shadowless, layout.clone())) {
            continue;
        }
        let Some(triangle) = empty_triangle(mesh) else { continue };
        let triangle = warmed.triangles.entry(layout).or_insert_with(|| meshes.add(triangle)).clone();
        let place = (ChildOf(camera), Transform::from_xyz(0.0, 0.0, -2.0 * lens.near));
        commands
            .spawn((Sample { frames_left: FRAMES }, LeftAlone, Mesh3d(triangle), material.clone(), place))
            .insert_if(NotShadowCaster, || shadowless.0)
            .insert_if(NotShadowReceiver, || shadowless.1);
    }
}

/// With the attributes of `like`, if it is a plain list of triangles.
fn empty_triangle(like: &Mesh) -> Option<Mesh> {
    let mut triangle = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_indices(Indices::U32(vec![0, 1, 2]));
    for (attribute, values) in like.attributes() {
        let zeros: VertexAttributeValues = match values {
            VertexAttributeValues::Float32x2(_) => vec![Vec2::ZERO; 3].into(),
            VertexAttributeValues::Float32x3(_) => vec![Vec3::ZERO; 3].into(),
            VertexAttributeValues::Float32x4(_) => vec![Vec4::ZERO; 3].into(),
            _ => return None,
        };
        triangle.insert_attribute(*attribute, zeros);
    }
    (like.primitive_topology() == triangle.primitive_topology()).then_some(triangle)
}

fn retire(mut commands: Commands, mut samples: Query<(Entity, &mut Sample)>) {
    for (entity, mut sample) in &mut samples {
        sample.frames_left -= 1;
        if sample.frames_left == 0 {
            commands.entity(entity).despawn();
        }
    }
}
