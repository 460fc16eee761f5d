//! Moving groups. Keyframes, glTF animations and Neverball's paths all become one graph of keys.

use glam::{Quat, Vec3};

use super::{KeyId, MoverId};

/// A pose that a mover passes through, and the way on from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub position: Vec3,
    pub rotation: Quat,
    /// The mover in whose frame this pose is given.
    pub carrier: Option<MoverId>,
    /// The key that follows. A key that follows itself is a place to stop.
    pub next: KeyId,
    /// The time to the next key. Zero is a jump, which pushes nothing.
    pub seconds: f32,
    pub ease: Ease,
    /// Whether a clock that has left this key runs, until a [`Switch`](super::Switch) says otherwise.
    pub running: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
pub enum Ease {
    Linear,
    /// Smoothstep.
    #[default]
    Smooth,
}

/// A rigid frame with two clocks, each travelling the keys from its own first key. One gives the position
/// and the other the rotation, along the shorter arc.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mover {
    pub position: KeyId,
    pub rotation: KeyId,
    pub kind: MoverKind,
}

impl Mover {
    pub fn keyed(position: KeyId, rotation: KeyId) -> Self {
        Self { position, rotation, kind: MoverKind::Keyed }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MoverKind {
    Keyed,
    Seesaw(Seesaw),
    /// What faces its +Y is a belt, which runs toward its -Z at this many units/s.
    Conveyor {
        speed: f32,
    },
}

/// A mover that tips under what lies on it. Its rotation clock doesn't run: the simulation slides it between its
/// first key, tipped by `-limit`, and the next, tipped by `limit`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seesaw {
    /// A unit vector, in its own frame.
    pub axis: Vec3,
    /// In radians.
    pub limit: f32,
    /// The radians by which one ball holds it down, for each unit between the ball and the axis.
    pub tip: f32,
    /// Of one free swing, there and back.
    pub seconds: f32,
}
