//! One rigid set of triangles, with its indexes.

use std::sync::{Arc, OnceLock};

use rapier3d::math::Vector;
use rapier3d::parry::bounding_volume::Aabb;
use wide::f32x4;

use crate::block::Block;
use crate::index::{BlockBvh, Grid};
use crate::lanes::{Lanes, members};
use crate::octree::Octree;
use crate::probe::{Probe, Sphere};
use crate::{Cell, IndexKind, Kernel, Method, Tuning};

/// Two-sided triangles in their own frame: the fixed part of a stage, or one moving group. Clones share
/// their data.
#[derive(Clone)]
pub struct Surface(Arc<Shared>);

struct Shared {
    blocks: Vec<Block>,
    octree: Octree,
    grid: OnceLock<Grid>,
    bvh: OnceLock<BlockBvh>,
    bounds: Aabb,
    triangle_count: usize,
    tuning: Tuning,
}

impl Surface {
    /// Precomputes the triangles and builds the octree, on every core. Triangles that aren't finite are left
    /// out. The tuning changes the cost of queries and never their results.
    ///
    /// # Panics
    /// With more than `u32::MAX` triangles.
    pub fn new(triangles: &[[Vector; 3]], tuning: Tuning) -> Self {
        assert!(u32::try_from(triangles.len()).is_ok(), "a surface numbers its triangles with 32 bits");
        let (octree, blocks) = Octree::build(triangles, &tuning);
        let root = octree.root_cell();
        Self(Arc::new(Shared {
            blocks,
            octree,
            grid: OnceLock::new(),
            bvh: OnceLock::new(),
            bounds: Aabb::new(root.min, root.max),
            triangle_count: root.triangles as usize,
            tuning,
        }))
    }

    /// Builds an index now, rather than in the first query that uses it.
    pub fn prepare(&self, index: IndexKind) {
        self.index_bytes(index);
    }

    /// The heap bytes of the precomputed triangles and of one index, which is built if need be.
    pub fn bytes(&self, index: IndexKind) -> usize {
        self.0.blocks.capacity() * size_of::<Block>() + self.index_bytes(index)
    }

    fn index_bytes(&self, index: IndexKind) -> usize {
        match index {
            IndexKind::Octree => self.0.octree.bytes(),
            IndexKind::Grid => self.grid().bytes(),
            IndexKind::Bvh => self.bvh().bytes(),
            IndexKind::Brute => 0,
        }
    }

    /// The box around all triangles, or the origin if there are none.
    pub fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    /// Whether one is a clone of the other.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn tuning(&self) -> Tuning {
        self.0.tuning
    }

    pub fn triangle_count(&self) -> usize {
        self.0.triangle_count
    }

    pub fn is_empty(&self) -> bool {
        self.0.blocks.is_empty()
    }

    /// The triangles, in the order they were given.
    pub fn triangles(&self) -> Vec<[Vector; 3]> {
        let mut numbered = Vec::with_capacity(self.triangle_count());
        for block in &self.0.blocks {
            numbered.extend(members(block.lanes()).map(|lane| (block.ids[lane], block.triangle(lane))));
        }
        numbered.sort_unstable_by_key(|&(id, _)| id);
        numbered.into_iter().map(|(_, triangle)| triangle).collect()
    }

    /// Visits each triangle whose box overlaps `region`.
    pub fn triangles_in(&self, region: &Aabb, mut each: impl FnMut([Vector; 3])) {
        self.triangles_near(Method::default(), region, |block, lane| each(block.triangle(lane)));
    }

    /// Visits each triangle that an index hands over to be tested against a sphere.
    pub fn triangles_tested(
        &self,
        centre: Vector,
        radius: f32,
        index: IndexKind,
        mut each: impl FnMut([Vector; 3]),
    ) {
        self.blocks_near(index, &Sphere { centre, radius }, |block| {
            members(block.lanes()).for_each(|lane| each(block.triangle(lane)));
        });
    }

    /// Visits each cell of the octree that overlaps `region`, parents before their children.
    pub fn cells_in(&self, region: &Aabb, each: impl FnMut(Cell)) {
        self.0.octree.cells_in(region, each);
    }

    /// Checks that the octree reaches every triangle exactly once, through boxes that contain it.
    pub fn validate(&self) -> Result<(), String> {
        self.0.octree.validate(&self.0.blocks)
    }

    /// Visits once each block that may hold a triangle whose box the probe meets, in any order.
    #[inline(always)]
    pub(crate) fn blocks_near<'a>(
        &'a self,
        index: IndexKind,
        probe: &impl Probe,
        mut each: impl FnMut(&'a Block),
    ) {
        let blocks = &self.0.blocks[..];
        match index {
            IndexKind::Octree => self.0.octree.blocks_near(
                probe,
                #[inline(always)]
                |at| each(&blocks[at]),
            ),
            IndexKind::Grid => self.grid().blocks_near(
                probe,
                #[inline(always)]
                |at| each(&blocks[at]),
            ),
            IndexKind::Bvh => self.bvh().blocks_near(
                probe,
                #[inline(always)]
                |at| each(&blocks[at]),
            ),
            IndexKind::Brute => {
                for block in blocks {
                    each(block);
                }
            }
        }
    }

    /// Visits once each triangle whose box the probe meets, in any order. Returns how many were tested.
    pub(crate) fn triangles_near<'a>(
        &'a self,
        method: Method,
        probe: &impl Probe,
        mut each: impl FnMut(&'a Block, usize),
    ) -> u32 {
        let mut tested = 0;
        self.blocks_near(method.index, probe, |block| {
            tested += block.len();
            let met = match method.kernel {
                Kernel::Vector => block.meets::<f32x4>(0, probe),
                Kernel::Scalar => f32::across(|lane| block.meets::<f32>(lane, probe)),
            };
            members(met & block.lanes()).for_each(|lane| each(block, lane));
        });
        tested
    }

    fn grid(&self) -> &Grid {
        self.0.grid.get_or_init(|| Grid::new(&self.0.blocks, self.0.bounds, self.0.tuning.ball_radius))
    }

    fn bvh(&self) -> &BlockBvh {
        self.0.bvh.get_or_init(|| BlockBvh::new(&self.0.blocks))
    }
}

impl std::fmt::Debug for Surface {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Surface({} triangles)", self.triangle_count())
    }
}
