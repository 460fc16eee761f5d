//! A hierarchy of bounding spheres, eight to a node, in flat arrays.
//!
//! The tree has no pointers. Items stand in a row, ordered so that neighbours in the row are neighbours in
//! space. Sphere `i` of level 0 is item `i`, and sphere `i` of the level above bounds spheres `8i..8i + 8`.
//! So a branch that lies wholly inside a view is one slice of the row.
//!
//! A change refits only the spheres above it. New items join at the end of the row, and once enough have
//! come, gone or strayed, the row is put in order again: O(log n) a change, amortised.

use bevy::math::{Vec3, Vec4};
use wide::f32x8;

use crate::geometry::{bounds, part_in_space};

const WIDTH: usize = 8;

/// The key in a slot whose item has been removed.
const VACANT: u32 = u32::MAX;

/// It is outside every plane.
const NOTHING: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::NEG_INFINITY);

/// Parents are this much too large, so that rounding never leaves a child poking out.
const SLACK: f32 = 1.0001;

/// Eight spheres, a coordinate to a vector: x, y, z and radius.
#[derive(Clone, Copy)]
struct Node([[f32; WIDTH]; 4]);

impl Node {
    const EMPTY: Self = Self([[0.0; WIDTH], [0.0; WIDTH], [0.0; WIDTH], [f32::NEG_INFINITY; WIDTH]]);

    fn get(&self, lane: usize) -> Vec4 {
        self.0.map(|coordinate| coordinate[lane]).into()
    }

    fn set(&mut self, lane: usize, sphere: Vec4) {
        self.0.iter_mut().zip(sphere.to_array()).for_each(|(coordinate, value)| coordinate[lane] = value);
    }

    fn spheres(&self) -> impl Iterator<Item = Vec4> {
        (0..WIDTH).map(|lane| self.get(lane)).filter(|sphere| sphere.w >= 0.0)
    }

    fn bounding_sphere(&self) -> Vec4 {
        let (min, max) = bounds(
            self.spheres().flat_map(|sphere| [sphere.truncate() - sphere.w, sphere.truncate() + sphere.w]),
        );
        let centre = min.midpoint(max);
        let radius =
            self.spheres().map(|sphere| sphere.truncate().distance(centre) + sphere.w).reduce(f32::max);
        radius.map_or(NOTHING, |radius| centre.extend(radius * SLACK))
    }

    /// A bit for each sphere that touches the inside of all the planes, and one for each that is wholly there.
    fn test(&self, planes: &[[f32x8; 4]]) -> (u32, u32) {
        let [x, y, z, radius] = self.0.map(f32x8::from);
        let depths = planes.iter().map(|&[a, b, c, d]| a * x + b * y + c * z + d);
        let depth = depths.fold(f32x8::splat(f32::MAX), f32x8::fast_min);
        (depth.simd_gt(-radius).to_bitmask(), depth.simd_gt(radius).to_bitmask())
    }
}

/// Items are named by small numbers, and spheres are a centre and a radius.
#[derive(Default)]
pub struct SphereTree {
    /// From the items up to a level of one node.
    levels: Vec<Vec<Node>>,
    keys: Vec<u32>,
    slots: Vec<Option<u32>>,
    len: usize,
    /// The nodes of level 0 that have changed since the last refit.
    stale: Vec<usize>,
    /// The changes that have loosened the tree since it was put in order.
    disorder: usize,
}

/// How an item lies in a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    Inside,
    Touching,
}

