//! Rays and swept balls.

use rapier3d::math::Vector;
use rapier3d::parry::bounding_volume::Aabb;

use crate::ball::flush_at;
use crate::block::Block;
use crate::kernel::{Closest, nearest};
use crate::lanes::Vectors;
use crate::probe::Sweep;
use crate::{Method, Surface};

/// Where a cast first meets a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Of the way from the start to the end.
    pub fraction: f32,
    /// Of unit length, on the side that the cast came from.
    pub normal: Vector,
    pub point: Vector,
    pub triangle: u32,
}

impl Surface {
    pub fn cast_ray(&self, from: Vector, to: Vector) -> Option<Hit> {
        let motion = to - from;
        let sweep = Sweep::new(Aabb::new(from, from), motion);
        let hit = |block: &Block, lane| {
            let plane = Closest::to_plane(block, lane, from);
            let fraction = share(plane.distance, -plane.normal.dot(motion))?;
            let point = from + motion * fraction;
            // A little grace at the outline, so that no ray slips between two triangles.
            let inside = nearest::<f32>(block, lane, Vectors::splat(point));
            (inside.over_face || inside.distance() <= flush_at(point)).then_some((
                fraction,
                Hit { fraction, normal: plane.normal, point, triangle: block.ids[lane] },
            ))
        };
        self.earliest(Method::default(), &sweep, hit).0
    }

    /// The first touch of a ball that moves in a straight line. A triangle that it overlaps at the start is
    /// hit at once if the ball is closing on it, and ignored otherwise.
    pub fn cast_ball(&self, from: Vector, to: Vector, radius: f32, method: Method) -> Option<Hit> {
        self.sweep_ball(from, to - from, radius, 1.0, method).0
    }

    /// Sweeps a ball shrunk to `core` times its radius, or times its distance from a triangle that is nearer
    /// than that. Also counts the triangles tested.
    pub(crate) fn sweep_ball(
        &self,
        from: Vector,
        motion: Vector,
        radius: f32,
        core: f32,
        method: Method,
    ) -> (Option<Hit>, u32) {
        let sweep = Sweep::new(Aabb::from_half_extents(from, Vector::splat(radius * core)), motion);
        self.earliest(method, &sweep, |block, lane| {
            let start = Closest::new(block, lane, from);
            let core_radius = core * radius.min(start.distance);
            // A triangle lies behind the plane through its nearest point, so the ball must cross that first.
            let earliest = share(start.distance - core_radius, -start.normal.dot(motion))?;
            let fraction =
                if earliest == 0.0 { 0.0 } else { first_touch(block, lane, from, motion, core_radius)? };
            let centre = from + motion * fraction;
            let Closest { normal, distance, .. } = Closest::new(block, lane, centre);
            Some((
                fraction,
                Hit { fraction, normal, point: centre - normal * distance, triangle: block.ids[lane] },
            ))
        })
    }

    /// The hit with the least time, ties going to the lowest id, and the number of triangles tested.
    pub(crate) fn earliest<T>(
        &self,
        method: Method,
        sweep: &Sweep,
        mut hit: impl FnMut(&Block, usize) -> Option<(f32, T)>,
    ) -> (Option<T>, u32) {
        let (mut best, mut order) = (None, (f32::INFINITY, 0));
        let tested = self.triangles_near(method, sweep, |block, lane| {
            if let Some((time, found)) = hit(block, lane)
                && (time, block.ids[lane]) < order
            {
                (best, order) = (Some(found), (time, block.ids[lane]));
            }
        });
        (best, tested)
    }
}

/// The share of a motion that closes a gap, if the motion closes it at all.
fn share(gap: f32, closing: f32) -> Option<f32> {
    (closing > 0.0 && gap <= closing).then(|| gap / closing)
}

/// A ball touches a triangle when its centre enters the slab over the face, a cylinder around an edge or a
/// sphere around a corner.
fn first_touch(block: &Block, lane: usize, from: Vector, motion: Vector, radius: f32) -> Option<f32> {
    let plane = Closest::to_plane(block, lane, from);
    if plane.distance >= radius {
        let fraction = share(plane.distance - radius, -plane.normal.dot(motion))?;
        if nearest::<f32>(block, lane, Vectors::splat(from + motion * fraction)).over_face {
            return Some(fraction);
        }
    }
    let corners = block.triangle(lane);
    let touches = (0..3).flat_map(|corner| {
        let (offset, along) = (from - corners[corner], corners[(corner + 1) % 3] - corners[corner]);
        let scale = block.edge_scale[corner].as_array()[lane];
        let across = |vector: Vector| vector - along * (vector.dot(along) * scale);
        let on_edge =
            |&fraction: &f32| (0.0..=1.0).contains(&((offset + motion * fraction).dot(along) * scale));
        [
            enters_sphere(offset, motion, radius),
            enters_sphere(across(offset), across(motion), radius).filter(on_edge),
        ]
    });
    touches.flatten().min_by(f32::total_cmp)
}

/// The lesser root of `|offset + t·motion| = radius`, if it is at most 1. A start just inside gives 0.
fn enters_sphere(offset: Vector, motion: Vector, radius: f32) -> Option<f32> {
    let (closing, speed_squared) = (-offset.dot(motion), motion.length_squared());
    if closing <= 0.0 || speed_squared == 0.0 {
        return None;
    }
    // Measuring from the closest approach avoids the cancellation in the textbook discriminant.
    let closest = closing / speed_squared;
    let depth_squared = radius * radius - (offset + motion * closest).length_squared();
    if depth_squared < 0.0 {
        return None;
    }
    let fraction = closest - (depth_squared / speed_squared).sqrt();
    (fraction <= 1.0).then_some(if fraction > 0.0 { fraction } else { 0.0 })
}
