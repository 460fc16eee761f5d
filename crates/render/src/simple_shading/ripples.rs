//! One small tiling texture that gives water its waves and layered surfaces their grain.
//!
//! The slope of a sum of waves a·sin(k·x + t) along one axis is A(x)·cos t + B(x)·sin t. So with A and B in two
//! channels, one sample and one dot product give waves that travel in all directions. Red and green are for the
//! slope along U, and blue and alpha for that along V.

use std::f32::consts::TAU;

use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use image::{Rgba, RgbaImage};

use crate::mipmaps::{ColorSpace, mipmapped};

/// In pixels. The shortest wave is then ten of them long.
const SIDE: u32 = 128;
const WAVES: u32 = 20;
/// The crests that cross the tile, of the longest wave and the shortest.
const CRESTS: [f32; 2] = [3.0, 13.0];
/// From a sum of slopes to a channel. It leaves room for three standard deviations.
const GAIN: f32 = 0.075;

pub(super) fn image() -> Image {
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    // Blending two mipmaps doubles a software renderer's work, and waves hide the step between them.
    sampler.mipmap_filter = ImageFilterMode::Nearest;
    let waves = waves();
    let pixels = RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let slopes = slopes(&waves, UVec2::new(x, y).as_vec2() / SIDE as f32);
        Rgba((255.0 * (0.5 + GAIN * slopes)).round().to_array().map(|channel| channel as u8))
    });
    Image { sampler: ImageSampler::Descriptor(sampler), ..mipmapped(pixels, ColorSpace::Linear) }
}

/// Each with its whole number of crests along U and V, so that it tiles, and its phase.
fn waves() -> Vec<(Vec2, f32)> {
    let wave = |number: u32| {
        let crests = CRESTS[0].lerp(CRESTS[1], number as f32 / WAVES as f32);
        // Multiples of the golden angle spread evenly.
        let direction = Vec2::from_angle(2.399_963 * number as f32);
        ((direction * crests).round(), (number * number) as f32)
    };
    (0..WAVES).map(wave).collect()
}

fn slopes(waves: &[(Vec2, f32)], at: Vec2) -> Vec4 {
    let slope = |&(crests, phase): &(Vec2, f32)| {
        let (swing, along) = (Vec2::from_angle(-TAU * crests.dot(at) - phase), crests.normalize());
        swing.xyxy() * along.xxyy()
    };
    waves.iter().map(slope).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ripples_tile_and_are_flat_from_afar() {
        let (waves, at) = (waves(), Vec2::new(0.3, 0.6));
        for step in [Vec2::X, Vec2::Y] {
            assert!(slopes(&waves, at).abs_diff_eq(slopes(&waves, at + step), 1e-3));
        }
        let data = image().data.unwrap();
        assert!(data[data.len() - 4..].iter().all(|channel| channel.abs_diff(128) <= 2));
        let clipped = data.iter().filter(|channel| matches!(channel, 0 | 255)).count();
        assert!(clipped < data.len() / 100);
    }
}
