//! Two-colour patterns. Each repeats every two cells.

use glam::Vec2;
use image::{Rgba, RgbaImage};
use serde::Deserialize;

use super::values::Color;

/// In pixels. At the usual cell of two units an edge is then blurred over a thirtieth of a unit.
pub(super) const SIDE: u32 = 128;
/// Within a pixel, on a rotated grid, which smooths slanted edges and leaves square ones sharp.
const SAMPLES: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.625, 0.875], [0.125, 0.625]];
/// Half the width of the line between tiles, in cells: two pixels.
const JOINT: f32 = 1.0 / 32.0;

#[derive(Clone, Copy, Deserialize)]
pub(super) enum Pattern {
    Checker,
    Stripes,
    Diagonals,
    Chevrons,
    Diamonds,
    Dots,
    Tiles,
    Bricks,
    Planks,
}

impl Pattern {
    /// Whether the accent colour shows at this point, in cells.
    fn accented(self, Vec2 { x, y }: Vec2) -> bool {
        let odd = |value: f32| value.floor().rem_euclid(2.0) == 1.0;
        let joint = |value: f32| (value - value.round()).abs() < JOINT;
        let staggered = |value: f32, row: f32| value + if odd(row) { 0.5 } else { 0.0 };
        match self {
            Self::Checker => odd(x) != odd(y),
            Self::Stripes => odd(y),
            Self::Diagonals => odd(x + y),
            Self::Chevrons => odd(y - 1.0 + (x - 1.0).abs()),
            Self::Diamonds => odd(x + y) != odd(x - y),
            Self::Dots => (Vec2::new(staggered(x, y), y).fract() - 0.5).length() < 0.27,
            Self::Tiles => joint(x) || joint(y),
            Self::Bricks => joint(y) || joint(staggered(x / 2.0, y)) && joint(x),
            Self::Planks => (y * 4.0).fract() < JOINT * 4.0 || joint(staggered(x / 2.0, y * 4.0)) && joint(x),
        }
    }

    pub fn draw(self, color: Color, accent: Color) -> RgbaImage {
        RgbaImage::from_fn(SIDE, SIDE, |x, y| {
            let cells = |sample| (Vec2::new(x as f32, y as f32) + Vec2::from(sample)) * 2.0 / SIDE as f32;
            let colors = SAMPLES.map(|sample| if self.accented(cells(sample)) { accent } else { color });
            let sum =
                |channel: usize| colors.iter().map(|color| usize::from(color.0[channel])).sum::<usize>();
            Rgba(std::array::from_fn(|channel| (sum(channel) / SAMPLES.len()) as u8))
        })
    }
}
