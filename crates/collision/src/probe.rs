//! The regions that a query can ask an index about.

use rapier3d::math::Vector;
use rapier3d::parry::bounding_volume::Aabb;

use crate::lanes::{Lanes, Vectors};

pub trait Probe {
    /// Whether the region meets each box. If true of a box it is true of any box around it, rounding included.
    fn meets<L: Lanes>(&self, min: Vectors<L>, max: Vectors<L>) -> L::Mask;

    /// A box that overlaps every box that the region meets.
    fn bounds(&self) -> Aabb;

    #[inline(always)]
    fn meets_box(&self, aabb: &Aabb) -> bool {
        self.meets::<f32>(Vectors::splat(aabb.mins), Vectors::splat(aabb.maxs))
    }
}

impl Probe for Aabb {
    #[inline(always)]
    fn meets<L: Lanes>(&self, min: Vectors<L>, max: Vectors<L>) -> L::Mask {
        min.at_most(Vectors::splat(self.maxs)) & Vectors::splat(self.mins).at_most(max)
    }

    fn bounds(&self) -> Aabb {
        *self
    }
}

pub struct Sphere {
    pub centre: Vector,
    pub radius: f32,
}

impl Sphere {
    /// From the centre to each box.
    #[inline(always)]
    pub fn distance_squared<L: Lanes>(&self, min: Vectors<L>, max: Vectors<L>) -> L {
        let centre = Vectors::splat(self.centre);
        let away = centre - centre.zip(min, L::greater).zip(max, L::lesser);
        away.dot(away)
    }
}

impl Probe for Sphere {
    #[inline(always)]
    fn meets<L: Lanes>(&self, min: Vectors<L>, max: Vectors<L>) -> L::Mask {
        self.distance_squared(min, max).at_most(L::splat(self.radius * self.radius))
    }

    fn bounds(&self) -> Aabb {
        // The test above rounds a few times, so it can pass a box that is a hair too far.
        Aabb::from_half_extents(self.centre, Vector::splat(self.radius * (1.0 + 8.0 * f32::EPSILON)))
    }
}

/// A box moved along a line.
pub struct Sweep {
    start: Aabb,
    per_unit: Vector,
    bounds: Aabb,
}

impl Sweep {
    /// Stands for no motion along an axis, in units: its inverse times any coordinate is still a number.
    const LEAST_MOTION: f32 = 1e-18;

    pub fn new(start: Aabb, motion: Vector) -> Self {
        // A ray along the face of a flat box must not miss it by rounding.
        let size = start.mins.abs().max(start.maxs.abs()) + motion.abs();
        let margin = size * (8.0 * f32::EPSILON) + Vector::splat(1e-6);
        let start = Aabb::new(start.mins - margin, start.maxs + margin);
        Self {
            start,
            per_unit: motion
                .map(|axis| 1.0 / if axis.abs() < Self::LEAST_MOTION { Self::LEAST_MOTION } else { axis }),
            bounds: Aabb::new(start.mins + motion.min(Vector::ZERO), start.maxs + motion.max(Vector::ZERO)),
        }
    }
}

impl Probe for Sweep {
    #[inline(always)]
    fn meets<L: Lanes>(&self, min: Vectors<L>, max: Vectors<L>) -> L::Mask {
        let per_unit = Vectors::splat(self.per_unit);
        let at_min = (min - Vectors::splat(self.start.maxs)).zip(per_unit, L::mul);
        let at_max = (max - Vectors::splat(self.start.mins)).zip(per_unit, L::mul);
        let (enter, leave) = (at_min.zip(at_max, L::lesser), at_min.zip(at_max, L::greater));
        let last_in = enter.x.greater(enter.y).greater(enter.z);
        let first_out = leave.x.lesser(leave.y).lesser(leave.z);
        last_in.at_most(first_out) & self.bounds.meets(min, max)
    }

    fn bounds(&self) -> Aabb {
        self.bounds
    }
}
