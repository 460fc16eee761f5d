//! Named materials, and colours used as materials.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::builder::Builder;
use super::mistake::Mistake;
use super::patterns::{self, Pattern};
use super::values::{Color, Distance, Name, Number, Share, Size};
use crate::limits::Limit;
use crate::{Alpha, Finish, Image, ImageId, Material, MaterialId, Texture, Wrap};

/// In units: the side of a pattern's cell, or of an image.
const CELL: f32 = 2.0;
const BORDER: f32 = 0.25;
/// In units: about how wide a conveyor's chevrons are.
const CHEVRON: f32 = 3.0;
/// In percent: the brightness of an accent that is not given.
const ACCENT_SHADE: u16 = 80;

#[derive(Default, Deserialize)]
#[serde(rename = "Material", default, deny_unknown_fields)]
pub(super) struct Definition {
    color: Option<Color>,
    pattern: Option<Pattern>,
    accent: Option<Color>,
    image: Option<Name>,
    size: Option<Size>,
    trim: Option<Name>,
    border: Option<Distance>,
    glow: Option<Color>,
    roughness: Option<Share>,
    metallic: Share,
    unlit: bool,
    finish: Finish,
    scroll: [Number; 2],
}

/// A material, and the units that its image covers.
#[derive(Clone, Copy)]
pub(super) struct Coat {
    pub material: MaterialId,
    pub span: f32,
}

/// What a shape is made of.
#[derive(Clone, Copy)]
pub(super) struct Paint {
    pub face: Coat,
    /// With the width of the border.
    pub trim: Option<(Coat, f32)>,
}

