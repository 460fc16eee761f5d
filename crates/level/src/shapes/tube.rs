//! Round bars through a list of points: rails, posts and arches.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

use super::{Built, Part, Shape, Vertex, projected, share};

/// The cosine of half the sharpest corner that gets a full mitre. Sharper ones would grow a spike.
const SHARPEST: f32 = 0.3;

/// `points` are at least two.
pub(crate) fn tube(shape: &mut Shape, part: Part, points: &[Vec3], radius: f32, sides: usize) -> Built {
    let last = points.len() - 1;
    shape.afford([last, sides])?;
    let direction = |span: usize| (points[span + 1] - points[span]).normalize_or(Vec3::Y);

    // Each ring is the tube's arriving stretch, cut by the plane that halves the corner.
    let mut rings = Vec::with_capacity(points.len());
    let (mut arriving, mut distance) = (direction(0), 0.0);
    let mut across = arriving.any_orthonormal_vector();
    for (index, point) in points.iter().enumerate() {
        let leaving = direction(index.min(last - 1));
        distance += point.distance(points[index.saturating_sub(1)]);
        rings.push((arriving, across, (arriving + leaving).normalize_or(arriving), distance));
        across = (Quat::from_rotation_arc(arriving, leaving) * across).normalize();
        arriving = leaving;
    }
    let vertex = |ring: usize, corner: usize| {
        let (arriving, across, cut, distance) = rings[ring];
        let (sin, cos) = libm::sincosf(TAU * share(corner % sides, sides));
        let normal = across * cos + arriving.cross(across) * sin;
        let mitred = normal - arriving * normal.dot(cut) / arriving.dot(cut).max(SHARPEST);
        let uv = Vec2::new(TAU * radius * share(corner, sides), distance);
        Vertex { position: points[ring] + mitred * radius, normal: mitred.normalize_or(normal), uv }
    };
    shape.patch(part, [last, sides], vertex)?;
    [(0, -direction(0)), (last, arriving)].into_iter().try_for_each(|(ring, normal)| {
        shape.patch(part, [1, sides], |rim, corner| {
            projected([points[ring], vertex(ring, corner).position][rim], normal, Vec3::ZERO)
        })
    })
}
