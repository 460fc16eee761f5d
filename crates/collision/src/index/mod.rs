//! The reference indexes that the octree is compared with. They find the same blocks for the same kernel.

mod bvh;
mod grid;

pub use bvh::BlockBvh;
pub use grid::Grid;
