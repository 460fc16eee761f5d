//! A player's contacts: changed on their way into Rapier's solver, and read when they come out.
//!
//! A player's collider wears a contact skin as thick as the distance that it can close in a substep. That makes
//! Rapier look so far ahead for this collider alone, whatever is moving. The hook takes the skin off again, and
//! what is left is a speculative contact, which lets the ball close the gap and no more.

use glam::Vec3;
use rapier3d::prelude::*;
use tiltlab_collision::{Method, Surface};
use tiltlab_level::{MoverId, Physics};

use crate::player::Player;

/// In ball radii. Two pieces of the stage that are level to within this make one floor.
const FLUSH: f32 = 0.01;
/// In ball radii. A ball this close to something is on it.
const NEAR: f32 = 0.02;
/// The cosine above which two normals are the same, but for rounding.
const SAME_NORMAL: f32 = 0.999_999;
/// A conveyor's belt is where the normal is nearer to its up than this cosine.
const BELT_TOP: f32 = 0.7;

/// What a collider is. It is kept in the collider's user data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Surface(Option<MoverId>),
    Bumper(u32),
    Player(u8),
    Prop,
}

impl Part {
    /// The low half of the user data. The high half holds the speed of a conveyor's belt.
    pub fn to_user_data(self) -> u128 {
        let (kind, index): (u128, u32) = match self {
            Self::Surface(None) => (0, 0),
            Self::Surface(Some(mover)) => (1, mover.0),
            Self::Bumper(bumper) => (2, bumper),
            Self::Player(player) => (3, player.into()),
            Self::Prop => (4, 0),
        };
        kind << 32 | u128::from(index)
    }

    pub fn of(collider: &Collider) -> Self {
        let index = collider.user_data as u32;
        match collider.user_data as u64 >> 32 {
            0 => Self::Surface(None),
            1 => Self::Surface(Some(MoverId(index))),
            2 => Self::Bumper(index),
            3 => Self::Player(index as u8),
            _ => Self::Prop,
        }
    }

    /// Whether nothing can push it aside.
    pub fn is_stage(self) -> bool {
        matches!(self, Self::Surface(_) | Self::Bumper(_))
    }
}

/// What to add to the user data of a conveyor's surface.
pub(crate) fn belt_user_data(speed: f32) -> u128 {
    u128::from(speed.to_bits()) << 64
}

/// The velocity of a collider's belt, if it has one where its outward normal is this.
fn belt(collider: &Collider, normal: Vec3) -> Option<Vec3> {
    let speed = f32::from_bits((collider.user_data >> 64) as u32);
    let rotation = collider.position().rotation;
    (speed > 0.0 && normal.dot(rotation * Vec3::Y) > BELT_TOP).then(|| rotation * Vec3::NEG_Z * speed)
}

/// Something that a ball is on or near, at the end of a substep.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub part: Part,
    pub point: Vec3,
    /// Toward the ball.
    pub normal: Vec3,
    /// Of the thing touched, at the point.
    pub velocity: Vec3,
    /// Of a conveyor's belt, on top of that.
    pub belt: Option<Vec3>,
    /// Negative if the ball is pressed in.
    pub gap: f32,
    /// How much the gap shrank in the substep.
    pub closed: f32,
    pub impulse: f32,
}

/// A face that is within a ball's reach at the start of a substep, or the plane that touches an edge.
pub(crate) struct Face {
    player: u8,
    part: Part,
    point: Vec3,
    normal: Vec3,
    velocity: Vec3,
    gap: f32,
}

/// The faces within `stride` of a ball, if it is that near to more than one of these surfaces.
pub(crate) fn faces_at_seams<'a>(
    (index, player): (u8, &Player),
    surfaces: impl Iterator<Item = (Option<MoverId>, &'a Surface, &'a RigidBody)>,
    stride: f32,
) -> Vec<Face> {
    let near: Vec<_> = surfaces
        .map(|(mover, surface, body)| {
            let centre = body.position().inverse_transform_point(player.position);
            let contacts = surface.ball_contacts(centre, player.radius, stride, Method::default());
            (mover, surface, body, centre, contacts)
        })
        .filter(|(.., contacts)| !contacts.is_empty())
        .collect();
    let mut faces = Vec::new();
    for (mover, surface, body, centre, contacts) in near.iter().filter(|_| near.len() > 1) {
        for contact in contacts.iter() {
            // Only over a face does a ray along the normal meet a triangle square on.
            let hit = surface.cast_ray(*centre, contact.point - contact.normal * NEAR * player.radius);
            if hit.is_some_and(|hit| hit.normal.dot(contact.normal) > SAME_NORMAL) {
                let (point, normal) = (*body.position() * contact.point, *body.rotation() * contact.normal);
                let (part, velocity) = (Part::Surface(*mover), body.velocity_at_point(point));
                faces.push(Face { player: index, part, point, normal, velocity, gap: contact.gap });
            }
        }
    }
    faces
}

