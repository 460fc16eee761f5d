mod agreement;
mod allocation;
mod crates;
mod octree;
mod rolling;
mod scenes;
