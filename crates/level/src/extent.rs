//! How far a level reaches.

use glam::{Affine3A, BVec3, Vec3};

use crate::{Key, KeyId, Level, MoverId};

/// In units under the lowest solid: half a second of falling.
const FALL: f32 = 5.0;

/// A box along the axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub fn around(points: &[Vec3]) -> Self {
        let first = points.first().copied().unwrap_or_default();
        let (min, max) = points.iter().fold((first, first), |(min, max), &at| (min.min(at), max.max(at)));
        Self { min, max }
    }

    pub fn corners(self, transform: &Affine3A) -> impl Iterator<Item = Vec3> {
        (0..8).map(move |corner| {
            let upper = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            transform.transform_point3(Vec3::select(upper, self.max, self.min))
        })
    }
}

/// Bounds on a set of points: none is lower than `bottom`, or further than `reach` from the origin.
#[derive(Clone, Copy)]
struct Extent {
    bottom: f32,
    reach: f32,
}

impl Extent {
    fn of(point: Vec3) -> Self {
        Self { bottom: point.y, reach: point.length() }
    }

    fn include(extent: Option<Self>, other: Self) -> Option<Self> {
        let Self { bottom, reach } = extent.unwrap_or(other);
        Some(Self { bottom: bottom.min(other.bottom), reach: reach.max(other.reach) })
    }
}

/// A height that is under every start, and under every solid wherever its movers take it.
pub(crate) fn fall_out(level: &Level) -> f32 {
    // The level's own frame, and then each mover's.
    let slot = |mover: Option<MoverId>| mover.map_or(0, |mover| mover.index() + 1);
    let mut extents = vec![None; level.movers.len() + 1];
    extents[0] = level.starts.iter().map(|start| Extent::of(start.at)).fold(None, Extent::include);
    for object in level.objects.iter().filter(|object| object.solid) {
        // By triangle, which the limits count for each copy. A mesh may have any number of unused vertices.
        let mesh = &level.meshes[object.mesh];
        let corners =
            mesh.triangles.as_flattened().iter().filter_map(|&vertex| mesh.positions.get(vertex as usize));
        let points = corners.map(|&at| object.transform.transform_point3(at));
        let extent = &mut extents[slot(object.mover)];
        *extent = points.map(Extent::of).fold(*extent, Extent::include);
    }
    for (index, mover) in level.movers.iter().enumerate().rev() {
        let Some(own) = extents[index + 1] else { continue };
        let tips = travel(level, mover.rotation).any(|key| key.rotation.x != 0.0 || key.rotation.z != 0.0);
        let bottom = if tips { -own.reach } else { own.bottom };
        for key in travel(level, mover.position) {
            let moved = Extent { bottom: key.position.y + bottom, reach: key.position.length() + own.reach };
            extents[slot(key.carrier)] = Extent::include(extents[slot(key.carrier)], moved);
        }
    }
    extents[0].map_or(0.0, |extent| extent.bottom) - FALL
}

/// Each key that a clock passes, once.
fn travel(level: &Level, first: KeyId) -> impl Iterator<Item = &Key> {
    let mut passed = std::collections::BTreeSet::new();
    let ids = std::iter::successors(Some(first), |&key| Some(level.keys[key].next));
    ids.take_while(move |&key| passed.insert(key)).map(|key| &level.keys[key])
}
