//! A level's objects as Bevy's meshes, images and materials.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor};
use bevy::math::Affine3A;
use bevy::mesh::PrimitiveTopology;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::render::render_resource::Face;
use rayon::prelude::*;
use tiltlab_level::{self as level, Alpha, Level, MeshId, Texture, Wrap};
use tiltlab_render::mipmaps::ColorSpace;
use tiltlab_render::narrowest_indices;
use tiltlab_render::simple_shading::{Coat, Finish, Finishes};
use tiltlab_render::texture_dedup::{DecodedTextures, TextureRequest, TextureSource};

use super::Frames;
use super::figures::reflectance;
use crate::math::ToBevy;

/// A decal is raised this far off its surface, and blended as if it were this much further from the camera,
/// so that a ball on it is drawn over it.
const DECAL_LIFT: f32 = 0.004;
const DECAL_BIAS: f32 = -50.0;

/// How much brighter than written a level's brightest glow is drawn. More would fog a level that is lined with it.
const LAMP: f32 = 1.45;

/// Marks the level's own objects, as against the game's figures.
#[derive(Component)]
pub struct Scenery;

/// The current level's images, each with where it came from.
#[derive(Resource, Default)]
pub struct StageTextures(pub std::collections::BTreeMap<AssetId<Image>, String>);

/// The slow part of drawing a level, which can be made on any thread.
pub struct StageArt {
    /// In the order of the level's images, as far as they are known.
    pub image_files: Vec<Option<String>>,
    meshes: Vec<Mesh>,
    textures: (Vec<Texture>, DecodedTextures),
    /// For each drawn object: its index in the level, its mesh here, and where that goes.
    placed: Vec<(usize, usize, Transform)>,
}

impl StageArt {
    /// With `dedup`, equal image files are decoded once.
    pub fn new(level: &Level, dedup: bool) -> Self {
        let mut baked: Vec<(MeshId, Mat3, Needs)> = Vec::new();
        let mut known = HashMap::new();
        let drawn = level.objects.iter().enumerate().filter(|(_, object)| object.material.is_some());
        let placed = drawn
            .map(|(index, object)| {
                let (transform, rest) = split(object.transform.to_bevy());
                let material = &level.materials[object.material.expect("it is drawn")];
                let needs = Needs { decal: material.decal, textured: needs_uvs(material) };
                let mesh = *known
                    .entry((object.mesh, needs, rest.to_cols_array().map(f32::to_bits)))
                    .or_insert_with(|| {
                        baked.push((object.mesh, rest, needs));
                        baked.len() - 1
                    });
                (index, mesh, transform)
            })
            .collect();

        Self {
            image_files: Vec::new(),
            meshes: baked
                .into_par_iter()
                .map(|(id, rest, needs)| mesh(&level.meshes[id], rest, needs))
                .collect(),
            textures: decode_textures(level, dedup),
            placed,
        }
    }

