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
}
