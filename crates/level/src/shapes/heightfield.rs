//! Terrain: a grid of heights with a skirt around it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::{Built, Part, Shape, Vertex, mix, projected, share, smoothstep};

pub(crate) struct Heightfield {
    /// Along X and Z, about the origin.
    pub size: Vec2,
    /// Along X and Z.
    pub cells: [usize; 2],
    /// Heights ease to zero within this distance of the edge.
    pub fade: f32,
    /// Below the lowest point.
    pub thickness: f32,
}

impl Heightfield {
    /// `height` gets a vertex's column and row, counted from -X and -Z, and its place.
    pub fn build(&self, shape: &mut Shape, height: impl Fn([usize; 2], Vec2) -> f32 + Sync) -> Built {
        let [columns, rows] = self.cells;
        shape.afford(self.cells)?;
        let place = |column, row| (Vec2::new(share(column, columns), share(row, rows)) - 0.5) * self.size;
        let faded = |column, row| {
            let at = place(column, row);
            let inside = (self.size / 2.0 - at.abs()).min_element();
            height([column, row], at) * if self.fade > 0.0 { smoothstep(inside / self.fade) } else { 1.0 }
        };
        let grid = (0..(rows + 1) * (columns + 1)).into_par_iter();
        let heights: Vec<f32> = grid.map(|at| faded(at % (columns + 1), at / (columns + 1))).collect();
        let point = |column: usize, row: usize| {
            let at = place(column, row);
            Vec3::new(at.x, heights[row * (columns + 1) + column], at.y)
        };

        let origin = shape.origin;
        shape.patch(Part::Face, [rows, columns], |row, column| {
            let along_x = point((column + 1).min(columns), row) - point(column.saturating_sub(1), row);
            let along_z = point(column, (row + 1).min(rows)) - point(column, row.saturating_sub(1));
            let position = point(column, row);
            Vertex {
                position,
                normal: along_z.cross(along_x).normalize_or(Vec3::Y),
                uv: (position + origin).xz(),
            }
        })?;

        let base = heights.iter().copied().fold(f32::INFINITY, f32::min) - self.thickness;
        let mut skirt = |normal: Vec3, cells: usize, edge: &dyn Fn(usize) -> Vec3| {
            shape.patch(Part::Trim, [1, cells], |foot, cell| {
                projected([edge(cell), edge(cell).with_y(base)][foot], normal, origin)
            })
        };
        skirt(Vec3::NEG_Z, columns, &|column| point(column, 0))?;
        skirt(Vec3::Z, columns, &|column| point(column, rows))?;
        skirt(Vec3::NEG_X, rows, &|row| point(0, row))?;
        skirt(Vec3::X, rows, &|row| point(columns, row))?;
        let corners = [0, rows].map(|row| [0, columns].map(|column| point(column, row).with_y(base)));
        shape.quad(Part::Trim, Vec3::NEG_Y, corners)
    }
}

/// Smooth value noise from -1 to 1, with features about one unit apart.
pub(crate) fn noise(seed: u32, at: Vec2) -> f32 {
    let cell = at.floor();
    let corner = |dx: f32, dy: f32| {
        let key = [seed, (cell.x + dx) as i32 as u32, (cell.y + dy) as i32 as u32].map(u32::to_le_bytes);
        (xxhash_rust::xxh3::xxh3_64(key.as_flattened()) >> 40) as f32 / (1 << 23) as f32 - 1.0
    };
    let row = |dy| mix(corner(0.0, dy), corner(1.0, dy), smoothstep(at.x - cell.x));
    mix(row(0.0), row(1.0), smoothstep(at.y - cell.y))
}
