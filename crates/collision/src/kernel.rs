//! The nearest point of a triangle, without branches, for one triangle or four.

use rapier3d::math::Vector;

use crate::block::Block;
use crate::lanes::{Lanes, Vectors};

pub struct Nearest<L: Lanes> {
    /// Whether the point is over the face, rather than nearest to an edge or a corner.
    pub over_face: L::Mask,
    /// From the triangle's plane to the point, along its normal.
    pub height: L,
    /// From the nearest point of each edge to the point.
    pub from_edges: [Vectors<L>; 3],
}

/// A point is over the face if it is on the inner side of all three edges. Otherwise the nearest point lies
/// on an edge, at `clamp(p·e / e·e, 0, 1)` of the way along it.
#[inline(always)]
pub fn nearest<L: Lanes>(block: &Block, first: usize, point: Vectors<L>) -> Nearest<L> {
    let [a, b, c] = block.load_corners::<L>(first);
    let normal = Vectors::load(&block.normal, first);
    let (inside_ab, from_ab) = edge(a, b, L::load(&block.edge_scale[0], first), normal, point);
    let (inside_bc, from_bc) = edge(b, c, L::load(&block.edge_scale[1], first), normal, point);
    let (inside_ca, from_ca) = edge(c, a, L::load(&block.edge_scale[2], first), normal, point);
    Nearest {
        over_face: inside_ab & inside_bc & inside_ca,
        height: normal.dot(point - a),
        from_edges: [from_ab, from_bc, from_ca],
    }
}

#[inline(always)]
fn edge<L: Lanes>(
    from: Vectors<L>,
    to: Vectors<L>,
    scale: L,
    normal: Vectors<L>,
    point: Vectors<L>,
) -> (L::Mask, Vectors<L>) {
    let (along, offset) = (to - from, point - from);
    let share = (offset.dot(along) * scale).greater(L::splat(0.0)).lesser(L::splat(1.0));
    (L::splat(0.0).below(normal.cross(along).dot(offset)), offset - along.scaled(share))
}

impl<L: Lanes> Nearest<L> {
    #[inline(always)]
    pub fn distance(&self) -> L {
        let [ab, bc, ca] = self.from_edges;
        let to_edge = ab.dot(ab).lesser(bc.dot(bc)).lesser(ca.dot(ca)).root();
        L::choose(self.over_face, self.height.magnitude(), to_edge)
    }

    /// How much further the triangle is than its plane, given its `distance`: zero if it faces the point.
    #[inline(always)]
    pub fn obliqueness(&self, distance: L) -> L {
        (distance - self.height.magnitude()).magnitude()
    }
}

impl Nearest<f32> {
    /// From the nearest point of the outline to the point.
    #[inline]
    pub fn off_outline(&self) -> Vectors<f32> {
        let nearer = |a: Vectors<f32>, b: Vectors<f32>| if b.dot(b) < a.dot(a) { b } else { a };
        let [ab, bc, ca] = self.from_edges;
        nearer(nearer(ab, bc), ca)
    }
}

/// The nearest point of one triangle to a point.
#[derive(Clone, Copy)]
pub struct Closest {
    /// Of unit length, from the triangle to the point.
    pub normal: Vector,
    pub distance: f32,
    /// The triangle's own normal on the point's side, or zero for a sliver.
    pub face_normal: Vector,
    /// The distance to the triangle's plane.
    pub face_distance: f32,
}

impl Closest {
    #[inline]
    pub fn new(block: &Block, lane: usize, point: Vector) -> Self {
        let nearest = nearest::<f32>(block, lane, Vectors::splat(point));
        let (face, distance) = (Self::to_plane(block, lane, point), nearest.distance());
        if nearest.over_face {
            return face;
        }
        let normal = Vector::from(nearest.off_outline()).try_normalize();
        Self { normal: normal.unwrap_or_else(|| face.normal.normalize_or(Vector::Y)), distance, ..face }
    }

    /// The same for a point known to be over the face.
    #[inline(always)]
    pub fn to_plane(block: &Block, lane: usize, point: Vector) -> Self {
        let normal = block.normal.lane(lane);
        let height = normal.dot(point - block.corners[0].lane(lane));
        let (normal, distance) = (if height < 0.0 { -normal } else { normal }, height.abs());
        Self { normal, distance, face_normal: normal, face_distance: distance }
    }
}
