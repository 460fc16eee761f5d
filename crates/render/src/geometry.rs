//! A mesh as plain arrays, for cutting, joining and simplifying.

use bevy::asset::RenderAssetUsages;
use bevy::math::Affine3A;
use bevy::mesh::{Indices, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;

/// The attributes that a standard material reads, other than position.
const ATTRIBUTES: [MeshVertexAttribute; 5] = [
    Mesh::ATTRIBUTE_NORMAL,
    Mesh::ATTRIBUTE_UV_0,
    Mesh::ATTRIBUTE_UV_1,
    Mesh::ATTRIBUTE_COLOR,
    Mesh::ATTRIBUTE_TANGENT,
];

/// The floats in each of [`ATTRIBUTES`].
pub const WIDTHS: [usize; 5] = [3, 2, 2, 4, 4];

pub const NORMALS: usize = 0;
pub const UVS: usize = 1;
pub const TANGENTS: usize = 4;

/// Sixteen bits where they do. The plugins' own meshes have these, and only meshes with indices of one width can
/// share a draw.
pub fn narrowest_indices(indices: Vec<u32>, vertices: usize) -> Indices {
    match u16::try_from(vertices) {
        Ok(_) => Indices::U16(indices.iter().map(|&index| index as u16).collect()),
        Err(_) => Indices::U32(indices),
    }
}

/// What can be told of a mesh without copying it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    /// Which of the attributes it has. Only meshes with the same can be joined.
    pub layout: [bool; 5],
    pub vertices: usize,
    pub triangles: usize,
}

impl Outline {
    /// `None` for a mesh that must be left alone: one that isn't a list of triangles, has attributes of its
    /// own, such as joints, or isn't kept in the main world.
    pub fn of(mesh: &Mesh) -> Option<Self> {
        let known = |attribute: &MeshVertexAttribute| {
            ATTRIBUTES.iter().chain([&Mesh::ATTRIBUTE_POSITION]).any(|known| known == attribute)
        };
        let plain = mesh.asset_usage.contains(RenderAssetUsages::MAIN_WORLD)
            && mesh.primitive_topology() == PrimitiveTopology::TriangleList
            && mesh.try_attributes().ok()?.all(|(attribute, _)| known(attribute));
        let vertices = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok().filter(|_| plain)?.len();
        let triangles = mesh.indices().map_or(vertices, Indices::len) / 3;
        let whole = mesh.attributes().all(|(_, values)| values.len() == vertices);
        let layout = ATTRIBUTES.map(|attribute| mesh.contains_attribute(attribute));
        (whole && triangles > 0).then_some(Self { layout, vertices, triangles })
    }

