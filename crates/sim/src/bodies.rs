//! What each thing in a level is made of, for Rapier.

use std::f32::consts::PI;

use glam::Vec3;
use rapier3d::prelude::*;
use tiltlab_level::{Level, MoverId, MoverKind, Prop, PropShape};

use crate::contacts::{self, Part};
use crate::player::Player;
use crate::{SPEED_CAP, Stage, TICK};

/// The mass of a loose ball as large as a player's, whose mass is 1.
const PROP_MASS: f32 = 0.4;
/// A crate's density as a share of a loose ball's. A player can push a couple of its own size along.
const CRATE_DENSITY: f32 = 0.25;
/// Likewise. A ball ploughs through a rack of ten, and feels it.
const PIN_DENSITY: f32 = 0.6;

/// A player's ball slides without turning. It has its own gravity, and its bounce is set for each contact.
pub(crate) fn ball(index: u8, player: &Player) -> (RigidBodyBuilder, ColliderBuilder) {
    let body = RigidBodyBuilder::dynamic()
        .translation(player.position)
        .lock_rotations()
        .gravity_scale(0.0)
        .can_sleep(false);
    let collider = ColliderBuilder::ball(player.radius)
        .mass(1.0)
        .friction(0.0)
        .friction_combine_rule(CoefficientCombineRule::Min)
        .active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS)
        .user_data(Part::Player(index).to_user_data());
    (body, collider)
}

/// The surface and the bumpers of one piece of the stage. Their friction and bounce matter only to props.
pub(crate) fn piece(
    stage: &Stage,
    mover: Option<MoverId>,
    shape: &Option<SharedShape>,
) -> Vec<ColliderBuilder> {
    let surface = shape.clone().map(|shape| (ColliderBuilder::new(shape), Part::Surface(mover)));
    let bumpers = stage.piece(mover).bumpers.iter().map(|&index| {
        let bumper = &stage.level().bumpers[index as usize];
        let post = ColliderBuilder::cylinder(bumper.height / 2.0, bumper.radius)
            .translation(bumper.place.at + Vec3::Y * bumper.height / 2.0)
            .restitution(0.9);
        (post, Part::Bumper(index))
    });
    // With no mass, a mover turns about its frame's origin.
    let finish = |(collider, part): (ColliderBuilder, Part)| {
        collider.mass_properties(MassProperties::default()).friction(0.8).user_data(part.to_user_data())
    };
    let mut colliders: Vec<_> = surface.into_iter().chain(bumpers).map(finish).collect();
    if let Some(MoverKind::Conveyor { speed }) = mover.map(|mover| stage.level().movers[mover].kind) {
        for collider in &mut colliders {
            collider.user_data |= contacts::belt_user_data(speed);
            collider.active_hooks = ActiveHooks::MODIFY_SOLVER_CONTACTS;
        }
    }
    colliders
}

/// Unlike a player's ball, a prop has friction and really rolls.
pub(crate) fn prop(prop: &Prop, level: &Level) -> (RigidBodyBuilder, ColliderBuilder) {
    let body = RigidBodyBuilder::dynamic()
        .pose(Pose::from_parts(prop.at, prop.rotation))
        .linvel(prop.velocity)
        .soft_ccd_prediction(SPEED_CAP * TICK);
    let radius = level.physics.ball_radius;
    let density = PROP_MASS / (4.0 / 3.0 * PI * radius * radius * radius);
    let (body, collider) = match prop.shape {
        PropShape::Ball { radius } => (
            body.angular_damping(0.3).allow_fast_rotation(true).gyroscopic_forces_enabled(false),
            ColliderBuilder::ball(radius)
                .density(density)
                .friction(0.2)
                .restitution(level.physics.bounce.min(0.9)),
        ),
        PropShape::Crate { size: Vec3 { x, y, z } } => (
            body,
            ColliderBuilder::cuboid(x / 2.0, y / 2.0, z / 2.0).density(density * CRATE_DENSITY).friction(0.6),
        ),
        PropShape::Pin { radius, height } => (
            // Without the damping a fallen pin would roll for ever.
            body.angular_damping(1.0),
            ColliderBuilder::cylinder(height / 2.0, radius)
                .density(density * PIN_DENSITY)
                .friction(0.4)
                .restitution(0.3),
        ),
    };
    let collider = collider.restitution_combine_rule(CoefficientCombineRule::Max);
    (body, collider.user_data(Part::Prop.to_user_data()))
}
