//! Building the octree. Cells are split in parallel, each within its own slice of the triangles, so the
//! result is the same on any number of threads. Time is triangles times depth.

use rapier3d::math::Vector;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rayon::prelude::*;

use super::{DEPTH_LIMIT, Link, Octree, Quad};
use crate::block::Block;
use crate::lanes::{Vectors, WIDTH};

/// Fewer triangles than this are quicker to handle than to hand to another thread.
const PARALLEL_FROM: usize = 4096;
/// Gain can't stop a cell with this many triangles. It looks one split ahead, and a split that only parts a
/// crowd from a few strays saves nothing until the next.
const CROWD: usize = 256;
/// The cost of entering a cell, in quads tested: it waits on a load and on a branch that is hard to predict.
const ENTRY_COST: f32 = 1.5;

/// When to stop splitting. Each rule can stop a cell by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// The radius of the usual query, in units.
    pub ball_radius: f32,
    /// Count: a cell with no more triangles than this is a leaf.
    pub leaf_triangles: usize,
    /// Depth: at most 24.
    pub max_depth: u8,
    /// Size: a cell whose triangles' centres span less than this, in units, is a leaf.
    pub min_size: f32,
    /// Gain: the share of a ball query's expected cost that a split must save.
    pub min_gain: f32,
}

impl Tuning {
    /// Size and gain follow the ball, so a stage needs no tuning of its own.
    pub fn for_ball(radius: f32) -> Self {
        Self {
            ball_radius: radius,
            leaf_triangles: WIDTH * WIDTH,
            max_depth: DEPTH_LIMIT,
            min_size: 1.5 * radius,
            min_gain: 0.05,
        }
    }
}

impl Default for Tuning {
    fn default() -> Self {
        Self::for_ball(0.5)
    }
}

struct Item {
    bounds: Aabb,
    id: u32,
}

impl Item {
    fn centre(&self, axis: usize) -> f32 {
        (self.bounds.mins[axis] + self.bounds.maxs[axis]) * 0.5
    }
}

/// A cell before it is packed into quads. A leaf has no children, and its items are in blocks of four.
struct Draft<'a> {
    bounds: Aabb,
    count: usize,
    items: &'a [Item],
    children: Vec<Draft<'a>>,
}

impl Octree {
    pub fn build(triangles: &[[Vector; 3]], tuning: &Tuning) -> (Self, Vec<Block>) {
        let numbered = triangles.par_iter().enumerate().with_min_len(PARALLEL_FROM);
        let mut items: Vec<_> = numbered
            .map(|(id, corners)| Item { bounds: Aabb::from_points(*corners), id: id as u32 })
            .collect();
        items.retain(|item| triangles[item.id as usize].iter().all(|corner| corner.is_finite()));
        let nowhere = Aabb::new(Vector::ZERO, Vector::ZERO);
        let mut tree =
            Self { root: Link::default(), quads: Vec::new(), triangles: Vec::new(), bounds: nowhere };
        let mut block_ids = Vec::new();
        if !items.is_empty() {
            tree.bounds = bounds_of(&items);
            tree.root = tree.pack(&draft(&mut items, tree.bounds, 0, tuning), &mut block_ids);
        }
        drop(items);
        tree.quads.shrink_to_fit();
        tree.triangles.shrink_to_fit();

        let mut blocks = Vec::with_capacity(block_ids.len());
        let ids = block_ids.into_par_iter().with_min_len(PARALLEL_FROM / WIDTH);
        ids.map(|ids| Block::new(ids, triangles)).collect_into_vec(&mut blocks);
        (tree, blocks)
    }

    fn pack(&mut self, cell: &Draft, block_ids: &mut Vec<[u32; WIDTH]>) -> Link {
        let add_block = |items: &[Item], block_ids: &mut Vec<_>| {
            block_ids.push(std::array::from_fn(|lane| items[lane.min(items.len() - 1)].id));
            (bounds_of(items), Link { first: block_ids.len() as u32 - 1, quads: 0 })
        };
        let mut entries: Vec<_> = cell.items.chunks(WIDTH).map(|items| add_block(items, block_ids)).collect();
        for child in &cell.children {
            entries.push(if child.count <= WIDTH {
                add_block(child.items, block_ids)
            } else {
                (child.bounds, self.pack(child, block_ids))
            });
        }

        let first = self.quads.len() as u32;
        for four in entries.chunks(WIDTH) {
            let unused = (Aabb::new_invalid(), Link::default());
            let four: [_; WIDTH] = std::array::from_fn(|lane| four.get(lane).copied().unwrap_or(unused));
            self.quads.push(Quad {
                min: Vectors::pack(four.map(|(bounds, _)| bounds.mins)),
                max: Vectors::pack(four.map(|(bounds, _)| bounds.maxs)),
                links: four.map(|(_, link)| link),
            });
            self.triangles.push(cell.count as u32);
        }
        Link { first, quads: self.quads.len() as u32 - first }
    }
}

fn draft<'a>(items: &'a mut [Item], bounds: Aabb, depth: u8, tuning: &Tuning) -> Draft<'a> {
    let count = items.len();
    let may_split = count > tuning.leaf_triangles.max(WIDTH) && depth < tuning.max_depth.min(DEPTH_LIMIT);
    let Some(parts) = may_split.then(|| split(items, &bounds, tuning)).flatten() else {
        group_in_blocks(items);
        return Draft { bounds, count, items, children: Vec::new() };
    };
    let mut rest = items;
    let parts: Vec<_> = parts
        .into_iter()
        .map(|(count, bounds)| (rest.split_off_mut(..count).expect("the parts add up to the whole"), bounds))
        .collect();
    let child = |(items, bounds)| draft(items, bounds, depth + 1, tuning);
    let children = if count >= PARALLEL_FROM {
        parts.into_par_iter().map(child).collect()
    } else {
        parts.into_iter().map(child).collect()
    };
    Draft { bounds, count, items: &[], children }
}

