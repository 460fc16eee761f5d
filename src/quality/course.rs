//! The part of a level that is played, which a far plane must not hide.

use bevy::math::bounding::{Aabb3d, BoundingVolume};
use bevy::prelude::*;
use tiltlab_level::{Level, Mode};

use super::far_plane::FOG;
use crate::math::ToBevy;

/// These three are in ball radii: how far the camera strays from the course, how far ahead is always clear of
/// fog (fourteen seconds at top speed), and how near a baked backdrop may stand.
const MARGIN: f32 = 20.0;
const SIGHT: f32 = 660.0;
const NEAREST_WALL: f32 = 280.0;

/// The share of the way to a baked backdrop that the course may fill. Nearer, the picture looks like a wall.
pub const ROAMING: f32 = 0.65;

#[derive(Resource, Clone, Copy)]
pub struct Course {
    pub centre: Vec3,
    pub radius: f32,
    ball_radius: f32,
    /// The player aims at its far end.
    seen_whole: bool,
}

impl Default for Course {
    fn default() -> Self {
        Self::of(&Level::default())
    }
}

impl Course {
    pub fn of(level: &Level) -> Self {
        let places = (level.goals.iter().map(|goal| goal.pad.place))
            .chain(level.pickups.iter().map(|pickup| pickup.place))
            .chain(level.route.iter().map(|waypoint| waypoint.place));
        let points: Vec<_> = (places.filter(|place| place.mover.is_none()).map(|place| place.at))
            .chain(level.starts.iter().map(|start| start.at))
            .chain(level.checkpoints.iter().map(|checkpoint| checkpoint.at))
            .map(ToBevy::to_bevy)
            .collect();
        let centre = match points.is_empty() {
            true => Vec3::ZERO,
            false => Aabb3d::from_point_cloud(Isometry3d::IDENTITY, points.iter().copied()).center().into(),
        };
        let ball_radius = level.physics.ball_radius;
        let radius =
            points.iter().map(|point| point.distance(centre)).fold(0.0, f32::max) + MARGIN * ball_radius;
        Self { centre, radius, ball_radius, seen_whole: level.mode == Mode::Golf }
    }

    /// A far plane whose fog begins beyond what the player needs to see.
    pub fn fog_distance(&self) -> f32 {
        (SIGHT * self.ball_radius).max(if self.seen_whole { 2.0 * self.radius } else { 0.0 }) / FOG[0]
    }

    /// How far from the centre one baked backdrop serves the whole course.
    pub fn wall_distance(&self) -> f32 {
        (NEAREST_WALL * self.ball_radius).max(self.radius / ROAMING).ceil()
    }
}

#[cfg(test)]
mod tests {
    use tiltlab_level::Source;

    use super::*;

    #[test]
    fn the_cup_of_a_long_hole_is_neither_in_fog_nor_baked() {
        let hole = "Level(mode: Golf, elements: [Start(), Floor(size: (4, 4)), Goal(at: (300, 0, -400))])";
        let course = Course::of(&Source::from_ron(hole).read().unwrap());
        assert_eq!(course.centre, Vec3::new(150.0, 0.0, -200.0));
        assert!(course.fog_distance() * FOG[0] > 500.0 && course.wall_distance() * ROAMING > 250.0);
    }
}
