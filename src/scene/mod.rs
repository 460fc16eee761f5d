//! Everything that is drawn in 3D, as ordinary meshes and standard materials.

mod ball;
mod disc_shadow;
mod elements;
mod figures;
mod monkey;
mod sculpture;
mod stage_art;

use bevy::prelude::*;
use tiltlab_level::{Level, MoverId, PropShape};
use tiltlab_render::material_batching::Moves;

use crate::fixed_logic::Shown;
use crate::math::ToBevy;
use crate::schedule::FrameSystems;
use crate::session::Session;
pub use ball::PLAYER_COLORS;
pub use sculpture::Sculpture;
pub use stage_art::{Scenery, StageArt, StageTextures, decode_textures};

pub fn plugin(app: &mut App) {
    app.init_resource::<figures::Figures>()
        .init_resource::<StageTextures>()
        .add_plugins((ball::plugin, disc_shadow::plugin, elements::plugin))
        .add_systems(Update, follow_bodies.run_if(resource_exists::<Session>).in_set(FrameSystems::Present));
}

/// Goes when the level does, with its children.
#[derive(Component)]
struct OfLevel;

/// Takes its pose from the simulation.
#[derive(Component)]
#[require(Moves)]
enum Body {
    Mover(usize),
    Prop(usize),
}

/// Spawns things in the level's frame or a mover's.
struct Frames<'w> {
    world: &'w mut World,
    movers: Vec<Entity>,
}

impl Frames<'_> {
    fn spawn(&mut self, mover: Option<MoverId>, bundle: impl Bundle) -> EntityWorldMut<'_> {
        match mover {
            Some(mover) => self.world.spawn((bundle, Moves, ChildOf(self.movers[mover.index()]))),
            None => self.world.spawn((bundle, OfLevel)),
        }
    }
}

pub fn replace(world: &mut World, level: &Level, art: StageArt) {
    let old: Vec<_> = world.query_filtered::<Entity, With<OfLevel>>().iter(world).collect();
    old.into_iter().for_each(|entity| _ = world.despawn(entity));

    let mover = |index| (Body::Mover(index), Transform::IDENTITY, Visibility::default(), OfLevel);
    let movers = world.spawn_batch((0..level.movers.len()).map(mover)).collect();
    let mut frames = Frames { world, movers };
    let materials = art.spawn(level, &mut frames);
    let figures = frames.world.resource::<figures::Figures>().clone();
    for (index, prop) in level.props.iter().enumerate() {
        let (mesh, scale) = match prop.shape {
            PropShape::Ball { radius } => (&figures.loose_ball, Vec3::splat(radius)),
            PropShape::Crate { size } => (&figures.loose_crate, size.to_bevy()),
            PropShape::Pin { .. } => (&figures.loose_ball, prop.shape.half_extents().to_bevy()),
        };
        let material = MeshMaterial3d(materials[prop.material.index()].clone());
        frames.spawn(None, (Body::Prop(index), Mesh3d(mesh.clone()), material, Transform::from_scale(scale)));
    }
    elements::spawn(level, &figures, &mut frames);
}

fn follow_bodies(shown: Res<Shown>, mut bodies: Query<(&Body, &mut Transform, &mut Visibility)>) {
    for (body, mut transform, mut visibility) in &mut bodies {
        let body = match *body {
            Body::Mover(index) => shown.frame.movers.get(index),
            Body::Prop(index) => shown.frame.props.get(index),
        };
        // A replay's track holds only some of the props.
        visibility.set_if_neq(visible_if(body.is_some()));
        if let Some(body) = body {
            transform.set_if_neq(body.pose.to_bevy().with_scale(transform.scale));
        }
    }
}

fn visible_if(shown: bool) -> Visibility {
    if shown { Visibility::Inherited } else { Visibility::Hidden }
}
