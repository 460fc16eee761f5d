//! glTF materials and their images, each read when a mesh first uses it.

use std::collections::BTreeMap;

use glam::{Affine2, Vec3};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::Import;
use super::document::{fetch, get, label, valid};
use crate::limits::Limit;
use crate::{Alpha, Image, ImageId, Material, MaterialId, Texture, Wrap};

/// Which of a primitive's UV sets a texture uses, and what is done to them. Meshes have it baked in.
#[derive(Clone, Copy)]
pub struct UvMapping {
    pub set: u32,
    pub transform: Affine2,
}

#[derive(Default)]
pub struct Materials {
    materials: BTreeMap<Option<usize>, (MaterialId, Option<UvMapping>)>,
    images: BTreeMap<usize, ImageId>,
}

impl Import<'_, '_, '_> {
    pub(super) fn material(
        &mut self,
        index: Option<Index<json::Material>>,
    ) -> Result<(MaterialId, Option<UvMapping>), String> {
        let key = index.map(|index| index.value());
        if let Some(&known) = self.materials.materials.get(&key) {
            return Ok(known);
        }
        self.reading.budget.spend(Limit::Materials, 1)?;
        let (material, mapping) = match index {
            Some(index) => {
                let stored = get("material", &self.document.root.materials, index)?;
                let name = label("material", &stored.name, index);
                self.convert(stored, &name).map_err(|cause| format!("{name}: {cause}"))?
            }
            // What Blender shows for an object with no material.
            None => {
                (Material { color: [0.8, 0.8, 0.8, 1.0], double_sided: true, ..Material::default() }, None)
            }
        };
        let known = (MaterialId::push(&mut self.level.materials, material), mapping);
        self.materials.materials.insert(key, known);
        Ok(known)
    }

    fn convert(
        &mut self,
        stored: &json::Material,
        name: &str,
    ) -> Result<(Material, Option<UvMapping>), String> {
        let pbr = &stored.pbr_metallic_roughness;
        let extensions = stored.extensions.as_ref();
        let strength = extensions.and_then(|all| all.emissive_strength.as_ref());
        let glow = Vec3::from(stored.emissive_factor.0) * strength.map_or(1.0, |it| it.emissive_strength.0);
        let mut material = Material {
            color: pbr.base_color_factor.0,
            emissive: glow.to_array(),
            alpha: match valid("alpha mode", stored.alpha_mode)? {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Mask(stored.alpha_cutoff.unwrap_or_default().0),
                AlphaMode::Blend => Alpha::Blend,
            },
            double_sided: stored.double_sided,
            unlit: extensions.is_some_and(|all| all.unlit.is_some()),
            ..Material::default()
        };
        // With a map, the factors are 1 and mean nothing alone: the whole surface would be dull metal.
        if pbr.metallic_roughness_texture.is_none() {
            (material.metallic, material.roughness) = (pbr.metallic_factor.0, pbr.roughness_factor.0);
        }
        let mut picture = pbr.base_color_texture.as_ref();
        if let Some(glowing) = stored.emissive_texture.as_ref().filter(|_| glow != Vec3::ZERO) {
            material.emissive = [0.0; 3];
            if material.color[..3] == [0.0; 3] {
                // Blender's Emission shader: the glow is all that there is to see.
                (material.color, material.unlit) = (glow.extend(material.color[3]).to_array(), true);
                picture = Some(glowing);
            } else {
                self.warn(format!("{name} has an emission texture, which is left out"));
            }
        }
        if let Some(picture) = picture {
            material.texture = self.texture(picture.index)?;
        }
        let mapping = material.texture.and(picture).map(mapping);
        Ok((material, mapping))
    }

    fn texture(&mut self, index: Index<json::Texture>) -> Result<Option<Texture>, String> {
        /// What the `gltf` crate puts for a source that is absent.
        const NO_SOURCE: usize = u32::MAX as usize;
        let root = &self.document.root;
        let stored = get("texture", &root.textures, index)?;
        let webp = stored.extensions.as_ref().and_then(|all| all.others.get("EXT_texture_webp"));
        let webp = webp.and_then(|webp| serde::Deserialize::deserialize(&webp["source"]).ok());
        let Some(source) = Some(stored.source).filter(|source| source.value() != NO_SOURCE).or(webp) else {
            self.warn(format!("texture {index} has no PNG, JPEG or WebP image"));
            return Ok(None);
        };
        let mut texture = Texture { image: self.image(source)?, wrap: [Wrap::Repeat; 2], pixelated: false };
        if let Some(sampler) = stored.sampler {
            let sampler = get("sampler", &root.samplers, sampler)?;
            texture.wrap = [wrap(sampler.wrap_s)?, wrap(sampler.wrap_t)?];
            texture.pixelated = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
        }
        Ok(Some(texture))
    }

    fn image(&mut self, index: Index<json::Image>) -> Result<ImageId, String> {
        if let Some(&known) = self.materials.images.get(&index.value()) {
            return Ok(known);
        }
        let stored = get("image", &self.document.root.images, index)?;
        let outside = stored.uri.clone().filter(|uri| !uri.starts_with("data:"));
        let name = label("image", &outside.or_else(|| stored.name.clone()), index);
        let image = self.picture(stored).map_err(|cause| format!("{name}: {cause}"))?;
        let image = ImageId::push(&mut self.level.images, image);
        self.materials.images.insert(index.value(), image);
        Ok(image)
    }

    fn picture(&mut self, stored: &json::Image) -> Result<Image, String> {
        let bytes = match (stored.buffer_view, &stored.uri) {
            (Some(view), _) => {
                let (bytes, _) = self.document.view(view)?;
                self.reading.budget.spend(Limit::Bytes, bytes.len())?;
                bytes.into()
            }
            (None, Some(uri)) => fetch(self.reading, self.file, uri)?,
            (None, None) => return Err("it has no data".to_owned()),
        };
        self.reading.image(bytes, self.file)
    }
}

fn mapping(texture: &Info) -> UvMapping {
    let stored =
        texture.extensions.as_ref().and_then(|all| all.texture_transform.clone()).unwrap_or_default();
    // The angle is anticlockwise on an image whose V axis points down.
    let transform = Affine2::from_scale_angle_translation(
        stored.scale.0.into(),
        -stored.rotation.0,
        stored.offset.0.into(),
    );
    UvMapping { set: stored.tex_coord.unwrap_or(texture.tex_coord), transform }
}

fn wrap(mode: Checked<WrappingMode>) -> Result<Wrap, String> {
    Ok(match valid("sampler's wrapping", mode)? {
        WrappingMode::Repeat => Wrap::Repeat,
        WrappingMode::ClampToEdge => Wrap::Clamp,
        WrappingMode::MirroredRepeat => Wrap::Mirror,
    })
}
