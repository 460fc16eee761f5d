//! Measures how far a simplified mesh lies from the full one.

use bevy::prelude::*;

use crate::geometry::Geometry;

/// The vertices that are measured, spread evenly over the mesh's list.
const SAMPLES: usize = 120;

/// The distance from the simplified surface within which 95% of the full mesh's vertices lie.
pub fn deviation(full: &Geometry, simplified: &Geometry) -> f32 {
    let corners = |triangle: &[u32; 3]| triangle.map(|corner| simplified.positions[corner as usize]);
    let with_sphere = |[a, b, c]: [Vec3; 3]| {
        let centre = (a + b + c) / 3.0;
        (centre, centre.distance(a).max(centre.distance(b)).max(centre.distance(c)), [a, b, c])
    };
    let triangles: Vec<_> = simplified.indices.as_chunks().0.iter().map(corners).map(with_sphere).collect();
    let nearest = |point: &Vec3| {
        let start = triangles
            .iter()
            .map(|(centre, ..)| centre.distance_squared(*point))
            .fold(f32::MAX, f32::min)
            .sqrt();
        triangles.iter().fold(start, |best, &(centre, radius, corners)| {
            let within_reach = centre.distance_squared(*point) < (best + radius).powi(2);
            if within_reach { best.min(distance(*point, corners)) } else { best }
        })
    };
    let mut distances: Vec<_> =
        full.positions.iter().step_by(full.positions.len().div_ceil(SAMPLES)).map(nearest).collect();
    let rank = distances.len() * 95 / 100;
    *distances.select_nth_unstable_by(rank, f32::total_cmp).1
}

fn distance(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let (normal, sides) = ((b - a).cross(c - a), [(a, b), (b, c), (c, a)]);
    if sides.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal.normalize()).abs();
    }
    sides
        .map(|(from, to)| Segment3d::new(from, to).closest_point(point).distance(point))
        .into_iter()
        .fold(f32::MAX, f32::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_are_to_the_face_an_edge_or_a_corner() {
        let triangle = [Vec3::ZERO, Vec3::X * 4.0, Vec3::Y * 4.0];
        let points = [Vec3::new(1.0, 1.0, -2.0), Vec3::new(2.0, -3.0, 4.0), Vec3::new(7.0, 0.0, 0.0)];
        assert_eq!(points.map(|point| distance(point, triangle)), [2.0, 5.0, 3.0]);
    }

    #[test]
    fn a_ball_lies_as_far_from_a_smaller_one_as_their_radii_differ() {
        let [outer, inner] = [2.0, 1.5].map(|radius| Geometry::of(&Sphere::new(radius).mesh().uv(32, 16)));
        assert!((deviation(&outer, &inner) - 0.5).abs() < 1e-3);
    }
}
