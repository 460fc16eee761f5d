//! The triangles of a level, and where they stand.

use glam::{Affine3A, Vec2, Vec3};

use super::{MaterialId, MeshId, MoverId};

/// Triangles, wound anticlockwise seen from outside. None is degenerate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    /// One for each position, or empty in a mesh that is never drawn.
    pub normals: Vec<Vec3>,
    /// One for each position, or empty. The origin is the image's top left.
    pub uvs: Vec<Vec2>,
    /// Linear RGBA for each position, or empty.
    pub colors: Vec<[f32; 4]>,
    pub triangles: Vec<[u32; 3]>,
}

/// A mesh placed in the level.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub mesh: MeshId,
    /// `None` if the object is not drawn.
    pub material: Option<MaterialId>,
    /// Whether balls collide with it.
    pub solid: bool,
    /// From the mesh's frame to the mover's, or to the level's. It may mirror and shear.
    pub transform: Affine3A,
    pub mover: Option<MoverId>,
}