    /// What it adds to a mesh with short indices.
    pub fn bytes(&self) -> usize {
        let floats: usize =
            WIDTHS.into_iter().zip(self.layout).filter_map(|(width, has)| has.then_some(width)).sum();
        self.vertices * (3 + floats) * size_of::<f32>() + self.triangles * size_of::<[u16; 3]>()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geometry {
    pub positions: Vec<Vec3>,
    /// Each is empty, or has its width of floats for every position.
    pub attributes: [Vec<f32>; 5],
    pub indices: Vec<u32>,
}

impl Geometry {
    /// For a mesh that has an [`Outline`]. Triangles that name a missing vertex are left out.
    pub fn of(mesh: &Mesh) -> Self {
        let bytes = |attribute| mesh.attribute(attribute).map_or(&[][..], VertexAttributeValues::get_bytes);
        let positions: Vec<Vec3> = bytemuck::pod_collect_to_vec(bytes(Mesh::ATTRIBUTE_POSITION));
        let count = positions.len() as u32;
        let indices: Vec<u32> = match mesh.indices() {
            Some(indices) => indices.iter().map(|index| index as u32).collect(),
            None => (0..count).collect(),
        };
        let whole = indices.chunks_exact(3).filter(|triangle| triangle.iter().all(|&index| index < count));
        Self {
            attributes: ATTRIBUTES.map(|attribute| bytemuck::pod_collect_to_vec(bytes(attribute))),
            indices: whole.flatten().copied().collect(),
            positions,
        }
    }

    #[cfg(test)]
    pub fn triangles(&self) -> usize {
        self.indices.len() / 3
    }

    /// The triangles that `indices` make of these vertices, with only the vertices that they use.
    pub fn part(&self, indices: &[u32]) -> Self {
        let mut part = Self::default();
        let mut renamed = bevy::platform::collections::HashMap::with_capacity(indices.len() / 2);
        for &index in indices {
            part.indices.push(*renamed.entry(index).or_insert_with(|| {
                let vertex = index as usize;
                for ((to, from), width) in part.attributes.iter_mut().zip(&self.attributes).zip(WIDTHS) {
                    to.extend(from.get(vertex * width..(vertex + 1) * width).unwrap_or_default());
                }
                part.positions.push(self.positions[vertex]);
                part.positions.len() as u32 - 1
            }));
        }
        part
    }

    /// Adds a copy of `other`, which has the same layout. `place` must not mirror.
    pub fn append(&mut self, other: &Self, place: Affine3A) {
        let first = self.positions.len() as u32;
        self.indices.extend(other.indices.iter().map(|index| first + index));
        self.positions.extend(other.positions.iter().map(|&position| place.transform_point3(position)));
        for (attribute, (to, from)) in self.attributes.iter_mut().zip(&other.attributes).enumerate() {
            let start = to.len();
            to.extend(from);
            let turn = match attribute {
                NORMALS => place.matrix3.inverse().transpose(),
                TANGENTS => place.matrix3,
                _ => continue,
            };
            for vector in to[start..].chunks_exact_mut(WIDTHS[attribute]) {
                (turn * Vec3::from_slice(vector)).normalize_or_zero().write_to_slice(vector);
            }
        }
    }

    pub fn into_mesh(self) -> Mesh {
        let indices = narrowest_indices(self.indices, self.positions.len());
        let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
            .with_inserted_indices(indices);
        for ((attribute, width), floats) in ATTRIBUTES.into_iter().zip(WIDTHS).zip(self.attributes) {
            let values = match width {
                _ if floats.is_empty() => continue,
                2 => VertexAttributeValues::Float32x2(floats.as_chunks().0.to_vec()),
                3 => VertexAttributeValues::Float32x3(floats.as_chunks().0.to_vec()),
                _ => VertexAttributeValues::Float32x4(floats.as_chunks().0.to_vec()),
            };
            mesh.insert_attribute(attribute, values);
        }
        mesh
    }
}

/// The bytes that a mesh's vertices and indices take on the GPU.
pub fn bytes(mesh: &Mesh) -> usize {
    mesh.get_vertex_buffer_size() + mesh.get_index_buffer_bytes().map_or(0, <[u8]>::len)
}

/// The least and the greatest corner.
pub fn bounds(points: impl IntoIterator<Item = Vec3>) -> (Vec3, Vec3) {
    points
        .into_iter()
        .fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), point| (min.min(point), max.max(point)))
}

/// Splits `items` after the first `count` along the axis on which they spread most.
pub fn part_in_space<T>(items: &mut [T], count: usize, at: impl Fn(&T) -> Vec3) -> (&mut [T], &mut [T]) {
    let (min, max) = bounds(items.iter().map(&at));
    let axis = (max - min).max_position();
    items.select_nth_unstable_by(count, |a, b| at(a)[axis].total_cmp(&at(b)[axis]));
    items.split_at_mut(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mesh_comes_back_as_it_was() {
        let geometry = Geometry::of(&Mesh::from(Torus::default()));
        let mesh = geometry.clone().into_mesh();
        assert_eq!(Geometry::of(&mesh), geometry);
        assert_eq!(Outline::of(&mesh).unwrap().bytes(), bytes(&mesh));
    }

    #[test]
    fn appended_normals_stay_square_to_a_stretched_surface() {
        let slope = Geometry::of(&Mesh::from(Plane3d::new(Vec3::ONE, Vec2::ONE)));
        let mut joined = Geometry::default();
        joined.append(&slope, Affine3A::IDENTITY);
        joined.append(&slope, Affine3A::from_scale(Vec3::new(4.0, 1.0, 0.5)));
        let last = joined.part(&joined.indices[9..]);
        let [a, b, c] = last.positions[..] else { panic!("one triangle") };
        assert!(
            Vec3::from_slice(&last.attributes[NORMALS]).abs_diff_eq((b - a).cross(c - a).normalize(), 1e-5)
        );
    }

    #[test]
    fn lines_and_skinned_meshes_are_left_alone() {
        let cube = Mesh::from(Cuboid::default());
        assert_eq!(Outline::of(&cube).map(|outline| outline.triangles), Some(12));
        let skinned = cube.with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; 24]);
        assert_eq!(Outline::of(&skinned), None);
        assert_eq!(Outline::of(&Mesh::from(Segment3d::default())), None);
    }
}
