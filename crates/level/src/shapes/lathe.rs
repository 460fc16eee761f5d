//! Shapes turned about the Y axis: discs, bowls, cylinders, cones and spheres.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles};

use self::Mapping::{FromAbove, Wrapped};
use super::{Built, Part, Shape, Vertex, forward, mix, share, steps};

/// With this many sides or fewer a shape is meant as a polygon, and is shaded with sharp corners.
const FACETED: usize = 12;
/// Rings in a bowl's wall. Each bends a few degrees, too little to bounce a ball.
const BOWL_RINGS: usize = 20;

/// The sides that make a circle of this radius look round.
pub(crate) fn round(radius: f32) -> usize {
    steps(6.0 * radius.sqrt(), 1.0).clamp(4, 24) * 4
}

/// A point of an outline: `x` is the distance from the axis, and `y` the height.
#[derive(Clone, Copy)]
struct Knot {
    at: Vec2,
    normal: Vec2,
}

/// How a pattern is laid on.
#[derive(Clone, Copy, PartialEq)]
enum Mapping {
    FromAbove,
    Wrapped,
}

/// The outside is on the left of the way from `from` to `to`.
fn line(from: Vec2, to: Vec2) -> [Knot; 2] {
    [from, to].map(|at| Knot { at, normal: (to - from).perp().normalize_or(Vec2::Y) })
}

/// Distances are to the middle of a side, and a side faces +Z, so a straight floor can meet the shape there.
fn revolve(shape: &mut Shape, part: Part, mapping: Mapping, sides: usize, outline: &[Knot]) -> Built {
    let (origin, side) = (shape.origin, TAU / sides as f32);
    let to_corner = 1.0 / libm::cosf(side / 2.0);
    let girth = outline.iter().fold(0.0, |widest, knot| knot.at.x.max(widest)) * TAU;
    let vertex = |knot: Knot, corner: usize, facing: f32| {
        let outward = |corner: f32| -forward((corner + 0.5) * side);
        let position = outward((corner % sides) as f32) * knot.at.x * to_corner + Vec3::Y * knot.at.y;
        let around = Vec2::new(girth * share(corner, sides), -knot.at.y);
        let uv = if mapping == FromAbove { (position + origin).xz() } else { around };
        Vertex { position, normal: outward(facing) * knot.normal.x + Vec3::Y * knot.normal.y, uv }
    };
    let rings = outline.len() - 1;
    if sides > FACETED {
        return shape
            .patch(part, [rings, sides], |ring, corner| vertex(outline[ring], corner, corner as f32));
    }
    (0..sides).try_for_each(|first| {
        shape.patch(part, [rings, 1], |ring, next| vertex(outline[ring], first + next, first as f32 + 0.5))
    })
}

/// A round floor whose rim is at height zero. With no depth it is a disc.
pub(crate) struct Dish {
    pub radius: f32,
    pub depth: f32,
    /// The radius of the level middle.
    pub flat: f32,
    pub hole: f32,
    pub thickness: f32,
    pub sides: usize,
}

impl Dish {
    /// A parabola, in which a ball swings evenly.
    fn knot(&self, distance: f32) -> Knot {
        let run = self.radius - self.flat;
        let up = ((distance - self.flat) / run).max(0.0);
        let normal = Vec2::new(-2.0 * self.depth * up / run, 1.0).normalize();
        Knot { at: Vec2::new(distance, self.depth * (up * up - 1.0)), normal }
    }

    fn outline(&self, from: f32, to: f32) -> Vec<Knot> {
        let bend = if self.depth == 0.0 { to } else { self.flat.max(from).min(to) };
        let rings = steps((to - bend) * BOWL_RINGS as f32, self.radius - self.flat);
        let wall = (1..=rings).filter(|_| bend < to).map(|ring| mix(bend, to, share(ring, rings)));
        let level = (from < bend).then_some(bend);
        [from].into_iter().chain(level).chain(wall).map(|distance| self.knot(distance)).collect()
    }

    pub fn build(&self, shape: &mut Shape) -> Built {
        let Self { radius, hole, sides, .. } = *self;
        let border = shape.border(radius - hole);
        let (inner, outer) = (if hole > 0.0 { hole + border } else { 0.0 }, radius - border);
        for (part, from, to) in
            [(Part::Trim, hole, inner), (Part::Face, inner, outer), (Part::Trim, outer, radius)]
        {
            if from < to {
                revolve(shape, part, FromAbove, sides, &self.outline(from, to))?;
            }
        }
        let down = Vec2::NEG_Y * self.thickness;
        let under = |knot: Knot| Knot { at: knot.at + down, normal: -knot.normal };
        let underside: Vec<_> = self.outline(hole, radius).into_iter().map(under).collect();
        revolve(shape, Part::Trim, FromAbove, sides, &underside)?;
        let (rim, lip) = (self.knot(radius).at, self.knot(hole).at);
        if hole > 0.0 {
            revolve(shape, Part::Trim, Wrapped, sides, &line(lip + down, lip))?;
        }
        revolve(shape, Part::Trim, Wrapped, sides, &line(rim, rim + down))
    }
}

/// Stands on the origin. A `top` radius of zero makes a cone, and one equal to `base` a cylinder.
pub(crate) fn frustum(shape: &mut Shape, base: f32, top: f32, height: f32, sides: usize) -> Built {
    let (foot, shoulder) = (Vec2::new(base, 0.0), Vec2::new(top, height));
    if top > 0.0 {
        revolve(shape, Part::Trim, FromAbove, sides, &line(Vec2::Y * height, shoulder))?;
    }
    revolve(shape, Part::Face, Wrapped, sides, &line(shoulder, foot))?;
    revolve(shape, Part::Trim, FromAbove, sides, &line(foot, Vec2::ZERO))
}

pub(crate) fn sphere(shape: &mut Shape, radius: f32, sides: usize) -> Built {
    let rings = sides.div_ceil(2);
    let knot = |ring: usize| {
        let (sin, cos) = libm::sincosf(PI * share(ring, rings));
        let normal = Vec2::new(sin.max(0.0), cos);
        Knot { at: normal * radius, normal }
    };
    revolve(shape, Part::Face, Wrapped, sides, &(0..=rings).map(knot).collect::<Vec<_>>())
}
