//! Bodies become objects: an unseen solid for each lump, and a picture of each material that never collides.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec2, Vec3};

use super::lump::Carver;
use super::paths::Paths;
use super::sol::{Body, Flag, Material, Sol};
use crate::limits::{Budget, Limit};
use crate::{Level, MaterialId, Mesh, MeshId, Object};

/// The level's materials must be the file's, in order.
pub fn add(sol: &Sol, paths: &mut Paths, level: &mut Level, budget: &mut Budget) -> Result<(), String> {
    let mut carver = Carver::default();
    for (index, body) in sol.bodies.rows.iter().enumerate() {
        let in_body = |cause| format!("body {index}: {cause}");
        let mover = paths.mover(body.ride).map_err(in_body)?;
        for (mesh, material) in parts(sol, body, &mut carver, budget).map_err(in_body)? {
            let mesh = MeshId::push(&mut level.meshes, mesh);
            let solid = material.is_none();
            level.objects.push(Object { mesh, material, solid, transform: Affine3A::IDENTITY, mover });
        }
    }
    Ok(())
}

fn parts(
    sol: &Sol,
    body: &Body,
    carver: &mut Carver,
    budget: &mut Budget,
) -> Result<Vec<(Mesh, Option<MaterialId>)>, String> {
    // Bodies may share lumps and lumps may share triangles, so each use is paid for.
    let lumps = sol.lumps.span(body.lumps)?;
    budget.spend(Limit::Objects, lumps.len())?;
    let mut parts = Vec::new();
    for lump in lumps.iter().filter(|lump| lump.solid) {
        let mesh =
            carver.solid(&sol.gather(&sol.vertices, lump.vertices)?, &sol.gather(&sol.sides, lump.sides)?)?;
        budget.spend(Limit::Triangles, mesh.triangles.len())?;
        parts.push((mesh, None));
    }

    let mut by_material: BTreeMap<usize, Vec<[i32; 3]>> = BTreeMap::new();
    for span in lumps.iter().map(|lump| lump.triangles).chain([body.triangles]) {
        let indices = sol.indices.span(span)?;
        budget.spend(Limit::Triangles, indices.len())?;
        for &index in indices {
            let triangle = sol.triangles.get(index)?;
            by_material.entry(sol.materials.check(triangle.material)?).or_default().push(triangle.corners);
        }
    }
    for (index, triangles) in by_material {
        let material = &sol.materials.rows[index];
        if material.opacity > 0.0 {
            budget.spend(Limit::Objects, 1)?;
            parts.push((picture(sol, material, &triangles)?, Some(MaterialId(index as u32))));
        }
    }
    Ok(parts)
}

fn picture(sol: &Sol, material: &Material, triangles: &[[i32; 3]]) -> Result<Mesh, String> {
    let mut corners = triangles.as_flattened().to_vec();
    corners.sort_unstable();
    corners.dedup();
    let vertex_of = |corner| corners.partition_point(|&other| other < corner) as u32;
    let triangles = triangles.iter().map(|triangle| triangle.map(vertex_of)).collect();

    let mut mesh = Mesh { triangles, ..Mesh::default() };
    for corner in corners {
        let corner = sol.corners.get(corner)?;
        let normal = sol.sides.get(corner.side)?.normal.normalize_or(Vec3::Y);
        let uv =
            if material.has(Flag::Environment) { sphere_map(normal) } else { *sol.uvs.get(corner.uv)? };
        mesh.positions.push(*sol.vertices.get(corner.vertex)?);
        mesh.normals.push(normal);
        mesh.uvs.push(Vec2::new(uv.x, 1.0 - uv.y));
    }
    Ok(mesh)
}

/// Where a picture of a mirrored ball shows this normal, for a distant camera that faces as the player's does
/// at the start. Neverball works this out for every frame; fixed, it still reads as metal or glass.
fn sphere_map(normal: Vec3) -> Vec2 {
    /// The top of the view, for a camera that looks down by 37°.
    const VIEW_UP: Vec3 = Vec3::new(0.0, 0.8, -0.6);
    Vec2::new(normal.x, normal.dot(VIEW_UP)) * 0.5 + 0.5
}
