//! Four neighbouring triangles, precomputed and laid out for the kernel. Every index finds blocks.

use rapier3d::math::Vector;
use rapier3d::parry::bounding_volume::Aabb;
use wide::f32x4;

use crate::lanes::{LaneSet, Lanes, Vectors, WIDTH};
use crate::probe::Probe;

/// A triangle narrower than this share of its length is treated as three edges: `f32` can't tell its
/// inside from the line beyond its tip.
const SLIVER: f64 = 1e-5;

/// Edges shorter than the root of this, in units, count as points, so that the inverse stays finite.
const LEAST_LENGTH_SQUARED: f32 = 1e-30;

/// Four cache lines. A block with fewer than four triangles repeats its last.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub struct Block {
    pub corners: [Vectors<f32x4>; 3],
    /// Of unit length, or zero for a sliver.
    pub normal: Vectors<f32x4>,
    /// One over the squared length of the edge that leaves each corner.
    pub edge_scale: [f32x4; 3],
    /// Each triangle's place in the list that the surface was made from.
    pub ids: [u32; WIDTH],
}

impl Block {
    pub fn new(ids: [u32; WIDTH], triangles: &[[Vector; 3]]) -> Self {
        let four = ids.map(|id| triangles[id as usize]);
        let edge_scale = |from: usize| {
            f32x4::from(four.map(|corners| {
                let squared = corners[from].distance_squared(corners[(from + 1) % 3]);
                if squared > LEAST_LENGTH_SQUARED { 1.0 / squared } else { 0.0 }
            }))
        };
        Self {
            corners: [0, 1, 2].map(|corner| Vectors::pack(four.map(|corners| corners[corner]))),
            normal: Vectors::pack(four.map(face_normal)),
            edge_scale: [0, 1, 2].map(edge_scale),
            ids,
        }
    }

    /// The number of distinct triangles.
    #[inline(always)]
    pub fn len(&self) -> u32 {
        let [a, b, c, d] = self.ids;
        1 + u32::from(a != b) + u32::from(b != c) + u32::from(c != d)
    }

    /// The lanes that hold distinct triangles.
    #[inline(always)]
    pub fn lanes(&self) -> LaneSet {
        (1 << self.len()) - 1
    }

    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> [Vector; 3] {
        let [a, b, c] = &self.corners;
        [a.lane(lane), b.lane(lane), c.lane(lane)]
    }

    #[inline(always)]
    pub fn load_corners<L: Lanes>(&self, first: usize) -> [Vectors<L>; 3] {
        let [a, b, c] = &self.corners;
        [Vectors::load(a, first), Vectors::load(b, first), Vectors::load(c, first)]
    }

    /// Whether the probe meets each triangle's own box.
    ///
    /// Every query applies this test. An index runs the same test on boxes that contain these, so rounding
    /// can never make it skip a triangle that brute force would keep.
    #[inline(always)]
    pub fn meets<L: Lanes>(&self, first: usize, probe: &impl Probe) -> LaneSet {
        let (min, max) = self.boxes::<L>(first);
        L::set(probe.meets(min, max))
    }

    #[inline(always)]
    pub fn boxes<L: Lanes>(&self, first: usize) -> (Vectors<L>, Vectors<L>) {
        let [a, b, c] = self.load_corners::<L>(first);
        (a.zip(b, L::lesser).zip(c, L::lesser), a.zip(b, L::greater).zip(c, L::greater))
    }

    /// Sorts triangles by a rank and then by id. A rank is never negative, so its bits sort as it does.
    #[inline(always)]
    pub fn order(&self, lane: usize, rank: f32) -> u64 {
        u64::from(rank.to_bits()) << 32 | u64::from(self.ids[lane])
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::from_points((0..WIDTH).flat_map(|lane| self.triangle(lane)))
    }
}

/// In double precision, because the cross product of a thin triangle's edges cancels.
fn face_normal(corners: [Vector; 3]) -> Vector {
    let [a, b, c] = corners.map(Vector::as_dvec3);
    let area = (b - a).cross(c - a);
    let longest_squared = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    let length = area.length();
    if length > SLIVER * longest_squared { (area / length).as_vec3() } else { Vector::ZERO }
}
