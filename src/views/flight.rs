//! A camera that is flown by hand.

use bevy::prelude::*;

/// Just short of straight up or down, in radians.
const MAX_PITCH: f32 = 1.5;

/// Turns it left and up by radians, keeping it level, and then moves it: right, toward the sky, and back.
pub fn fly(camera: &mut Transform, turn: Vec2, step: Vec3) {
    let (yaw, pitch, _) = camera.rotation.to_euler(EulerRot::YXZ);
    let pitch = (pitch + turn.y).clamp(-MAX_PITCH, MAX_PITCH);
    camera.rotation = Quat::from_euler(EulerRot::YXZ, yaw + turn.x, pitch, 0.0);
    camera.translation += camera.rotation * step.with_y(0.0) + Vec3::Y * step.y;
}
