//! Rounds off the creases between faces that are too small to tell apart.
//!
//! A flat-shaded mesh has three vertices to a triangle, however far it is simplified. With one normal at each
//! corner it has about one.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use crate::geometry::{Geometry, NORMALS, TANGENTS};

/// Normals whose mean is shorter than this face opposite ways, like the two sides of a sheet.
const OPPOSED: f32 = 0.25;

/// Gives one normal to the vertices at each place, leaving out those of faces wider than `width`.
pub fn rounded(mut geometry: Geometry, width: f32) -> Geometry {
    let Geometry { positions, attributes, indices } = &mut geometry;
    // Tangents would no longer be square to the normals.
    if !attributes[TANGENTS].is_empty() {
        return geometry;
    }
    // That of each vertex's largest face.
    let mut areas = vec![0.0_f32; positions.len()];
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
        let area = (b - a).cross(c - a).length() / 2.0;
        triangle.iter().for_each(|&corner| areas[corner as usize] = areas[corner as usize].max(area));
    }
    let vertices = attributes[NORMALS].as_chunks_mut::<3>().0.iter_mut().zip(positions.iter().zip(areas));
    let small: Vec<_> = vertices
        .filter(|&(_, (_, area))| area <= width * width)
        .map(|(normal, (at, area))| (at.to_array().map(f32::to_bits), normal, area))
        .collect();
    let mut sums = HashMap::<_, Vec4>::new();
    for (place, normal, area) in &small {
        *sums.entry(*place).or_default() += Vec3::from(**normal).extend(1.0) * *area;
    }
    for (place, normal, _) in small {
        let sum = sums[&place];
        if sum.xyz().length() > OPPOSED * sum.w {
            *normal = sum.xyz().normalize().into();
        }
    }
    geometry
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_small_faces_lose_their_creases_and_a_sheet_keeps_both_its_sides() {
        let cube = Geometry::of(&Cuboid::from_length(2.0).into());
        assert_eq!(rounded(cube.clone(), 1.0), cube);
        let round = rounded(cube.clone(), 2.0);
        assert_eq!((&round.positions, &round.indices), (&cube.positions, &cube.indices));
        for (at, normal) in round.positions.iter().zip(round.attributes[NORMALS].chunks(3)) {
            assert!(Vec3::from_slice(normal).abs_diff_eq(at.normalize(), 1e-5));
        }
        let mut sheet = Geometry::of(&Plane3d::default().into());
        let back = sheet.clone();
        sheet.append(&back, bevy::math::Affine3A::from_mat3(Mat3::from_diagonal(Vec3::new(1.0, -1.0, -1.0))));
        sheet.positions.iter_mut().for_each(|at| at.y = 0.0);
        assert_eq!(rounded(sheet.clone(), 2.0), sheet);
    }
}
