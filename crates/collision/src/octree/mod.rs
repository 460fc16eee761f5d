//! The octree: each triangle belongs to one cell, and each cell's box is drawn tight around what it holds.

mod build;
mod validate;

use arrayvec::ArrayVec;
use rapier3d::math::Vector;
use rapier3d::parry::bounding_volume::Aabb;
use wide::f32x4;

pub use build::Tuning;

use crate::lanes::{LaneSet, Lanes, Vectors, WIDTH, members};
use crate::probe::Probe;

/// No tuning goes deeper, which bounds a query's stack.
const DEPTH_LIMIT: u8 = 24;
/// Eight octants, and one cell for the triangles too large for any of them.
const MOST_CHILDREN: usize = 9;

/// A cell of the octree, for drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub min: Vector,
    pub max: Vector,
    /// Zero at the root.
    pub depth: u8,
    /// In this cell and all below it.
    pub triangles: u32,
}

/// A cell's child: a run of quads, or a block if the run is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Link {
    first: u32,
    quads: u32,
}

impl Link {
    fn run(self) -> std::ops::Range<usize> {
        self.first as usize..self.first as usize + self.quads as usize
    }
}

/// Four of a cell's children, tested at once. A flat cell needs one quad and a solid one two.
#[derive(Clone, Debug)]
#[repr(align(64))]
struct Quad {
    /// An unused lane has a box turned inside out.
    min: Vectors<f32x4>,
    max: Vectors<f32x4>,
    links: [Link; WIDTH],
}

impl Quad {
    #[inline(always)]
    fn met_by(&self, probe: &impl Probe) -> LaneSet {
        f32x4::set(probe.meets(self.min, self.max) & self.min.x.at_most(self.max.x))
    }

    fn bounds(&self, lane: usize) -> Aabb {
        Aabb::new(self.min.lane(lane), self.max.lane(lane))
    }

    fn used(&self) -> LaneSet {
        f32x4::set(self.min.at_most(self.max))
    }
}

pub struct Octree {
    root: Link,
    quads: Vec<Quad>,
    /// At a cell's first quad, the number of triangles under that cell.
    triangles: Vec<u32>,
    bounds: Aabb,
}

impl Octree {
    #[inline(always)]
    pub fn blocks_near(&self, probe: &impl Probe, mut each: impl FnMut(usize)) {
        let mut waiting = ArrayVec::<Link, { MOST_CHILDREN * DEPTH_LIMIT as usize }>::new();
        let mut cell = self.root;
        loop {
            for quad in &self.quads[cell.run()] {
                for lane in members(quad.met_by(probe)) {
                    let link = quad.links[lane];
                    if link.quads == 0 { each(link.first as usize) } else { waiting.push(link) }
                }
            }
            let Some(next) = waiting.pop() else { return };
            cell = next;
        }
    }

    pub fn bytes(&self) -> usize {
        self.quads.capacity() * size_of::<Quad>() + self.triangles.capacity() * size_of::<u32>()
    }

    pub fn root_cell(&self) -> Cell {
        self.cell(self.root, self.bounds, 0)
    }

    pub fn cells_in(&self, region: &Aabb, mut each: impl FnMut(Cell)) {
        let mut waiting = Vec::new();
        if !self.quads.is_empty() && region.meets_box(&self.bounds) {
            waiting.push((self.root, self.root_cell()));
        }
        while let Some((link, cell)) = waiting.pop() {
            each(cell);
            for quad in &self.quads[link.run()] {
                for lane in members(quad.met_by(region)).filter(|&lane| quad.links[lane].quads != 0) {
                    let child = quad.links[lane];
                    waiting.push((child, self.cell(child, quad.bounds(lane), cell.depth + 1)));
                }
            }
        }
    }

    fn cell(&self, link: Link, bounds: Aabb, depth: u8) -> Cell {
        let triangles = self.triangles.get(link.first as usize).copied().unwrap_or(0);
        Cell { min: bounds.mins, max: bounds.maxs, depth, triangles }
    }
}
