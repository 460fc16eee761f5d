//! Whether a moving point meets a volume. Testing the whole way means that no speed skips a trigger.

use std::f32::consts::PI;

use glam::{Vec3, Vec3Swizzles};
use tiltlab_collision::Surface;
use tiltlab_level::{Level, Pad};

/// A part of a segment, as shares of its length. It is empty if it ends before it starts.
#[derive(Clone, Copy)]
struct Span(f32, f32);

impl Span {
    const ALL: Self = Self(0.0, 1.0);
    const NONE: Self = Self(1.0, 0.0);

    /// Where a coordinate that goes from `from` to `to` is between `min` and `max`.
    fn between(from: f32, to: f32, min: f32, max: f32) -> Self {
        if from == to {
            return if (min..=max).contains(&from) { Self::ALL } else { Self::NONE };
        }
        let (a, b) = ((min - from) / (to - from), (max - from) / (to - from));
        if a < b { Self(a, b) } else { Self(b, a) }
    }

    /// Where a point that goes from `from` to `to` is within `radius` of the origin.
    fn within(from: Vec3, to: Vec3, radius: f32) -> Self {
        let way = to - from;
        let length_squared = way.length_squared();
        if length_squared < f32::MIN_POSITIVE {
            return if from.length() <= radius { Self::ALL } else { Self::NONE };
        }
        let nearest = -from.dot(way) / length_squared;
        let room = radius * radius - (from + way * nearest).length_squared();
        if radius < 0.0 || room < 0.0 {
            return Self::NONE;
        }
        let half = (room / length_squared).sqrt();
        Self(nearest - half, nearest + half)
    }

    fn and(self, other: Self) -> Self {
        Self(if other.0 > self.0 { other.0 } else { self.0 }, if other.1 < self.1 { other.1 } else { self.1 })
    }

    /// The last share that is in the span and on the segment.
    fn end(self) -> Option<f32> {
        let Self(start, end) = Self::ALL.and(self);
        (start <= end).then_some(end)
    }
}

pub(crate) fn meets_sphere(from: Vec3, to: Vec3, centre: Vec3, radius: f32) -> bool {
    Span::within(from - centre, to - centre, radius).end().is_some()
}

/// The last point on a ball's way at which the pad holds it, as an offset from the pad's base.
pub(crate) fn held_by(pad: &Pad, from: Vec3, to: Vec3, radius: f32) -> Option<Vec3> {
    let (from, to) = (from - pad.place.at, to - pad.place.at);
    let inside = Span::within(from.with_y(0.0), to.with_y(0.0), pad.radius - radius);
    let share = inside.and(Span::between(from.y, to.y, 0.0, pad.height)).end()?;
    Some(from + (to - from) * share)
}

/// Whether any of a ball is in the pad.
pub(crate) fn overlaps(pad: &Pad, centre: Vec3, radius: f32) -> bool {
    let offset = centre - pad.place.at;
    offset.xz().length() < pad.radius + radius && (-radius..pad.height + radius).contains(&offset.y)
}

pub(crate) fn falls_out(level: &Level, from: Vec3, to: Vec3) -> bool {
    to.y < level.rules.fall_out || level.fall_zones.iter().any(|zone| meets_box(from, to, zone.min, zone.max))
}

pub(crate) fn meets_box(from: Vec3, to: Vec3, min: Vec3, max: Vec3) -> bool {
    let axes = (0..3).map(|axis| Span::between(from[axis], to[axis], min[axis], max[axis]));
    axes.fold(Span::ALL, Span::and).end().is_some()
}

/// Whether a point is inside a closed part of a surface.
///
/// The triangles of a closed solid, seen from inside, cover the whole sphere of directions once; from outside
/// their signed solid angles cancel. Each angle is by Van Oosterom and Strackee's formula. It visits every
/// triangle, so it is for rare occasions.
pub(crate) fn encloses(surface: &Surface, point: Vec3) -> bool {
    if !surface.bounds().contains_local_point(point) {
        return false;
    }
    let mut half_angles = 0.0;
    surface.triangles_in(&surface.bounds(), |triangle| {
        let [a, b, c] = triangle.map(|corner| (corner - point).normalize_or_zero());
        half_angles += libm::atan2f(a.dot(b.cross(c)), 1.0 + a.dot(b) + b.dot(c) + c.dot(a));
    });
    half_angles / (2.0 * PI) > 0.9
}
