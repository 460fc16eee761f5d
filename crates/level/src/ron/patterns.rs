//! Two-colour patterns. Each repeats every two cells.

use std::f32::consts::TAU;

use glam::Vec2;
use image::{Rgba, RgbaImage};
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::values::Color;
use crate::shapes::mix;

/// In pixels. At the usual cell of two units an edge is then blurred over a thirtieth of a unit.
pub(super) const SIDE: u32 = 128;
/// Within a pixel, on a rotated grid, which smooths slanted edges and leaves square ones sharp.
const SAMPLES: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.625, 0.875], [0.125, 0.625]];
/// Half the width of the line between tiles, in cells: two pixels.
const JOINT: f32 = 1.0 / 32.0;
/// In cells: how far the light of a grid's line spreads.
const HALO: f32 = 0.2;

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
    Grid,
    Grass,
    Speckles,
    Waves,
}

impl Pattern {
    /// How much of the accent colour shows at this point, in cells.
    fn accent(self, at: Vec2) -> f32 {
        let Vec2 { x, y } = at;
        let odd = |value: f32| value.floor().rem_euclid(2.0) == 1.0;
        let joint = |value: f32| (value - value.round()).abs() < JOINT;
        let staggered = |value: f32, row: f32| value + if odd(row) { 0.5 } else { 0.0 };
        let accented = match self {
            Self::Checker => odd(x) != odd(y),
            Self::Stripes => odd(y),
            Self::Diagonals => odd(x + y),
            Self::Chevrons => odd(y - 1.0 + (x - 1.0).abs()),
            Self::Diamonds => odd(x + y) != odd(x - y),
            Self::Dots => (Vec2::new(staggered(x, y), y).fract() - 0.5).length() < 0.27,
            Self::Tiles => joint(x) || joint(y),
            Self::Bricks => joint(y) || joint(staggered(x / 2.0, y)) && joint(x),
            Self::Planks => (y * 4.0).fract() < JOINT * 4.0 || joint(staggered(x / 2.0, y * 4.0)) && joint(x),
            Self::Grid => {
                let beyond = (at - at.round()).abs().min_element() - JOINT;
                let halo = (1.0 - beyond / HALO).max(0.0);
                return if beyond < 0.0 { 1.0 } else { 0.45 * halo * halo };
            }
            // Each tuft is a blade that leans its own way, and tapers.
            Self::Grass => {
                return strewn(at, 12.0, |from, own| {
                    (from.x - from.y * (own - 0.5)).abs() < 0.3 * (from.y + 0.6) && from.y.abs() < 0.9
                });
            }
            Self::Speckles => return strewn(at, 6.0, |from, own| from.length() < 0.1 + 0.14 * own),
            Self::Waves => (2.0 * y + 0.22 * libm::sinf(TAU * x)).rem_euclid(1.0) < 0.3,
        };
        if accented { 1.0 } else { 0.0 }
    }

    pub fn draw(self, color: Color, accent: Color) -> RgbaImage {
        RgbaImage::from_fn(SIDE, SIDE, |x, y| {
            let cells = |sample| (Vec2::new(x as f32, y as f32) + Vec2::from(sample)) * 2.0 / SIDE as f32;
            let share =
                SAMPLES.map(|sample| self.accent(cells(sample))).iter().sum::<f32>() / SAMPLES.len() as f32;
            Rgba(std::array::from_fn(|channel| {
                mix(color.0[channel].into(), accent.0[channel].into(), share).round() as u8
            }))
        })
    }
}

/// Marks at random, `density` of them to a cell's side, each with a strength of its own. `covers` is given the
/// way from a mark to the point, in the marks' spacing, and a number from 0 to 1 that belongs to the mark.
fn strewn(at: Vec2, density: f32, covers: impl Fn(Vec2, f32) -> bool) -> f32 {
    let at = at * density;
    let mark = |around: usize| {
        let plot = at.floor() + Vec2::new((around % 3) as f32, (around / 3) as f32) - 1.0;
        let name = plot.rem_euclid(Vec2::splat(2.0 * density)).to_array().map(|index| index as u8);
        let [x, y, own, strength, ..] = xxh3_64(&name).to_le_bytes().map(|byte| f32::from(byte) / 255.0);
        if covers(at - plot - Vec2::new(x, y), own) { mix(0.35, 1.0, strength) } else { 0.0 }
    };
    (0..9).map(mark).fold(0.0, f32::max)
}
