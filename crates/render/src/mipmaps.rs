//! Textures with a full chain of mipmaps, which Bevy doesn't make for PNG or JPEG by itself.

use std::sync::LazyLock;

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use image::{Rgba, RgbaImage};

/// What the bytes of a picture stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    Srgb,
    Linear,
}

/// Makes a texture of `pixels` and all their halvings.
pub fn mipmapped(pixels: RgbaImage, space: ColorSpace) -> Image {
    let size = Extent3d { width: pixels.width(), height: pixels.height(), depth_or_array_layers: 1 };
    let format = match space {
        ColorSpace::Srgb => TextureFormat::Rgba8UnormSrgb,
        ColorSpace::Linear => TextureFormat::Rgba8Unorm,
    };
    let mut image = Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::default());
    let levels: Vec<_> =
        std::iter::successors(Some(pixels), |level| (level.len() > 4).then(|| halve(level, space))).collect();
    image.texture_descriptor.mip_level_count = levels.len() as u32;
    image.data = Some(levels.into_iter().map(RgbaImage::into_raw).collect::<Vec<_>>().concat());
    image
}

/// Steps of linear light in the tables: enough that every sRGB byte survives the round trip.
const STEPS: u32 = 4095;

static TO_LIGHT: LazyLock<[u32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| (Srgba::gamma_function(byte as f32 / 255.0) * STEPS as f32).round() as u32)
});

static FROM_LIGHT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let byte = |step| (Srgba::gamma_function_inverse(step as f32 / STEPS as f32) * 255.0).round() as u8;
    (0..=STEPS).map(byte).collect()
});

/// Averages light and not sRGB bytes, or a checker would darken with distance.
fn halve(pixels: &RgbaImage, space: ColorSpace) -> RgbaImage {
    let (width, height) = pixels.dimensions();
    let (to_light, from_light) = (&*TO_LIGHT, &*FROM_LIGHT);
    RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
        let block = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(dx, dy)| pixels.get_pixel((2 * x + dx).min(width - 1), (2 * y + dy).min(height - 1)).0);
        Rgba(std::array::from_fn(|channel| {
            let bytes = block.iter().map(|pixel| pixel[channel]);
            if space == ColorSpace::Srgb && channel < 3 {
                from_light[(bytes.map(|byte| to_light[byte as usize]).sum::<u32>() as usize + 2) / 4]
            } else {
                ((bytes.map(u32::from).sum::<u32>() + 2) / 4) as u8
            }
        }))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chain_ends_at_one_pixel() {
        let image = mipmapped(RgbaImage::new(5, 2), ColorSpace::Srgb);
        assert_eq!(image.texture_descriptor.mip_level_count, 3);
        assert_eq!(image.data.unwrap().len(), 4 * (5 * 2 + 2 + 1));
    }

    #[test]
    fn a_flat_colour_keeps_its_value() {
        for byte in 0..=255 {
            let flat = RgbaImage::from_pixel(2, 2, Rgba([byte; 4]));
            assert_eq!(halve(&flat, ColorSpace::Srgb).as_raw(), &[byte; 4]);
        }
    }

    #[test]
    fn a_checker_keeps_its_brightness() {
        let checker = RgbaImage::from_fn(2, 2, |x, y| Rgba([if x == y { 255 } else { 0 }; 4]));
        assert_eq!(halve(&checker, ColorSpace::Srgb).as_raw(), &[188, 188, 188, 128]);
        assert_eq!(halve(&checker, ColorSpace::Linear).as_raw(), &[128; 4]);
    }
}
