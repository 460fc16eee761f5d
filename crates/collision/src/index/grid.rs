//! Equal columns over X and Z. Nothing is quicker on an even floor, but a dense spot crowds one column.

use rapier3d::math::Vector;
use rapier3d::parry::bounding_volume::Aabb;

use crate::block::Block;
use crate::probe::Probe;

/// Columns along each axis, on a surface wide enough that none is narrower than the ball.
const SIDE: usize = 256;
/// A block may be listed in this many columns, or in its share of [`SHARED_LISTINGS`] if that is more. Wider
/// blocks are tested by every query instead, which keeps memory in proportion to the triangles.
const LISTINGS_PER_BLOCK: usize = 64;
const SHARED_LISTINGS: usize = 1 << 24;

pub struct Grid {
    columns: Columns,
    /// Where each column's list starts in `listed`, and where the last ends.
    starts: Vec<usize>,
    listed: Vec<u32>,
    wide: Vec<u32>,
    entries: Vec<Entry>,
}

struct Entry {
    bounds: Aabb,
    /// The lowest column that lists the block.
    first: [u8; 2],
}

struct Columns {
    origin: [f32; 2],
    per_unit: [f32; 2],
    count: [usize; 2],
}

impl Columns {
    fn new(bounds: Aabb, ball_radius: f32) -> Self {
        let size = ground(bounds.extents());
        let count = size.map(|size| ((size / (2.0 * ball_radius)) as usize).clamp(1, SIDE));
        Self {
            origin: ground(bounds.mins),
            per_unit: [0, 1].map(|axis| count[axis] as f32 / size[axis]),
            count,
        }
    }

    /// The lowest and the highest column under a box. The cast saturates, so what is outside counts as the rim.
    #[inline]
    fn under(&self, aabb: &Aabb) -> [[usize; 2]; 2] {
        [aabb.mins, aabb.maxs].map(|corner| {
            [0, 1].map(|axis| {
                let column = (ground(corner)[axis] - self.origin[axis]) * self.per_unit[axis];
                usize::from(column as u8).min(self.count[axis] - 1)
            })
        })
    }

    fn each_under(&self, aabb: &Aabb, mut each: impl FnMut(usize)) {
        let [low, high] = self.under(aabb);
        for z in low[1]..=high[1] {
            (low[0]..=high[0]).for_each(|x| each(z * self.count[0] + x));
        }
    }
}

fn ground(point: Vector) -> [f32; 2] {
    [point.x, point.z]
}

impl Grid {
    pub fn new(blocks: &[Block], bounds: Aabb, ball_radius: f32) -> Self {
        let columns = Columns::new(bounds, ball_radius);
        let most_listings = LISTINGS_PER_BLOCK.max(SHARED_LISTINGS / blocks.len().max(1));
        let (mut narrow, mut wide, mut entries) = (Vec::new(), Vec::new(), Vec::with_capacity(blocks.len()));
        for (at, block) in (0..).zip(blocks) {
            let bounds = block.bounds();
            let [low, high] = columns.under(&bounds);
            let listings = (high[0] - low[0] + 1) * (high[1] - low[1] + 1);
            if listings <= most_listings { &mut narrow } else { &mut wide }.push(at);
            entries.push(Entry { bounds, first: low.map(|column| column as u8) });
        }

        // A counting sort: sum the counts to find where each list ends, then fill it backwards.
        let mut starts = vec![0; columns.count[0] * columns.count[1] + 1];
        for &at in &narrow {
            columns.each_under(&entries[at as usize].bounds, |column| starts[column] += 1);
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut listed = vec![0; total];
        for &at in narrow.iter().rev() {
            columns.each_under(&entries[at as usize].bounds, |column| {
                starts[column] -= 1;
                listed[starts[column]] = at;
            });
        }
        wide.shrink_to_fit();
        Self { columns, starts, listed, wide, entries }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.starts[..])
            + size_of_val(&self.listed[..])
            + size_of_val(&self.wide[..])
            + size_of_val(&self.entries[..])
    }

    #[inline(always)]
    pub fn blocks_near(&self, probe: &impl Probe, mut each: impl FnMut(usize)) {
        let [low, high] = self.columns.under(&probe.bounds());
        for z in low[1]..=high[1] {
            for x in low[0]..=high[0] {
                let column = z * self.columns.count[0] + x;
                for &at in &self.listed[self.starts[column]..self.starts[column + 1]] {
                    let Entry { bounds, first } = &self.entries[at as usize];
                    // A block in several columns is reported from the lowest one that the probe shares.
                    let lowest = x == low[0].max(first[0].into()) && z == low[1].max(first[1].into());
                    if lowest && probe.meets_box(bounds) {
                        each(at as usize);
                    }
                }
            }
        }
        for &at in &self.wide {
            if probe.meets_box(&self.entries[at as usize].bounds) {
                each(at as usize);
            }
        }
    }
}
