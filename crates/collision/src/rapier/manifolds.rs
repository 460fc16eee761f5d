//! Writing contacts into a pair's manifolds, with the impulses of the last tick carried over.
//!
//! Rapier keeps each manifold's place in its solver graph inside the manifold. Dropping one would leak that
//! place, unless the pair had a workspace, which makes Rapier rebuild the whole graph every tick. So the list
//! only grows, and a manifold that isn't needed is left without points.

use arrayvec::ArrayVec;
use rapier3d::geometry::{ContactData, ContactManifold};
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::query::TrackedContact;
use rapier3d::parry::shape::PackedFeatureId;

use crate::MAX_CONTACTS;
use crate::convex::PATCH_POINTS;

/// A contact continues an old one if their normals' cosine is above this, about 25°. Triangle ids are no
/// guide, because a rolling ball changes triangle all the time.
const CONTINUES: f32 = 0.9;

/// How a surface and a shape stand in a pair.
pub struct Pair {
    /// The shape's pose in the surface's frame.
    pub pose: Pose,
    /// Whether the shape is the pair's first collider.
    pub flipped: bool,
}

pub struct Touch {
    /// In the surface's frame.
    pub on_surface: Vector,
    /// In the shape's frame.
    pub on_shape: Vector,
    pub gap: f32,
}

struct Old {
    normal: Vector,
    on_shape: Vector,
    data: ContactData,
}

impl Pair {
    /// Replaces the contacts with `patches`, each a normal, a triangle and points. Returns the number of points.
    #[inline(always)]
    pub fn write<T: IntoIterator<Item = Touch>>(
        &self,
        manifolds: &mut Vec<ContactManifold>,
        patches: impl Iterator<Item = (Vector, u32, T)>,
    ) -> u64 {
        let mut old = ArrayVec::<Old, { MAX_CONTACTS * PATCH_POINTS }>::new();
        for manifold in manifolds.iter_mut() {
            let normal = self.order(manifold.local_n1, manifold.local_n2).0;
            // A point with no impulse has nothing to pass on, and must not be matched instead of one that has.
            for point in manifold.points.iter().filter(|point| point.data.impulse != 0.0) {
                old.push(Old {
                    normal,
                    on_shape: self.order(point.local_p1, point.local_p2).1,
                    data: point.data,
                });
            }
            manifold.points.clear();
        }

        let mut count = 0;
        for (slot, (normal, triangle, touches)) in patches.enumerate() {
            if slot == manifolds.len() {
                manifolds.push(ContactManifold::new());
            }
            let manifold = &mut manifolds[slot];
            (manifold.local_n1, manifold.local_n2) =
                self.order(normal, self.pose.rotation.inverse() * -normal);
            (manifold.subshape1, manifold.subshape2) = self.order(triangle, 0);
            for touch in touches {
                let (local_p1, local_p2) = self.order(touch.on_surface, touch.on_shape);
                let (face, data) = (PackedFeatureId::face(0), inherit(&mut old, normal, touch.on_shape));
                manifold.points.push(TrackedContact {
                    local_p1,
                    local_p2,
                    dist: touch.gap,
                    fid1: face,
                    fid2: face,
                    data,
                });
                count += 1;
            }
        }
        count
    }

    /// Turns (surface, shape) into (first, second), and back.
    #[inline(always)]
    fn order<T>(&self, a: T, b: T) -> (T, T) {
        if self.flipped { (b, a) } else { (a, b) }
    }
}

/// Takes the data of the nearest old point with a like normal.
#[inline(always)]
fn inherit<const N: usize>(old: &mut ArrayVec<Old, N>, normal: Vector, on_shape: Vector) -> ContactData {
    let (mut nearest, mut least) = (None, f32::INFINITY);
    for (at, point) in old.iter().enumerate() {
        let distance = point.on_shape.distance_squared(on_shape);
        if point.normal.dot(normal) > CONTINUES && distance < least {
            (nearest, least) = (Some(at), distance);
        }
    }
    nearest.map_or_else(ContactData::default, |at| old.swap_remove(at).data)
}
