//! Decides which meshes merge, and with which.

use bevy::math::Vec3;

use crate::geometry::{Outline, bounds, part_in_space};

/// A mesh of at most this many triangles costs more as an entity and an instance than as triangles.
const TINY: usize = 96;

/// A larger mesh merges too, up to this size, if it is used so seldom that instancing has nothing to share.
const SMALL: usize = 512;
const SELDOM: usize = 2;

/// Of all batches together, since merging copies a mesh for each use.
pub const MOST_BYTES: usize = 150 << 20;

/// A batch is culled and simplified as one, so it is kept this small, and within this share of the scene.
const CELL_TRIANGLES: usize = 1024;
const CELL_SHARE: f32 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// The caller's name for it.
    pub item: usize,
    /// Only candidates of one kind can merge.
    pub kind: usize,
    pub at: Vec3,
    pub mesh: Outline,
    /// The entities that share its mesh.
    pub uses: usize,
}

/// Groups of two or more, with at most `bytes` between them. `batches` are the places of those that exist.
pub fn plan(
    mut candidates: Vec<Candidate>,
    bytes: usize,
    batches: impl IntoIterator<Item = Vec3>,
) -> Vec<Vec<Candidate>> {
    let (min, max) = bounds(candidates.iter().map(|candidate| candidate.at).chain(batches));
    candidates.retain(|one| one.mesh.triangles <= if one.uses <= SELDOM { SMALL } else { TINY });
    // The cheapest first, since they save the most entities for the memory.
    candidates.sort_by_key(|candidate| candidate.mesh.bytes());
    let mut spent = 0;
    candidates.retain(|candidate| {
        spent += candidate.mesh.bytes();
        spent <= bytes
    });
    candidates.sort_by_key(|candidate| candidate.kind);
    let mut cells = Vec::new();
    for kind in candidates.chunk_by_mut(|a, b| a.kind == b.kind) {
        divide(kind, (max - min).max_element() * CELL_SHARE, &mut cells);
    }
    cells
}

fn divide(candidates: &mut [Candidate], widest: f32, cells: &mut Vec<Vec<Candidate>>) {
    if candidates.len() < 2 {
        return;
    }
    let (min, max) = bounds(candidates.iter().map(|candidate| candidate.at));
    let triangles: usize = candidates.iter().map(|candidate| candidate.mesh.triangles).sum();
    if triangles <= CELL_TRIANGLES && (max - min).max_element() <= widest {
        cells.push(candidates.to_vec());
    } else {
        let (low, high) = part_in_space(candidates, candidates.len() / 2, |candidate| candidate.at);
        divide(low, widest, cells);
        divide(high, widest, cells);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A hundred by a hundred of one mesh, in two kinds.
    fn field(triangles: usize) -> Vec<Candidate> {
        let mesh = Outline { layout: [false; 5], vertices: 2 * triangles, triangles };
        let at = |item: usize| Vec3::new((item % 100) as f32, 0.0, (item / 100) as f32);
        (0..10_000).map(|item| Candidate { item, kind: item % 2, at: at(item), mesh, uses: 10_000 }).collect()
    }

    #[test]
    fn tiny_meshes_merge_once_each_into_compact_cells_of_one_kind() {
        let cells = plan(field(12), MOST_BYTES, []);
        let mut items: Vec<_> = cells.iter().flatten().map(|member| member.item).collect();
        items.sort_unstable();
        assert!(items.into_iter().eq(0..10_000) && cells.len() <= 128);
        for cell in cells {
            let (min, max) = bounds(cell.iter().map(|member| member.at));
            assert!(cell.len() * 12 <= CELL_TRIANGLES && (max - min).max_element() <= 25.0);
            assert!(cell.iter().all(|member| member.kind == cell[0].kind));
        }
    }

    #[test]
    fn a_forest_of_one_tree_stays_instanced() {
        assert!(plan(field(500), MOST_BYTES, []).is_empty());
    }

    #[test]
    fn the_memory_is_bounded() {
        let bytes: usize =
            plan(field(90), 1_000_000, []).iter().flatten().map(|member| member.mesh.bytes()).sum();
        assert!((900_000..=1_000_000).contains(&bytes));
    }
}
