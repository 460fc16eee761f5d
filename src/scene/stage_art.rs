//! A level's objects as Bevy's meshes, images and materials.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor};
use bevy::math::Affine3A;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::render::render_resource::Face;
use rayon::prelude::*;
use tiltlab_level::{self as level, Alpha, Level, MeshId, Texture, Wrap};
use tiltlab_render::mipmaps::{ColorSpace, mipmapped};

use super::Frames;
use crate::math::ToBevy;

/// Enough to win over a surface in the same plane, and too little to show through a thin one.
const DECAL_BIAS: f32 = 600.0;

/// The slow part of drawing a level, which can be made on any thread.
pub struct StageArt {
    meshes: Vec<Mesh>,
    textures: Vec<(Texture, Image)>,
    /// For each drawn object: its index in the level, its mesh here, and where that goes.
    placed: Vec<(usize, usize, Transform)>,
}

impl StageArt {
    pub fn new(level: &Level) -> Self {
        let mut baked: Vec<(MeshId, Mat3)> = Vec::new();
        let mut known = HashMap::new();
        let drawn = level.objects.iter().enumerate().filter(|(_, object)| object.material.is_some());
        let placed = drawn
            .map(|(index, object)| {
                let (transform, rest) = split(object.transform.to_bevy());
                let mesh = *known
                    .entry((object.mesh, rest.to_cols_array().map(f32::to_bits)))
                    .or_insert_with(|| {
                        baked.push((object.mesh, rest));
                        baked.len() - 1
                    });
                (index, mesh, transform)
            })
            .collect();
        let mut seen = HashSet::new();
        let textures: Vec<_> = level
            .materials
            .iter()
            .filter_map(|material| material.texture)
            .filter(|&texture| seen.insert(texture))
            .collect();
        Self {
            meshes: baked.into_par_iter().map(|(id, rest)| mesh(&level.meshes[id], rest)).collect(),
            textures: textures.into_par_iter().map(|texture| (texture, image(level, texture))).collect(),
            placed,
        }
    }

    /// Returns the level's materials, in order.
    pub(super) fn spawn(self, level: &Level, frames: &mut Frames) -> Vec<Handle<StandardMaterial>> {
        let world = &mut *frames.world;
        let meshes: Vec<_> = self.meshes.into_iter().map(|mesh| world.add_asset::<Mesh>(mesh)).collect();
        let textures: HashMap<_, _> = self
            .textures
            .into_iter()
            .map(|(texture, image)| (texture, world.add_asset::<Image>(image)))
            .collect();
        let standard = |source: &level::Material| {
            material(source, source.texture.map(|texture| textures[&texture].clone()))
        };
        let materials: Vec<_> =
            level.materials.iter().map(|source| world.add_asset(standard(source))).collect();
        for (index, mesh, transform) in self.placed {
            let object = &level.objects[index];
            let material = materials[object.material.expect("only drawn objects are placed").index()].clone();
            frames.spawn(object.mover, (Mesh3d(meshes[mesh].clone()), MeshMaterial3d(material), transform));
        }
        materials
    }
}

/// A `Transform` can't shear, and a mirroring one would turn faces inside out. Returns one that does
/// neither, and the rest, which has to be baked into the mesh.
fn split(affine: Affine3A) -> (Transform, Mat3) {
    let linear = Mat3::from(affine.matrix3);
    let mirror = Mat3::from_diagonal(Vec3::new(linear.determinant().signum(), 1.0, 1.0));
    let (scale, rotation, translation) =
        (affine * Affine3A::from_mat3(mirror)).to_scale_rotation_translation();
    let transform = Transform { translation, rotation: rotation.normalize(), scale };
    let rebuilt = Mat3::from(transform.compute_affine().matrix3) * mirror;
    let exact = (0..3).all(|axis| rebuilt.col(axis).abs_diff_eq(linear.col(axis), 1e-4 * scale[axis]));
    if exact { (transform, mirror) } else { (Transform::from_translation(translation), linear) }
}

fn mesh(source: &level::Mesh, bake: Mat3) -> Mesh {
    let mirrored = bake.determinant() < 0.0;
    let turn_normal = bake.inverse().transpose();
    let positions: Vec<_> = source.positions.iter().map(|position| bake * position.to_bevy()).collect();
    let normals: Vec<_> =
        source.normals.iter().map(|normal| (turn_normal * normal.to_bevy()).normalize_or(Vec3::Y)).collect();
    let indices = source.triangles.iter().flat_map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_indices(Indices::U32(indices.collect()));
    if !source.uvs.is_empty() {
        mesh.insert_attribute(
            Mesh::ATTRIBUTE_UV_0,
            source.uvs.iter().map(|uv| uv.to_array()).collect::<Vec<_>>(),
        );
    }
    if !source.colors.is_empty() {
        mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, source.colors.clone());
    }
    mesh
}

fn image(level: &Level, texture: Texture) -> Image {
    let pixels = level.images[texture.image].decode().expect("loading checks that images decode");
    let [address_mode_u, address_mode_v] = texture.wrap.map(|wrap| match wrap {
        Wrap::Repeat => ImageAddressMode::Repeat,
        Wrap::Clamp => ImageAddressMode::ClampToEdge,
        Wrap::Mirror => ImageAddressMode::MirrorRepeat,
    });
    let mag_filter = if texture.pixelated { ImageFilterMode::Nearest } else { ImageFilterMode::Linear };
    let sampler = ImageSamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        ..ImageSamplerDescriptor::linear()
    };
    Image { sampler: ImageSampler::Descriptor(sampler), ..mipmapped(pixels, ColorSpace::Srgb) }
}

fn material(source: &level::Material, texture: Option<Handle<Image>>) -> StandardMaterial {
    StandardMaterial {
        base_color: LinearRgba::from_f32_array(source.color).into(),
        base_color_texture: texture,
        emissive: LinearRgba::from_f32_array_no_alpha(source.emissive),
        perceptual_roughness: source.roughness,
        metallic: source.metallic,
        alpha_mode: match source.alpha {
            Alpha::Opaque => AlphaMode::Opaque,
            Alpha::Mask(cutoff) => AlphaMode::Mask(cutoff),
            Alpha::Blend => AlphaMode::Blend,
            Alpha::Add => AlphaMode::Add,
        },
        double_sided: source.double_sided,
        cull_mode: (!source.double_sided).then_some(Face::Back),
        unlit: source.unlit,
        depth_bias: if source.decal { DECAL_BIAS } else { 0.0 },
        ..default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_placement_is_a_proper_transform_of_a_baked_mesh() {
        let turn =
            Affine3A::from_rotation_translation(Quat::from_euler(EulerRot::XYZ, 0.3, 1.1, -2.0), Vec3::ONE);
        let stretch = |x, y, z| Affine3A::from_scale(Vec3::new(x, y, z));
        let mirror = Mat3::from_diagonal(Vec3::new(-1.0, 1.0, 1.0));
        for (affine, shared) in [
            (turn * stretch(1.0, 2.0, 3.0), Some(Mat3::IDENTITY)),
            (turn * stretch(1.0, -2.0, 3.0), Some(mirror)),
            (stretch(1.0, -2.0, 3.0) * turn, None),
        ] {
            let (transform, rest) = split(affine);
            assert!((transform.compute_affine() * Affine3A::from_mat3(rest)).abs_diff_eq(affine, 1e-4));
            assert!(transform.scale.min_element() > 0.0);
            assert!(shared.is_none_or(|shared| shared == rest));
        }
    }
}
