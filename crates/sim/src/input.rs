//! What a player does in one tick.

use glam::Vec2;
use serde::{Deserialize, Serialize};

const FULL: f32 = i8::MAX as f32;

/// A stick, quantised so that every machine starts a tick from the same numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// To the camera's right.
    pub x: i8,
    /// Away from the camera.
    pub y: i8,
    /// Held. In golf a press starts the meter, and the next one strikes. In a race, holding it puts the
    /// ball back at its last checkpoint.
    pub button: bool,
}

impl Input {
    /// Stands for a player who has left a match, and whose time is therefore up. No stick gives it.
    pub const ABSENT: Self = Self { x: i8::MIN, y: i8::MIN, button: false };

    /// The same stick, and never [`ABSENT`](Self::ABSENT).
    pub fn present(self) -> Self {
        Self { x: self.x.max(-i8::MAX), y: self.y.max(-i8::MAX), ..self }
    }

    /// Each axis is clamped to `-1..=1` by itself, so a full diagonal is full on both.
    pub fn from_stick(x: f32, y: f32) -> Self {
        let quantise = |axis: f32| (axis.clamp(-1.0, 1.0) * FULL).round() as i8;
        Self { x: quantise(x), y: quantise(y), button: false }
    }

    pub fn stick(self) -> Vec2 {
        let Self { x, y, .. } = if self == Self::ABSENT { Self::default() } else { self.present() };
        Vec2::new(x.into(), y.into()) / FULL
    }
}
