//! The octree's invariants.

use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};

use super::{DEPTH_LIMIT, Link, Octree};
use crate::block::Block;
use crate::lanes::members;

impl Octree {
    pub fn validate(&self, blocks: &[Block]) -> Result<(), String> {
        let mut ids = Vec::new();
        if !self.quads.is_empty() {
            self.validate_cell(self.root, &self.bounds, 0, blocks, &mut ids)?;
        }
        ids.sort_unstable();
        if let Some(pair) = ids.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(format!("triangle {} is reached twice", pair[0]));
        }
        let stored: usize = blocks.iter().map(|block| block.len() as usize).sum();
        if ids.len() != stored {
            return Err(format!("{} of {stored} triangles are reached", ids.len()));
        }
        Ok(())
    }

    fn validate_cell(
        &self,
        cell: Link,
        bounds: &Aabb,
        depth: u8,
        blocks: &[Block],
        ids: &mut Vec<u32>,
    ) -> Result<(), String> {
        let fault = |what: &str| format!("the cell at quad {} {what}", cell.first);
        if depth > DEPTH_LIMIT {
            return Err(fault("is too deep"));
        }
        let before = ids.len();
        for quad in self.quads.get(cell.run()).ok_or_else(|| fault("runs past the last quad"))? {
            for lane in members(quad.used()) {
                let (link, inner) = (quad.links[lane], quad.bounds(lane));
                if !bounds.contains(&inner) {
                    return Err(fault("has a child outside its box"));
                }
                if link.quads != 0 {
                    self.validate_cell(link, &inner, depth + 1, blocks, ids)?;
                    continue;
                }
                let block = blocks.get(link.first as usize).ok_or_else(|| fault("names a missing block"))?;
                if !inner.contains(&block.bounds()) {
                    return Err(fault("has a block outside its box"));
                }
                ids.extend(members(block.lanes()).map(|lane| block.ids[lane]));
            }
        }
        if ids.len() - before != self.triangles[cell.first as usize] as usize {
            return Err(fault("miscounts its triangles"));
        }
        Ok(())
    }
}
