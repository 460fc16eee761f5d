//! The shape of a baked backdrop: an eight-sided room, each face of which shows what lies behind it.
//!
//! A face is drawn from the centre with the face itself as the near plane. So nothing is drawn twice or left out,
//! and from anywhere in the room a floor that runs into a wall goes on in the picture.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;

const SIDES: usize = 8;

/// From the centre to the ceiling, as a share of the way to a wall.
const HEIGHT: f32 = 0.8;

/// Faces reach this much past their edges, so that no crack opens between them.
const OVERLAP: f32 = 1.01;

/// The floor and the ceiling are seldom seen, and get this share of the walls' sharpness.
const CAP_SHARPNESS: f32 = 0.25;

/// On a view, the backdrop that it is in.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Walls {
    pub centre: Vec3,
    /// To the middle of a wall.
    pub distance: f32,
}

pub struct Face {
    /// At the room's centre, looking at the face.
    pub eye: Transform,
    pub distance: f32,
    pub size: Vec2,
    pub pixels: UVec2,
}

impl Walls {
    pub const FACES: usize = SIDES + 2;

    /// From the centre to an upright edge, on the level.
    fn edge_distance(&self) -> f32 {
        self.distance / (TAU / 2.0 / SIDES as f32).cos()
    }

    /// `sharpness` is in pixels to the radian.
    pub fn face(&self, index: usize, sharpness: f32) -> Face {
        let height = HEIGHT * self.distance;
        let (rotation, distance, half, sharpness) = match index.checked_sub(SIDES) {
            None => {
                let turn = TAU / SIDES as f32;
                let half = Vec2::new(self.distance * (turn / 2.0).tan(), height);
                (Quat::from_rotation_y(turn * index as f32), self.distance, half, sharpness)
            }
            Some(cap) => {
                let rotation = Quat::from_rotation_x([FRAC_PI_2, -FRAC_PI_2][cap]);
                (rotation, height, Vec2::splat(self.distance), sharpness * CAP_SHARPNESS)
            }
        };
        let pixels = (2.0 * OVERLAP * half * sharpness / distance).ceil();
        Face {
            eye: Transform::from_translation(self.centre).with_rotation(rotation),
            distance,
            size: pixels * distance / sharpness,
            pixels: pixels.as_uvec2(),
        }
    }

    /// How far ahead of an eye the room ends, at most.
    pub fn depth(&self, eye: &Transform) -> f32 {
        let ahead = eye.forward();
        let across = self.edge_distance() * ahead.xz().length() + HEIGHT * self.distance * ahead.y.abs();
        ahead.dot(self.centre - eye.translation) + across
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg32;

    use super::*;

    #[test]
    fn every_ray_ends_on_a_face_within_the_depth() {
        let mut dice = Pcg32::seed_from_u64(1);
        let mut point = || Vec3::from_array([(); 3].map(|()| dice.random_range(-1.0..1.0)));
        let walls = Walls { centre: Vec3::new(30.0, -5.0, 70.0), distance: 100.0 };
        for _ in 0..2000 {
            let eye = Transform::from_translation(walls.centre + 50.0 * point()).looking_to(point(), Vec3::Y);
            let ray = point().normalize();
            let hit = |index| {
                let face = walls.face(index, 300.0);
                let to_face = face.eye.compute_affine().inverse();
                let (from, along) =
                    (to_face.transform_point3(eye.translation), to_face.transform_vector3(ray));
                let length = (-face.distance - from.z) / along.z;
                (length > 0.0 && (from + length * along).xy().abs().cmple(face.size / 2.0).all())
                    .then_some(length)
            };
            let nearest = (0..Walls::FACES).filter_map(hit).fold(f32::INFINITY, f32::min);
            assert!(nearest.is_finite() && nearest * eye.forward().dot(ray) <= walls.depth(&eye) + 0.01);
        }
    }
}
