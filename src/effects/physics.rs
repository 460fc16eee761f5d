//! The one adapter to `bevy_rapier3d`.
//!
//! Its context is stepped from here, and not by its plugin, which wants an entity for each body, and walks every
//! transform in the scene on each step whether or not anything is awake.

use std::sync::Arc;

use bevy::prelude::{Time, Transform, Vec3};
use bevy_rapier3d::plugin::context::{
    RapierContextColliders, RapierContextJoints, RapierContextSimulation, RapierRigidBodySet,
};
use bevy_rapier3d::plugin::{SimulationToRenderTime, TimestepMode};
use bevy_rapier3d::rapier::prelude::*;
use tiltlab_level::Level;
use tiltlab_sim::{BodyFrame, Frame, Stage};

use super::ground::{Ground, belt};
use crate::math::ToBevy;

/// In ball radii a second. No body goes faster, which bounds how far ahead of it the ground is needed.
const TOP_SPEED: f32 = 80.0;

/// In ball radii: what a body covers at that speed in the longest step. Contacts are looked for this far ahead,
/// which costs less than sweeping thousands of small bodies.
const LOOKAHEAD: f32 = 3.2;

/// The cosine of the steepest slope that counts as a floor. Paper slides off any that is steeper.
const STEEPEST: f32 = 0.25;

/// What a collider is, and so what it touches. Bits pass through each other, which is what lets there be thousands.
#[derive(Clone, Copy)]
pub enum Layer {
    /// The stage and the balls.
    Solid,
    Scenery,
    Bit,
}

impl Layer {
    fn groups(self) -> InteractionGroups {
        let [solid, scenery, bit] = [Group::GROUP_1, Group::GROUP_2, Group::GROUP_3];
        let (member, touches) = match self {
            Self::Solid => (solid, scenery | bit),
            Self::Scenery => (scenery, solid | scenery),
            Self::Bit => (bit, solid),
        };
        InteractionGroups::new(member, touches, InteractionTestMode::And)
    }
}

pub struct Physics {
    pub ground: Ground,
    stage: Arc<Stage>,
    simulation: RapierContextSimulation,
    colliders: RapierContextColliders,
    joints: RapierContextJoints,
    bodies: RapierRigidBodySet,
    /// With the radius of each one's collider.
    balls: Vec<(RigidBodyHandle, f32)>,
    /// The frames of the stage's pieces, as far as they are needed: what stands still, and then the movers.
    frames: Vec<Option<RigidBodyHandle>>,
}

impl Physics {
    /// `balls` are where they start from, and `largest` is the reach of the largest body to come.
    pub fn new(stage: Arc<Stage>, frame: &Frame, balls: &[Vec3], largest: f32) -> Self {
        let radius = stage.level().physics.ball_radius;
        let mut simulation = RapierContextSimulation::default();
        simulation.integration_parameters = IntegrationParameters {
            length_unit: 2.0 * radius,
            normalized_max_linear_velocity: TOP_SPEED / 2.0,
            num_solver_iterations: 2,
            max_ccd_substeps: 0,
            ..Default::default()
        };
        let mut physics = Self {
            ground: Ground::new(radius, LOOKAHEAD * radius + largest),
            frames: vec![None; stage.level().movers.len() + 1],
            stage,
            simulation,
            colliders: Default::default(),
            joints: Default::default(),
            bodies: Default::default(),
            balls: Vec::new(),
        };
        for (&at, player) in balls.iter().zip(&frame.players) {
            let body = RigidBodyBuilder::kinematic_position_based().translation(at);
            let collider = ColliderBuilder::new(plough(player.radius))
                .friction(0.0)
                .friction_combine_rule(CoefficientCombineRule::Min)
                .restitution(0.3);
            let ball = physics.insert(body, collider, Layer::Solid);
            physics.balls.push((ball, player.radius));
        }
        physics
    }

    pub fn level(&self) -> &Level {
        self.stage.level()
    }

    pub fn insert(
        &mut self,
        body: RigidBodyBuilder,
        collider: ColliderBuilder,
        layer: Layer,
    ) -> RigidBodyHandle {
        let lookahead = LOOKAHEAD * self.level().physics.ball_radius;
        let body = self.bodies.bodies.insert(body.soft_ccd_prediction(lookahead));
        let collider = collider.collision_groups(layer.groups());
        self.colliders.colliders.insert_with_parent(collider, body, &mut self.bodies.bodies);
        body
    }

    pub fn remove(&mut self, body: RigidBodyHandle) {
        let RapierContextJoints { impulse_joints, multibody_joints, .. } = &mut self.joints;
        let (islands, colliders) = (&mut self.simulation.islands, &mut self.colliders.colliders);
        self.bodies.bodies.remove(body, islands, colliders, impulse_joints, multibody_joints, true);
    }

    pub fn body(&self, body: RigidBodyHandle) -> &RigidBody {
        &self.bodies.bodies[body]
    }

