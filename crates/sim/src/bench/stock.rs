//! The baseline's shapes: a stock triangle mesh for each surface.

use std::time::Duration;

use rapier3d::prelude::{SharedShape, TriMesh, TriMeshFlags, Vector};
use tiltlab_collision::{IndexKind, Surface};

use super::Row;
use super::stopwatch::{lap, race};
use crate::Stage;

pub const NAME: &str = "Rapier TriMesh";

#[derive(Clone)]
pub struct StockMeshes(Vec<(Surface, SharedShape)>);

impl StockMeshes {
    /// Makes the meshes, and compares the time and the memory that both sides take to do so.
    pub fn build(stage: &Stage) -> (Self, Vec<Row>) {
        let soups: Vec<_> = stage.surfaces().map(|surface| (surface, surface.triangles())).collect();
        let mut meshes = Vec::new();
        let mut stock = || {
            meshes.clear();
            let mut build = |triangles: &[[Vector; 3]]| {
                let vertices = triangles.as_flattened().to_vec();
                let indices =
                    (0..triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
                lap(|| {
                    let mesh = TriMesh::with_flags(vertices, indices, TriMeshFlags::FIX_INTERNAL_EDGES);
                    meshes.push(mesh.expect("a stage keeps no empty surface"));
                })
            };
            soups.iter().map(|(_, triangles)| build(triangles)).collect()
        };
        let mut ours = || {
            soups
                .iter()
                .map(|(surface, triangles)| lap(|| Surface::new(triangles, surface.tuning())))
                .collect()
        };
        let seconds = race(1, Duration::from_millis(100), [&mut stock, &mut ours]);

        let triangles: usize = stage.surfaces().map(Surface::triangle_count).sum();
        let bytes = [
            meshes.iter().map(mesh_bytes).sum::<usize>(),
            stage.surfaces().map(|surface| surface.bytes(IndexKind::Octree)).sum(),
        ];
        let mut rows = Vec::new();
        if triangles > 0 {
            rows.push(Row::new("build", "ms", NAME, seconds.map(|seconds| seconds * 1e3)));
            rows.push(Row::new(
                "bytes",
                "bytes/triangle",
                NAME,
                bytes.map(|bytes| bytes as f64 / triangles as f64),
            ));
        }
        (Self(stage.surfaces().cloned().zip(meshes.into_iter().map(SharedShape::new)).collect()), rows)
    }

    pub fn standing_for(&self, surface: &Surface) -> SharedShape {
        let (_, mesh) = self.0.iter().find(|(ours, _)| ours.is(surface)).expect("each surface has a mesh");
        mesh.clone()
    }
}

/// Counts what the mesh uses, not the spare capacity that merging its vertices leaves.
fn mesh_bytes(mesh: &TriMesh) -> usize {
    let normals = mesh.pseudo_normals().map_or(0, |normals| {
        size_of_val(&normals.vertices_pseudo_normal[..]) + size_of_val(&normals.edges_pseudo_normal[..])
    });
    size_of_val(mesh.vertices()) + size_of_val(mesh.indices()) + mesh.bvh().heap_memory_size() + normals
}
