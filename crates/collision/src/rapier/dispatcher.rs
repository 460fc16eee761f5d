//! Answers Rapier's questions about a surface and another shape, in either order.

use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher as Stock, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeCastStatus,
    ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::{Shape, Triangle};

use super::Collision;
use super::manifolds::{Pair, Touch};
use crate::ball::BallContacts;
use crate::block::Block;
use crate::convex::{ConvexContacts, Outline, Point};
use crate::probe::Sweep;
use crate::{Method, Surface};

/// Continuous collision detection sweeps this share of a ball. The whole ball would catch on every seam of
/// the floor that it rests in.
const BALL_CORE: f32 = 0.9;

type Cast = Result<Option<ShapeCastHit>, Unsupported>;

/// The surface of a pair, the other shape, and whether that other shape came first.
#[inline(always)]
fn with_surface<'a>(
    first: &'a dyn Shape,
    second: &'a dyn Shape,
) -> Option<(&'a Surface, &'a dyn Shape, bool)> {
    match first.as_shape::<Surface>() {
        Some(surface) => Some((surface, second, false)),
        None => second.as_shape::<Surface>().map(|surface| (surface, first, true)),
    }
}

fn triangle(block: &Block, lane: usize) -> Triangle {
    Triangle::from(block.triangle(lane))
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Collision {
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let Some((surface, shape, flipped)) = with_surface(first, second) else {
            return Stock.contact_manifolds(pos12, first, second, prediction, manifolds, workspace);
        };
        let pair = Pair { pose: if flipped { pos12.inverse() } else { *pos12 }, flipped };
        let written = match shape.as_ball() {
            Some(ball) => self
                .counted(|method| ball_manifolds(surface, ball.radius, &pair, prediction, method, manifolds)),
            None => self.convex_manifolds(surface, shape, &pair, prediction, manifolds)?,
        };
        self.0.contacts.add(written);
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        constraints1: Option<&dyn NormalConstraints>,
        constraints2: Option<&dyn NormalConstraints>,
        prediction: f32,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        Stock.contact_manifold_convex_convex(
            pos12,
            first,
            second,
            constraints1,
            constraints2,
            prediction,
            manifold,
        )
    }
}

impl QueryDispatcher for Collision {
    fn intersection_test(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
    ) -> Result<ShapeIntersection, Unsupported> {
        match with_surface(first, second) {
            Some(_) => Ok(ShapeIntersection::new(self.contact(pos12, first, second, 0.0)?.is_some())),
            None => Stock.intersection_test(pos12, first, second),
        }
    }

    fn distance(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
    ) -> Result<ShapeDistance, Unsupported> {
        Stock.distance(pos12, first, second)
    }

    fn contact(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f32,
    ) -> Result<Option<Contact>, Unsupported> {
        let Some((surface, shape, flipped)) = with_surface(first, second) else {
            return Stock.contact(pos12, first, second, prediction);
        };
        let pose = if flipped { pos12.inverse() } else { *pos12 };
        let region = Sweep::new(shape.compute_aabb(&pose).loosened(prediction), Vector::ZERO);
        let deepest = self.least(surface, &region, |triangle| {
            Ok(Stock.contact(&pose, triangle, shape, prediction)?.map(|contact| (contact.dist, contact)))
        })?;
        Ok(deepest.map(|contact| if flipped { contact.flipped() } else { contact }))
    }

    fn closest_points(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        max_distance: f32,
    ) -> Result<ClosestPoints, Unsupported> {
        Stock.closest_points(pos12, first, second, max_distance)
    }

