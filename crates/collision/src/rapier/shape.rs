//! A surface as a Rapier shape.

use rapier3d::math::Vector;
use rapier3d::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier3d::parry::mass_properties::MassProperties;
use rapier3d::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{FeatureId, Shape, ShapeType, TypedShape};

use crate::{Method, Surface};

impl Shape for Surface {
    fn compute_local_aabb(&self) -> Aabb {
        self.bounds()
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.bounds().bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vector, _: u32) -> Option<Box<dyn Shape>> {
        let scaled: Vec<_> =
            self.triangles().iter().map(|corners| corners.map(|corner| corner * scale)).collect();
        Some(Box::new(Self::new(&scaled, self.tuning())))
    }

    /// A surface encloses nothing. It belongs on a fixed or a kinematic body.
    fn mass_properties(&self, _: f32) -> MassProperties {
        MassProperties::default()
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        0.0
    }

    fn ccd_angular_thickness(&self) -> f32 {
        std::f32::consts::FRAC_PI_4
    }
}

impl Surface {
    /// No triangle is further from `point` than this.
    pub(super) fn furthest_from(&self, point: Vector) -> f32 {
        self.bounds().center().distance(point) + self.bounds().extents().length()
    }
}

impl RayCast for Surface {
    fn cast_local_ray_and_get_normal(&self, ray: &Ray, max_time: f32, _: bool) -> Option<RayIntersection> {
        let time = max_time.min(self.furthest_from(ray.origin) / ray.dir.length());
        let hit = self.cast_ray(ray.origin, ray.point_at(time))?;
        let found = RayIntersection::new(hit.fraction * time, hit.normal, FeatureId::Face(hit.triangle));
        Some(found.with_subshape(hit.triangle))
    }
}

impl PointQuery for Surface {
    fn project_local_point(&self, point: Vector, _: bool) -> PointProjection {
        self.project_local_point_and_get_feature(point).0
    }

    fn project_local_point_and_get_feature(&self, point: Vector) -> (PointProjection, FeatureId) {
        let furthest = self.furthest_from(point);
        let reaches = [1024.0, 256.0, 64.0, 16.0, 4.0, 1.0].map(|parts| furthest / parts);
        let nearest_within =
            |reach| self.ball_contacts(point, 0.0, reach, Method::default()).first().copied();
        match reaches.into_iter().find_map(nearest_within) {
            Some(contact) => (
                PointProjection::new(false, contact.point).with_subshape(contact.triangle),
                FeatureId::Face(contact.triangle),
            ),
            None => (PointProjection::new(false, Vector::MAX), FeatureId::Unknown),
        }
    }
}
