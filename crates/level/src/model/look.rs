//! Materials, images and the sky.

use std::sync::Arc;

use glam::Vec3;

use super::ImageId;

/// A picture in sRGB.
#[derive(Clone, Debug, PartialEq)]
pub enum Image {
    /// The bytes of a PNG, JPEG or WebP file.
    Encoded(Arc<[u8]>),
    Pixels(image::RgbaImage),
}

impl Image {
    pub fn decode(&self) -> Result<image::RgbaImage, image::ImageError> {
        match self {
            Self::Encoded(bytes) => Ok(image::load_from_memory(bytes)?.into_rgba8()),
            Self::Pixels(pixels) => Ok(pixels.clone()),
        }
    }
}

/// One channel of an sRGB colour, from 0 to 1, as an amount of light.
pub(crate) fn linear(srgb: f32) -> f32 {
    if srgb <= 0.04045 { srgb / 12.92 } else { libm::powf((srgb + 0.055) / 1.055, 2.4) }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

/// An image and the way to sample it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub image: ImageId,
    /// Along U, then V.
    pub wrap: [Wrap; 2],
    /// Magnify without smoothing.
    pub pixelated: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alpha {
    #[default]
    Opaque,
    /// Pixels with less alpha than this are holes.
    Mask(f32),
    Blend,
    Add,
}

/// What a renderer may add to a surface, if it can afford to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Deserialize)]
pub enum Finish {
    #[default]
    Plain,
    /// Fine grain under a clear coat.
    Layered,
    /// Ripples and reflections.
    Water,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Linear RGBA, multiplied by the texture and the vertex colours.
    pub color: [f32; 4],
    pub texture: Option<Texture>,
    /// Linear RGB.
    pub emissive: [f32; 3],
    pub roughness: f32,
    pub metallic: f32,
    pub alpha: Alpha,
    pub double_sided: bool,
    pub unlit: bool,
    /// Lies in the plane of another surface, and is drawn over it.
    pub decal: bool,
    pub finish: Finish,
    /// Added to the texture coordinates each second, which is how a conveyor's belt runs.
    pub scroll: [f32; 2],
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: [1.0; 4],
            texture: None,
            emissive: [0.0; 3],
            roughness: 0.8,
            metallic: 0.0,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            decal: false,
            finish: Finish::Plain,
            scroll: [0.0; 2],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sky {
    /// Linear RGB at evenly spaced elevations, from straight down to straight up. At least two.
    pub gradient: Vec<[f32; 3]>,
    /// Linear RGB of the clouds around the stage, if there are any.
    pub clouds: Option<[f32; 3]>,
    /// The unit vector toward the sun.
    pub sun: Vec3,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            gradient: vec![
                [0.02, 0.13, 0.45],
                [0.06, 0.33, 0.75],
                [0.62, 0.85, 1.0],
                [0.10, 0.40, 0.95],
                [0.03, 0.16, 0.70],
            ],
            clouds: Some([1.0; 3]),
            sun: Vec3::new(0.36, 0.8, 0.48),
        }
    }
}
