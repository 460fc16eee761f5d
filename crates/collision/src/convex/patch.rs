//! The points at which a shape meets a surface along one normal.

use arrayvec::ArrayVec;
use rapier3d::math::Vector;

/// The most points that Rapier solves in one manifold.
pub const PATCH_POINTS: usize = 4;
/// The points gathered before a patch is reduced.
const GATHERED_POINTS: usize = 32;
/// Normals whose cosine is above this, about 2°, share a patch.
const SAME_NORMAL: f32 = 0.9994;
/// The depth that a squared unit of distance from the middle of a patch is worth. Points on a flat floor are
/// equally deep, and then one on the rim must win.
const RIM_PREFERENCE: f32 = 0.02;

#[derive(Clone, Copy)]
pub struct Point {
    pub on_surface: Vector,
    pub gap: f32,
}

pub struct Patch {
    /// From the surface to the shape.
    pub normal: Vector,
    pub triangle: u32,
    pub points: ArrayVec<Point, GATHERED_POINTS>,
    /// A point of the plane that hides the triangles behind it, if the shape is in front of that plane.
    cover: Option<Vector>,
}

pub fn same_normal(a: Vector, b: Vector) -> bool {
    a.dot(b) > SAME_NORMAL
}

impl Patch {
    #[inline(always)]
    pub fn new(normal: Vector, triangle: u32, cover: Option<Vector>) -> Self {
        Self { normal, triangle, points: ArrayVec::new(), cover }
    }

    pub fn has_normal(&self, normal: Vector) -> bool {
        same_normal(self.normal, normal)
    }

    /// How far a triangle stands above the patch, if the patch can cover anything.
    #[inline]
    pub fn height_of(&self, [a, b, c]: &[Vector; 3]) -> Option<f32> {
        let on = self.cover?;
        Some(self.normal.dot(a - on).max(self.normal.dot(b - on)).max(self.normal.dot(c - on)))
    }

    #[inline]
    pub fn push(&mut self, point: Point) {
        if self.points.is_full() {
            self.reduce();
        }
        self.points.push(point);
    }

    /// Keeps the deepest point, the point furthest from it, and the furthest on each side of the line between.
    pub fn reduce(&mut self) {
        if self.points.len() <= PATCH_POINTS {
            return;
        }
        let middle =
            self.points.iter().map(|point| point.on_surface).sum::<Vector>() / self.points.len() as f32;
        let first = self.best(|point| RIM_PREFERENCE * point.on_surface.distance_squared(middle) - point.gap);
        let from = self.points[first].on_surface;
        let second = self.best(|point| point.on_surface.distance_squared(from));
        let side = (self.points[second].on_surface - from).cross(self.normal);
        let left = self.best(|point| side.dot(point.on_surface - from));
        let right = self.best(|point| side.dot(from - point.on_surface));

        let mut kept: u32 = 1 << first | 1 << second | 1 << left | 1 << right;
        let count = kept.count_ones() as usize;
        for at in 0..count {
            self.points[at] = self.points[kept.trailing_zeros() as usize];
            kept &= kept - 1;
        }
        self.points.truncate(count);
    }

    #[inline(always)]
    fn best(&self, score: impl Fn(&Point) -> f32) -> usize {
        let scores = self.points.iter().map(score).enumerate();
        scores.fold((0, f32::MIN), |best, next| if next.1 > best.1 { next } else { best }).0
    }
}