impl SphereTree {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        let nodes: usize = self.levels.iter().map(|level| size_of_val(&level[..])).sum();
        nodes + size_of_val(&self.keys[..]) + size_of_val(&self.slots[..])
    }

    /// Adds an item, or moves it.
    pub fn set(&mut self, key: u32, sphere: Vec4) {
        if !sphere.is_finite() {
            // It would spoil every sphere above it, and can't be drawn.
            return self.remove(key);
        }
        self.slots.resize(self.slots.len().max(key as usize + 1), None);
        let slot = *self.slots[key as usize].get_or_insert_with(|| {
            self.keys.push(key);
            self.len += 1;
            self.keys.len() as u32 - 1
        }) as usize;
        let above = self.levels.get(1).and_then(|level| level.get(slot / WIDTH / WIDTH));
        let parent = above.map_or(NOTHING, |node| node.get(slot / WIDTH % WIDTH));
        self.disorder += usize::from(parent.truncate().distance(sphere.truncate()) + sphere.w > parent.w);
        self.write(slot, sphere);
    }

    pub fn remove(&mut self, key: u32) {
        if let Some(slot) = self.slots.get_mut(key as usize).and_then(Option::take) {
            self.keys[slot as usize] = VACANT;
            self.len -= 1;
            self.disorder += 1;
            self.write(slot as usize, NOTHING);
        }
    }

    fn write(&mut self, slot: usize, sphere: Vec4) {
        self.put(0, slot, sphere);
        self.stale.push(slot / WIDTH);
    }

    fn put(&mut self, level: usize, index: usize, sphere: Vec4) {
        self.levels.resize(self.levels.len().max(level + 1), Vec::new());
        let nodes = &mut self.levels[level];
        nodes.resize(nodes.len().max(index / WIDTH + 1), Node::EMPTY);
        nodes[index / WIDTH].set(index % WIDTH, sphere);
    }

    /// Call it after changes, before culling.
    pub fn refit(&mut self) {
        if self.disorder > self.len / 2 + WIDTH * WIDTH {
            self.put_in_order();
        }
        let mut stale = std::mem::take(&mut self.stale);
        let mut level = 0;
        while !stale.is_empty() && self.levels[level].len() > 1 {
            if level + 1 == self.levels.len() {
                // The old root gets a parent.
                stale.push(0);
            }
            stale.sort_unstable();
            stale.dedup();
            for node in &mut stale {
                self.put(level + 1, *node, self.levels[level][*node].bounding_sphere());
                *node /= WIDTH;
            }
            level += 1;
        }
    }

    fn put_in_order(&mut self) {
        /// Cuts only between branches, so that every branch is compact.
        fn order(items: &mut [(u32, Vec4)]) {
            if items.len() > WIDTH {
                let branch = WIDTH.pow((items.len() - 1).ilog(WIDTH));
                let first = items.len().div_ceil(branch) / 2 * branch;
                let (low, high) = part_in_space(items, first, |(_, sphere)| sphere.truncate());
                order(low);
                order(high);
            }
        }
        let taken = self.keys.iter().enumerate().filter(|&(_, &key)| key != VACANT);
        let mut items: Vec<_> =
            taken.map(|(slot, &key)| (key, self.levels[0][slot / WIDTH].get(slot % WIDTH))).collect();
        order(&mut items);
        *self = Self::default();
        items.into_iter().for_each(|(key, sphere)| self.set(key, sphere));
        self.disorder = 0;
    }

    /// Finds the items that touch the inside of all the planes, where `normal · point + w > 0`. Returns the
    /// number of spheres that it tested.
    pub fn cull(&self, planes: &[Vec4], mut found: impl FnMut(u32, Found)) -> usize {
        let planes: Vec<_> = planes.iter().map(|plane| plane.to_array().map(f32x8::splat)).collect();
        let mut open: Vec<_> = self.levels.len().checked_sub(1).map(|top| (top, 0)).into_iter().collect();
        let mut tested = 0;
        while let Some((level, node)) = open.pop() {
            let (mut touching, inside) = self.levels[level][node].test(&planes);
            tested += WIDTH;
            while touching != 0 {
                let lane = touching.trailing_zeros() as usize;
                touching &= touching - 1;
                let child = node * WIDTH + lane;
                if inside & 1 << lane != 0 {
                    let span = WIDTH.pow(level as u32);
                    let branch = &self.keys[child * span..self.keys.len().min((child + 1) * span)];
                    branch.iter().filter(|&&key| key != VACANT).for_each(|&key| found(key, Found::Inside));
                } else if level == 0 {
                    found(self.keys[child], Found::Touching);
                } else {
                    open.push((level - 1, child));
                }
            }
        }
        tested
    }

    pub fn depth(&self) -> usize {
        self.levels.len()
    }

    /// The centres and radii of one level. The items are level 0.
    pub fn spheres(&self, level: usize) -> impl Iterator<Item = (Vec3, f32)> {
        self.levels
            .get(level)
            .into_iter()
            .flatten()
            .flat_map(Node::spheres)
            .map(|sphere| (sphere.truncate(), sphere.w))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn point(reach: f32) -> impl Strategy<Value = Vec3> {
        [-reach..reach, -reach..reach, -reach..reach].prop_map(Vec3::from)
    }

    fn sphere() -> impl Strategy<Value = Vec4> {
        (point(100.0), prop_oneof![9 => 0.0..3.0_f32, 1 => 0.0..200.0_f32])
            .prop_map(|(centre, radius)| centre.extend(radius))
    }

    fn plane() -> impl Strategy<Value = Vec4> {
        (point(1.0), -20.0..120.0_f32).prop_map(|(normal, depth)| normal.normalize_or(Vec3::X).extend(depth))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_finds_what_brute_force_finds_while_items_come_move_and_go(
            frames in vec((vec((0..900_u32, proptest::option::weighted(0.8, sphere())), 0..300), vec(plane(), 0..6)), 1..12),
        ) {
            let (mut tree, mut items) = (SphereTree::default(), BTreeMap::new());
            for (changes, planes) in frames {
                for (key, sphere) in changes {
                    match sphere {
                        Some(sphere) => (tree.set(key, sphere), items.insert(key, sphere)),
                        None => (tree.remove(key), items.remove(&key)),
                    };
                }
                tree.refit();
                let mut found = Vec::new();
                tree.cull(&planes, |key, how| found.push((key, how)));
                found.sort_by_key(|&(key, _)| key);
                let plain = items.iter().filter_map(|(&key, sphere)| {
                    let depths = planes.iter().map(|plane| plane.truncate().dot(sphere.truncate()) + plane.w);
                    let depth = depths.fold(f32::MAX, f32::min);
                    (depth > -sphere.w).then_some((key, if depth > sphere.w { Found::Inside } else { Found::Touching }))
                });
                prop_assert_eq!(found, plain.collect::<Vec<_>>());
                prop_assert_eq!(tree.len(), items.len());
            }
        }
    }

    #[test]
    fn whole_branches_are_accepted_and_rejected() {
        let mut tree = SphereTree::default();
        // Keys are in no spatial order.
        (0..40_000).map(|key| (key, key * 7919 % 40_000)).for_each(|(key, cell)| {
            tree.set(key, Vec4::new((cell % 200) as f32, 0.0, (cell / 200) as f32, 0.4));
        });
        tree.refit();
        let mut found = 0;
        let tested = tree.cull(&[Vec4::new(1.0, 0.0, 0.0, -99.5)], |_, _| found += 1);
        assert_eq!(found, 20_000);
        assert!(tested < 2_000, "{tested} spheres were tested");
    }
}