    /// Returns the level's materials, in order.
    pub(super) fn spawn(self, level: &Level, frames: &mut Frames) -> Vec<Handle<StandardMaterial>> {
        let world = &mut *frames.world;
        let meshes: Vec<_> = self.meshes.into_iter().map(|mesh| world.add_asset::<Mesh>(mesh)).collect();
        let textures: HashMap<_, _> =
            self.textures.0.into_iter().zip(self.textures.1.add_to(world)).collect();
        let name = |texture: &Texture| match self.image_files.get(texture.image.index()) {
            Some(Some(file)) => file.clone(),
            _ if matches!(level.images[texture.image], level::Image::Pixels(_)) => "a pattern".into(),
            _ => format!("image {}", texture.image.0),
        };
        world.insert_resource(StageTextures(
            textures.iter().map(|(texture, image)| (image.id(), name(texture))).collect(),
        ));
        let standard = |source: &level::Material| {
            material(source, source.texture.map(|texture| textures[&texture].clone()))
        };
        let materials: Vec<_> =
            level.materials.iter().map(|source| world.add_asset(standard(source))).collect();
        let finishes = materials.iter().map(Handle::id).zip(level.materials.iter().map(finish));
        world.resource_mut::<Finishes>().0.extend(finishes.filter(|(_, finish)| *finish != default()));
        for (index, mesh, transform) in self.placed {
            let object = &level.objects[index];
            let material = materials[object.material.expect("only drawn objects are placed").index()].clone();
            frames.spawn(
                object.mover,
                (Scenery, Mesh3d(meshes[mesh].clone()), MeshMaterial3d(material), transform),
            );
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

/// What a mesh needs for the material that it is drawn with.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Needs {
    decal: bool,
    /// Coordinates that nothing samples would only take memory and hold back simplification.
    textured: bool,
}

fn needs_uvs(material: &level::Material) -> bool {
    material.texture.is_some() || material.finish == level::Finish::Layered || material.scroll != [0.0; 2]
}

fn mesh(source: &level::Mesh, bake: Mat3, Needs { decal, textured }: Needs) -> Mesh {
    let mirrored = bake.determinant() < 0.0;
    let turn_normal = bake.inverse().transpose();

    let normals: Vec<_> =
        source.normals.iter().map(|normal| (turn_normal * normal.to_bevy()).normalize_or(Vec3::Y)).collect();
    let lifted = |(position, normal): (&level::glam::Vec3, &Vec3)| {
        bake * position.to_bevy() + normal * DECAL_LIFT * f32::from(decal)
    };
    let positions: Vec<_> = source.positions.iter().zip(&normals).map(lifted).collect();
    let indices = source.triangles.iter().flat_map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_indices(narrowest_indices(indices.collect(), source.positions.len()));
    if textured && !source.uvs.is_empty() {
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

/// The level's distinct textures, and an image for each.
pub fn decode_textures(level: &Level, dedup: bool) -> (Vec<Texture>, DecodedTextures) {
    let mut seen = HashSet::new();
    let textures: Vec<_> = level
        .materials
        .iter()
        .filter_map(|material| material.texture)
        .filter(|&texture| seen.insert(texture))
        .collect();
    let requests: Vec<_> = textures.iter().map(|&texture| request(level, texture)).collect();
    (textures, DecodedTextures::new(&requests, dedup).expect("loading checks that images decode"))
}

fn request(level: &Level, texture: Texture) -> TextureRequest<'_> {
    let source = match &level.images[texture.image] {
        level::Image::Encoded(bytes) => TextureSource::Encoded(bytes),
        level::Image::Pixels(pixels) => TextureSource::Pixels(pixels),
    };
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
    TextureRequest { source, space: ColorSpace::Srgb, sampler: ImageSampler::Descriptor(sampler) }
}

fn finish(source: &level::Material) -> Finish {
    let coat = match source.finish {
        level::Finish::Plain => Coat::Bare,
        level::Finish::Layered => Coat::Layered,
        level::Finish::Water => Coat::Water,
    };
    Finish { coat, scroll: source.scroll.into() }
}

/// A colour can't be written brighter than white, so one near the top of its range is taken for a lamp, and blooms.
fn glow(emissive: Vec3) -> LinearRgba {
    let lamp = SmoothStepCurve.sample_clamped(f32::inverse_lerp(0.6, 0.9, emissive.max_element()));
    LinearRgba::from_vec3(emissive * 1.0.lerp(LAMP, lamp))
}

fn material(source: &level::Material, texture: Option<Handle<Image>>) -> StandardMaterial {
    StandardMaterial {
        base_color: LinearRgba::from_f32_array(source.color).into(),
        base_color_texture: texture,
        emissive: glow(source.emissive.into()),
        perceptual_roughness: source.roughness,
        metallic: source.metallic,
        reflectance: reflectance(source.roughness),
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
