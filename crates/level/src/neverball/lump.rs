//! The closed surface of a lump, which is stored as the planes that bound it.
//!
//! Each face starts as a large square in its plane, and every other plane cuts off what lies in front of
//! it. The corners then move to the lump's stored vertices, so that lumps which touch share them exactly.
//! The planes decide the shape, as they do in Neverball, because its compiler omits a vertex where three
//! planes meet at a shallow angle.

use glam::Vec3;

use super::sol::Side;
use crate::Mesh;

/// In units. Neverball's compiler merges vertices and planes, which leaves them up to about this far apart.
const WELD: f32 = 0.002;
/// Point tests for a whole level: about forty times what the most intricate packaged level needs.
const MAX_WORK: usize = 400_000_000;

#[derive(Clone, Copy, PartialEq)]
struct Plane {
    normal: Vec3,
    distance: f32,
}

/// Builds the lumps of one level. A lump costs the square of its sides, so the total is limited.
#[derive(Default)]
pub struct Carver {
    work: usize,
}

impl Carver {
    /// The mesh has no triangles if the sides enclose nothing.
    pub fn solid(&mut self, vertices: &[Vec3], sides: &[Side]) -> Result<Mesh, String> {
        self.spend(sides.len().saturating_mul(sides.len()).saturating_add(vertices.len()))?;
        let mut known = vertices.to_vec();
        let Some(&first) = known.first() else { return Ok(Mesh::default()) };
        let (min, max) = known.iter().fold((first, first), |(min, max), &at| (min.min(at), max.max(at)));
        let (centre, reach) = ((min + max) / 2.0, (max - min).length());
        let planes = planes(sides, centre, reach);

        let mut mesh = Mesh::default();
        let mut used = vec![None; known.len()];
        for plane in &planes {
            let mut face = Vec::new();
            for corner in self.face(plane, &planes, centre, reach)? {
                self.spend(known.len())?;
                let vertex = weld(&mut known, corner);
                used.resize(known.len(), None);
                face.push(*used[vertex].get_or_insert_with(|| {
                    mesh.positions.push(known[vertex]);
                    mesh.positions.len() as u32 - 1
                }));
            }
            face.dedup();
            if face.len() > 1 && face.first() == face.last() {
                face.pop();
            }
            mesh.triangles.extend((2..face.len()).map(|corner| [face[0], face[corner - 1], face[corner]]));
        }
        Ok(mesh)
    }

    /// The part of `plane` that is behind all the others, anticlockwise seen from outside.
    fn face(
        &mut self,
        plane: &Plane,
        planes: &[Plane],
        centre: Vec3,
        reach: f32,
    ) -> Result<Vec<Vec3>, String> {
        let middle = centre - plane.normal * plane.height(centre);
        let across = plane.normal.any_orthonormal_vector() * 4.0 * reach;
        let up = plane.normal.cross(across);
        let mut face = vec![middle + across, middle + up, middle - across, middle - up];
        for other in planes.iter().filter(|&other| other != plane) {
            self.spend(face.len())?;
            other.cut(&mut face);
        }
        Ok(face)
    }

    fn spend(&mut self, work: usize) -> Result<(), String> {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK {
            return Err("the level's lumps have too many sides; split the most complex brushes".to_owned());
        }
        Ok(())
    }
}

/// The distinct sides, and then a roomy box that closes a lump whose sides leave it open.
fn planes(sides: &[Side], centre: Vec3, reach: f32) -> Vec<Plane> {
    let stored = sides.iter().filter_map(|side| {
        let length = side.normal.length();
        (length > 0.0).then(|| Plane { normal: side.normal / length, distance: side.distance / length })
    });
    let normals = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let walls = normals.map(|normal| Plane { normal, distance: normal.dot(centre) + reach });
    let mut planes = Vec::new();
    for plane in stored.chain(walls) {
        if !planes.contains(&plane) {
            planes.push(plane);
        }
    }
    planes
}

/// The known point that `corner` stands for, which is added if none is near.
fn weld(known: &mut Vec<Vec3>, corner: Vec3) -> usize {
    let distances = known.iter().map(|at| at.distance_squared(corner)).enumerate();
    let nearest = distances.filter(|&(_, squared)| squared < WELD * WELD).min_by(|a, b| a.1.total_cmp(&b.1));
    nearest.map(|(index, _)| index).unwrap_or_else(|| {
        known.push(corner);
        known.len() - 1
    })
}

impl Plane {
    fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.distance
    }

    /// Removes the part of a convex polygon that is in front.
    fn cut(&self, polygon: &mut Vec<Vec3>) {
        if polygon.iter().all(|&corner| self.height(corner) <= 0.0) {
            return;
        }
        let whole = std::mem::take(polygon);
        for (index, &from) in whole.iter().enumerate() {
            let to = whole[(index + 1) % whole.len()];
            let (start, end) = (self.height(from), self.height(to));
            if start <= 0.0 {
                polygon.push(from);
            }
            if (start <= 0.0) != (end <= 0.0) {
                polygon.push(from + (to - from) * (start / (start - end)));
            }
        }
    }
}
