//! Measures how far a simplified mesh lies from the full one.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use crate::geometry::Geometry;

/// The vertices that are measured, spread evenly over the mesh's list.
const SAMPLES: usize = 120;

/// Some of a mesh's vertices, each with the radius of the connected part that it belongs to.
pub fn samples(full: &Geometry) -> Vec<(Vec3, f32)> {
    in_parts(full).step_by(full.positions.len().div_ceil(SAMPLES).max(1)).collect()
}

/// The radius of the largest connected part.
pub fn largest_part(full: &Geometry) -> f32 {
    in_parts(full).map(|(_, radius)| radius).fold(0.0, f32::max)
}

fn in_parts(full: &Geometry) -> impl Iterator<Item = (Vec3, f32)> {
    // A forest in which vertices at one place, and the corners of a triangle, end up under one root.
    let mut first_at = HashMap::new();
    let firsts = (0..)
        .zip(&full.positions)
        .map(|(vertex, at)| *first_at.entry(at.to_array().map(f32::to_bits)).or_insert(vertex));
    let mut parents: Vec<usize> = firsts.collect();
    for triangle in full.indices.chunks(3) {
        let roots = [0, 1, 2].map(|corner| root(&mut parents, triangle[corner] as usize));
        roots.into_iter().for_each(|other| parents[other] = roots[0]);
    }
    let mut parts = vec![Vec::new(); parents.len()];
    (0..parents.len()).for_each(|vertex| parts[root(&mut parents, vertex)].push(full.positions[vertex]));
    let with_radius = |part: Vec<Vec3>| {
        let centre = part.iter().sum::<Vec3>() / part.len() as f32;
        let radius = part.iter().map(|at| at.distance(centre)).fold(0.0, f32::max);
        part.into_iter().map(move |at| (at, radius))
    };
    parts.into_iter().flat_map(with_radius)
}

fn root(parents: &mut [usize], mut vertex: usize) -> usize {
    while parents[vertex] != vertex {
        parents[vertex] = parents[parents[vertex]];
        vertex = parents[vertex];
    }
    vertex
}

/// The distance from the simplified surface within which 95% of the samples lie. A part that is gone counts
/// as having shrunk to its centre.
pub fn deviation(samples: &[(Vec3, f32)], simplified: &Geometry) -> f32 {
    let corners = |triangle: &[u32; 3]| triangle.map(|corner| simplified.positions[corner as usize]);
    let with_sphere = |[a, b, c]: [Vec3; 3]| {
        let centre = (a + b + c) / 3.0;
        (centre, centre.distance(a).max(centre.distance(b)).max(centre.distance(c)), [a, b, c])
    };
    let triangles: Vec<_> = simplified.indices.as_chunks().0.iter().map(corners).map(with_sphere).collect();
    let nearest = |(point, part_radius): &(Vec3, f32)| {
        let start = triangles
            .iter()
            .map(|(centre, ..)| centre.distance_squared(*point))
            .fold(f32::MAX, f32::min)
            .sqrt();
        triangles.iter().fold(start.min(*part_radius), |best, &(centre, radius, corners)| {
            let within_reach = centre.distance_squared(*point) < (best + radius).powi(2);
            if within_reach { best.min(distance(*point, corners)) } else { best }
        })
    };
    let mut distances: Vec<_> = samples.iter().map(nearest).collect();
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
        assert!((deviation(&samples(&outer), &inner) - 0.5).abs() < 1e-3);
    }

    #[test]
    fn a_part_that_is_gone_counts_by_its_size_and_not_by_how_far_the_rest_is() {
        let cube = Geometry::of(&Cuboid::from_length(2.0).into());
        let mut pair = cube.clone();
        pair.append(&cube, bevy::math::Affine3A::from_translation(Vec3::X * 100.0));
        assert!((deviation(&samples(&pair), &cube) - 3_f32.sqrt()).abs() < 1e-4);
    }
}
