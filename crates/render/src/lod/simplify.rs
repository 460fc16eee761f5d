//! Makes a mesh's coarser levels with meshoptimizer.

use meshopt::SimplifyOptions;

use super::chains::Role;
use super::creases::rounded;
use super::deviation::{deviation, samples};
use crate::geometry::{Geometry, WIDTHS, bounds};

/// Each level aims for this share of the triangles of the one before.
const STEP: f32 = 0.5;

/// A level that keeps more than this share isn't worth its memory.
const STUCK: f32 = 0.8;

pub const MOST_LEVELS: usize = 7;

/// How much a change of each attribute counts, against moving the surface by the width of the area that
/// changes. Texture coordinates count most, because in a palette a small step is another colour.
const WEIGHTS: [f32; 5] = [0.1, 3.0, 0.0, 1.2, 0.0];

/// meshoptimizer estimates the error before it moves the vertices to fit the surface, which about halves it.
/// So the shape's error is measured, and this share of the estimate stands for the attributes'.
const FITTED: f32 = 0.6;

/// Faces up to this many times as wide as a level's error lose their creases. By the weights above, that costs
/// about a third of the error.
const SMALL_FACE: f32 = 3.0;

pub struct Simplified {
    pub geometry: Geometry,
    /// How far it may be from the full mesh, in the mesh's units.
    pub error: f32,
}

/// Finest first. Open borders are where meshes meet, so they stay put for as long as the rest can shrink,
/// and for good unless the mesh is a whole object.
pub fn levels(full: &Geometry, role: Role) -> Vec<Simplified> {
    let full = welded(full);
    let (min, max) = bounds(full.positions.iter().copied());
    let size = min.distance(max);
    if !size.is_finite() {
        return Vec::new();
    }
    let samples = samples(&full);
    let simplify = |finer: &Geometry, finer_estimate: f32, before: usize, more: SimplifyOptions| {
        let (mut attributes, weights) = weighted_attributes(finer);
        // `Permissive` lets flat-shaded meshes collapse across their creases, and `Prune` drops small loose parts.
        let options =
            SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive | SimplifyOptions::Prune | more;
        // Without this, a sheet with a face on each side can shrink away at no cost.
        let options = options | SimplifyOptions::PreserveFolds;
        let (mut fitted, mut estimate) = (finer.clone(), 0.0);
        let kept = meshopt::simplify_with_update(
            &mut fitted.indices,
            bytemuck::cast_slice_mut(&mut fitted.positions),
            // The fitted attributes are thrown away: they can leave a palette's cell.
            &mut attributes,
            &weights,
            size_of_val(&weights[..]),
            None,
            (before as f32 * STEP) as usize / 3 * 3,
            size / 2.0,
            options,
            Some(&mut estimate),
        );
        (kept > 0 && kept as f32 <= before as f32 * STUCK).then(|| {
            let geometry =
                fitted.part(&meshopt::optimize_vertex_cache(&fitted.indices[..kept], finer.positions.len()));
            // Estimates are root mean squares, and each step's is independent of those before.
            (geometry, estimate.hypot(finer_estimate))
        })
    };
    let (mut levels, mut estimate) = (Vec::<Simplified>::new(), 0.0);
    while levels.len() < MOST_LEVELS {
        let (finer, least_error) = levels.last().map_or((&full, 0.0), |last| (&last.geometry, last.error));
        // Starting from the level before takes a quarter of the time, but its errors add up, so that more triangles
        // are drawn. That pays only for batches, of which there are thousands.
        let (from, strayed) = if role == Role::Batch { (finer, estimate) } else { (&full, 0.0) };
        let halve = |options| simplify(from, strayed, finer.indices.len(), options);
        let freely = || (role == Role::Object).then(|| halve(SimplifyOptions::None))?;
        let Some(made) = halve(SimplifyOptions::LockBorder).or_else(freely) else {
            break;
        };
        let geometry;
        (geometry, estimate) = made;
        let error = deviation(&samples, &geometry).max(FITTED * estimate).max(least_error);
        levels.push(Simplified { geometry, error });
    }
    let round = |Simplified { geometry, error }| Simplified {
        geometry: welded(&rounded(geometry, SMALL_FACE * error)),
        error,
    };
    levels.into_iter().map(round).collect()
}

