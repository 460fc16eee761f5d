//! Confetti and debris. To Rapier each bit is a small ball that can't turn, the cheapest body that there is. Its
//! tumbling and fluttering are for show.

use std::collections::VecDeque;
use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_rapier3d::rapier::prelude::{
    CoefficientCombineRule, ColliderBuilder, RigidBodyBuilder, RigidBodyHandle,
};
use rand::RngExt;
use rand_pcg::Pcg32;

use super::physics::{Layer, Physics};

/// Of a bit's collider, in ball radii.
pub const RADIUS: f32 = 0.1;

/// A bit shrinks away over the last of its life, in seconds.
const FADE: f32 = 0.4;

/// How fast a bit lies down or gets up again, in e-foldings a second.
const SETTLING: f32 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Paper,
    Streamer,
    Star,
    Chip,
}

/// How a bit starts.
pub struct Launch {
    pub shape: Shape,
    pub color: LinearRgba,
    pub at: Vec3,
    pub velocity: Vec3,
    /// A multiple of its shape's own.
    pub size: f32,
    /// In seconds.
    pub life: f32,
}

/// How a shape flies. Lengths are in ball radii, so that it looks the same in a level of any scale or gravity.
struct Flight {
    size: f32,
    gravity: f32,
    /// In e-foldings of speed a second.
    drag: f32,
    bounce: f32,
    /// How far it sways as it falls.
    sway: f32,
}

impl Shape {
    fn flight(self) -> Flight {
        match self {
            Self::Paper => Flight { size: 0.13, gravity: 9.0, drag: 2.8, bounce: 0.0, sway: 0.3 },
            Self::Streamer => Flight { size: 0.34, gravity: 8.0, drag: 2.8, bounce: 0.0, sway: 0.2 },
            Self::Star => Flight { size: 0.2, gravity: 14.0, drag: 2.2, bounce: 0.4, sway: 0.0 },
            Self::Chip => Flight { size: 0.1, gravity: 55.0, drag: 0.5, bounce: 0.45, sway: 0.0 },
        }
    }
}

pub struct Bit {
    pub shape: Shape,
    pub color: LinearRgba,
    /// As it is drawn. Its face is along Y.
    pub place: Transform,
    body: RigidBodyHandle,
    size: f32,
    /// In radians a second.
    tumble: Vec3,
    /// From 0 to 1. It keeps bits out of step, and out of each other's plane.
    quirk: f32,
    /// In seconds.
    life: f32,
    /// From 0 in the air to 1 when it lies flat.
    settled: f32,
    floor: Vec3,
}

/// Oldest first.
#[derive(Default, Deref)]
pub struct Bits(VecDeque<Bit>);

impl Bits {
    pub fn add(&mut self, launch: Launch, physics: &mut Physics, random: &mut Pcg32) {
        let Launch { shape, color, at, velocity, size, life } = launch;
        let (flight, level) = (shape.flight(), &physics.level().physics);
        let body = RigidBodyBuilder::dynamic()
            .translation(at)
            .linvel(velocity)
            .lock_rotations()
            .linear_damping(flight.drag)
            .gravity_scale(
                flight.gravity * random.random_range(0.8..1.3) * level.ball_radius / level.gravity,
            );
        // Enough friction that the drag doesn't pull it off a moving platform.
        let collider = ColliderBuilder::ball(RADIUS * level.ball_radius)
            .friction(if flight.sway > 0.0 { 6.0 } else { 0.8 })
            .restitution(flight.bounce)
            .restitution_combine_rule(CoefficientCombineRule::Max);
        let size = size * flight.size * level.ball_radius * random.random_range(0.75..1.25);
        let rotation = Quat::from_scaled_axis(direction(random) * random.random_range(0.0..TAU));
        self.0.push_back(Bit {
            shape,
            color,
            place: Transform { translation: at, rotation, scale: Vec3::splat(size) },
            body: physics.insert(body, collider, Layer::Bit),
            size,
            tumble: direction(random) * random.random_range(5.0..14.0),
            quirk: random.random(),
            life: life * random.random_range(0.75..1.0),
            settled: 0.0,
            floor: Vec3::Y,
        });
    }

    /// Returns whether there was one.
    pub fn remove_oldest(&mut self, physics: &mut Physics) -> bool {
        self.0.pop_front().map(|bit| physics.remove(bit.body)).is_some()
    }

    /// Brings the bits to where their bodies have got in `seconds`.
    pub fn follow(&mut self, physics: &mut Physics, seconds: f32) {
        let (radius, easing) = (physics.level().physics.ball_radius, 1.0 - (-SETTLING * seconds).exp());
        self.0.retain_mut(|bit| {
            bit.life -= seconds;
            if bit.life <= 0.0 {
                physics.remove(bit.body);
                return false;
            }
            bit.place.scale = Vec3::splat(bit.size * (bit.life / FADE).min(1.0));
            let body = physics.body(bit.body);
            if body.is_sleeping() {
                return true;
            }
            let floor = physics.floor_under(body);
            bit.settled = bit.settled.lerp(f32::from(floor.is_some()), easing);
            let turn = match floor {
                Some(floor) => {
                    bit.floor = floor;
                    let face = bit.place.rotation * Vec3::Y;
                    face.cross(floor) * easing.copysign(face.dot(floor))
                }
                None => bit.tumble * seconds,
            };
            bit.place.rotation = (Quat::from_vec4((0.5 * turn).extend(1.0)) * bit.place.rotation).normalize();

            let swing = Vec2::from_angle((3.0 + 3.0 * bit.quirk) * bit.life + TAU * bit.quirk);
            let sway = Vec3::new(swing.x, 0.0, swing.y) * bit.shape.flight().sway;
            let sunk = bit.floor * RADIUS * (0.4 * bit.quirk - 0.8);
            bit.place.translation = body.translation() + sway.lerp(sunk, bit.settled) * radius;
            true
        });
    }
}

/// Evenly over the sphere.
pub fn direction(random: &mut Pcg32) -> Vec3 {
    let height: f32 = random.random_range(-1.0..1.0);
    let around = Vec2::from_angle(random.random_range(0.0..TAU)) * (1.0 - height * height).sqrt();
    Vec3::new(around.x, height, around.y)
}
