//! Loose balls, crates and pins, whether the simulation moves them or the effects do.

use bevy::prelude::*;
use tiltlab_level::{Prop, PropShape};

use super::sculpture::{Sculpture, hex};
use crate::math::ToBevy;

/// Radius and height, from the foot up, in a box from -1 to 1.
const PIN: [(f32, f32); 13] = [
    (0.0, -1.0),
    (0.55, -1.0),
    (0.88, -0.7),
    (1.0, -0.38),
    (0.86, -0.05),
    (0.52, 0.24),
    (0.44, 0.33),
    (0.39, 0.42),
    (0.4, 0.51),
    (0.45, 0.6),
    (0.55, 0.78),
    (0.4, 0.94),
    (0.0, 1.0),
];

/// The rows of [`PIN`] at which its red stripes begin.
const STRIPES: [usize; 2] = [5, 7];

#[derive(Resource)]
pub struct PropArt {
    /// Each reaches from -1 to 1.
    ball: Handle<Mesh>,
    cube: Handle<Mesh>,
    pin: Handle<Mesh>,
    /// The current level's.
    pub(super) materials: Vec<Handle<StandardMaterial>>,
}

impl FromWorld for PropArt {
    fn from_world(world: &mut World) -> Self {
        Self {
            ball: world.add_asset(Sphere::new(1.0).mesh().ico(1).expect("a small subdivision")),
            cube: world.add_asset(Cuboid::from_length(2.0)),
            pin: world.add_asset(pin()),
            materials: Vec::new(),
        }
    }
}

impl PropArt {
    /// What draws a prop of the current level, and the scale to give it.
    pub fn of(&self, prop: &Prop) -> (Mesh3d, MeshMaterial3d<StandardMaterial>, Vec3) {
        let mesh = match prop.shape {
            PropShape::Ball { .. } => &self.ball,
            PropShape::Crate { .. } => &self.cube,
            PropShape::Pin { .. } => &self.pin,
        };
        let material = self.materials[prop.material.index()].clone();
        (Mesh3d(mesh.clone()), MeshMaterial3d(material), prop.shape.half_extents().to_bevy())
    }
}

fn pin() -> Mesh {
    let (mut pin, last) = (Sculpture::default(), PIN.len() - 1);
    let profile = |row: f32| {
        let below = (row.max(0.0) as usize).min(last - 1);
        Vec2::from(PIN[below]).lerp(PIN[below + 1].into(), row - below as f32)
    };
    // A sheet for each colour keeps the stripes' edges sharp.
    let edges = [0, STRIPES[0], STRIPES[0] + 1, STRIPES[1], STRIPES[1] + 1, last];
    for (band, ends) in edges.windows(2).enumerate() {
        let (rows, color) = (ends[1] - ends[0], [LinearRgba::WHITE, hex(0xf0283c)][band % 2]);
        pin.lathe(
            [10, rows as u32],
            Transform::IDENTITY,
            |v| profile(ends[0] as f32 + v * rows as f32),
            |_| color,
        );
    }
    let mesh = Mesh::from(pin);
    // A material with a picture colours a pin by one spot of it.
    let uvs = vec![Vec2::splat(0.25); mesh.count_vertices()];
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
}
