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
}

impl Input {
    /// Each axis is clamped to `-1..=1` by itself, so a full diagonal is full on both.
    pub fn from_stick(x: f32, y: f32) -> Self {
        let quantise = |axis: f32| (axis.clamp(-1.0, 1.0) * FULL).round() as i8;
        Self { x: quantise(x), y: quantise(y) }
    }

    pub fn stick(self) -> Vec2 {
        Vec2::new(self.x.max(-i8::MAX).into(), self.y.max(-i8::MAX).into()) / FULL
    }
}
