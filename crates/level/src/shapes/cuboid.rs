//! Boxes, rectangular floors and sheets.

use glam::{Vec2, Vec3};

use super::{Built, Part, Shape, projected, share, steps};

/// In units, and the most along a side: a sheet's quads are small enough to be lit and fogged at their corners.
const SHEET_QUADS: (f32, usize) = (25.0, 16);

pub(crate) fn cuboid(shape: &mut Shape, min: Vec3, max: Vec3) -> Built {
    let border = shape.border((max.x - min.x).min(max.z - min.z));
    // The corners, in order around the box.
    let ring = |inset: f32, y: f32| {
        let (left, right, far, near) = (min.x + inset, max.x - inset, min.z + inset, max.z - inset);
        [(left, near), (right, near), (right, far), (left, far)].map(|(x, z)| Vec3::new(x, y, z))
    };
    let (inner, top, bottom) = (ring(border, max.y), ring(0.0, max.y), ring(0.0, min.y));
    shape.quad(Part::Face, Vec3::Y, [[inner[0], inner[1]], [inner[3], inner[2]]])?;
    shape.quad(Part::Trim, Vec3::NEG_Y, [[bottom[0], bottom[1]], [bottom[3], bottom[2]]])?;
    for (side, outward) in [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X].into_iter().enumerate() {
        let edge = |ring: [Vec3; 4]| [ring[side], ring[(side + 1) % 4]];
        shape.quad(Part::Trim, outward, [edge(top), edge(bottom)])?;
        if border > 0.0 {
            shape.quad(Part::Trim, Vec3::Y, [edge(top), edge(inner)])?;
        }
    }
    Ok(())
}

/// A level rectangle about the origin, with only a top.
pub(crate) fn sheet(shape: &mut Shape, size: Vec2) -> Built {
    let [columns, rows] = size.to_array().map(|side| steps(side, SHEET_QUADS.0).min(SHEET_QUADS.1));
    let origin = shape.origin;
    shape.patch(Part::Face, [rows, columns], |row, column| {
        let at = (Vec2::new(share(column, columns), share(row, rows)) - 0.5) * size;
        projected(Vec3::new(at.x, 0.0, at.y), Vec3::Y, origin)
    })
}
