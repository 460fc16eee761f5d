//! Parry's hierarchy, built the way that its own triangle mesh builds it.

use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};

use crate::block::Block;
use crate::probe::Probe;

pub struct BlockBvh(Bvh);

impl BlockBvh {
    pub fn new(blocks: &[Block]) -> Self {
        Self(Bvh::from_iter(BvhBuildStrategy::Binned, blocks.iter().map(Block::bounds).enumerate()))
    }

    pub fn bytes(&self) -> usize {
        self.0.heap_memory_size()
    }

    #[inline(always)]
    pub fn blocks_near(&self, probe: &impl Probe, mut each: impl FnMut(usize)) {
        for block in self.0.leaves(|node| probe.meets_box(&node.aabb())) {
            each(block as usize);
        }
    }
}
