//! The contacts of any other convex shape, such as a crate.
//!
//! The triangles near the shape are taken nearest first. Those that give the same normal merge into one patch
//! of at most four points, and a triangle behind an earlier patch is dropped, as for a ball. A crate or a
//! pin that meets a face squarely is clipped to it here; for everything else, parry makes the manifold.

mod clip;
mod patch;

use arrayvec::ArrayVec;
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::{
    ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, Unsupported,
};
use rapier3d::parry::shape::{Shape, SupportMap, Triangle};
use smallvec::SmallVec;
use wide::f32x4;

use self::clip::Prism;
pub use self::patch::{PATCH_POINTS, Patch, Point};
use crate::ball::flush_at;
use crate::block::Block;
use crate::kernel::nearest;
use crate::lanes::{LaneSet, Lanes, Vectors, WIDTH, members};
use crate::{Kernel, MAX_CONTACTS, Method, Surface};

/// A patch covers the triangles behind it only while the shape reaches no further past it than this share of
/// its own thickness. A crate that tips over a ledge must still find the floor below.
const MOST_OVERHANG: f32 = 0.1;
/// Faces that look at the shape must come before the hidden ones that share their edges. This share of how far
/// a triangle looks away is added to its distance.
const OBLIQUE_PENALTY: f32 = 0.1;
/// More triangles than this near one shape are listed on the heap.
const USUAL_TRIANGLES: usize = 64;

pub struct ConvexContacts<'a> {
    pub patches: ArrayVec<Patch, MAX_CONTACTS>,
    pose: &'a Pose,
    shape: &'a dyn Shape,
    outline: Outline<'a>,
    prediction: f32,
    flush: f32,
    /// How far past a patch the shape may reach and still be in front of it.
    overhang: f32,
}

pub enum Outline<'a> {
    Prism(Prism),
    Other(&'a dyn SupportMap),
}

impl<'a> Outline<'a> {
    /// Of a shape at `pose` in a surface's frame, if it is convex.
    #[inline]
    pub fn of(pose: &Pose, shape: &'a dyn Shape) -> Result<Self, Unsupported> {
        match Prism::of(pose, shape) {
            Some(prism) => Ok(Self::Prism(prism)),
            None => shape.as_support_map().map(Self::Other).ok_or(Unsupported),
        }
    }
}

impl<'a> ConvexContacts<'a> {
    #[inline(always)]
    pub fn new(pose: &'a Pose, shape: &'a dyn Shape, outline: Outline<'a>, prediction: f32) -> Self {
        let (flush, overhang) = (flush_at(pose.translation), MOST_OVERHANG * shape.ccd_thickness());
        Self { patches: ArrayVec::new(), pose, shape, outline, prediction, flush, overhang }
    }

    /// Finds the patches, and gives the number of triangles tested.
    pub fn find(&mut self, surface: &Surface, method: Method) -> u32 {
        let region = match &self.outline {
            Outline::Prism(prism) => prism.bounds(),
            Outline::Other(_) => self.shape.compute_aabb(self.pose),
        }
        .loosened(self.prediction);

        let mut near = SmallVec::<[(u64, &Block, usize); USUAL_TRIANGLES]>::new();
        let mut tested = 0;
        surface.blocks_near(method.index, &region, |block| {
            tested += block.len();
            let mut ranks = [0.0; WIDTH];
            let lanes = match method.kernel {
                Kernel::Vector => rank::<f32x4>(block, &region, &mut ranks),
                Kernel::Scalar => rank::<f32>(block, &region, &mut ranks),
            };
            for lane in members(lanes & block.lanes()) {
                near.push((block.order(lane, ranks[lane]), block, lane));
            }
        });
        near.sort_unstable_by_key(|&(order, ..)| order);

        for &(_, block, lane) in &near {
            self.add(block, lane, region.center());
        }
        self.patches.iter_mut().for_each(Patch::reduce);
        tested
    }

    /// From a plane to the part of the shape that is furthest against its normal.
    fn gap_to(&self, normal: Vector, point: Vector) -> f32 {
        match &self.outline {
            Outline::Prism(prism) => prism.gap_to(normal, point),
            Outline::Other(shape) => normal.dot(shape.support_point(self.pose, -normal) - point),
        }
    }

    fn add(&mut self, block: &Block, lane: usize, centre: Vector) {
        let (corners, winding) = (block.triangle(lane), block.normal.lane(lane));
        let face = if winding.dot(centre - corners[0]) < 0.0 { -winding } else { winding };
        let mut covered = false;
        for patch in &self.patches {
            let Some(top) = patch.height_of(&corners).filter(|&top| top <= self.flush) else { continue };
            // A covered triangle still widens the patch that it lies in.
            if top < -self.flush || !patch.has_normal(face) {
                return;
            }
            covered = true;
        }
        let face_gap = self.gap_to(face, corners[0]);
        if face == Vector::ZERO || face_gap > self.prediction {
            return;
        }

        let triangle = block.ids[lane];
        if let Outline::Prism(prism) = &self.outline {
            let points = prism.over(&corners, winding, face);
            // With the shape's lowest point over the triangle, no other direction parts them sooner.
            let square =
                face_gap > -self.overhang && points.iter().any(|point| point.gap <= face_gap + self.flush);
            if covered || square {
                return self.merge(face, triangle, points.into_iter());
            }
        }
        self.add_by_parry(corners, face, triangle, covered);
    }

    fn add_by_parry(&mut self, corners: [Vector; 3], face: Vector, triangle: u32, covered: bool) {
        let mut manifold = ContactManifold::<(), ()>::new();
        // A shape that parry can't pair with a triangle leaves the manifold empty.
        _ = DefaultQueryDispatcher.contact_manifold_convex_convex(
            self.pose,
            &Triangle::from(corners),
            self.shape,
            None,
            None,
            self.prediction,
            &mut manifold,
        );
        // Parry's iteration leaves its normal a little off the face's, which would steer a sliding shape.
        let on_face = patch::same_normal(manifold.local_n1, face);
        if on_face || !covered {
            let points =
                manifold.points.iter().map(|point| Point { on_surface: point.local_p1, gap: point.dist });
            self.merge(if on_face { face } else { manifold.local_n1 }, triangle, points);
        }
    }

    fn merge(&mut self, normal: Vector, triangle: u32, points: impl Iterator<Item = Point>) {
        let prediction = self.prediction;
        let mut points = points.filter(|point| point.gap <= prediction).peekable();
        let Some(first) = points.peek() else { return };
        let at = self.patches.iter().position(|patch| patch.has_normal(normal)).unwrap_or(self.patches.len());
        if at == self.patches.len() && !self.patches.is_full() {
            let in_front = self.gap_to(normal, first.on_surface) >= -self.overhang;
            self.patches.push(Patch::new(normal, triangle, in_front.then_some(first.on_surface)));
        }
        if let Some(patch) = self.patches.get_mut(at) {
            points.for_each(|point| patch.push(point));
        }
    }
}

/// The triangles of a block whose boxes meet the region, and their ranks from its centre.
#[inline(always)]
fn rank<L: Lanes>(block: &Block, region: &Aabb, ranks: &mut [f32; WIDTH]) -> LaneSet {
    L::across(|first| {
        let boxes = block.meets::<L>(first, region);
        if boxes != 0 {
            let nearest = nearest::<L>(block, first, Vectors::splat(region.center()));
            let distance = nearest.distance();
            (distance + nearest.obliqueness(distance) * L::splat(OBLIQUE_PENALTY)).store(ranks, first);
        }
        boxes
    })
}
