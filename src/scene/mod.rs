//! Everything that is drawn in 3D, as ordinary meshes and standard materials.

mod ball;
mod circuit;
mod disc_shadow;
mod elements;
mod figures;
mod goals;
mod monkey;
mod props;
mod sculpture;
pub mod sky_art;
mod stage_art;

use bevy::prelude::*;
use tiltlab_level::{Level, MoverId, Place};
use tiltlab_render::material_batching::Moves;

use crate::fixed_logic::Shown;
use crate::math::ToBevy;
use crate::schedule::FrameSystems;
use crate::session::Session;
pub use ball::{GhostBall, PLAYER_COLORS};
pub use elements::BUNCH;
pub use figures::Figures;
pub use props::PropArt;
pub use sculpture::Sculpture;
pub use stage_art::{Scenery, StageArt, StageTextures, decode_textures};

pub fn plugin(app: &mut App) {
    app.init_resource::<Figures>()
        .init_resource::<PropArt>()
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

    fn place(&mut self, place: Place, scale: Vec3, figure: impl Bundle) -> EntityWorldMut<'_> {
        self.place_turned(place, Transform::from_scale(scale), figure)
    }

    fn place_turned(&mut self, place: Place, pose: Transform, figure: impl Bundle) -> EntityWorldMut<'_> {
        self.spawn(place.mover, (figure, pose.with_translation(place.at.to_bevy())))
    }

    fn sculpt(&mut self, sculpt: impl FnOnce(&mut Sculpture)) -> Handle<Mesh> {
        sculpture::sculpted(&mut self.world.resource_mut::<Assets<Mesh>>(), sculpt)
    }
}

pub fn replace(world: &mut World, level: &Level, art: StageArt) {
    let old: Vec<_> = world.query_filtered::<Entity, With<OfLevel>>().iter(world).collect();
    old.into_iter().for_each(|entity| _ = world.despawn(entity));

    let mover = |index| (Body::Mover(index), Transform::IDENTITY, Visibility::default(), OfLevel);
    let movers = world.spawn_batch((0..level.movers.len()).map(mover)).collect();
    let mut frames = Frames { world, movers };
    let materials = art.spawn(level, &mut frames);
    frames.world.resource_mut::<PropArt>().materials = materials;
    for (index, prop) in level.props.iter().enumerate() {
        let (mesh, material, scale) = frames.world.resource::<PropArt>().of(prop);
        frames.spawn(None, (Body::Prop(index), mesh, material, Transform::from_scale(scale)));
    }
    let figures = frames.world.resource::<Figures>().clone();
    elements::spawn(level, &figures, &mut frames);
    goals::spawn(level, &figures, &mut frames);
    circuit::spawn(level, &figures, &mut frames);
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

pub fn visible_if(shown: bool) -> Visibility {
    if shown { Visibility::Inherited } else { Visibility::Hidden }
}