/// The hook for one substep.
pub(crate) struct PlayerContacts<'a> {
    pub players: &'a [Player],
    pub faces: &'a [Face],
    pub physics: &'a Physics,
    pub dt: f32,
}

impl PhysicsHooks for PlayerContacts<'_> {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let (bodies, colliders) = (context.bodies, context.colliders);
        let pair = [&colliders[context.collider1], &colliders[context.collider2]];
        let (index, other, toward_ball) = match pair.map(Part::of) {
            [Part::Player(index), _] => (index, pair[1], -1.0),
            [_, Part::Player(index)] => (index, pair[0], 1.0),
            _ => return convey(pair, context),
        };
        let player = &self.players[usize::from(index)];
        // A ball meets a manifold at one point.
        let Some(manifold) = context.rigid_mut() else { return };
        let Some(contact) = manifold.solver_contacts.first_mut() else { return };
        contact.dist += pair[0].contact_skin() + pair[1].contact_skin();

        let mut normal = *manifold.normal * toward_ball;
        let point = player.position - normal * (player.radius + contact.dist);
        let velocity = velocity_at(bodies, other, point);
        let edge = Face { player: index, part: Part::of(other), point, normal, velocity, gap: contact.dist };
        if let Some(face) = self.face_covering(&edge, player.radius) {
            normal = face.normal;
            contact.dist = (player.position - point).dot(normal) - player.radius;
            *manifold.normal = normal * toward_ball;
        }

        // Rapier's restitution has no threshold, so each contact gets the one that gives the right rebound.
        let impact = (velocity - player.velocity).dot(normal);
        let excess = impact - self.physics.bounce_threshold;
        *manifold.restitution = if excess > 0.0 { self.physics.bounce * excess / impact } else { 0.0 };
    }
}

/// Has friction take a loose body along a belt.
fn convey([first, second]: [&Collider; 2], context: &mut ContactModificationContext) {
    let Some(manifold) = context.rigid_mut() else { return };
    let normal = *manifold.normal;
    let slip = belt(first, normal).unwrap_or_default() - belt(second, -normal).unwrap_or_default();
    manifold.solver_contacts.iter_mut().for_each(|contact| contact.tangent_velocity = slip);
}

impl PlayerContacts<'_> {
    /// If a contact is with an edge of one surface, a face of another that is as near and that the edge stays in
    /// or behind.
    ///
    /// Such an edge belongs to a flush platform, or is hidden. Left alone, its leaning normal would kick the ball
    /// up. Seams within one surface are removed where the contacts are made.
    fn face_covering(&self, edge: &Face, radius: f32) -> Option<&Face> {
        let mut faces = self.faces.iter().filter(|face| face.player == edge.player);
        let is_face =
            faces.clone().any(|face| face.part == edge.part && face.normal.dot(edge.normal) > SAME_NORMAL);
        if is_face || !matches!(edge.part, Part::Surface(_)) {
            return None;
        }
        faces.find(|face| {
            let height = (edge.point - face.point).dot(face.normal);
            let rise = (edge.velocity - face.velocity).dot(face.normal) * self.dt;
            face.part != edge.part && height.max(height + rise).max(face.gap - edge.gap) < FLUSH * radius
        })
    }
}

/// What a ball is on or near, after a substep of `dt` in which it moved from `from` to where `player` is.
pub(crate) fn touches(
    (narrow_phase, bodies, colliders): (&NarrowPhase, &RigidBodySet, &ColliderSet),
    ball: ColliderHandle,
    player: &Player,
    from: Vec3,
    dt: f32,
) -> Vec<Touch> {
    let mut touches = Vec::new();
    for pair in narrow_phase.contact_pairs_with(ball) {
        let (other, toward_ball) =
            if pair.collider1 == ball { (pair.collider2, -1.0) } else { (pair.collider1, 1.0) };
        for manifold in pair.solver_manifolds() {
            let Some(contact) = manifold.data.solver_contacts.first() else { continue };
            let normal = manifold.data.normal * toward_ball;
            let point = from - normal * (player.radius + contact.dist);
            let velocity = velocity_at(bodies, &colliders[other], point);
            let closed = (velocity * dt - (player.position - from)).dot(normal);
            let touch = Touch {
                part: Part::of(&colliders[other]),
                point,
                normal,
                velocity,
                belt: belt(&colliders[other], normal),
                gap: contact.dist - closed,
                closed,
                impulse: manifold.points[contact.contact_indices()[0] as usize].data.impulse,
            };
            if touch.impulse > 0.0 || touch.gap < NEAR * player.radius {
                touches.push(touch);
            }
        }
    }
    touches
}

fn velocity_at(bodies: &RigidBodySet, collider: &Collider, point: Vec3) -> Vec3 {
    collider.parent().map_or(Vec3::ZERO, |body| bodies[body].velocity_at_point(point))
}