impl Builder<'_, '_, '_> {
    pub fn define_materials(&mut self, definitions: &BTreeMap<String, Definition>) -> Result<(), Mistake> {
        for (name, definition) in definitions {
            let face = self.coat(definition)?;
            self.paints.insert(name.clone(), Paint { face, trim: None });
        }
        for (name, definition) in definitions {
            if let Some(trim) = &definition.trim {
                let trim = (self.paint(trim)?.face, definition.border.map_or(BORDER, |border| border.0));
                self.paints.entry(name.clone()).and_modify(|paint| paint.trim = Some(trim));
            }
        }
        Ok(())
    }

    /// The material of this name, or the plain one of this colour.
    pub fn paint(&mut self, name: &Name) -> Result<Paint, Mistake> {
        if name.text.starts_with('#') && !self.paints.contains_key(&name.text) {
            let color = Color::try_from(name.text.clone()).map_err(|cause| name.mistake(cause))?;
            let face = self.coat(&Definition { color: Some(color), ..Definition::default() })?;
            self.paints.insert(name.text.clone(), Paint { face, trim: None });
        }
        name.look_up("material", &self.paints).copied()
    }

    /// What shapes are made of when the level doesn't say: a green checker with a cream trim.
    pub fn default_paint(&mut self) -> Result<Paint, Mistake> {
        let plain = |hex| Definition { color: Some(Color::rgb(hex)), ..Definition::default() };
        let face = self.stock("floor", &Definition { pattern: Some(Pattern::Checker), ..plain(0x7fd34e) })?;
        let trim = Some((self.stock("trim", &plain(0xfff3d6))?, BORDER));
        Ok(Paint { face, trim })
    }

    /// A belt `width` across that runs along its V at `speed`: of a named material, or of chevrons.
    pub fn belt(&mut self, name: Option<&Name>, width: f32, speed: f32) -> Result<Coat, Mistake> {
        let still = match name {
            Some(name) => self.paint(name)?.face,
            None => {
                let chevrons = Definition {
                    pattern: Some(Pattern::Chevrons),
                    color: Some(Color::rgb(0x3a4150)),
                    accent: Some(Color::rgb(0xffc928)),
                    ..Definition::default()
                };
                let span = width / (width / CHEVRON).round().max(1.0);
                Coat { span, ..self.stock("belt", &chevrons)? }
            }
        };
        let scroll = [0.0, -speed / still.span];
        let key = (still.material, scroll[1].to_bits());
        if !self.belts.contains_key(&key) {
            self.spend(Limit::Materials, 1)?;
            let running = Material { scroll, ..self.level.materials[still.material] };
            self.belts.insert(key, MaterialId::push(&mut self.level.materials, running));
        }
        Ok(Coat { material: self.belts[&key], ..still })
    }

    pub fn water(&mut self, color: Color) -> Result<Coat, Mistake> {
        let water = Definition {
            color: Some(color),
            roughness: Some(Share(0.15)),
            finish: Finish::Water,
            ..Definition::default()
        };
        self.stock(&format!("water {:?}", color.0), &water)
    }

    /// A material that comes with an element, made once.
    fn stock(&mut self, name: &str, definition: &Definition) -> Result<Coat, Mistake> {
        if !self.stock.contains_key(name) {
            let coat = self.coat(definition)?;
            self.stock.insert(name.to_owned(), coat);
        }
        Ok(self.stock[name])
    }

    fn coat(&mut self, definition: &Definition) -> Result<Coat, Mistake> {
        let white = Color::rgb(0xffffff);
        let color = definition.color.unwrap_or(white);
        let [red, green, blue, alpha] = color.0;
        let shade = |channel: u8| (u16::from(channel) * ACCENT_SHADE / 100) as u8;
        let accent = definition.accent.unwrap_or(Color([shade(red), shade(green), shade(blue), alpha]));
        let size = definition.size.map_or(CELL, |size| size.0);
        let (image, tint, span) = match (definition.pattern, &definition.image) {
            (Some(_), Some(path)) => {
                return Err(path.mistake("a material has a pattern or an image, not both"));
            }
            (Some(pattern), None) => {
                self.reading.budget.spend(Limit::Pixels, patterns::SIDE.pow(2) as usize)?;
                let image = ImageId::push(&mut self.level.images, Image::Pixels(pattern.draw(color, accent)));
                (Some(image), white, size * 2.0)
            }
            (None, Some(path)) => (Some(self.image_file(path)?), color, size),
            (None, None) => (None, color, size),
        };
        let [red, green, blue] = tint.linear();
        let plain = Material::default();
        let material = Material {
            color: [red, green, blue, f32::from(tint.0[3]) / 255.0],
            texture: image.map(|image| Texture { image, wrap: [Wrap::Repeat; 2], pixelated: false }),
            emissive: definition.glow.map_or(plain.emissive, Color::linear),
            roughness: definition.roughness.map_or(plain.roughness, |share| share.0),
            metallic: definition.metallic.0,
            alpha: if alpha.min(accent.0[3]) < u8::MAX { Alpha::Blend } else { Alpha::Opaque },
            unlit: definition.unlit,
            finish: definition.finish,
            // The picture moves against its coordinates.
            scroll: definition.scroll.map(|speed| 0.0 - speed.0 / span),
            ..plain
        };
        self.reading.budget.spend(Limit::Materials, 1)?;
        Ok(Coat { material: MaterialId::push(&mut self.level.materials, material), span })
    }

    fn image_file(&mut self, path: &Name) -> Result<ImageId, Mistake> {
        let file = path.file(self.file)?;
        let bytes = self.reading.files.read(&file).map_err(|error| path.mistake(error))?;
        let image = self.reading.image(bytes, &file).map_err(|cause| path.mistake(file.error(cause)))?;
        Ok(self.add_image(image))
    }

    /// A file that several materials or models use stays one image.
    pub fn add_image(&mut self, image: Image) -> ImageId {
        let Image::Encoded(bytes) = &image else { return ImageId::push(&mut self.level.images, image) };
        let entry = self.image_files.entry(bytes.as_ptr().addr());
        *entry.or_insert_with(|| ImageId::push(&mut self.level.images, image))
    }
}
