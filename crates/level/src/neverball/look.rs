//! Materials and the sky, with their images from the user's Neverball.

use std::collections::BTreeMap;

use glam::Vec3;

use super::install::Search;
use super::sol::{self, Flag};
use crate::files::FileName;
use crate::limits::Limit;
use crate::reading::Reading;
use crate::{Alpha, Image, ImageId, Level, LoadError, Material, Sky, Texture, Wrap, linear};

/// What Neverball's lights add up to on a floor, as multiples of a material's ambient and diffuse colours.
/// The sum is clamped to white, so its usual grey material shows a texture at full brightness.
const AMBIENT_LIGHT: f32 = 1.6;
const DIFFUSE_LIGHT: f32 = 1.7;
/// Toward the one of Neverball's two lights that is behind the player.
const SUN: Vec3 = Vec3::new(1.0, 4.0, 1.0);
/// One every 2.8° of elevation, which keeps the thin bright horizons of Neverball's skies.
const SKY_COLORS: u32 = 65;
/// The one 30° above the horizon, which is what a floor reflects into the player's camera.
const REFLECTED_COLOR: usize = SKY_COLORS as usize * 2 / 3;
/// In sRGB: the brightness of a usual texture, and of the sky when there is no gradient.
const MID_GREY: f32 = 0.5;
/// What the two lights' broad highlights add up to on a floor, as a multiple of its specular colour.
const SHEEN: f32 = 1.2;

pub struct Painter<'r, 'a, 'f> {
    reading: &'r mut Reading<'a, 'f>,
    file: &'r FileName,
    search: Search,
    textures: BTreeMap<String, Option<ImageId>>,
    /// In sRGB: the colour that mirrors show.
    reflected: Vec3,
}

impl<'r, 'a, 'f> Painter<'r, 'a, 'f> {
    pub fn new(reading: &'r mut Reading<'a, 'f>, file: &'r FileName) -> Self {
        Self {
            reading,
            file,
            search: Search::default(),
            textures: BTreeMap::new(),
            reflected: Vec3::splat(MID_GREY),
        }
    }

    /// The sky of a gradient image, whose top row is straight up.
    pub fn sky(&mut self, gradient: Option<&str>) -> Result<Sky, LoadError> {
        let mut sky = Sky { clouds: None, sun: SUN.normalize(), ..Sky::default() };
        let Some(gradient) = gradient else { return Ok(sky) };
        let Some((name, image)) = self.find(gradient, &[gradient.to_owned()])? else { return Ok(sky) };
        let pixels =
            image.decode().map_err(|error| name.error(format!("the image can't be decoded: {error}")))?;
        let rows =
            (0..SKY_COLORS).rev().map(|step| step * pixels.height().saturating_sub(1) / (SKY_COLORS - 1));
        let colors = rows.filter_map(|row| pixels.get_pixel_checked(0, row));
        let colors: Vec<_> = colors.map(|color| [0, 1, 2].map(|at| f32::from(color[at]) / 255.0)).collect();
        self.reflected = colors.get(REFLECTED_COLOR).map_or(self.reflected, |&color| color.into());
        sky.gradient = colors.iter().map(|color| color.map(linear)).collect();
        Ok(sky)
    }

    /// The sky comes first, because mirrors show it.
    pub fn add_material(&mut self, stored: &sol::Material, level: &mut Level) -> Result<(), LoadError> {
        let wrap = [Flag::ClampS, Flag::ClampT]
            .map(|flag| if stored.has(flag) { Wrap::Clamp } else { Wrap::Repeat });
        let image =
            if stored.opacity > 0.0 { self.texture(&stored.texture, &mut level.images)? } else { None };
        let texture = image.map(|image| Texture { image, wrap, pixelated: false });
        level.materials.push(Material { texture, ..untextured(stored, self.reflected) });
        Ok(())
    }

    fn texture(&mut self, name: &str, images: &mut Vec<Image>) -> Result<Option<ImageId>, LoadError> {
        if matches!(name, "" | "default") {
            return Ok(None);
        }
        if let Some(&known) = self.textures.get(name) {
            return Ok(known);
        }
        let files =
            ["textures/", ""].map(|folder| ["png", "jpg"].map(|kind| format!("{folder}{name}.{kind}")));
        let image = self.find(name, files.as_flattened())?.map(|(_, image)| ImageId::push(images, image));
        self.textures.insert(name.to_owned(), image);
        Ok(image)
    }

    /// The first of `files` that exists. Each is named from a data folder, in the level's source too.
    fn find(&mut self, what: &str, files: &[String]) -> Result<Option<(FileName, Image)>, LoadError> {
        // Looking costs time whether or not anything is found.
        self.reading.budget.spend(Limit::Files, files.len()).map_err(|cause| self.file.error(cause))?;
        for file in files {
            let name = FileName::new(file);
            if let Some(bytes) = self.reading.files.find(&name, |level| self.search.places(level, file))? {
                let image = self.reading.image(bytes, &name).map_err(|cause| name.error(cause))?;
                return Ok(Some((name, image)));
            }
        }
        let advice = "install Neverball, or put the image in the level's data folder";
        self.reading.warn(self.file, format!("the image `{what}` was not found; {advice}"));
        Ok(None)
    }
}

fn untextured(stored: &sol::Material, reflected: Vec3) -> Material {
    let lit = stored.has(Flag::Lit);
    let light = stored.ambient * AMBIENT_LIGHT + stored.diffuse * DIFFUSE_LIGHT + stored.emissive;
    let mut tint = if lit { light.clamp(Vec3::ZERO, Vec3::ONE) } else { Vec3::ONE };
    let mut opacity = stored.opacity.clamp(0.0, 1.0);
    let mut emissive = Vec3::ZERO;
    let mirror = stored.has(Flag::Reflective);
    if mirror {
        // A mirror is a veil over the reflected scene, most of which is sky. Neverball adds the two in sRGB,
        // so the light that the sky adds depends on how bright the veil is.
        tint *= opacity;
        let (veil, added) = (tint * MID_GREY, reflected.lerp(stored.specular * SHEEN, opacity));
        emissive = (veil + added).clamp(veil, Vec3::ONE).map(linear) - veil.map(linear);
        opacity = 1.0;
    }
    let alpha = match stored.alpha_threshold {
        _ if stored.has(Flag::Additive) => Alpha::Add,
        _ if !mirror && (stored.has(Flag::Transparent) || opacity < 1.0) => Alpha::Blend,
        Some(threshold) => Alpha::Mask(threshold),
        None => Alpha::Opaque,
    };
    let glossy = stored.specular.max_element() > 0.0;
    Material {
        color: tint.map(linear).extend(opacity).to_array(),
        emissive: emissive.to_array(),
        roughness: if glossy { roughness(stored.shininess) } else { 1.0 },
        alpha,
        double_sided: stored.has(Flag::TwoSided),
        unlit: !lit || stored.emissive.min_element() >= 1.0,
        decal: stored.has(Flag::Decal),
        ..Material::default()
    }
}

/// A Blinn-Phong exponent n has the highlight of a microfacet slope of sqrt(2 / (n + 2)), and roughness is the
/// root of that slope.
fn roughness(shininess: f32) -> f32 {
    (2.0 / (shininess.max(0.0) + 2.0)).sqrt().sqrt()
}