    pub fn body_mut(&mut self, body: RigidBodyHandle) -> &mut RigidBody {
        &mut self.bodies.bodies[body]
    }

    pub fn loose_bodies(&self) -> impl Iterator<Item = &RigidBody> {
        self.bodies.bodies.iter().map(|(_, body)| body).filter(|body| body.is_dynamic())
    }

    /// The upward normal of what a body lies on. A seam beside it gives a contact too, which leans.
    pub fn floor_under(&self, body: &RigidBody) -> Option<Vec3> {
        let (collider, mut floor) = (body.colliders()[0], Vec3::ZERO);
        for pair in self.simulation.narrow_phase.contact_pairs_with(collider) {
            let toward_body = if pair.collider1 == collider { -1.0 } else { 1.0 };
            for manifold in pair.solver_manifolds() {
                let normal = toward_body * manifold.data.normal;
                if normal.y > floor.y && !manifold.data.solver_contacts.is_empty() {
                    floor = normal;
                }
            }
        }
        (floor.y > STEEPEST).then_some(floor)
    }

    /// Takes one of the `steps_left` that bring the balls and the movers to `frame`.
    pub fn step(&mut self, frame: &Frame, seconds: f32, steps_left: u32) {
        self.cover_ground(frame);
        let bodies = &mut self.bodies.bodies;
        for ((ball, radius), player) in self.balls.iter_mut().zip(&frame.players) {
            let upright = tiltlab_sim::Pose::from_translation(player.ball.pose.translation);
            steer(&mut bodies[*ball], BodyFrame { pose: upright, ..player.ball }, steps_left);
            if std::mem::replace(radius, player.radius) != player.radius {
                self.colliders.colliders[bodies[*ball].colliders()[0]].set_shape(plough(player.radius));
            }
        }
        // A conveyor moves as its belt does during the step, and is put back afterwards.
        let mut conveyors = Vec::new();
        for ((body, &to), mover) in self.frames[1..].iter().zip(&frame.movers).zip(&self.stage.level().movers)
        {
            let Some(handle) = *body else { continue };
            let body = &mut bodies[handle];
            steer(body, to, steps_left);
            if let Some(belt) = belt(mover) {
                let home = *body.next_position();
                body.set_next_kinematic_position(home * Pose::from_translation(belt * seconds));
                conveyors.push((handle, home));
            }
        }
        self.simulation.step_simulation(
            &mut self.colliders,
            &mut self.joints,
            &mut self.bodies,
            Vec3::NEG_Y * self.stage.level().physics.gravity,
            TimestepMode::Fixed { dt: seconds, substeps: 1 },
            None,
            &(),
            &Time::default(),
            &mut SimulationToRenderTime::default(),
            None,
        );
        conveyors.into_iter().for_each(|(body, home)| self.body_mut(body).set_position(home, true));
    }

    fn cover_ground(&mut self, frame: &Frame) {
        if self.ground.is_full() {
            self.ground.clear();
            for piece in 0..self.frames.len() {
                if let Some(body) = self.frames[piece].take() {
                    self.remove(body);
                }
            }
        }
        let places: Vec<_> = self.loose_bodies().map(RigidBody::translation).collect();
        let (bodies, colliders) = (&mut self.bodies.bodies, &mut self.colliders.colliders);
        self.ground.cover(&self.stage, frame, &places, |mover, pose, collider| {
            let body = *self.frames[mover.map_or(0, |mover| mover.index() + 1)].get_or_insert_with(|| {
                let kind = mover.map_or(RigidBodyType::Fixed, |_| RigidBodyType::KinematicPositionBased);
                bodies.insert(RigidBodyBuilder::new(kind).pose(to_pose(pose)))
            });
            // With no mass, a mover turns about its frame's origin.
            let collider = collider.mass_properties(MassProperties::default()).friction(0.8);
            colliders.insert_with_parent(collider.collision_groups(Layer::Solid.groups()), body, bodies);
        });
    }
}

/// A ball with a skirt that reaches into the floor. A sphere would press whatever is small down through it.
fn plough(radius: f32) -> SharedShape {
    SharedShape::capsule(Vec3::NEG_Y * radius, Vec3::ZERO, radius)
}

fn steer(body: &mut RigidBody, to: BodyFrame, steps_left: u32) {
    let (from, target) = (*body.position(), to_pose(to.pose.to_bevy()));
    if to.jumped {
        body.set_position(target, true);
    } else if steps_left == 1 || from == target {
        body.set_next_kinematic_position(target);
    } else {
        let share = 1.0 / steps_left as f32;
        let translation = from.translation.lerp(target.translation, share);
        body.set_next_kinematic_position(Pose::from_parts(
            translation,
            from.rotation.lerp(target.rotation, share),
        ));
    }
}

pub fn to_pose(transform: Transform) -> Pose {
    Pose::from_parts(transform.translation, transform.rotation)
}
