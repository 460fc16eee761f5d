//! The twin that a `StandardMaterial` with a finish has under full shading. It is lit by Bevy's own code.

use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline};
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError};
use bevy::shader::ShaderRef;

use super::{Coat, Finish};

/// Perceptual roughnesses. Smoother ones would shrink the sun's glint to a flickering pixel.
const VARNISH: f32 = 0.22;
const WATER: f32 = 0.16;

/// A thin coat, since a whole one greys what is under it.
const VARNISH_STRENGTH: f32 = 0.35;

pub type FullMaterial = ExtendedMaterial<StandardMaterial, Finishing>;

#[derive(Asset, TypePath, AsBindGroup, Clone, Debug)]
#[bind_group_data(Variant)]
pub struct Finishing {
    /// Its last two numbers are padding.
    #[uniform(100)]
    scroll: Vec4,
    #[texture(101)]
    #[sampler(102)]
    ripples: Option<Handle<Image>>,
    coat: Coat,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    coat: Coat,
    scrolls: bool,
}

impl From<&Finishing> for Variant {
    fn from(finishing: &Finishing) -> Self {
        Self { coat: finishing.coat, scrolls: finishing.scroll != Vec4::ZERO }
    }
}

pub(super) fn twin(
    standard: &StandardMaterial,
    finish: Finish,
    ripples: Option<Handle<Image>>,
) -> FullMaterial {
    let mut base = standard.clone();
    match finish.coat {
        Coat::Layered => (base.clearcoat, base.clearcoat_perceptual_roughness) = (VARNISH_STRENGTH, VARNISH),
        Coat::Water => base.perceptual_roughness = WATER,
        Coat::Bare | Coat::Glass => {}
    }
    let scroll = finish.scroll.extend(0.0).extend(0.0);
    FullMaterial { base, extension: Finishing { scroll, ripples, coat: finish.coat } }
}

impl MaterialExtension for Finishing {
    fn fragment_shader() -> ShaderRef {
        "embedded://tiltlab_render/simple_shading/full.wgsl".into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let Variant { coat, scrolls } = key.bind_group_data;
        super::define(descriptor, &super::finish_defs(coat, scrolls));
        Ok(())
    }
}
