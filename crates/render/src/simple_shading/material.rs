//! The simple twin of a `StandardMaterial`.

use std::f32::consts::PI;

use bevy::camera::Exposure;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Face, RenderPipelineDescriptor, ShaderType, SpecializedMeshPipelineError,
};
use bevy::shader::ShaderRef;

use super::{Coat, Finish};

const SHADER: &str = "embedded://tiltlab_render/simple_shading/simple.wgsl";

/// What metal, water and layered surfaces mirror under simple shading, in place of an environment map.
#[derive(Resource, Clone, Copy, Debug, PartialEq, ShaderType)]
pub struct MirroredSky {
    /// These three are linear RGB.
    pub below: Vec3,
    pub horizon: Vec3,
    pub above: Vec3,
}

impl Default for MirroredSky {
    fn default() -> Self {
        Self { below: Vec3::splat(0.2), horizon: Vec3::splat(0.8), above: Vec3::splat(0.5) }
    }
}

/// The light on a white surface at the default exposure. It travels in the material, because Bevy shows
/// its lights to fragment shaders only.
#[derive(Clone, Copy, Debug, Default, PartialEq, ShaderType)]
pub struct Lighting {
    to_sun: Vec3,
    sun: Vec3,
    ambient: Vec3,
    sky: MirroredSky,
}

impl Lighting {
    pub fn new(
        sun: Option<(&DirectionalLight, &GlobalTransform)>,
        ambient: &GlobalAmbientLight,
        sky: MirroredSky,
    ) -> Self {
        let exposed =
            |color: Color, amount| color.to_linear().to_vec3() * amount * Exposure::default().exposure();
        let (to_sun, sun) = sun.map_or((Vec3::Y, Vec3::ZERO), |(light, transform)| {
            (*transform.back(), exposed(light.color, light.illuminance / PI))
        });
        Self { to_sun, sun, ambient: exposed(ambient.color, ambient.brightness), sky }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ShaderType)]
struct Surface {
    color: Vec4,
    emissive: Vec3,
    alpha_cutoff: f32,
    uv_transform: Mat3,
    scroll: Vec2,
    metallic: f32,
    lighting: Lighting,
}

/// What the shader is compiled for, so that no pixel pays for a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    textured: bool,
    lit: bool,
    emissive: bool,
    fogged: bool,
    metal: bool,
    coat: Coat,
    scrolls: bool,
    /// The texture is the ripples.
    rippled: bool,
    additive: bool,
    cull_mode: Option<Face>,
    depth_bias: i32,
}

#[derive(Asset, TypePath, AsBindGroup, Clone, Debug, PartialEq)]
#[bind_group_data(Variant)]
pub struct SimpleMaterial {
    #[uniform(0)]
    surface: Surface,
    #[texture(1)]
    #[sampler(2)]
    texture: Option<Handle<Image>>,
    alpha_mode: AlphaMode,
    variant: Variant,
}

impl From<&SimpleMaterial> for Variant {
    fn from(material: &SimpleMaterial) -> Self {
        material.variant
    }
}

impl SimpleMaterial {
    pub fn new(
        standard: &StandardMaterial,
        finish: Finish,
        lighting: Lighting,
        ripples: Option<Handle<Image>>,
    ) -> Self {
        let color = standard.base_color.to_linear().to_vec4();
        // A light that is made to bloom would lose its hue where its channels clip.
        let dimmed = |light: Vec3| light / light.max_element().max(1.0);
        let own = standard.base_color_texture.clone();
        let ripples = ripples.filter(|_| finish.coat == Coat::Water && own.is_none());
        let (rippled, texture) = (ripples.is_some(), own.or(ripples));
        Self {
            surface: Surface {
                color: if standard.unlit { dimmed(color.xyz()).extend(color.w) } else { color },
                emissive: dimmed(standard.emissive.to_vec3()),
                alpha_cutoff: if let AlphaMode::Mask(cutoff) = standard.alpha_mode { cutoff } else { 0.5 },
                uv_transform: standard.uv_transform.into(),
                scroll: finish.scroll,
                metallic: standard.metallic,
                lighting,
            },
            alpha_mode: standard.alpha_mode,
            variant: Variant {
                textured: texture.is_some(),
                lit: !standard.unlit,
                // The colour alone would light up the whole surface.
                emissive: !standard.unlit
                    && standard.emissive.to_vec3() != Vec3::ZERO
                    && standard.emissive_texture.is_none(),
                fogged: standard.fog_enabled,
                // With a texture for it, the factor says little of the surface.
                metal: standard.metallic > 0.0 && standard.metallic_roughness_texture.is_none(),
                coat: finish.coat,
                scrolls: finish.scroll != Vec2::ZERO,
                rippled,
                additive: standard.alpha_mode == AlphaMode::Add,
                cull_mode: standard.cull_mode,
                depth_bias: standard.depth_bias as i32,
            },
            texture,
        }
    }
}

impl Material for SimpleMaterial {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        self.alpha_mode
    }

    fn depth_bias(&self) -> f32 {
        self.variant.depth_bias as f32
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let variant = key.bind_group_data;
        descriptor.primitive.cull_mode = variant.cull_mode;
        if let Some(depth) = &mut descriptor.depth_stencil {
            depth.bias.constant = variant.depth_bias;
        }
        let defs = [
            ("TEXTURED", variant.textured),
            ("LIT", variant.lit),
            ("EMISSIVE", variant.emissive),
            ("FOGGED", variant.fogged),
            ("METAL", variant.metal),
            ("RIPPLED", variant.rippled),
            ("ADDITIVE", variant.additive),
        ];
        super::define(descriptor, &defs);
        super::define(descriptor, &super::finish_defs(variant.coat, variant.scrolls));
        Ok(())
    }
}