/// Sorts the items into children and gives each one's count and box, unless size or gain says to stop.
fn split(items: &mut [Item], bounds: &Aabb, tuning: &Tuning) -> Option<Vec<(usize, Aabb)>> {
    // A few large triangles would stretch the boxes of the many small ones, so they get a child of their own.
    let half_size = bounds.extents().max_element() * 0.5;
    let is_small = |item: &Item| item.bounds.extents().max_element() <= half_size;
    let count = summed(items, |items| items.iter().filter(|item| is_small(item)).count(), |a, b| a + b);
    let mixed = count * 2 > items.len() && count < items.len();
    let small = if mixed { partition(items, is_small) } else { items.len() };

    let centres = centres_of(&items[..small]);
    let span = centres.extents();
    let mut counts = Vec::new();
    if span.max_element() >= tuning.min_size {
        let flat = span.min_element() < span.max_element() * 0.5;
        cut(&mut items[..small], centres, if flat { 2 } else { 3 }, &mut counts);
    } else {
        counts.push(small);
    }
    counts.push(items.len() - small);
    counts.retain(|&count| count != 0);

    let mut rest = &*items;
    let parts: Vec<_> = counts
        .into_iter()
        .map(|count| (count, bounds_of(rest.split_off(..count).expect("the parts add up to the whole"))))
        .collect();
    let pays =
        items.len() >= CROWD || gain(items.len(), bounds, &parts, tuning.ball_radius) >= tuning.min_gain;
    (parts.len() > 1 && pays).then_some(parts)
}

/// Halves the longest side of `cell`, `cuts` times over. Three cuts make octants of a cube; two make
/// quadrants of a floor, or four lengths of a corridor.
fn cut(items: &mut [Item], cell: Aabb, cuts: u8, counts: &mut Vec<usize>) {
    if cuts == 0 || items.len() <= WIDTH {
        return counts.push(items.len());
    }
    let axis = cell.extents().max_position();
    let middle = cell.center()[axis];
    let below = partition(items, |item| item.centre(axis) < middle);
    let (mut low, mut high) = (cell, cell);
    (low.maxs[axis], high.mins[axis]) = (middle, middle);
    let (in_low, in_high) = items.split_at_mut(below);
    if in_low.len().min(in_high.len()) < PARALLEL_FROM {
        cut(in_low, low, cuts - 1, counts);
        return cut(in_high, high, cuts - 1, counts);
    }
    let mut later = Vec::new();
    rayon::join(|| cut(in_low, low, cuts - 1, counts), || cut(in_high, high, cuts - 1, &mut later));
    counts.append(&mut later);
}

/// The share of the quads tested that a split saves a ball placed at random in the cell. It enters a child
/// as often as the child's box, grown by its radius, fills the cell's.
fn gain(count: usize, bounds: &Aabb, parts: &[(usize, Aabb)], radius: f32) -> f32 {
    let quads = |triangles: usize| triangles.div_ceil(WIDTH * WIDTH) as f32;
    let grown = |aabb: &Aabb| aabb.extents() + Vector::splat(2.0 * radius.max(f32::EPSILON));
    let mut cost = parts.len().div_ceil(WIDTH) as f32;
    for (count, part) in parts.iter().filter(|(count, _)| *count > WIDTH) {
        cost += (grown(part) / grown(bounds)).element_product() * (ENTRY_COST + quads(*count));
    }
    1.0 - cost / quads(count)
}

/// Orders a leaf so that each four in a row are neighbours.
fn group_in_blocks(items: &mut [Item]) {
    if items.len() <= WIDTH {
        return;
    }
    let axis = centres_of(items).extents().max_position();
    let half = (items.len() / 2).next_multiple_of(WIDTH);
    items
        .select_nth_unstable_by(half, |a, b| a.centre(axis).total_cmp(&b.centre(axis)).then(a.id.cmp(&b.id)));
    let (low, high) = items.split_at_mut(half);
    group_in_blocks(low);
    group_in_blocks(high);
}

/// Moves the items that pass to the front, and counts them.
fn partition(items: &mut [Item], passes: impl Fn(&Item) -> bool) -> usize {
    let mut passed = 0;
    for at in 0..items.len() {
        if passes(&items[at]) {
            items.swap(passed, at);
            passed += 1;
        }
    }
    passed
}

fn bounds_of(items: &[Item]) -> Aabb {
    let of = |items: &[Item]| items.iter().fold(Aabb::new_invalid(), |all, item| all.merged(&item.bounds));
    summed(items, of, |a, b| a.merged(&b))
}

fn centres_of(items: &[Item]) -> Aabb {
    summed(
        items,
        |items| Aabb::from_points(items.iter().map(|item| item.bounds.center())),
        |a, b| a.merged(&b),
    )
}

/// `of` all the items, from the `sum` of `of` their pieces. Near the root there are too few cells for every core.
#[inline]
fn summed<T: Send>(
    items: &[Item],
    of: impl Fn(&[Item]) -> T + Sync + Send,
    sum: impl Fn(T, T) -> T + Sync + Send,
) -> T {
    if items.len() < 4 * PARALLEL_FROM {
        return of(items);
    }
    items.par_chunks(PARALLEL_FROM).map(of).reduce_with(sum).expect("there are items")
}