/// Copies of a vertex would count as a seam, and an unindexed mesh is all copies.
fn welded(geometry: &Geometry) -> Geometry {
    let mut first_like = bevy::platform::collections::HashMap::with_capacity(geometry.positions.len());
    let mut weld = |vertex: usize| {
        let mut hash = xxhash_rust::xxh3::xxh3_128(bytemuck::bytes_of(&geometry.positions[vertex]));
        for (floats, width) in geometry.attributes.iter().zip(WIDTHS).filter(|(floats, _)| !floats.is_empty())
        {
            let bytes = bytemuck::cast_slice(&floats[vertex * width..][..width]);
            hash = hash.rotate_left(64) ^ xxhash_rust::xxh3::xxh3_128_with_seed(bytes, hash as u64);
        }
        *first_like.entry(hash).or_insert(vertex as u32)
    };
    let firsts: Vec<_> = (0..geometry.positions.len()).map(&mut weld).collect();
    geometry.part(&geometry.indices.iter().map(|&index| firsts[index as usize]).collect::<Vec<_>>())
}

/// The attributes that count, interleaved, and the weight of each float.
fn weighted_attributes(geometry: &Geometry) -> (Vec<f32>, Vec<f32>) {
    let all = geometry.attributes.iter().zip(WIDTHS).zip(WEIGHTS);
    let counted: Vec<_> = all.filter(|&((floats, _), weight)| !floats.is_empty() && weight > 0.0).collect();
    let of = |vertex: usize| {
        counted.iter().flat_map(move |&((floats, width), _)| &floats[vertex * width..][..width])
    };
    let weights = counted.iter().flat_map(|&((_, width), weight)| std::iter::repeat_n(weight, width));
    ((0..geometry.positions.len()).flat_map(of).copied().collect(), weights.collect())
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use bevy::prelude::*;

    use super::*;

    fn ball() -> Mesh {
        Sphere::new(2.0).mesh().uv(48, 24)
    }

    #[test]
    fn textured_flat_shaded_and_bare_meshes_get_three_levels_within_their_errors() {
        let flat = ball().with_duplicated_vertices().with_computed_flat_normals();
        let bare = ball()
            .with_removed_attribute(Mesh::ATTRIBUTE_NORMAL)
            .with_removed_attribute(Mesh::ATTRIBUTE_UV_0);
        for mesh in [ball(), flat, bare] {
            let full = Geometry::of(&mesh);
            let levels = levels(&full, Role::Object);
            assert!(levels.len() >= 3 && levels[2].geometry.triangles() <= full.triangles() / 8);
            for Simplified { geometry, error } in &levels[..3] {
                let centres = geometry
                    .indices
                    .chunks(3)
                    .map(|t| t.iter().map(|&i| geometry.positions[i as usize]).sum::<Vec3>() / 3.0);
                let sag = centres.map(|centre| 2.0 - centre.length()).fold(0.0, f32::max);
                // The error is a mean over nearby planes, and the full mesh sags a little itself.
                assert!(sag < 2.0 * error + 0.01, "it sags by {sag} with an error of {error}");
            }
        }
    }

    #[test]
    fn a_sheet_with_two_faces_does_not_shrink_away_unnoticed() {
        let front = Geometry::of(&Plane3d::default().mesh().size(8.0, 8.0).subdivisions(15).build());
        let mut sheet = front.clone();
        sheet.indices.extend(front.indices.iter().rev());
        for Simplified { geometry, error } in levels(&sheet, Role::Object) {
            let (min, max) = bounds(geometry.positions);
            assert!(
                8.0 - (max - min).xz().min_element() <= 4.0 * error + 1e-3,
                "it spans {min} to {max} with an error of {error}"
            );
        }
    }

    fn border(geometry: &Geometry) -> BTreeSet<[[u32; 3]; 2]> {
        let mut uses = BTreeMap::new();
        for triangle in geometry.indices.chunks(3) {
            for side in 0..3 {
                let mut edge = [side, (side + 1) % 3]
                    .map(|at| geometry.positions[triangle[at] as usize].to_array().map(f32::to_bits));
                edge.sort();
                *uses.entry(edge).or_insert(0) += 1;
            }
        }
        uses.into_iter().filter(|&(_, count)| count == 1).map(|(edge, _)| edge).collect()
    }

    #[test]
    fn a_piece_keeps_every_edge_of_its_border_at_every_level() {
        let mut hills = Geometry::of(&Plane3d::default().mesh().size(20.0, 20.0).subdivisions(62).build());
        hills.positions.iter_mut().for_each(|point| point.y = point.x.sin() * (0.7 * point.z).cos());
        let levels = levels(&hills, Role::Piece);
        assert!(levels.len() >= 3);
        for level in levels {
            assert!(border(&level.geometry) == border(&hills));
        }
    }
}