    fn cast_shapes(
        &self,
        pos12: &Pose,
        velocity: Vector,
        first: &dyn Shape,
        second: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Cast {
        let Some((surface, shape, flipped)) = with_surface(first, second) else {
            return Stock.cast_shapes(pos12, velocity, first, second, options);
        };
        if flipped {
            let velocity = -(pos12.rotation.inverse() * velocity);
            return Ok(self
                .cast_shapes(&pos12.inverse(), velocity, second, first, options)?
                .map(ShapeCastHit::swapped));
        }
        let start = shape.compute_aabb(pos12).loosened(options.target_distance);
        let far = surface.furthest_from(start.center()) + start.extents().length();
        let time = options.max_time_of_impact.min(far / velocity.length());
        self.least(surface, &Sweep::new(start, velocity * time), |triangle| {
            Ok(Stock
                .cast_shapes(pos12, velocity, triangle, shape, options)?
                .map(|hit| (hit.time_of_impact, hit)))
        })
    }

    fn cast_shapes_nonlinear(
        &self,
        motion1: &NonlinearRigidMotion,
        first: &dyn Shape,
        motion2: &NonlinearRigidMotion,
        second: &dyn Shape,
        start: f32,
        end: f32,
        stop_at_penetration: bool,
    ) -> Cast {
        let Some((surface, shape, flipped)) = with_surface(first, second) else {
            return Stock.cast_shapes_nonlinear(
                motion1,
                first,
                motion2,
                second,
                start,
                end,
                stop_at_penetration,
            );
        };
        if flipped {
            let hit =
                self.cast_shapes_nonlinear(motion2, second, motion1, first, start, end, stop_at_penetration)?;
            return Ok(hit.map(ShapeCastHit::swapped));
        }
        let [from, to] =
            [start, end].map(|time| motion1.position_at_time(time).inv_mul(&motion2.position_at_time(time)));
        let surface_turns = motion1.angvel != Vector::ZERO;

        if let Some(ball) = shape.as_ball()
            && !(surface_turns || stop_at_penetration)
            && motion2.local_center == Vector::ZERO
        {
            let motion = to.translation - from.translation;
            let hit = self.counted(|method| {
                surface.sweep_ball(from.translation, motion, ball.radius, BALL_CORE, method)
            });
            return Ok(hit.map(|hit| {
                let time = start + (end - start) * hit.fraction;
                let turn = motion2.position_at_time(time).rotation.inverse() * motion1.start.rotation;
                let normal2 = turn * -hit.normal;
                ShapeCastHit {
                    time_of_impact: time,
                    witness1: hit.point,
                    witness2: normal2 * ball.radius,
                    normal1: hit.normal,
                    normal2,
                    status: ShapeCastStatus::Converged,
                    subshape1: hit.triangle,
                    subshape2: 0,
                }
            }));
        }

        // However the shape turns, it stays within a sphere about its centre of rotation.
        let sphere = shape.compute_local_bounding_sphere();
        let mut radius = sphere.radius + sphere.center.distance(motion2.local_center);
        let [from, to] = [from, to].map(|pose| pose * motion2.local_center);
        if surface_turns {
            let arm = from.distance(motion1.local_center) + to.distance(motion1.local_center);
            radius += arm * motion1.angvel.length() * (end - start);
        }
        let sweep = Sweep::new(Aabb::from_half_extents(from, Vector::splat(radius)), to - from);
        self.least(surface, &sweep, |triangle| {
            let hit = Stock.cast_shapes_nonlinear(
                motion1,
                triangle,
                motion2,
                shape,
                start,
                end,
                stop_at_penetration,
            )?;
            Ok(hit.map(|hit| (hit.time_of_impact, hit)))
        })
    }
}

/// The number of contacts written, and of triangles tested.
#[inline(always)]
fn ball_manifolds(
    surface: &Surface,
    radius: f32,
    pair: &Pair,
    prediction: f32,
    method: Method,
    manifolds: &mut Vec<ContactManifold>,
) -> (u64, u32) {
    let mut contacts = BallContacts::default();
    surface.find_ball_contacts(pair.pose.translation, radius, prediction, method, &mut contacts);
    let patches = contacts.iter().map(|contact| {
        let on_shape = (pair.pose.rotation.inverse() * -contact.normal) * radius;
        (contact.normal, contact.triangle, [Touch { on_surface: contact.point, on_shape, gap: contact.gap }])
    });
    (pair.write(manifolds, patches), contacts.triangles_tested)
}

impl Collision {
    /// Kept out of line, so that a ball's query doesn't pay for its large stack frame.
    #[inline(never)]
    fn convex_manifolds(
        &self,
        surface: &Surface,
        shape: &dyn Shape,
        pair: &Pair,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
    ) -> Result<u64, Unsupported> {
        let outline = Outline::of(&pair.pose, shape)?;
        Ok(self.counted(|method| {
            let mut contacts = ConvexContacts::new(&pair.pose, shape, outline, prediction);
            let tested = contacts.find(surface, method);
            let patches = contacts.patches.iter().map(|patch| {
                let touch = |&Point { on_surface, gap }| {
                    let on_shape = pair.pose.inverse_transform_point(on_surface + patch.normal * gap);
                    Touch { on_surface, on_shape, gap }
                };
                (patch.normal, patch.triangle, patch.points.iter().map(touch))
            });
            (pair.write(manifolds, patches), tested)
        }))
    }

    /// Asks parry about each triangle in a region, and keeps the answer with the least measure.
    fn least<T>(
        &self,
        surface: &Surface,
        region: &Sweep,
        ask: impl Fn(&Triangle) -> Result<Option<(f32, T)>, Unsupported>,
    ) -> Result<Option<T>, Unsupported> {
        let mut supported = Ok(());
        let least = self.counted(|method| {
            surface.earliest(method, region, |block, lane| {
                ask(&triangle(block, lane)).unwrap_or_else(|unsupported| {
                    supported = Err(unsupported);
                    None
                })
            })
        });
        supported.map(|()| least)
    }
}
