//! The contacts of any other convex shape, such as a crate.
//!
//! Parry makes a manifold for each triangle near the shape, nearest first. Those that share a normal merge
//! into one patch of at most four points, and a triangle behind an earlier patch is dropped, as for a ball.

use arrayvec::ArrayVec;
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{
    ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, Unsupported,
};
use rapier3d::parry::shape::{Shape, Triangle};

use crate::ball::flush_at;
use crate::kernel::Closest;
use crate::{MAX_CONTACTS, Method, Surface};

/// The most points that Rapier solves in one manifold.
pub const PATCH_POINTS: usize = 4;
/// Normals whose cosine is above this, about 2°, share a patch.
const SAME_NORMAL: f32 = 0.9994;
/// A patch covers the triangles behind it only while the shape reaches no further past it than this share of
/// its own thickness. A crate that tips over a ledge must still find the floor below.
const MOST_OVERHANG: f32 = 0.1;

/// The depth that a unit of distance from the middle of a patch is worth.
const RIM_PREFERENCE: f32 = 0.02;

#[derive(Clone, Copy)]
pub struct Touch {
    /// In the surface's frame.
    pub on_surface: Vector,
    /// In the shape's frame.
    pub on_shape: Vector,
    pub gap: f32,
}

pub struct Patch {
    /// From the surface to the shape, in the surface's frame.
    pub normal: Vector,
    pub triangle: u32,
    pub touches: Vec<Touch>,
    /// A point of the plane that hides the triangles behind it, if the shape is in front of that plane.
    cover: Option<Vector>,
}

impl Surface {
    /// The patches of a convex shape at `pose`, and the number of triangles tested.
    pub(crate) fn convex_contacts(
        &self,
        pose: &Pose,
        shape: &dyn Shape,
        prediction: f32,
        method: Method,
    ) -> Result<(ArrayVec<Patch, MAX_CONTACTS>, u32), Unsupported> {
        let support = shape.as_support_map().ok_or(Unsupported)?;
        let region = shape.compute_aabb(pose).loosened(prediction);
        let (centre, flush) = (region.center(), flush_at(region.center()));

        let mut near = Vec::new();
        let tested = self.triangles_near(method, &region, |block, lane| {
            let closest = Closest::new(block, lane, centre);
            // Faces that look at the shape come before the hidden ones that share their edges.
            let rank = closest.distance + (closest.distance - closest.face_distance) * 0.1;
            near.push((rank, block.ids[lane], block.triangle(lane), closest.face_normal));
        });
        near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        let mut patches = ArrayVec::<Patch, MAX_CONTACTS>::new();
        let mut manifold = ContactManifold::<(), ()>::new();
        for (_, triangle, corners, face_normal) in near {
            let reach_past =
                |normal: Vector, point: Vector| normal.dot(point - support.support_point(pose, -normal));
            let [a, b, c] = corners;
            if face_normal == Vector::ZERO || -reach_past(face_normal, a) > prediction {
                continue;
            }
            let agrees = |patch: &Patch, normal: Vector| patch.normal.dot(normal) > SAME_NORMAL;
            let covering = patches.iter().find_map(|patch| {
                let on = patch.cover?;
                let top =
                    corners.map(|corner| patch.normal.dot(corner - on)).into_iter().fold(f32::MIN, f32::max);
                (top <= flush).then_some((patch, top))
            });
            // A covered triangle still widens the patch that it lies in.
            if covering.is_some_and(|(patch, top)| top < -flush || !agrees(patch, face_normal)) {
                continue;
            }
            let covered = covering.is_some();

            manifold.clear();
            let face = Triangle::new(a, b, c);
            DefaultQueryDispatcher.contact_manifold_convex_convex(
                pose,
                &face,
                shape,
                None,
                None,
                prediction,
                &mut manifold,
            )?;
            // Parry's iteration leaves its normal a little off the face's, which would steer a sliding crate.
            let found = manifold.local_n1;
            let normal = if found.dot(face_normal) > SAME_NORMAL { face_normal } else { found };
            let touches = manifold.points.iter().filter(|point| point.dist <= prediction);
            let touches = touches.map(|point| Touch {
                on_surface: point.local_p1,
                on_shape: point.local_p2,
                gap: point.dist,
            });
            if let Some(patch) = patches.iter_mut().find(|patch| agrees(patch, normal)) {
                patch.touches.extend(touches);
            } else if !covered && !patches.is_full() {
                let touches: Vec<_> = touches.collect();
                let Some(&Touch { on_surface, .. }) = touches.first() else { continue };
                let in_front = reach_past(normal, on_surface) <= MOST_OVERHANG * shape.ccd_thickness();
                patches.push(Patch { normal, triangle, touches, cover: in_front.then_some(on_surface) });
            }
        }
        patches.iter_mut().for_each(Patch::reduce);
        Ok((patches, tested))
    }
}

impl Patch {
    /// Keeps the deepest point, the point furthest from it, and the furthest on each side of the line between.
    fn reduce(&mut self) {
        if self.touches.len() <= PATCH_POINTS {
            return;
        }
        let best = |score: &dyn Fn(&Touch) -> f32| {
            let scored = self.touches.iter().map(score).enumerate();
            scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at)
        };
        // Points on a flat floor are equally deep, and then one on the rim must win.
        let middle =
            self.touches.iter().map(|touch| touch.on_surface).sum::<Vector>() / self.touches.len() as f32;
        let first = best(&|touch| RIM_PREFERENCE * touch.on_surface.distance(middle) - touch.gap);
        let from = self.touches[first].on_surface;
        let second = best(&|touch| touch.on_surface.distance_squared(from));
        let side = (self.touches[second].on_surface - from).cross(self.normal);
        let [left, right] = [side, -side].map(|side| best(&|touch| side.dot(touch.on_surface - from)));
        let mut kept = vec![first, second, left, right];
        kept.sort_unstable();
        kept.dedup();
        self.touches = kept.into_iter().map(|at| self.touches[at]).collect();
    }
}
