//! The part of a crate's face that is over a triangle.

use arrayvec::ArrayVec;
use rapier3d::math::{Mat3, Pose, Vector};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::Cuboid;

use super::Point;

/// Each of a triangle's edges adds at most one corner to a convex polygon. Rounding can add more, of no account.
const MOST_CORNERS: usize = 8;

type Polygon = ArrayVec<Vector, MOST_CORNERS>;

pub struct PlacedCuboid {
    centre: Vector,
    axes: Mat3,
    half_size: Vector,
}

impl PlacedCuboid {
    #[inline]
    pub fn new(pose: &Pose, cuboid: &Cuboid) -> Self {
        Self {
            centre: pose.translation,
            axes: Mat3::from_quat(pose.rotation),
            half_size: cuboid.half_extents,
        }
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::from_half_extents(self.centre, self.axes.abs() * self.half_size)
    }

    /// From a plane to the corner that is furthest against its normal.
    #[inline]
    pub fn gap_to(&self, normal: Vector, point: Vector) -> f32 {
        normal.dot(self.centre - point) - (self.axes.transpose() * normal).abs().dot(self.half_size)
    }

    /// Clips the side that is most against `normal` to a triangle's edges, by Sutherland and Hodgman's method.
    /// `winding` is the normal around which the corners run anticlockwise.
    #[inline]
    pub fn over(
        &self,
        corners: &[Vector; 3],
        winding: Vector,
        normal: Vector,
    ) -> ArrayVec<Point, MOST_CORNERS> {
        let facing = self.axes.transpose() * normal;
        let axis = facing.abs().max_position();
        let half = |axis: usize| self.axes.col(axis % 3) * self.half_size[axis % 3];
        let (middle, u, v) =
            (self.centre - half(axis) * facing[axis].signum(), half(axis + 1), half(axis + 2));

        let mut polygon =
            Polygon::from_iter([middle + u + v, middle - u + v, middle - u - v, middle + u - v]);
        for edge in 0..3 {
            let inward = winding.cross(corners[(edge + 1) % 3] - corners[edge]);
            clip(&mut polygon, |corner| inward.dot(corner - corners[edge]));
        }
        let lower = |&corner: &Vector| {
            let gap = normal.dot(corner - corners[0]);
            Point { on_surface: corner - normal * gap, gap }
        };
        polygon.iter().map(lower).collect()
    }
}

/// Keeps the part of a polygon where `depth` is not negative.
#[inline(always)]
fn clip(polygon: &mut Polygon, depth: impl Fn(Vector) -> f32) {
    if polygon.iter().all(|&corner| depth(corner) >= 0.0) {
        return;
    }
    let mut kept = Polygon::new();
    let mut from = polygon[polygon.len() - 1];
    let mut from_depth = depth(from);
    for &to in polygon.iter() {
        let to_depth = depth(to);
        if (from_depth < 0.0) != (to_depth < 0.0) {
            _ = kept.try_push(from + (to - from) * (from_depth / (from_depth - to_depth)));
        }
        if to_depth >= 0.0 {
            _ = kept.try_push(to);
        }
        (from, from_depth) = (to, to_depth);
    }
    *polygon = kept;
}
