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

const SHADER: &str = "embedded://tiltlab_render/simple_shading/simple.wgsl";

/// See-through materials smoother than this get a bright rim, which is what makes them read as glass.
const GLASS_ROUGHNESS: f32 = 0.3;

/// The light on a white surface at the default exposure. It travels in the material, because Bevy shows
/// its lights to fragment shaders only.
#[derive(Clone, Copy, Debug, Default, PartialEq, ShaderType)]
pub struct Lighting {
    to_sun: Vec3,
    sun: Vec3,
    ambient: Vec3,
}

impl Lighting {
    pub fn new(sun: Option<(&DirectionalLight, &GlobalTransform)>, ambient: &GlobalAmbientLight) -> Self {
        let exposed =
            |color: Color, amount| color.to_linear().to_vec3() * amount * Exposure::default().exposure();
        let (to_sun, sun) = sun.map_or((Vec3::Y, Vec3::ZERO), |(light, transform)| {
            (*transform.back(), exposed(light.color, light.illuminance / PI))
        });
        Self { to_sun, sun, ambient: exposed(ambient.color, ambient.brightness) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ShaderType)]
struct Surface {
    color: Vec4,
    emissive: Vec3,
    alpha_cutoff: f32,
    uv_transform: Mat3,
    lighting: Lighting,
}

/// What the shader is compiled for, so that no pixel pays for a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    textured: bool,
    lit: bool,
    emissive: bool,
    fogged: bool,
    glass: bool,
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
    pub fn new(standard: &StandardMaterial, lighting: Lighting) -> Self {
        Self {
            surface: Surface {
                color: standard.base_color.to_linear().to_vec4(),
                emissive: standard.emissive.to_vec3(),
                alpha_cutoff: if let AlphaMode::Mask(cutoff) = standard.alpha_mode { cutoff } else { 0.5 },
                uv_transform: standard.uv_transform.into(),
                lighting,
            },
            texture: standard.base_color_texture.clone(),
            alpha_mode: standard.alpha_mode,
            variant: Variant {
                textured: standard.base_color_texture.is_some(),
                lit: !standard.unlit,
                // The colour alone would light up the whole surface.
                emissive: !standard.unlit
                    && standard.emissive.to_vec3() != Vec3::ZERO
                    && standard.emissive_texture.is_none(),
                fogged: standard.fog_enabled,
                glass: standard.alpha_mode == AlphaMode::Blend
                    && standard.perceptual_roughness < GLASS_ROUGHNESS,
                additive: standard.alpha_mode == AlphaMode::Add,
                cull_mode: standard.cull_mode,
                depth_bias: standard.depth_bias as i32,
            },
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
            ("GLASS", variant.glass),
            ("ADDITIVE", variant.additive),
        ];
        for (name, _) in defs.into_iter().filter(|&(_, wanted)| wanted) {
            descriptor.vertex.shader_defs.push(name.into());
            if let Some(fragment) = &mut descriptor.fragment {
                fragment.shader_defs.push(name.into());
            }
        }
        Ok(())
    }
}
