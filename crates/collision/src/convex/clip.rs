//! The part of a crate's or a pin's side that is over a triangle.

use arrayvec::ArrayVec;
use rapier3d::math::{Mat3, Pose, Vector};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::{Cylinder, Shape, TypedShape};

use super::Point;

/// Each of a triangle's edges adds at most one corner to a convex polygon. Rounding can add more, of no account.
const MOST_CORNERS: usize = 8;

type Polygon = ArrayVec<Vector, MOST_CORNERS>;

/// A cylinder whose axis is within this sine of a normal stands flat. Which way it leans is then mostly rounding.
const UPRIGHT: f32 = 1e-3;

/// A shape whose sides are known without a search, in a surface's frame.
pub struct Prism {
    centre: Vector,
    axes: Mat3,
    half_size: Vector,
    /// A cylinder about its Y axis, rather than a cuboid.
    round: bool,
}

impl Prism {
    #[inline]
    pub fn of(pose: &Pose, shape: &dyn Shape) -> Option<Self> {
        let (half_size, round) = match shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => (cuboid.half_extents, false),
            TypedShape::Cylinder(&Cylinder { radius, half_height }) => {
                (Vector::new(radius, half_height, radius), true)
            }
            _ => return None,
        };
        Some(Self { centre: pose.translation, axes: Mat3::from_quat(pose.rotation), half_size, round })
    }

    pub fn bounds(&self) -> Aabb {
        let half_extents = if self.round {
            Vector::AXES.map(|axis| self.extent_along(axis)).into()
        } else {
            self.axes.abs() * self.half_size
        };
        Aabb::from_half_extents(self.centre, half_extents)
    }

    /// From a plane to the point that is furthest against its normal.
    #[inline]
    pub fn gap_to(&self, normal: Vector, point: Vector) -> f32 {
        normal.dot(self.centre - point) - self.extent_along(normal)
    }

    #[inline]
    fn extent_along(&self, direction: Vector) -> f32 {
        let own = (self.axes.transpose() * direction).abs();
        if self.round {
            own.with_y(0.0).length() * self.half_size.x + own.y * self.half_size.y
        } else {
            own.dot(self.half_size)
        }
    }

    /// The side that is most against `normal`. A cylinder's is a square in its cap or a line down its length, and
    /// has its lowest point for a corner.
    #[inline]
    fn side_against(&self, normal: Vector) -> Polygon {
        let facing = self.axes.transpose() * normal;
        let half = |axis: usize| self.axes.col(axis % 3) * self.half_size[axis % 3];
        if !self.round {
            let axis = facing.abs().max_position();
            let (middle, u, v) =
                (self.centre - half(axis) * facing[axis].signum(), half(axis + 1), half(axis + 2));
            return Polygon::from_iter([middle + u + v, middle - u + v, middle - u - v, middle + u - v]);
        }
        let (outward, sine) = facing.with_y(0.0).normalize_and_length();
        let down = if sine < UPRIGHT { half(0) } else { self.axes * outward * -self.half_size.x };
        if sine > facing.y.abs() {
            return Polygon::from_iter([self.centre + down - half(1), self.centre + down + half(1)]);
        }
        let (middle, across) = (self.centre - half(1) * facing.y.signum(), self.axes.y_axis.cross(down));
        Polygon::from_iter([middle + down, middle + across, middle - down, middle - across])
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
        let mut polygon = self.side_against(normal);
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
