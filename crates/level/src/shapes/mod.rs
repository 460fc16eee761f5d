//! Meshes made from a few numbers. Every shape is a set of patches: grids of vertices joined by quads.

pub(crate) mod cuboid;
pub(crate) mod heightfield;
pub(crate) mod lathe;
pub(crate) mod path;
pub(crate) mod sweep;
pub(crate) mod tube;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};

use crate::Mesh;
use crate::limits::{Budget, Limit, OverLimit};

pub(crate) type Built = Result<(), OverLimit>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// What the ball rolls on.
    Face,
    /// Borders, sides, undersides, walls and rails.
    Trim,
}

#[derive(Clone, Copy)]
pub(crate) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// In units.
    pub uv: Vec2,
}

/// A shape under construction.
pub(crate) struct Shape<'a> {
    pub face: Mesh,
    /// `None` if the shape is of one material, and all of it goes into `face`.
    pub trim: Option<Mesh>,
    /// The width of the band of trim around a floor.
    border: f32,
    /// Where the shape stands, along its own axes, so that a pattern runs on from its neighbours.
    origin: Vec3,
    budget: &'a mut Budget,
}

impl<'a> Shape<'a> {
    /// `border` is `None` for a shape without trim.
    pub fn new(budget: &'a mut Budget, border: Option<f32>, origin: Vec3) -> Self {
        let trim = border.map(|_| Mesh::default());
        Self { face: Mesh::default(), trim, border: border.unwrap_or(0.0), origin, budget }
    }

    /// The border of a floor this wide, which leaves at least half of it to the face.
    fn border(&self, width: f32) -> f32 {
        self.border.min(width / 4.0)
    }

    /// Refuses a grid of quads that would not fit, for shapes that allocate before they call `patch`.
    fn afford(&self, [rows, columns]: [usize; 2]) -> Built {
        self.budget.clone().spend(Limit::MeshTriangles, rows.saturating_mul(columns).saturating_mul(2))
    }

    /// Adds `rows` by `columns` quads, each wound to agree with the normals of its vertices.
    fn patch(
        &mut self,
        part: Part,
        [rows, columns]: [usize; 2],
        vertex: impl Fn(usize, usize) -> Vertex,
    ) -> Built {
        self.budget.spend(Limit::MeshTriangles, rows.saturating_mul(columns).saturating_mul(2))?;
        self.budget.spend(Limit::Vertices, (rows + 1) * (columns + 1))?;
        let mesh = match (part, &mut self.trim) {
            (Part::Trim, Some(trim)) => trim,
            _ => &mut self.face,
        };
        let first = mesh.positions.len();
        for row in 0..=rows {
            for column in 0..=columns {
                let Vertex { position, normal, uv } = vertex(row, column);
                mesh.positions.push(position);
                mesh.normals.push(normal);
                mesh.uvs.push(uv);
            }
        }
        mesh.triangles.reserve(rows * columns * 2);
        for row in 0..rows {
            for a in (first + row * (columns + 1)..).take(columns) {
                let [b, c, d] = [a + 1, a + columns + 2, a + columns + 1];
                let at = &mesh.positions;
                let outward =
                    (at[c] - at[a]).cross(at[d] - at[b]).dot(mesh.normals[a] + mesh.normals[c]) >= 0.0;
                let pair = if outward { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] };
                mesh.triangles.extend(pair.map(|corners| corners.map(|index| index as u32)));
            }
        }
        Ok(())
    }

    /// Adds one flat quad, given as two opposite edges that run the same way.
    fn quad(&mut self, part: Part, normal: Vec3, edges: [[Vec3; 2]; 2]) -> Built {
        let origin = self.origin;
        self.patch(part, [1, 1], |row, column| projected(edges[row][column], normal, origin))
    }
}

/// A vertex whose pattern is projected along the axis nearest to its normal.
fn projected(position: Vec3, normal: Vec3, origin: Vec3) -> Vertex {
    let at = position + origin;
    let uv = match normal.abs().max_position() {
        0 => Vec2::new(-at.z * normal.x.signum(), -at.y),
        1 => at.xz(),
        _ => Vec2::new(at.x * normal.z.signum(), -at.y),
    };
    Vertex { position, normal, uv }
}

/// The level direction of a heading in radians.
pub(crate) fn forward(heading: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(heading);
    Vec3::new(-sin, 0.0, -cos)
}

/// The rotation that puts -Z and +Y where a transform does, even one that mirrors.
pub(crate) fn seen_rotation(transform: &Affine3A) -> Quat {
    let [ahead, up] = [Vec3::NEG_Z, Vec3::Y].map(|axis| transform.transform_vector3(axis).normalize());
    glam::camera::rh::view::look_to_quat(ahead, up).inverse().normalize()
}

/// Exact at both ends, so that pieces meet.
pub(crate) fn mix(from: f32, to: f32, share: f32) -> f32 {
    from * (1.0 - share) + to * share
}

pub(crate) fn share(step: usize, steps: usize) -> f32 {
    step as f32 / steps as f32
}

fn smoothstep(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The fewest steps of at most `longest` that cover `span`, and at least one.
pub(crate) fn steps(span: f32, longest: f32) -> usize {
    ((span.abs() / longest).ceil() as usize).max(1)
}
