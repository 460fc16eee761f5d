//! One glTF primitive becomes one mesh.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;

use super::accessor::{Accessor, Accessors};
use super::document::valid;
use super::material::UvMapping;
use crate::Mesh;
use crate::limits::{Budget, Limit};

/// `None` for points and lines. The mesh has UVs only if there is a `mapping`.
pub fn read(
    primitive: &Primitive,
    mapping: Option<UvMapping>,
    accessors: &Accessors,
    budget: &mut Budget,
) -> Result<Option<Mesh>, String> {
    let attribute = |semantic, widths| {
        let index = primitive.attributes.get(&Checked::Valid(semantic));
        index.map(|&index| accessors.open(index, widths)).transpose()
    };
    let mode = valid("mode", primitive.mode)?;
    if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
        return Ok(None);
    }
    let positions = attribute(Semantic::Positions, &[3])?.ok_or("it has no positions")?;
    let normals = attribute(Semantic::Normals, &[3])?;
    let indices = primitive.indices.map(|index| accessors.open(index, &[1])).transpose()?;
    let mut triangles = triangles(mode, indices.as_ref(), positions.count, budget)?;
    let vertices = renumber(&mut triangles, positions.count, normals.is_none(), budget)?;

    let gather = Gather { vertices, count: positions.count };
    let mut mesh =
        Mesh { positions: gather.all("positions", &positions, Vec4::xyz)?, triangles, ..Mesh::default() };
    mesh.normals = match normals {
        Some(normals) => gather.all("normals", &normals, |normal| normal.xyz().normalize_or(Vec3::Y))?,
        None => {
            let faces = mesh.positions.as_chunks().0.iter();
            faces.flat_map(|&[a, b, c]| [(b - a).cross(c - a).normalize_or(Vec3::Y); 3]).collect()
        }
    };
    if let Some(colors) = attribute(Semantic::Colors(0), &[3, 4])? {
        mesh.colors = gather.all("colours", &colors, Vec4::into)?;
    }
    if let Some(UvMapping { set, transform }) = mapping {
        mesh.uvs = match attribute(Semantic::TexCoords(set), &[2])? {
            Some(uvs) => gather.all("UVs", &uvs, |uv| transform.transform_point2(uv.xy()))?,
            None => vec![Vec2::ZERO; mesh.positions.len()],
        };
    }
    Ok(Some(mesh))
}

fn triangles(
    mode: Mode,
    indices: Option<&Accessor>,
    vertices: usize,
    budget: &mut Budget,
) -> Result<Vec<[u32; 3]>, String> {
    if indices.is_some_and(|indices| !indices.holds_indices()) {
        return Err("its indices are not unsigned integers".to_owned());
    }
    let corners = indices.map_or(vertices, |indices| indices.count);
    let count = if mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) };
    budget.spend(Limit::MeshTriangles, count)?;
    let triangle = |at: usize| match mode {
        // Every other triangle of a strip is listed the wrong way round.
        Mode::TriangleStrip => [at, at + 1 + at % 2, at + 2 - at % 2],
        Mode::TriangleFan => [0, at + 1, at + 2],
        _ => [3 * at, 3 * at + 1, 3 * at + 2],
    };
    let vertex = |corner: usize| indices.map_or(corner as u32, |indices| indices.integer(corner));
    let triangles: Vec<_> = (0..count).map(|at| triangle(at).map(vertex)).collect();
    match triangles.as_flattened().iter().find(|&&vertex| vertex as usize >= vertices) {
        Some(vertex) => Err(format!("vertex {vertex} is out of range: there are {vertices}")),
        None => Ok(triangles),
    }
}

/// Chooses the stored vertex behind each of the mesh's own, and numbers the triangles' corners to match.
fn renumber(
    triangles: &mut [[u32; 3]],
    stored: usize,
    flat: bool,
    budget: &mut Budget,
) -> Result<Vec<u32>, String> {
    let corners = triangles.as_flattened_mut();
    budget.spend(Limit::Vertices, if flat { corners.len() } else { stored.min(corners.len()) })?;
    if flat {
        // A face's normal can't be shared with its neighbours.
        return Ok(corners.iter_mut().zip(0..).map(|(corner, own)| std::mem::replace(corner, own)).collect());
    }
    if stored <= corners.len() {
        return Ok((0..stored as u32).collect());
    }
    // Some exporters give every primitive the whole scene's vertices, and copying those for each is quadratic.
    let mut used = corners.to_vec();
    used.sort_unstable();
    used.dedup();
    for corner in corners {
        *corner = used.partition_point(|vertex| vertex < corner) as u32;
    }
    Ok(used)
}

struct Gather {
    vertices: Vec<u32>,
    /// Of the stored vertices.
    count: usize,
}

impl Gather {
    fn all<T>(
        &self,
        what: &str,
        attribute: &Accessor,
        convert: impl Fn(Vec4) -> T,
    ) -> Result<Vec<T>, String> {
        if attribute.count < self.count {
            return Err(format!("it has {} {what} for {} positions", attribute.count, self.count));
        }
        let mut values = Vec::with_capacity(self.vertices.len());
        for &vertex in &self.vertices {
            let value = attribute.vector(vertex as usize).map_err(|cause| format!("its {what}: {cause}"))?;
            values.push(convert(value));
        }
        Ok(values)
    }
}
