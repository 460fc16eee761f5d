//! The plugin's own way to load images, which finds copies before decoding them.

use bevy::asset::RenderAssetUsages;
use bevy::image::ImageSampler;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use image::RgbaImage;
use rayon::prelude::*;

use super::Copies;
use crate::mipmaps::{ColorSpace, mipmapped};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TextureSource<'a> {
    /// The bytes of a file.
    Encoded(&'a [u8]),
    Pixels(&'a RgbaImage),
}

pub struct TextureRequest<'a> {
    pub source: TextureSource<'a>,
    pub space: ColorSpace,
    pub sampler: ImageSampler,
}

/// Images with mipmaps, decoded on all cores. It can be made on any thread.
pub struct DecodedTextures {
    /// A copy has no data, and names the place of the image that has.
    images: Vec<(Image, Option<usize>)>,
}

impl DecodedTextures {
    /// With `share`, equal sources are decoded once.
    pub fn new(requests: &[TextureRequest], share: bool) -> Result<Self, image::ImageError> {
        let mut seen = HashMap::new();
        let first_like = |(place, request): (usize, &TextureRequest<'_>)| {
            let key = |bytes: &[u8], size| (xxhash_rust::xxh3::xxh3_128(bytes), size, request.space);
            let key = share.then(|| match request.source {
                TextureSource::Encoded(bytes) => key(bytes, None),
                TextureSource::Pixels(pixels) => key(pixels, Some(pixels.dimensions())),
            })?;
            Some(*seen.entry(key).or_insert(place)).filter(|&first| first != place)
        };
        let originals: Vec<_> = requests.iter().enumerate().map(first_like).collect();
        let decode = |(request, original): (&TextureRequest, &Option<usize>)| {
            let pixels = match request.source {
                _ if original.is_some() => return Ok((Image::default_uninit(), *original)),
                TextureSource::Encoded(bytes) => image::load_from_memory(bytes)?.into_rgba8(),
                TextureSource::Pixels(pixels) => pixels.clone(),
            };
            Ok((mipmapped(pixels, request.space), None))
        };
        let mut images =
            requests.par_iter().zip(&originals).map(decode).collect::<Result<Vec<_>, image::ImageError>>()?;
        for (place, request) in requests.iter().enumerate() {
            if let Some(original) = originals[place] {
                images[place].0.texture_descriptor = images[original].0.texture_descriptor.clone();
                images[place].0.asset_usage = RenderAssetUsages::MAIN_WORLD;
            }
            images[place].0.sampler = request.sampler.clone();
        }
        Ok(Self { images })
    }

    /// The images that were really decoded.
    pub fn decoded(&self) -> usize {
        self.images.iter().filter(|(_, original)| original.is_none()).count()
    }

    /// One handle for each request, for use in standard materials. The app must have the plugin.
    pub fn add_to(self, world: &mut World) -> Vec<Handle<Image>> {
        let mut handles: Vec<Handle<Image>> = Vec::new();
        for (image, original) in self.images {
            let handle = world.add_asset(image);
            if let Some(original) = original {
                world.resource_mut::<Copies>().0.insert(handle.id(), handles[original].clone());
            }
            handles.push(handle);
        }
        handles
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_bytes_are_decoded_once_for_each_colour_space() {
        let png = |shade| {
            let mut bytes = std::io::Cursor::new(Vec::new());
            RgbaImage::from_pixel(4, 4, image::Rgba([shade; 4]))
                .write_to(&mut bytes, image::ImageFormat::Png)
                .unwrap();
            bytes.into_inner()
        };
        let files = [png(1), png(1), png(2), png(1)];
        let spaces = [ColorSpace::Srgb, ColorSpace::Srgb, ColorSpace::Srgb, ColorSpace::Linear];
        let request = |(file, space)| TextureRequest {
            source: TextureSource::Encoded(file),
            space,
            sampler: default(),
        };
        let requests: Vec<_> = files.iter().map(Vec::as_slice).zip(spaces).map(request).collect();
        assert_eq!(
            [true, false].map(|share| DecodedTextures::new(&requests, share).unwrap().decoded()),
            [3, 4]
        );
    }
}
